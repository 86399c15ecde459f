//! Checks selection against a full run: would it have run every test that failed?
//!
//! With `affected.audit`, the plan carries the selection that was not applied. Without it, a full
//! run on the default branch is audited all the same: `evidence::flips` marks the new failures that
//! no commit since the last run reaches.

use std::collections::BTreeSet;

use super::GATE;
use super::merge::{TestRun, TestState, fixture_name};
use crate::affected::{Plan, Run};
use crate::input::results::Case;
use crate::report::{Finding, Status};
use crate::words::{count, listed};

/// The full names of the failed tests and suites that selection would have left out.
/// `is_known_flaky` takes a test's key: such a test's failure says nothing about selection.
pub fn misses(run: &TestRun, plan: &Plan, is_known_flaky: impl Fn(&str) -> bool) -> Vec<String> {
    let tests =
        run.tests.iter().filter(|it| it.state == TestState::Failed && !is_known_flaky(&it.key));
    let suites = run.failed_suites.iter().filter(|it| it.case.assembly.is_some());
    let failed = tests
        .map(|it| (&it.case, &it.unreached_since))
        .chain(suites.map(|it| (&it.case, &it.unreached_since)));
    let missed = failed.filter(|(case, unreached_since)| match &plan.audit {
        Some(selection) => !selection.run_all && would_run(case, selection) != Some(true),
        None => unreached_since.is_some(),
    });
    missed.map(|(case, _)| case.full_name.clone()).collect::<BTreeSet<_>>().into_iter().collect()
}

/// Whether `selection` runs `case`. `None` for a test that selection does not know, such as one of
/// a downloaded package or of the game's backend.
pub fn would_run(case: &Case, selection: &Plan) -> Option<bool> {
    if selection.run_all {
        return Some(true);
    }
    let answers = selection.test_assemblies.iter().filter_map(|assembly| {
        let fixture = assembly.fixtures.iter().find(|it| it.name == fixture_name(case));
        let holds_it = match &case.assembly {
            Some(name) => name.eq_ignore_ascii_case(&assembly.name),
            None => fixture.is_some(),
        };
        holds_it.then(|| assembly.selected == Run::All || fixture.is_some_and(|it| it.selected))
    });
    answers.max()
}

/// `None` if there is nothing to say: nobody asked for an audit, and it found no miss.
pub fn finding(misses: &[String], plan: &Plan) -> Option<Finding> {
    let share = plan.audit.as_ref().map(|selection| {
        format!(
            "selection would have run {} of {} tests",
            selection.selected_tests, selection.known_tests
        )
    });
    if misses.is_empty() {
        let summary = format!("{}, and missed no failure", share?);
        return Some(Finding::new(GATE, Status::Passed, "audit", "", summary));
    }
    let missed = count(misses.len(), "failed test");
    let summary = match share {
        Some(share) => format!("{share}, and would have missed {missed}: {}", listed(misses, 10)),
        None => format!(
            "in a pull request, selection would have missed {missed}: {}",
            listed(misses, 10)
        ),
    };
    let advice = "Either the test is flaky, or it depends on a changed file in a way that selection cannot see. Name such a dependency in `affected.rules`.";
    Some(Finding::new(GATE, Status::Notice, "audit", "", summary).with_detail(advice))
}
