//! Decides what the results of a run mean: which tests failed, which are flaky, what is missing.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{ResultFile, Test, TestState, audit, expected, merge};

use super::GATE;
use super::flaky::{self, Past};
use super::source_lines::SourceLines;
use crate::affected::{Mode, Plan};
use crate::config::FlakyPolicy;
use crate::input::results::Case;
use crate::report::{Finding, Status};

const GIST_CHARS: usize = 300;

/// The `tests` part of the report. Each test is counted once, however often it ran.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    pub inconclusive: usize,
    pub flaky: usize,
    /// Assemblies, fixtures and shards that should have results and have none.
    pub missing: Vec<String>,
    /// With `affected.audit`, the failing tests that selection would have left out.
    #[serde(default)]
    pub audit_misses: Vec<String>,
    /// Where the results came from.
    #[serde(default)]
    pub notes: Vec<String>,
}

#[derive(Default)]
pub struct Evidence {
    pub files: Vec<ResultFile>,
    /// Modes whose absent results are no failure of the tests.
    pub excused: Vec<(Mode, Excuse)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Excuse {
    /// A dry run, in which the results were not made.
    NotRun,
    /// The command or the file is broken, which has its own finding.
    Broken,
}

#[derive(Default)]
pub struct JudgedTests {
    pub summary: Summary,
    pub tests: Vec<Test>,
    pub findings: Vec<Finding>,
}

pub fn judge(evidence: Evidence, plan: &Plan, past: &Past<'_>) -> JudgedTests {
    let (missing, mut findings) = expected::check(&evidence, plan);
    let suites = evidence.files.iter().flat_map(|file| &file.results.suite_failures);
    let suites: Vec<Case> = suites.cloned().collect();
    findings.extend(suites.iter().map(|suite| {
        let summary = format!("failed outside its tests: {}", gist(suite));
        let finding = finding(suite, Status::Failed, summary);
        if finding.subject.is_empty() {
            Finding { subject: "the test run".to_owned(), ..finding }
        } else {
            finding
        }
    }));
    let mut tests = merge::tests(evidence.files, plan);
    let sources = SourceLines::of(plan);
    let past = &Past {
        policy: if flaky::is_outage(&tests) { FlakyPolicy::Fail } else { past.policy },
        ..*past
    };
    for test in &mut tests {
        test.finding = flaky::classify(test, past).map(|verdict| {
            test.state = verdict.state();
            let mut summary = verdict.to_string();
            if test.has_failed_result {
                if past.failed_on_base(test, plan.base.as_deref()) {
                    summary.push_str(" (it fails on the base commit too)");
                }
                summary = format!("{summary}: {}", gist(&test.case));
            }
            let finding = finding(&test.case, verdict.status(), summary);
            let (file, line) = sources.locate(&test.case).unzip();
            Finding { file, line, is_about_a_test_case: true, ..finding }
        });
    }
    let is_open = |test: &Test| matches!(test.state, TestState::Skipped | TestState::Inconclusive);
    if !tests.is_empty() && tests.iter().all(is_open) {
        findings.push(
            Finding::new(
                GATE,
                Status::NotJudged,
                "tests",
                "",
                "not run: every test was skipped or inconclusive",
            )
            .with_short_reason("not run"),
        );
    }
    let audit_misses = audit::misses(&tests, &suites, plan);
    findings.extend(tests.iter().filter_map(|test| test.finding.clone()));
    findings.extend(audit::finding(&audit_misses, plan).filter(|_| !tests.is_empty()));
    let count = |state: TestState| tests.iter().filter(|test| test.state == state).count();
    let summary = Summary {
        passed: count(TestState::Passed),
        failed: count(TestState::Failed),
        skipped: count(TestState::Skipped),
        inconclusive: count(TestState::Inconclusive),
        flaky: count(TestState::Flaky),
        missing: missing.into_iter().collect::<BTreeSet<_>>().into_iter().collect(),
        audit_misses,
        notes: Vec::new(),
    };
    JudgedTests { summary, tests, findings }
}

/// The start of the message, on one line.
fn gist(case: &Case) -> String {
    let words = case.message.split_whitespace().flat_map(|word| word.chars().chain([' ']));
    let line: String = words.take(GIST_CHARS).collect();
    if line.is_empty() { "no message".to_owned() } else { line.trim_end().to_owned() }
}

fn finding(case: &Case, status: Status, summary: String) -> Finding {
    let group = case.assembly.as_deref().unwrap_or_default();
    let long_message = if case.message.len() < GIST_CHARS { "" } else { case.message.trim_end() };
    let detail = [long_message, case.stack_trace.trim_end()].join("\n");
    Finding {
        detail_is_output: true,
        ..Finding::new(GATE, status, group, &case.full_name, summary)
    }
    .with_detail(detail.trim_matches('\n'))
}

/// A fixture's name without its type and constructor arguments, as the plan spells it.
pub fn fixture_name(case: &Case) -> &str {
    case.class.split(['(', '<', '`']).next().unwrap_or_default()
}
