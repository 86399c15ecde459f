//! `playcal-ci bisect`. The search itself is in `gates::perf::measure::bisect`.

use std::path::PathBuf;

use serde::Serialize;
use serde_json::json;

use super::Output;
use crate::config::{Check, Measure, Name};
use crate::console;
use crate::error::{Code, Error, Exit, Result};
use crate::gates::perf::measure::bisect::{self, Bisection, Request, Step};
use crate::gates::perf::{Settings, percent};
use crate::git::line::Line;
use crate::git::objects::Objects;
use crate::git::{Git, Network, base};
use crate::job::Context;
use crate::job::change::{Change, Scope, unknown_revision};
use crate::pipeline::select;
use crate::report::{Cell, Table};
use crate::words::{count, listed, short_commit};

/// How many commits of a range are listed with their authors. `range` in the JSON has them all.
const MAX_DESCRIBED: usize = 30;

/// Find the commit that made a `measure` check slower
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:
  playcal-ci bisect boss-fight --good v1.4 --bad main

Commits are built in scratch trees, so your working tree stays as it is. The exit code is 0 if one
commit is named, and 6 if not.")]
pub struct Args {
    /// A check of the config that has `measure` commands
    check: Name,
    /// A commit from before the slowdown
    #[arg(long, value_name = "REV")]
    good: String,
    /// A later commit that is slower
    #[arg(long, value_name = "REV")]
    bad: String,
    /// The metric to follow [default: the one that is slower at --bad]
    #[arg(long)]
    metric: Option<String>,
    /// The config file [default: the nearest playcal.yml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

#[derive(Serialize)]
struct DescribedCommit {
    commit: String,
    author: String,
    subject: String,
}

pub(super) fn run(args: Args, output: Output) -> Result<Exit> {
    let context = Context::load(args.config.as_deref())?;
    let (check, measure) = measure_check(&context, &args.check)?;
    let git = context.git.as_ref().ok_or_else(|| {
        Error::new(Code::Git, "bisect needs a git repository")
            .with_hint("Run it in a clone of the game's repository.")
    })?;
    let request = Request {
        settings: &Settings::new(&context.config.perf, check),
        measure,
        line: line(git, &args.good, &args.bad)?,
        metric: args.metric.as_deref(),
    };
    let mut reaches = |parent: &str, commit: &str| reaches_check(&context, check, parent, commit);
    let result = bisect::run(&context, git, request, &mut reaches)?;
    console::warn_each(&result.warnings);
    let suspects = describe(git, &result.range)?;
    match output.json {
        true => print_json(&result, &suspects)?,
        false => console::out(&text(&result, &suspects))?,
    }
    Ok(if result.culprit.is_some() { Exit::Ok } else { Exit::Inconclusive })
}

fn measure_check<'a>(context: &'a Context, name: &Name) -> Result<(&'a Check, &'a Measure)> {
    let checks = &context.config.perf.checks;
    let with_measure = || checks.iter().filter_map(|check| Some((check, check.measure.as_ref()?)));
    with_measure().find(|(check, _)| check.name == *name).ok_or_else(|| {
        let message = match checks.iter().any(|check| check.name == *name) {
            true => {
                format!("the check `{name}` has no `measure` commands to build and run a commit")
            }
            false => format!("the config has no check `{name}`"),
        };
        let hint = match listed(with_measure().map(|(check, _)| &check.name), 10) {
            names if names.is_empty() => {
                "Add a check with `measure` to playcal.yml; docs/measure.md shows how.".to_owned()
            }
            names => format!("Name a check that has `measure`: {names}."),
        };
        Error::new(Code::Usage, message).with_hint(hint)
    })
}

fn line(git: &Git, good: &str, bad: &str) -> Result<Line> {
    let explain = |error: Error| match base::is_shallow(git) {
        Ok(true) => error.with_hint("This clone is shallow. Run `git fetch --unshallow` first."),
        _ => error,
    };
    let find = |flag: &str, name: &str| {
        git.commit_id(name)?.ok_or_else(|| explain(unknown_revision(flag, name)))
    };
    Line::between(git, &find("--good", good)?, &find("--bad", bad)?)?.ok_or_else(|| {
        let message = format!("--bad `{bad}` is not a later commit that descends from `{good}`");
        let hint =
            "Check that the two are not swapped. For two branches, give --good their merge base.";
        explain(Error::new(Code::Usage, message).with_hint(hint))
    })
}

