//! Checks of a setup, each with its fix. None uses the network.

use std::path::Path;

use serde::Serialize;

use crate::affected::Plan;
use crate::config::{CommentPolicy, HistoryStore};
use crate::error::{Code, Error, Result};
use crate::files::Glob;
use crate::forge::{self, Platform};
use crate::git::objects::{Network, Objects};
use crate::job::Context;
use crate::job::change::{self, Request, Scope};
use crate::pipeline::output::Outputs;
use crate::pipeline::select;
use crate::process;

#[derive(Debug, Serialize)]
pub struct Check {
    pub name: &'static str,
    pub status: Health,
    pub message: String,
    pub fix: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<Code>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Ok,
    /// `ci` will run, but may not do what is wanted.
    Warn,
    /// `ci` will stop.
    Fail,
}

pub fn run(config_flag: Option<&Path>) -> Vec<Check> {
    let mut context = match Context::without_config(Path::new(".")) {
        Ok(context) => Context { dry_run: true, ..context },
        Err(error) => return vec![Check::fail("git", &error)],
    };
    let config = context.read_config(config_flag).map(|()| config(&context));
    let is_sound = config.is_ok();
    let mut checks = config.unwrap_or_else(|error| vec![Check::fail("config", &error)]);
    type Step = fn(&Context) -> Result<Vec<Check>>;
    // With a broken config, the later checks would judge the defaults.
    let steps: [(&str, Step); 7] = [
        ("git", git),
        ("base", base),
        ("project", project),
        ("globs", globs),
        ("commands", commands),
        ("history", history),
        ("token", token),
    ];
    for (name, step) in steps.into_iter().take(if is_sound { usize::MAX } else { 2 }) {
        checks.extend(step(&context).unwrap_or_else(|error| vec![Check::fail(name, &error)]));
    }
    checks
}

impl Check {
    fn ok(name: &'static str, message: impl Into<String>) -> Self {
        Self { name, status: Health::Ok, message: message.into(), fix: None, code: None }
    }

    fn warn(name: &'static str, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { status: Health::Warn, fix: Some(fix.into()), ..Self::ok(name, message) }
    }

    fn fail(name: &'static str, error: &Error) -> Self {
        Self {
            status: Health::Fail,
            code: Some(error.code()),
            ..Self::warn(name, error.describe(), error.hint())
        }
    }
}

fn config(context: &Context) -> Vec<Check> {
    let Some(file) = &context.config_file else {
        return vec![Check::warn(
            "config",
            "there is no playcal.yml, so nothing is judged",
            "Run `playcal-ci init`.",
        )];
    };
    let mut checks =
        vec![Check::ok("config", format!("{} is valid", context.workspace.name(file)))];
    checks.extend(Outputs::new(context, None).err().map(|error| Check::fail("report", &error)));
    if !context.config.tests.is_on() {
        checks.push(Check::warn(
            "tests",
            "the test gate is off",
            "Set `tests.results` or `tests.command`.",
        ));
    }
    checks
}

fn git(context: &Context) -> Result<Vec<Check>> {
    Ok(vec![match &context.git {
        Some(git) => Check::ok("git", format!("the repository is {}", git.root().display())),
        None => Check::warn(
            "git",
            "this is no git repository, so there is no diff",
            "Run in a clone, or list the files with --changed.",
        ),
    }])
}

fn base(context: &Context) -> Result<Vec<Check>> {
    let change = change::resolve(context, Request::Revisions { base: None, head: None })?;
    let is_intended = context.ci.is_some() && change.warnings.is_empty();
    Ok(vec![match (change.scope, change.base) {
        (Scope::Everything(why), _) if is_intended => {
            Check::ok("base", format!("everything is selected, because {why}"))
        }
        (Scope::Everything(why), _) => Check::warn(
            "base",
            format!("everything is selected, because {why}"),
            "Fetch the default branch, or name a base with --base. In CI, a real run fetches it.",
        ),
        (_, base) => {
            Check::ok("base", format!("changes are measured from {}", base.unwrap_or_default()))
        }
    }])
}

