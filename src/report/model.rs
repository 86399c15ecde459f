//! The report, which is also `report.json`. Every rendering starts from it.

use serde::{Deserialize, Serialize};

use super::{Table, difficulty_table, headline, perf_table};
use crate::affected::Plan;
use crate::config::{self, CommentPolicy};
use crate::error::Exit;
use crate::gates::perf::CheckReport;
use crate::gates::{Finding, Status, difficulty, tests};

pub const REPORT_VERSION: u32 = 1;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    pub version: u32,
    pub ok: bool,
    pub exit_code: u8,
    pub verdict: Verdict,
    /// What follows the verdict on the first line.
    pub headline: String,
    /// `report.id`: which sticky comment this is.
    pub id: String,
    pub comment: CommentPolicy,
    /// The CI run's page.
    pub run_url: Option<String>,
    /// What the comment is for. `affected.head` is often a trial merge, and so cannot tell.
    #[serde(default)]
    pub pull_request: Option<PullRequest>,
    pub affected: Plan,
    pub tests: tests::Summary,
    pub perf: Vec<CheckReport>,
    pub difficulty: Option<difficulty::Report>,
    /// Worst first. Tests that passed have none.
    pub findings: Vec<Finding>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PullRequest {
    pub number: u64,
    pub head: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    #[serde(rename = "pass")]
    Passed,
    /// The exit code is 0, unless `inconclusive: fail` is set.
    Inconclusive,
    #[serde(rename = "fail")]
    Failed,
    #[default]
    Error,
}

impl Verdict {
    pub fn word(self) -> &'static str {
        match self {
            Self::Passed => "pass",
            Self::Inconclusive => "inconclusive",
            Self::Failed => "fail",
            Self::Error => "error",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Passed => "Passed",
            Self::Inconclusive => "Inconclusive",
            Self::Failed => "Failed",
            Self::Error => "Error",
        }
    }
}

impl Report {
    /// A report with no verdict yet; [`Self::conclude`] gives it one.
    pub fn new(settings: &config::Report, affected: Plan) -> Self {
        Self {
            version: REPORT_VERSION,
            id: settings.id.to_string(),
            comment: settings.comment,
            affected,
            ..Self::default()
        }
    }

    /// Derives the exit code, verdict and headline from the findings. Call it after adding any.
    pub fn conclude(&mut self) {
        self.findings.sort_by_key(|finding| (finding.status, finding.gate));
        let exit = self.exit();
        self.ok = exit == Exit::Ok;
        self.exit_code = exit.code();
        self.verdict = match exit {
            Exit::GateFailed => Verdict::Failed,
            Exit::Ok if self.with_status(Status::Inconclusive).next().is_none() => Verdict::Passed,
            Exit::Ok | Exit::Inconclusive => Verdict::Inconclusive,
            _ => Verdict::Error,
        };
        self.headline = headline::of(self);
    }

    pub fn exit(&self) -> Exit {
        Exit::first(self.findings.iter().map(Finding::exit))
    }

    pub fn with_status(&self, status: Status) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(move |finding| finding.status == status)
    }

    /// Every finding that a reviewer should read, worst first.
    pub fn problems(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.status != Status::Passed)
    }

    /// The tables of the performance and difficulty gates.
    pub fn tables(&self) -> Vec<Table> {
        let mut tables = perf_table::tables(&self.perf);
        tables.extend(self.difficulty.as_ref().map(difficulty_table::table));
        tables
    }

    /// The test counts in a sentence, then where they came from.
    pub fn test_lines(&self) -> Vec<String> {
        let tests = &self.tests;
        let counts = [
            (tests.passed, "passed"),
            (tests.failed, "failed"),
            (tests.flaky, "flaky"),
            (tests.inconclusive, "inconclusive"),
            (tests.skipped, "skipped"),
        ];
        let counts: Vec<String> = counts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, word)| format!("{count} {word}"))
            .collect();
        let sentence = (!counts.is_empty()).then(|| format!("Tests: {}.", counts.join(", ")));
        sentence.into_iter().chain(tests.notes.iter().cloned()).collect()
    }
}