/// Whether `ci` would run the check for this commit. If selection fails, nothing is ruled out.
fn reaches_check(context: &Context, check: &Check, parent: &str, commit: &str) -> bool {
    let change = Change {
        base: Some(parent.to_owned()),
        head: Some(commit.to_owned()),
        working_tree: false,
        scope: Scope::Diff,
        warnings: Vec::new(),
    };
    select::plan(context, &change, select::Options::default())
        .map_or(true, |plan| plan.without_audit().runs_check(check.name.as_str()))
}

fn describe(git: &Git, commits: &[String]) -> Result<Vec<DescribedCommit>> {
    let objects = Objects::open(git, Network::Forbidden);
    let mut described = Vec::new();
    for id in commits.iter().take(MAX_DESCRIBED) {
        described.extend(objects.commit(id)?.map(|commit| DescribedCommit {
            commit: id.clone(),
            author: commit.author.split(" <").next().unwrap_or_default().to_owned(),
            subject: commit.message.lines().next().unwrap_or_default().to_owned(),
        }));
    }
    Ok(described)
}

fn print_json(result: &Bisection, suspects: &[DescribedCommit]) -> Result<()> {
    let own = result.culprit_slowdown.as_ref();
    console::json(&json!({
        "culprit": result.culprit,
        "range": result.range,
        "steps": result.steps,
        "commits": suspects,
        "doubt": result.doubt,
        "metric": result.slowdown.name,
        "change": own.and_then(|it| it.metric.change),
        "ci95": own.and_then(|it| it.metric.ci95),
        "markers": own.map_or(&[][..], |it| &it.report.markers),
        "unrelated": result.unrelated,
        "notes": result.notes.iter().map(ToString::to_string).collect::<Vec<_>>(),
        "warnings": result.warnings,
    }))
}

fn text(result: &Bisection, suspects: &[DescribedCommit]) -> String {
    let mut lines = vec![steps_table(result).to_text(), String::new()];
    lines.push(format!("From the good commit to the bad one, {}.", result.slowdown));
    match (&result.culprit, result.range.len()) {
        (Some(_), _) => lines.push("The cause is this commit:".to_owned()),
        (None, 0) => {}
        (None, suspects) => {
            lines.push(format!("The cause is among {}:", count(suspects, "commit")))
        }
    }
    for DescribedCommit { commit, author, subject } in suspects {
        lines.push(format!("  {}  {subject} ({author})", short_commit(commit)));
    }
    if let more @ 1.. = result.range.len() - suspects.len() {
        lines.push(format!("  and {more} more, which --json lists"));
    }
    lines.extend(result.culprit_slowdown.iter().map(|own| format!("With it, {own}.")));
    lines.extend(result.culprit_slowdown.as_ref().and_then(|own| own.metric.markers_sentence()));
    lines.extend(result.notes.iter().map(ToString::to_string));
    lines.join("\n")
}

fn steps_table(result: &Bisection) -> Table {
    let row = |step: &Step| {
        let change = step.change.map(percent).unwrap_or_default();
        let pairs = step.pairs.to_string();
        [short_commit(&step.commit), step.verdict.word(), &change, &pairs].map(Cell::from).to_vec()
    };
    let skipped = (!result.unrelated.is_empty()).then(|| {
        let commits = count(result.unrelated.len(), "commit");
        format!("Passed over {commits} that cannot affect the check.")
    });
    Table {
        title: "Measured against the good commit".to_owned(),
        columns: ["Commit", "Verdict", &result.slowdown.name, "Pairs"].map(str::to_owned).to_vec(),
        rows: result.steps.iter().map(row).collect(),
        notes: Vec::from_iter(skipped),
    }
}
