//! Decides what the results of a run mean: which tests failed, which are flaky, what is missing.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{ResultFile, State, Test, audit, expected, merge};

use super::GATE;
use super::record::Record;
use super::sources::Sources;
use crate::affected::{Mode, Plan};
use crate::config::FlakyPolicy;
use crate::input::results::Case;
use crate::report::{Finding, Status};

const GIST_CHARS: usize = 300;
const MIN_OUTAGE: usize = 4;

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

/// What earlier runs of the default branch say, and what to do about it.
pub struct Past<'a> {
    pub record: &'a Record,
    pub policy: FlakyPolicy,
    /// `None` when uncommitted work was tested.
    pub commit: Option<&'a str>,
    pub on_default_branch: bool,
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
    let sources = Sources::of(plan);
    let past =
        &Past { policy: if is_outage(&tests) { FlakyPolicy::Fail } else { past.policy }, ..*past };
    for test in &mut tests {
        let finding = settle(test, plan.base.as_deref(), past);
        test.finding = finding.map(|finding| {
            let (file, line) = sources.place(&test.case).unzip();
            Finding { file, line, is_about_a_test_case: true, ..finding }
        });
    }
    let is_open = |test: &Test| matches!(test.state, State::Skipped | State::Inconclusive);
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
    let count = |state: State| tests.iter().filter(|test| test.state == state).count();
    let summary = Summary {
        passed: count(State::Passed),
        failed: count(State::Failed),
        skipped: count(State::Skipped),
        inconclusive: count(State::Inconclusive),
        flaky: count(State::Flaky),
        missing: missing.into_iter().collect::<BTreeSet<_>>().into_iter().collect(),
        audit_misses,
        notes: Vec::new(),
    };
    JudgedTests { summary, tests, findings }
}

/// Whether so much failed, with nothing passing, that chance is no explanation.
fn is_outage(tests: &[Test]) -> bool {
    tests.iter().filter(|test| test.has_failed_result).count() >= MIN_OUTAGE
        && !tests.iter().any(|test| test.has_passed)
}

/// Decides between failed and flaky with the history's help, and says what follows.
fn settle(test: &mut Test, base: Option<&str>, past: &Past<'_>) -> Option<Finding> {
    let earlier = |commit: Option<&str>| {
        commit.map(|commit| past.record.at(&test.key, commit)).unwrap_or_default()
    };
    if !test.has_failed_result {
        let failed_before = test.state == State::Passed && earlier(past.commit).failed;
        let summary = match test.state {
            State::Flaky => "is flaky: it passed on a retry",
            _ if failed_before => "is flaky: it passed now, and failed on this commit before",
            _ => return None,
        };
        test.state = State::Flaky;
        return Some(finding(&test.case, Status::Notice, summary.to_owned()));
    }
    let has_passed_here = test.state == State::Flaky || earlier(past.commit).passed;
    let standing = past.record.standing(&test.key);
    let fails_every_time = test.state == State::Failed && standing.fails_every_time(test.failures);
    let is_known =
        (standing.is_flaky || (has_passed_here && past.on_default_branch)) && !fails_every_time;
    let quarantined = is_known && past.policy == FlakyPolicy::Quarantine;
    let verdict = match (quarantined, has_passed_here && !fails_every_time) {
        (true, _) => "is quarantined as flaky on the default branch",
        (false, true) => "is flaky: it both passed and failed on this commit",
        (false, false) if standing.is_flaky && fails_every_time => {
            "was flaky, and now fails every time"
        }
        (false, false) if is_known => "failed, and is known to be flaky (see `tests.flaky`)",
        (false, false) => "failed",
    };
    let on_base = if earlier(base).failed && base != past.commit {
        " (it fails on the base commit too)"
    } else {
        ""
    };
    let summary = format!("{verdict}{on_base}: {}", gist(&test.case));
    test.state = if quarantined || (has_passed_here && !fails_every_time) {
        State::Flaky
    } else {
        State::Failed
    };
    Some(finding(&test.case, if quarantined { Status::Notice } else { Status::Failed }, summary))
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
