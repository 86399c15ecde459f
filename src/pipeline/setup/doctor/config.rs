//! Checks what the config names: its template, globs, commands, history and token.

use std::path::Path;

use super::Check;
use crate::config::{CommentPolicy, HistoryStore};
use crate::error::Result;
use crate::files::Glob;
use crate::job::Context;
use crate::pipeline::output::ReportWriter;
use crate::pipeline::setup::{lookup, remote};
use crate::{forge, process};

pub fn file(context: &Context) -> Vec<Check> {
    let Some(file) = &context.config_file else {
        return vec![Check::warn(
            "config",
            "there is no playcal.yml here, so no gate can fail a change",
            "Run `playcal-ci init`, or name your config with --config.",
        )];
    };
    let mut checks =
        vec![Check::ok("config", format!("{} is valid", context.workspace.name(file)))];
    checks
        .extend(ReportWriter::new(context, None).err().map(|error| Check::fail("report", &error)));
    checks
}

pub fn globs(context: &Context) -> Result<Vec<Check>> {
    let committed = lookup::committed_files(context)?;
    let check = |(key, glob): &(String, &Glob)| {
        evidence_glob(context, key, glob, committed.as_deref().unwrap_or_default())
    };
    let mut checks: Vec<Check> = context.config.evidence_globs().iter().map(check).collect();
    checks.extend(committed.iter().flat_map(|files| selection_globs(context, files)));
    Ok(checks)
}

fn evidence_glob(context: &Context, key: &str, glob: &Glob, committed: &[String]) -> Check {
    let matches = |what: &str| format!("`{}` in {key} matches {what}", glob.as_str());
    match context.find(std::slice::from_ref(glob)).as_deref() {
        Ok([]) if awaits_a_run(context, glob, committed) => {
            Check::ok("globs", matches("no file yet; a run has to make them"))
        }
        Ok([]) => Check::warn(
            "globs",
            matches("no file"),
            "That is right if only CI makes the files. Otherwise correct it; it starts at the \
             config's folder.",
        ),
        Ok([only]) => Check::ok("globs", matches(&only.name)),
        Ok(found) => Check::ok("globs", matches(&format!("{} files", found.len()))),
        Err(error) => Check::fail("globs", error),
    }
}

/// Results, samples and builds do not exist before a run, so that none match shows no mistake. It is
/// suspect only once a run has made the glob's folder, or for playtest data, which no run makes.
fn awaits_a_run(context: &Context, glob: &Glob, committed: &[String]) -> bool {
    let mut playtest_data = context.config.difficulty.iter().flat_map(|it| &it.human);
    let folder = lookup::folder_of_glob(context, glob);
    let was_made_by_a_run = !folder.is_empty()
        && context.workspace.root().join(&folder).is_dir()
        && !committed.iter().any(|file| Path::new(file).starts_with(&folder));
    !was_made_by_a_run && !playtest_data.any(|it| it.as_str() == glob.as_str())
}

/// The globs under `affected`. One that matches no committed file is probably misspelt.
fn selection_globs(context: &Context, files: &[String]) -> Vec<Check> {
    let affected = &context.config.affected;
    let of_rules = affected.rules.iter().flat_map(|rule| &rule.paths);
    let mut unmatched: Vec<&Glob> =
        affected.ignore.iter().chain(&affected.run_all).chain(of_rules).collect();
    unmatched.retain(|glob| !files.iter().any(|file| glob.covers(file)));
    let warning = |glob: &Glob| {
        Check::warn(
            "globs",
            format!("`{}` in `affected` matches no committed file", glob.as_str()),
            "Correct it; it starts at the repository's root, and letter case counts.",
        )
    };
    unmatched.into_iter().map(warning).collect()
}

/// Whether this machine has the programs that the config's commands start.
pub fn commands(context: &Context) -> Vec<Check> {
    let measures = context.config.perf.checks.iter().filter_map(|check| check.measure.as_ref());
    // If there is a `prepare`, it may be what builds the program that `run` starts.
    let first_of_measures = measures.map(|it| it.prepare.as_ref().unwrap_or(&it.run));
    let commands = context.config.tests.command.iter().chain(first_of_measures);
    let check = |program: &String| {
        if process::can_find(program, &context.config_dir) {
            return Check::ok("commands", format!("`{program}` is there"));
        }
        Check::warn(
            "commands",
            format!("`{program}` is not on this machine, so `ci` cannot start it here"),
            "That is right if only the runner has it. Otherwise correct it; a path starts at the \
             config's folder.",
        )
    };
    commands.filter_map(|command| command.words().first()).map(check).collect()
}

pub fn history(context: &Context) -> Result<Vec<Check>> {
    let store = context.open_history()?;
    if context.config.perf.checks.iter().all(|check| check.samples.is_empty()) {
        return Ok(Vec::new());
    }
    Ok(vec![match (store.fetch_needed()?, context.config.history.store) {
        (Some(command), _) => Check::warn(
            "history",
            "the history has not been fetched, or not begun",
            format!("Run `{command}`."),
        ),
        (None, HistoryStore::Git) => {
            Check::ok("history", format!("kept on {}", context.config.history.git_ref))
        }
        (None, HistoryStore::Dir) => Check::ok(
            "history",
            "kept in a folder, which throw-away runners lose unless it is committed or cached",
        ),
    }])
}

pub fn token(context: &Context) -> Result<Vec<Check>> {
    if context.config.report.comment == CommentPolicy::Never {
        return Ok(vec![Check::ok("token", "none is needed, as `report.comment` is `never`")]);
    }
    let platform = remote::platform(context)?;
    let name = platform.token_variable();
    Ok(vec![match (forge::token(platform), &context.ci) {
        (Ok(_), _) => Check::ok(
            "token",
            format!("{name} is set; only a real run shows whether it may comment"),
        ),
        (Err(_), None) => {
            Check::ok("token", format!("none is needed outside CI, where the comment takes {name}"))
        }
        (Err(error), Some(_)) if context.config.report.comment_required => {
            Check::fail("token", &error)
        }
        (Err(error), Some(_)) => Check::warn("token", error.describe(), error.hint()),
    }])
}
