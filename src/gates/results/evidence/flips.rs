//! Asks selection whether the commits between two runs of the default branch reach a test.
//!
//! A test "flips" when it passes in one run and fails in the next, or the other way round. If no
//! commit between the two runs reaches it, something is wrong. A new failure is then one that
//! selection would have missed in a pull request, and a new pass shows that the test is flaky.
//!
//! Selecting takes seconds, so it is only done when a test has flipped.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use crate::affected::Plan;
use crate::config::Granularity;
use crate::forge::Event;
use crate::gates::Inputs;
use crate::gates::results::audit::would_run;
use crate::gates::results::history::TestHistory;
use crate::gates::results::merge::TestRun;
use crate::gates::results::warning::Warning;
use crate::input::results::Case;

/// Sets `unreached_since` on each test and suite of `run` that flipped for no visible reason.
pub fn mark_unexplained_flips(
    inputs: &Inputs<'_>,
    history: &TestHistory,
    commit: &str,
    run: &mut TestRun,
    warnings: &mut Vec<Warning>,
) {
    let mut selections = Selections { inputs, commit, by_base: HashMap::new(), warnings };
    // A miss is measured against what a pull request would select. For flakiness, the finest
    // selection gives the most exact answer.
    let configured = inputs.context.config.affected.granularity;
    let before_push = commit_before_push(inputs);
    for test in &mut run.tests {
        let previous = history.latest_result(&test.key);
        let (since, granularity) = match previous {
            Some(it) if it.has_passed && test.has_failed_result => (Some(it.commit), configured),
            Some(it) if !it.has_passed && test.has_passed => {
                (Some(it.commit), Granularity::Fixture)
            }
            None if test.has_failed_result => (before_push, configured),
            _ => continue,
        };
        test.unreached_since = selections.unreached(&test.case, since, granularity);
    }
    for suite in &mut run.failed_suites {
        if suite.case.assembly.is_some() && !history.suite_failed_last_time(&suite.case.full_name) {
            let since = history.latest_commit().or(before_push);
            suite.unreached_since = selections.unreached(&suite.case, since, configured);
        }
    }
}

/// Stands in for the last run, for a test that the history does not know yet.
fn commit_before_push<'a>(inputs: &Inputs<'a>) -> Option<&'a str> {
    match &inputs.context.ci.as_ref()?.event {
        Event::Push { before, .. } => before.as_deref(),
        _ => None,
    }
}

/// The selections from earlier commits to this one, each made when it is first needed.
struct Selections<'a> {
    inputs: &'a Inputs<'a>,
    commit: &'a str,
    /// By base, and by whether it selects fixtures. `None` for one that could not be made.
    by_base: HashMap<(String, bool), Option<Plan>>,
    warnings: &'a mut Vec<Warning>,
}

impl Selections<'_> {
    /// `since`, if the commits after it are known not to reach `case`.
    fn unreached(
        &mut self,
        case: &Case,
        since: Option<&str>,
        granularity: Granularity,
    ) -> Option<String> {
        let base = since.filter(|&base| base != self.commit)?;
        let selection =
            match self.by_base.entry((base.to_owned(), granularity == Granularity::Fixture)) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(unknown) => {
                    let selected = (self.inputs.select_since)(base, granularity);
                    let warn = |error| {
                        self.warnings.push(Warning::NotAudited { base: base.to_owned(), error })
                    };
                    unknown.insert(selected.map_err(warn).ok())
                }
            };
        (would_run(case, selection.as_ref()?) == Some(false)).then(|| base.to_owned())
    }
}
