//! How the results gate appears in the report: its counts, and each test in `junit.xml`.

use super::judge::Summary;
use super::merge::{Test, TestState};
use crate::report::{
    Count, Explanation, Finding, GateView, Measurement, Overview, Remark, Status, TestCase,
    TestCaseResult, Tone, titles_with_status,
};
use crate::words::{count, listed, shortened, without_namespace};

/// A test case's arguments can be of any length, and the first line has to stay short.
const MAX_NAME_CHARS: usize = 80;

pub fn view(summary: &Summary, findings: &[&Finding]) -> GateView {
    let totals = [
        ("tests_passed", summary.passed),
        ("tests_failed", summary.failed),
        ("tests_flaky", summary.flaky),
        ("tests_skipped", summary.skipped),
    ];
    GateView {
        failures: failures(summary, findings),
        passes: passes(summary),
        overview: Some(overview(summary)),
        sections: Vec::new(),
        measurements: totals.map(|(name, count)| Measurement::Total { name, count }).into(),
    }
}

fn passes(summary: &Summary) -> Vec<String> {
    if summary.compile_only {
        return vec!["the scripts compile, and the change affects no test".to_owned()];
    }
    let passed = (summary.passed > 0).then(|| format!("{} passed", count(summary.passed, "test")));
    let flaky = (summary.flaky > 0).then(|| format!("{} flaky", count(summary.flaky, "test")));
    passed.into_iter().chain(flaky).collect()
}

fn failures(summary: &Summary, findings: &[&Finding]) -> Vec<String> {
    if !summary.failures.is_empty() {
        return summary.failures.clone();
    }
    // A `report.json` of version 0.2 has only its findings. There, one about missing results has an
    // assembly as its group, and no test as its subject.
    let (missing, failed): (Vec<&Finding>, Vec<&Finding>) = findings
        .iter()
        .filter(|finding| finding.status == Status::Failed)
        .partition(|finding| finding.subject.is_empty());
    let failed = failed_tests(&failed);
    let missing = titles_with_status(missing, Status::Failed)
        .map(|titles| format!("no test results for {titles}"));
    failed.into_iter().chain(missing).collect()
}

/// The first line's clause for these findings, which are of one test each. `None` if there are none.
pub fn failed_tests(findings: &[&Finding]) -> Option<String> {
    let name = |it: &&Finding| shortened(without_namespace(&it.subject), MAX_NAME_CHARS);
    let names = listed(findings.iter().map(name), 1);
    (!findings.is_empty()).then(|| format!("{} failed: {names}", count(findings.len(), "test")))
}

fn overview(summary: &Summary) -> Overview {
    let counts = [
        (summary.passed, "passed", Tone::Good),
        (summary.failed, "failed", Tone::Bad),
        (summary.flaky, "flaky", Tone::Doubtful),
        (summary.inconclusive, "inconclusive", Tone::Plain),
        (summary.skipped, "skipped", Tone::Plain),
    ];
    let counts = counts.into_iter().map(|(number, label, tone)| Count { number, label, tone });
    Overview {
        title: "Tests",
        counts: counts.filter(|count| count.number > 0).collect(),
        notes: summary.notes.iter().cloned().map(Remark::from).collect(),
    }
}

pub fn test_case(test: Test) -> TestCase {
    let result = result_of(&test);
    let shown_failures = usize::from(matches!(result, TestCaseResult::Failed(_)));
    // A flaky test always lists a failed try, even when its one failure is also its result.
    // That is how JUnit viewers recognise it as flaky.
    let least_tries = usize::from(test.state == TestState::Flaky);
    let failed_tries = test.failures.saturating_sub(shown_failures).max(least_tries);
    let case = test.case;
    let own_message = case.message.lines().next().filter(|line| !line.is_empty());
    let suite = case.assembly.or(case.platform).unwrap_or_else(|| "tests".to_owned());
    TestCase {
        class: if case.class.is_empty() { suite.clone() } else { case.class },
        suite,
        name: case.name,
        seconds: case.seconds,
        result,
        failed_tries,
        failed_try_message: own_message.unwrap_or("an earlier try failed").to_owned(),
        output: if test.has_failed_result { case.output } else { String::new() },
        file: test.finding.and_then(|finding| finding.file),
    }
}

fn result_of(test: &Test) -> TestCaseResult {
    let case = &test.case;
    let with_trace = |finding: &Finding| Explanation {
        summary: finding.summary.clone(),
        detail: [case.message.trim_end(), &case.stack_trace].join("\n"),
    };
    let with_message =
        |state: &str| Explanation { summary: state.to_owned(), detail: case.message.clone() };
    match (&test.finding, test.state) {
        (Some(finding), _) if finding.status == Status::Failed => {
            TestCaseResult::Failed(with_trace(finding))
        }
        // A quarantined test did not pass, and does not fail the run.
        (Some(finding), _) if !test.has_passed => TestCaseResult::Skipped(with_trace(finding)),
        (_, TestState::Inconclusive) => TestCaseResult::Skipped(with_message("inconclusive")),
        (_, TestState::Skipped) => TestCaseResult::Skipped(with_message("skipped")),
        _ => TestCaseResult::Passed,
    }
}