fn project(context: &Context) -> Result<Vec<Check>> {
    let plan = select::plan(
        context,
        &change::resolve(context, Request::All)?,
        select::Options::default(),
    )?;
    let Some(folder) = &plan.project else {
        return Ok(vec![Check::warn(
            "project",
            "no Unity project was found",
            "Set `project:` to its folder.",
        )]);
    };
    let found = format!(
        "{folder} has {} test assemblies with {} tests",
        plan.all_tests.len(),
        plan.known_tests
    );
    let mut checks = vec![match plan.all_tests.is_empty() {
        true => Check::warn(
            "project",
            found,
            "Add a test assembly, or check that `project:` names the right folder.",
        ),
        false => Check::ok("project", found),
    }];
    checks.extend(assemblies(&plan));
    Ok(checks)
}

fn assemblies(plan: &Plan) -> Vec<Check> {
    // Selection words its warnings as "problem; fix".
    let check = |warning: &String| {
        let (problem, fix) =
            warning.rsplit_once("; ").unwrap_or((warning, "See docs/selection.md."));
        Check::warn("assemblies", problem, fix)
    };
    plan.warnings.iter().map(check).collect()
}

fn globs(context: &Context) -> Result<Vec<Check>> {
    let config = &context.config;
    let mut evidence = vec![("tests.results".to_owned(), &config.tests.results)];
    evidence.extend(
        config
            .perf
            .checks
            .iter()
            .map(|check| (format!("the samples of {}", check.name), &check.samples)),
    );
    for difficulty in config.difficulty.iter() {
        evidence.extend([
            ("difficulty.human".to_owned(), &difficulty.human),
            ("difficulty.bot".to_owned(), &difficulty.bot),
        ]);
    }
    let mut checks = Vec::new();
    for (key, glob) in
        evidence.iter().flat_map(|(key, globs)| globs.iter().map(move |glob| (key, glob)))
    {
        let matches = |what: &str| format!("`{}` in {key} matches {what}", glob.as_str());
        checks.push(match context.find(std::slice::from_ref(glob)).as_deref() {
            Ok([]) => Check::warn("globs", matches("no file"), "That is right if only CI makes the files. Otherwise correct it; it starts at the config's folder."),
            Ok([only]) => Check::ok("globs", matches(&only.name)),
            Ok(found) => Check::ok("globs", matches(&format!("{} files", found.len()))),
            Err(error) => Check::fail("globs", error),
        });
    }
    let rules = config.affected.rules.iter().flat_map(|rule| &rule.paths);
    let of_changes: Vec<&Glob> =
        config.affected.ignore.iter().chain(&config.affected.run_all).chain(rules).collect();
    if let Some(git) = context.git.as_ref().filter(|_| !of_changes.is_empty())
        && let Some(head) = git.commit_id("HEAD")?
    {
        let files = Objects::open(git, Network::Forbidden).files(&head)?;
        for glob in
            of_changes.into_iter().filter(|glob| !files.iter().any(|file| glob.covers(&file.path)))
        {
            let message = format!("`{}` in `affected` matches no committed file", glob.as_str());
            checks.push(Check::warn(
                "globs",
                message,
                "Correct it; it starts at the repository's root, and letter case counts.",
            ));
        }
    }
    Ok(checks)
}

fn commands(context: &Context) -> Result<Vec<Check>> {
    let measures = context.config.perf.checks.iter().filter_map(|check| check.measure.as_ref());
    // `prepare` may be what builds the program that `run` starts.
    let first_of_measures = measures.map(|it| it.prepare.as_ref().unwrap_or(&it.run));
    let all = context.config.tests.command.iter().chain(first_of_measures);
    let check = |program: &String| match process::can_find(program, &context.config_dir) {
        true => Check::ok("commands", format!("`{program}` is there")),
        false => Check::warn(
            "commands",
            format!("`{program}` is not on this machine, so `ci` cannot start it here"),
            "That is right if only the runner has it. Otherwise correct it; a path starts at the config's folder.",
        ),
    };
    Ok(all.filter_map(|argv| argv.words().first()).map(check).collect())
}

fn history(context: &Context) -> Result<Vec<Check>> {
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

fn token(context: &Context) -> Result<Vec<Check>> {
    if context.config.report.comment == CommentPolicy::Never {
        return Ok(vec![Check::ok("token", "none is needed, as `report.comment` is `never`")]);
    }
    let platform = super::platform(context)?;
    let name = if platform == Platform::GitHub { "GITHUB_TOKEN" } else { "GITLAB_TOKEN" };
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
