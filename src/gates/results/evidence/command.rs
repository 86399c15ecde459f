//! Runs `tests.command`: once for each mode, and again as far as `tests.retries` allows.

use std::collections::BTreeMap;

use super::start::{self, Start, TESTS_FAILED};
use super::{Evidence, left_over, result_files};
use crate::affected::arguments::{self, FailedTest};
use crate::affected::{Launch, Mode, Plan};
use crate::checkpoint::{self, Label};
use crate::config::{Argv, Tests};
use crate::console;
use crate::error::{Code, Result};
use crate::files;
use crate::gates::Inputs;
use crate::gates::results::merge::{ResultFile, WrittenBy, fixture_name};
use crate::gates::results::warning::{Note, Warning};
use crate::input::log::Cause;
use crate::input::results::TestStatus;
use crate::job::freshness::{gathering_began, modified};

/// For a dry run: says what [`run`] would start.
pub fn describe(inputs: &Inputs<'_>, argv: &Argv, evidence: &mut Evidence) {
    for launch in inputs.plan.launches() {
        let results = start::results_file(inputs.out, &launch, 0);
        let command = start::command(inputs, argv, &launch, &results);
        evidence.skipped_actions.push(format!("run `{}` for {}", command.shown(), launch.mode));
        evidence.not_run.push(launch.mode);
    }
}

pub fn run(inputs: &Inputs<'_>, argv: &Argv, evidence: &mut Evidence) -> Result<()> {
    let context = inputs.context;
    let launches = inputs.plan.launches();
    let began = gathering_began();
    remove_earlier_results(inputs)?;
    if context.config.tests.checkpoint && !launches.is_empty() {
        let tree = context.working_tree()?;
        let interruption = tree.interruption()?;
        evidence.warnings.extend(interruption.map(|it| Warning::Checkpoint(it.to_string())));
        let label = Label::new("before tests.command", None)?;
        let (ran, around) = checkpoint::save_around(&tree, &label, "tests.command", |_| {
            run_launches(inputs, argv, &launches, evidence)
        })?;
        console::note(&around.sentence());
        ran?;
    } else {
        run_launches(inputs, argv, &launches, evidence)?;
    }
    let mut untouched = result_files::find(inputs)?;
    untouched.retain(|file| modified(&file.path).is_some_and(|time| time < began));
    untouched.retain(|file| evidence.files.iter().all(|read| read.name != file.name));
    evidence.stale_files.extend(untouched.iter().map(left_over));
    Ok(())
}

/// Results of an earlier run must not stand in for this one's, neither here nor as the samples of a
/// performance check.
fn remove_earlier_results(inputs: &Inputs<'_>) -> Result<()> {
    let folder = start::results_folder(inputs.out);
    if folder.is_symlink() {
        return Ok(());
    }
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.ends_with("-results.xml")
            && Mode::BOTH.iter().any(|mode| name.starts_with(mode.key()))
        {
            files::remove(&entry.path())?;
        }
    }
    Ok(())
}

fn run_launches(
    inputs: &Inputs<'_>,
    argv: &Argv,
    launches: &[Launch],
    evidence: &mut Evidence,
) -> Result<()> {
    for launch in launches {
        run_mode(inputs, argv, launch, evidence)?;
        // Every mode compiles the same scripts, so another start would only fail in the same way.
        let failed_compile =
            evidence.logs.iter_mut().find(|it| it.log.diagnosis.cause == Cause::CompileErrors);
        if let Some(log) = failed_compile.filter(|_| evidence.files.is_empty()) {
            log.mode = None;
            break;
        }
    }
    Ok(())
}

