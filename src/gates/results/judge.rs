//! Puts the gate's verdicts together: on what is missing, on each test, and on selection.

use serde::{Deserialize, Serialize};

use super::cause::ExplainedGaps;
use super::flaky::{self, Past, TestVerdict};
use super::merge::{Test, TestRun, TestState, UnlistedFailures};
use super::source_lines::SourceLines;
use super::warning::{Note, Warning};
use super::{GATE, audit, section, test_findings};
use crate::affected::Plan;
use crate::report::{Finding, Status};
use crate::words::count;

/// The `tests` part of the report. Each test is counted once, however often it ran.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Summary {
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    pub inconclusive: usize,
    pub flaky: usize,
    /// Assemblies, fixtures and shards that should have results and have none.
    pub missing: Vec<String>,
    /// The failing tests of a full run that selection would have left out.
    pub audit_misses: Vec<String>,
    /// The Unity time that selection saved, by the durations of the default branch's runs.
    pub saved_seconds: Option<f64>,
    /// Whether no test was selected, and Unity only ran to show that the scripts compile.
    pub compile_only: bool,
    /// Why the gate failed, as clauses for the report's first line. The cause comes first.
    pub failures: Vec<String>,
    /// Sentences that follow the counts.
    pub notes: Vec<String>,
}

pub struct JudgedTests {
    pub summary: Summary,
    pub run: TestRun,
    pub findings: Vec<Finding>,
    pub warnings: Vec<Warning>,
    pub notes: Vec<Note>,
}

pub fn judge(
    mut run: TestRun,
    explained: ExplainedGaps,
    plan: &Plan,
    past: &Past<'_>,
) -> JudgedTests {
    let ExplainedGaps {
        mut findings,
        causes: mut failures,
        unexplained,
        missing,
        mut warnings,
        ..
    } = explained;
    let compile_only = plan.compile_launch().is_some() && findings.is_empty();
    let sources = SourceLines::of(plan);
    let verdicts = give_verdicts(&mut run.tests, past, &sources);
    let judged =
        run.tests.iter().zip(&verdicts).filter_map(|(test, it)| Some((test, it.as_ref()?)));
    let suites: Vec<Finding> =
        run.failed_suites.iter().map(|it| test_findings::of_suite(&it.case, &sources)).collect();
    findings.extend(suites.iter().cloned());
    findings.extend(test_findings::grouped(judged));

    let of_tests = run.tests.iter().filter_map(|test| test.finding.as_ref());
    let failed: Vec<&Finding> =
        of_tests.chain(&suites).filter(|finding| finding.status == Status::Failed).collect();
    match section::failed_tests(&failed) {
        // A file may count more failures than it lists. That is reported only if no test is known
        // to have failed, because the run would otherwise pass.
        None => {
            for finding in run.unlisted_failures.iter().map(unlisted_failures) {
                failures.push(finding.summary.clone());
                findings.push(finding);
            }
        }
        Some(clause) => failures.push(clause),
    }
    failures.extend(unexplained);
    findings.extend(nothing_executed(&run.tests).filter(|_| !compile_only));

    let audit_misses = audit::misses(&run, plan, |key| past.history.flakiness(key).is_flaky);
    findings.extend(audit::finding(&audit_misses, plan).filter(|_| !run.tests.is_empty()));
    let earlier_misses: Vec<_> = past
        .history
        .recent_misses()
        .filter(|it| !audit_misses.contains(&it.test))
        .cloned()
        .collect();
    warnings.extend((!earlier_misses.is_empty()).then_some(Warning::EarlierMisses(earlier_misses)));
    if plan.run_all && missing.is_empty() && !run.tests.is_empty() {
        warnings.extend(unused_quarantine(&run.tests, past));
    }

    let saving = past.history.durations.saving(plan);
    let counted = |state| run.tests.iter().filter(|test| test.state == state).count();
    let summary = Summary {
        passed: counted(TestState::Passed),
        failed: counted(TestState::Failed),
        skipped: counted(TestState::Skipped),
        inconclusive: counted(TestState::Inconclusive),
        flaky: counted(TestState::Flaky),
        missing,
        audit_misses,
        saved_seconds: saving.as_ref().map(|it| it.seconds.round()),
        compile_only,
        failures,
        notes: Vec::new(),
    };
    let ran_to_compile = (compile_only && !run.tests.is_empty()).then_some(Note::RanOnlyToCompile);
    let notes = ran_to_compile.into_iter().chain(saving.map(Note::TimeSaved)).collect();
    JudgedTests { summary, run, findings, warnings, notes }
}

/// Sets the state and the finding of each test, and returns its verdict at the same position.
fn give_verdicts(
    tests: &mut [Test],
    past: &Past<'_>,
    sources: &SourceLines<'_>,
) -> Vec<Option<TestVerdict>> {
    let is_outage = flaky::is_outage(tests);
    let give_verdict = |test: &mut Test| {
        let verdict = flaky::classify(test, past)?;
        let verdict = if is_outage { verdict.in_outage() } else { verdict };
        test.state = verdict.state();
        test.finding =
            Some(test_findings::of_test(test, &verdict, past.failed_on_base(test), sources));
        Some(verdict)
    };
    tests.iter_mut().map(give_verdict).collect()
}

fn unlisted_failures(UnlistedFailures { file, declared, listed }: &UnlistedFailures) -> Finding {
    let listed = if *listed == 0 { "none".to_owned() } else { format!("only {listed}") };
    let summary = format!("{file} declares {}, but lists {listed}", count(*declared, "failure"));
    let advice = "The run was probably cut short, or a tool dropped cases from the file. Read Unity's log for the tests that failed.";
    Finding::new(GATE, Status::Failed, "tests", "", summary).with_detail(advice)
}

fn nothing_executed(tests: &[Test]) -> Option<Finding> {
    let has_no_verdict =
        |test: &Test| matches!(test.state, TestState::Skipped | TestState::Inconclusive);
    (!tests.is_empty() && tests.iter().all(has_no_verdict)).then(|| {
        Finding::not_judged(GATE, "tests", "not run", "every test was skipped or inconclusive")
    })
}

/// Entries of `tests.quarantine` that match no test of a full run, as after a test was renamed.
fn unused_quarantine(tests: &[Test], past: &Past<'_>) -> Option<Warning> {
    let entries = past.settings.quarantine.iter();
    let unused = entries.filter(|entry| !tests.iter().any(|it| entry.covers(&it.case.full_name)));
    let names: Vec<String> = unused.map(|entry| entry.test.clone()).collect();
    (!names.is_empty()).then_some(Warning::UnusedQuarantine(names))
}
