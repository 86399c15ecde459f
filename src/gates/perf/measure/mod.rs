//! A `measure` check: running the base and the head in turns on this machine, with no baseline.
//!
//! Two CI machines can differ by more than any regression. Measuring both revisions on one machine
//! cancels that. Start with [`run`], which checks out the base in a scratch tree. [`commands`]
//! starts the configured commands, and [`turns`] decides when enough has been measured.
//! [`bisect`] uses the same commands to find the commit behind a slowdown.

pub mod bisect;
mod commands;
mod new_benchmark;
mod turns;

use std::fmt;
use std::path::PathBuf;
use std::time::Instant;

use crate::checkpoint::{Gap, Scratch, WorkingTree};
use crate::config::Measure;
use crate::console;
use crate::error::Result;
use crate::gates::perf::{self, CheckReport, Evidence, NotJudged, Settings};
use crate::input::samples::Run;
use crate::job::Context;
use crate::job::change::{self, Change, Request, Scope};
use crate::words::short_commit;
use commands::{Commands, Side, Written};
use new_benchmark::{NewBenchmark, excuse};
use turns::Role;

/// Something that a scratch tree lacks, though it can still be measured.
#[derive(Debug)]
enum Warning {
    Gap(Gap),
    /// A folder of `measure.copy` that the live tree does not have.
    NothingToCopy(PathBuf),
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Gap(gap) => gap.fmt(f),
            Self::NothingToCopy(folder) => write!(f, "there is no {} to copy", folder.display()),
        }
    }
}

pub fn run(
    context: &Context,
    change: &Change,
    settings: &Settings,
    measure: &Measure,
) -> Result<CheckReport> {
    let name = settings.check.name.as_str();
    let Some(base) = base_commit(context, change)? else {
        let why = match &change.scope {
            Scope::Everything(cause) => {
                format!("there is no base to measure against, since {cause}")
            }
            _ => "there is no base to measure against; name one with --base".to_owned(),
        };
        return Ok(CheckReport::not_judged(name, NotJudged::NotRun(why)));
    };

    let tree = context.working_tree()?;
    console::note(&format!("{name}: checking out the base, {}", short_commit(&base)));
    let base_tree = tree.scratch_at_commit(&base)?;
    let head_commit = head_to_check_out(context, change)?;
    let head_tree = head_commit.map(|head| tree.scratch_at_commit(head)).transpose()?;
    let scratches: Vec<&Scratch> = std::iter::once(&base_tree).chain(&head_tree).collect();
    let gaps = || scratches.iter().flat_map(|scratch| scratch.gaps());
    if let Some(gap) = gaps().find(|gap| gap.is_in_live_tree()) {
        return Ok(CheckReport::not_judged(name, NotJudged::IncompleteCheckout(gap.to_string())));
    }
    let mut warnings: Vec<Warning> = gaps().cloned().map(Warning::Gap).collect();
    warnings.extend(copy_folders(context, name, measure, &scratches)?);

    let samples = base_tree.beside("samples");
    let mut commands =
        Commands { context, check: &settings.check, measure, samples, notes: Vec::new() };
    let base = Side::new(Role::Base, context, Some(&base_tree));
    let head = Side::new(Role::Head, context, head_tree.as_ref());
    let mut report = compare(&mut commands, &tree, settings, &base, &head)?;
    report.notes.extend(commands.notes);
    report.warnings.extend(warnings.iter().map(ToString::to_string));
    Ok(report)
}

fn base_commit(context: &Context, change: &Change) -> Result<Option<String>> {
    match (&change.base, &change.scope) {
        // A list of changed files names no base, but the branch has one.
        (None, Scope::Paths(_)) => {
            Ok(change::resolve(context, Request::Revisions { base: None, head: None })?.base)
        }
        (base, _) => Ok(base.clone()),
    }
}

/// The head's commit, if it needs a scratch tree too. The live tree serves as the head when
/// uncommitted edits are being judged, and in CI when it is at the head's commit.
fn head_to_check_out<'a>(context: &Context, change: &'a Change) -> Result<Option<&'a str>> {
    let (Some(git), false) = (&context.git, change.working_tree) else {
        return Ok(None);
    };
    let is_live = context.ci.is_some() && git.commit_id("HEAD")? == change.head;
    Ok(change.head.as_deref().filter(|_| !is_live))
}

/// Copies the folders of `measure.copy`, such as Unity's `Library`, into the scratch trees.
fn copy_folders(
    context: &Context,
    name: &str,
    measure: &Measure,
    scratches: &[&Scratch],
) -> Result<Vec<Warning>> {
    let mut warnings = Vec::new();
    for folder in &measure.copy {
        let source = context.path(folder)?;
        if !source.exists() {
            warnings.push(Warning::NothingToCopy(folder.clone()));
            continue;
        }
        console::note(&format!("{name}: copying {}", folder.display()));
        for scratch in scratches {
            scratch.copy_in(&source, &context.config_dir.join(folder))?;
        }
    }
    Ok(warnings)
}

/// Prepares both sides, and measures them in turns.
fn compare(
    commands: &mut Commands,
    tree: &WorkingTree,
    settings: &Settings,
    base: &Side,
    head: &Side,
) -> Result<CheckReport> {
    let (name, measure) = (settings.check.name.as_str(), commands.measure);
    let prepare = |role: Role, side: &Side| {
        if measure.prepare.is_some() {
            console::note(&format!("{name}: preparing the {}", role.name()));
        }
        commands.prepare(side)
    };
    let sign = new_benchmark::sign_in_sources(commands, tree, base, head);
    let base_failure = prepare(Role::Base, base).err();
    let is_new = base_failure.map(|error| excuse(error, sign.clone())).transpose()?;
    prepare(Role::Head, head)?;
    if let Some(why) = is_new {
        return judge_head_alone(commands, settings, head, &why);
    }

    // The base's first run is made here, because its failure may also mean that the benchmark is new.
    let started = Instant::now();
    let mut first_run: Option<Run> = match commands.try_run(base, 1) {
        Ok(Written::Samples(run)) => Some(run),
        Ok(Written::Nothing(_)) => {
            return judge_head_alone(commands, settings, head, &NewBenchmark::WritesNoSamples);
        }
        Err(error) => {
            let sign = sign.or_else(|| new_benchmark::sign_in_builds(measure, base, head));
            return judge_head_alone(commands, settings, head, &excuse(error, sign)?);
        }
    };
    turns::take(
        settings,
        measure.max_pairs,
        || started.elapsed() >= measure.max_minutes.duration(),
        |role, pair| match role {
            Role::Base => first_run.take().map_or_else(|| commands.run(base, pair), Ok),
            Role::Head => commands.run(head, pair),
        },
        |progress| console::note(&format!("{name}: {progress}")),
    )
}

/// A new benchmark has nothing to be compared with. It still runs once, which shows that it works
/// and checks its budgets.
fn judge_head_alone(
    commands: &mut Commands,
    settings: &Settings,
    head: &Side,
    why: &NewBenchmark,
) -> Result<CheckReport> {
    let head = [commands.run(head, 1)?];
    let evidence = Evidence::Paired { base: &[], head: &head, max_pairs: 1 };
    let not_judged =
        Some(NotJudged::NewBenchmark(format!("{why}, so there is nothing to compare with yet")));
    Ok(CheckReport { not_judged, ..perf::judge(settings, evidence) })
}
