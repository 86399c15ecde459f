//! Chooses the runs that may be compared. Start at [`choose`].
//!
//! Runs of different devices say nothing about each other, so each device has its own history. A
//! different build is another matter. A Unity upgrade or a new graphics API is a change like any
//! other, and may well be what made the game slower. So it is compared, and the report names it.

use std::collections::BTreeSet;

use super::runs::CheckRuns;
use crate::gates::perf::metric::samples::{Origin, SourcedRun, latest_jobs};
use crate::gates::perf::not_judged::NotJudged;
use crate::gates::perf::remarks::{BuildDifference, Note, Warning};
use crate::gates::perf::report::CheckReport;
use crate::gates::perf::settings::Settings;
use crate::history::comparable::{describe, is_same_device};
use crate::input::samples::Environment;

/// A difference between builds is named for this many jobs, which is how long a step takes to
/// become the baseline.
const JOBS_TO_NAME_A_DIFFERENCE: usize = 3;

/// Keeps the new runs of one device and build, and the past runs that are their baseline.
pub fn choose<'a>(
    settings: &Settings,
    all: CheckRuns<'a>,
    report: &mut CheckReport,
) -> CheckRuns<'a> {
    let chosen = match all.origin {
        Origin::Pairs(_) => {
            report.pairs = Some(all.base.len().min(all.new.len()));
            all
        }
        _ => choose_from_history(settings.check.key.as_deref(), all, report),
    };
    let recent = latest_jobs(&chosen.base, JOBS_TO_NAME_A_DIFFERENCE, SourcedRun::job);
    let new = fullest_environment(&chosen.new);
    let mut differences =
        recent.iter().rev().map(|run| build_differences(&run.run.environment, &new));
    if let Some(differences) = differences.find(|differences| !differences.is_empty()) {
        report.note(Note::OtherBuild(differences));
    }
    chosen
}

fn choose_from_history<'a>(
    key: Option<&str>,
    all: CheckRuns<'a>,
    report: &mut CheckReport,
) -> CheckRuns<'a> {
    // Of several groups of new runs, take the largest that has a baseline. On a tie, the first.
    let with_baseline = |new: Vec<SourcedRun<'a>>| CheckRuns {
        base: baseline_for(key, &all.base, &fullest_environment(&new)),
        new,
        origin: all.origin,
    };
    let chosen = groups(key, &all.new)
        .into_iter()
        .rev()
        .map(with_baseline)
        .max_by_key(|runs| (!runs.base.is_empty(), runs.new.len()))
        .unwrap_or(CheckRuns { base: Vec::new(), new: Vec::new(), origin: all.origin });

    report.key = describe(key, &fullest_environment(&chosen.new));
    let key = report.key.clone().unwrap_or_else(|| "an unnamed device".to_owned());
    if all.base.is_empty() {
        report.not_judged = Some(NotJudged::NothingRecorded);
    } else if chosen.base.is_empty() {
        let keys: BTreeSet<String> =
            all.base.iter().filter_map(|run| run.record?.describe()).collect();
        report.not_judged = Some(NotJudged::NotComparable {
            key: key.clone(),
            baseline_keys: Vec::from_iter(keys),
        });
    }
    if chosen.new.len() < all.new.len() {
        let runs = all.new.len() - chosen.new.len();
        report.partly_judged.push(NotJudged::OtherDevice { runs });
        report.warn(Warning::OtherDevice { runs, key });
    }
    chosen
}

/// Sorts runs into groups of one device and build. A `key` says that they are all one group.
fn groups<'a>(key: Option<&str>, runs: &[SourcedRun<'a>]) -> Vec<Vec<SourcedRun<'a>>> {
    let mut groups: Vec<Vec<SourcedRun>> = Vec::new();
    for run in runs {
        let own = &run.run.environment;
        let is_alike = |other: &SourcedRun| {
            is_same_device(&other.run.environment, own)
                && is_same_build(&other.run.environment, own)
        };
        match groups.iter_mut().find(|group| key.is_some() || group.iter().all(is_alike)) {
            Some(group) => group.push(*run),
            None => groups.push(vec![*run]),
        }
    }
    groups
}

/// The `past` runs that a run with this `key` and `environment` is compared with.
pub fn baseline_for<'a>(
    key: Option<&str>,
    past: &[SourcedRun<'a>],
    environment: &Environment,
) -> Vec<SourcedRun<'a>> {
    let matches = |run: &SourcedRun, key, environment| {
        run.record.is_some_and(|it| it.matches(key, environment))
    };
    let mut runs: Vec<SourcedRun> =
        past.iter().filter(|run| matches(run, key, environment)).copied().collect();
    // If the new runs name no device, they match the past runs of every device. Mixing those
    // would be noise, so only the runs that are like the latest one are kept.
    if let Some(latest) = runs.last().and_then(|run| run.record) {
        runs.retain(|run| matches(run, key.or(latest.key.as_deref()), &latest.run.environment));
    }
    ancestry_of_build(&runs, environment)
}

/// The runs of this `build`, preceded by those of the build that it replaced, and so on back.
///
/// Some teams measure two builds side by side under one check, such as Mono and IL2CPP. Once a
/// build has runs of its own, later runs of the other one are left out.
fn ancestry_of_build<'a: 'b, 'b>(
    mut runs: &[SourcedRun<'a>],
    mut build: &'b Environment,
) -> Vec<SourcedRun<'a>> {
    let mut newest_first: Vec<SourcedRun> = Vec::new();
    loop {
        let is_of_build = |run: &&SourcedRun| is_same_build(&run.run.environment, build);
        let first = runs.iter().position(|run| is_of_build(&run)).unwrap_or(runs.len());
        newest_first.extend(runs[first..].iter().rev().filter(is_of_build));
        runs = &runs[..first];
        match runs.last() {
            Some(replaced) => build = &replaced.run.environment,
            None => return newest_first.into_iter().rev().collect(),
        }
    }
}

/// The environment of the run that says the most about its own.
fn fullest_environment(runs: &[SourcedRun]) -> Environment {
    let stated = |it: &&Environment| {
        [&it.device, &it.platform, &it.unity_version].into_iter().flatten().count()
    };
    runs.iter().map(|it| &it.run.environment).max_by_key(stated).cloned().unwrap_or_default()
}

fn is_same_build(a: &Environment, b: &Environment) -> bool {
    build_differences(a, b).is_empty()
}

/// What only one of the two states is not a difference.
fn build_differences(old: &Environment, new: &Environment) -> Vec<BuildDifference> {
    let parts = [
        ("Unity version", &old.unity_version, &new.unity_version),
        ("scripting backend", &old.scripting_backend, &new.scripting_backend),
        ("graphics API", &old.graphics_api, &new.graphics_api),
        ("resolution", &old.resolution, &new.resolution),
    ];
    let difference = |(what, old, new): (&'static str, &Option<String>, &Option<String>)| {
        let (old, new) = (old.as_deref()?.trim(), new.as_deref()?.trim());
        let differs = !old.is_empty() && !new.is_empty() && !old.eq_ignore_ascii_case(new);
        differs.then(|| BuildDifference { what, old: old.to_owned(), new: new.to_owned() })
    };
    parts.into_iter().filter_map(difference).collect()
}
