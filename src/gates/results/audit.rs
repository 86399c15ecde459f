//! With `affected.audit`, the failures that selection would have missed.

use std::collections::BTreeSet;

use super::{State, Test, fixture_name};
use crate::affected::{Plan, Run};
use crate::input::results::Case;
use crate::report::{Finding, GateName, Status};

pub fn misses(tests: &[Test], failed_suites: &[Case], plan: &Plan) -> Vec<String> {
    let Some(selection) = plan.audit.as_deref().filter(|selection| !selection.run_all) else {
        return Vec::new();
    };
    let failed = tests.iter().filter(|test| test.state == State::Failed).map(|test| &test.case);
    let missed = failed.chain(failed_suites.iter().filter(|suite| suite.assembly.is_some()));
    missed
        .filter(|case| !would_run(case, selection))
        .map(|case| case.full_name.clone())
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect()
}

fn would_run(case: &Case, selection: &Plan) -> bool {
    let name = fixture_name(case);
    selection.test_assemblies.iter().any(|assembly| {
        let fixture = assembly.fixtures.iter().find(|fixture| fixture.name == name);
        let holds_it = case
            .assembly
            .as_ref()
            .map_or(fixture.is_some(), |named| named.eq_ignore_ascii_case(&assembly.name));
        holds_it
            && (assembly.selected == Run::All || fixture.is_some_and(|fixture| fixture.selected))
    })
}

pub fn finding(misses: &[String], plan: &Plan) -> Option<Finding> {
    let selection = plan.audit.as_ref()?;
    let share = format!(
        "selection would have run {} of {} tests",
        selection.selected_tests, selection.known_tests
    );
    let finding = |status, outcome: String| {
        Finding::new(GateName::RUN, status, "audit", "", format!("{share}, and {outcome}"))
    };
    Some(match misses {
        [] => finding(Status::Passed, "missed no failure".to_owned()),
        _ => finding(Status::Notice, format!("missed {} that failed", misses.len())).with_detail(
            format!(
                "{}\nIf this change broke them, name the dependency in `affected.rules`.",
                misses.join("\n")
            ),
        ),
    })
}