/// Starts one mode, and then repeats what a retry can help with: the same start after a fault of
/// the machine, or only the tests that failed.
fn run_mode(
    inputs: &Inputs<'_>,
    argv: &Argv,
    first: &Launch,
    evidence: &mut Evidence,
) -> Result<()> {
    let settings = &inputs.context.config.tests;
    let (mode, first_file) = (first.mode, evidence.files.len());
    let mut launch = first.clone();
    let mut has_complete_start = false;
    for retry in 0..=settings.retries {
        let mut start = start::run(inputs, argv, &launch, retry, &mut evidence.warnings)?;
        if found_no_tests_as_expected(&start, inputs.plan, mode) {
            start.failure = None;
            start.logs.clear();
        }
        let is_complete = start.is_complete();
        let will_repeat = !is_complete && retry < settings.retries && start.may_pass_on_retry();
        if is_complete && !has_complete_start {
            evidence.startup_seconds.push(startup_seconds(&start));
        }
        if is_complete && start.exit_code == Some(TESTS_FAILED) && !explains_failure_code(&start) {
            evidence.unexplained_exits.push(mode);
        }
        // If a retry of failed tests breaks, their failures stand, and there is nothing else to report.
        let is_superseded = will_repeat || (has_complete_start && !is_complete);
        if is_superseded {
            let what = what_went_wrong(&start);
            evidence.notes.push(match will_repeat {
                true => Note::StartedAgain { mode, what },
                false => Note::RetryBroke { mode, what },
            });
        }
        keep(start, retry, is_superseded, evidence);
        has_complete_start |= is_complete;
        if will_repeat {
            continue;
        }
        let failed = still_failing(&evidence.files[first_file..], settings);
        if !is_complete || failed.is_empty() {
            break;
        }
        launch.filter = arguments::for_failed_tests(&first.filter, &failed);
    }
    Ok(())
}

fn keep(start: Start, retry: u8, is_superseded: bool, evidence: &mut Evidence) {
    let written_by = if retry > 0 { WrittenBy::Retry } else { WrittenBy::Command };
    evidence.files.extend(start.files.into_iter().map(|file| ResultFile { written_by, ..file }));
    for mut log in start.logs {
        log.is_superseded = is_superseded;
        evidence.logs.push(log);
    }
    if !is_superseded {
        evidence.unreadable.extend(start.unreadable);
        evidence.failed_commands.extend(start.failure);
    }
}

/// Old versions of the Test Framework exit with an error when a mode has no tests. That is no
/// failure if the plan expects none there.
fn found_no_tests_as_expected(start: &Start, plan: &Plan, mode: Mode) -> bool {
    start.log().is_some_and(|log| log.diagnosis.found_no_tests())
        && plan.awaited_assemblies().all(|assembly| assembly.mode != mode)
}

/// Unity exits with its code for failed tests after an inconclusive test too.
fn explains_failure_code(start: &Start) -> bool {
    start.files.iter().map(|file| &file.results).any(|results| {
        results.listed_failures() > 0
            || results.declared_failures > 0
            || results.cases.iter().any(|case| case.outcome == TestStatus::Inconclusive)
    })
}

fn startup_seconds(start: &Start) -> f64 {
    let cases = start.files.iter().flat_map(|file| &file.results.cases);
    (start.seconds - cases.map(|case| case.seconds).sum::<f64>()).max(0.0)
}

fn what_went_wrong(start: &Start) -> String {
    let log = start.log().filter(|log| log.is_from_unity);
    match (&start.failure, log) {
        (Some(failure), _) if failure.error.code() == Code::CommandTimeout => {
            failure.error.to_string()
        }
        (_, Some(log)) => log.diagnosis.to_string(),
        (Some(failure), None) => failure.error.to_string(),
        (None, None) => "the command wrote no readable results".to_owned(),
    }
}

/// The tests whose latest result is a failure, apart from those that the config quarantines.
fn still_failing<'a>(files: &'a [ResultFile], settings: &Tests) -> Vec<FailedTest<'a>> {
    // For each test, the last file that ran it, and whether it failed there. Two cases of one file
    // have the same name when their arguments print alike; then either's failure counts.
    let mut latest: BTreeMap<FailedTest<'a>, (usize, bool)> = BTreeMap::new();
    for (position, file) in files.iter().enumerate() {
        for case in file
            .results
            .cases
            .iter()
            .filter(|it| matches!(it.outcome, TestStatus::Passed | TestStatus::Failed))
        {
            let test = FailedTest {
                assembly: case.assembly.as_deref(),
                fixture: fixture_name(case),
                full_name: &case.full_name,
            };
            let failed_in_this_file = latest.get(&test) == Some(&(position, true));
            latest.insert(
                test,
                (position, failed_in_this_file || case.outcome == TestStatus::Failed),
            );
        }
    }
    let failed =
        latest.into_iter().filter(|(_, (_, has_failed))| *has_failed).map(|(test, _)| test);
    failed.filter(|test| !settings.quarantine.iter().any(|it| it.covers(test.full_name))).collect()
}
