//! The report, which is also `report.json`. Every rendering starts from it.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Finding, GateName, GateView, Overview, Section, Status, TestCase, headline};
use crate::affected::Plan;
use crate::config::{self, CommentPolicy};
use crate::error::Exit;

pub const REPORT_VERSION: u32 = 1;

#[derive(Debug, Default, Serialize, Deserialize)]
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
    /// The pull request that the comment belongs on. `affected.head` cannot tell, because it is
    /// often a trial merge that the forge made.
    #[serde(default)]
    pub pull_request: Option<PullRequest>,
    pub affected: Plan,
    /// The keys that the gates add, such as `tests` and `perf`. Only their own gate reads them.
    #[serde(flatten)]
    pub gate_data: Map<String, Value>,
    /// Worst first. Tests that passed have none.
    pub findings: Vec<Finding>,
    pub warnings: Vec<String>,
    /// What each gate shows. It is derived from `gate_data`, and so is not stored.
    #[serde(skip)]
    pub views: Vec<GateView>,
    /// Every test that ran, for `junit.xml`.
    #[serde(skip)]
    pub test_cases: Vec<TestCase>,
    /// In a dry run, what a real run would have done.
    #[serde(skip)]
    pub skipped_actions: Vec<String>,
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
        // The sort is stable, so findings of one status stay in the order in which the gates ran.
        self.findings.sort_by_key(|finding| (finding.status, finding.gate == GateName::RUN));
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

    /// Adds the warnings that the report does not have yet.
    pub fn add_warnings(&mut self, warnings: impl IntoIterator<Item = impl ToString>) {
        let mut known: HashSet<String> = self.warnings.iter().cloned().collect();
        let worded = warnings.into_iter().map(|warning| warning.to_string());
        self.warnings.extend(worded.filter(|warning| known.insert(warning.clone())));
    }

    pub fn overviews(&self) -> impl Iterator<Item = &Overview> {
        self.views.iter().filter_map(|view| view.overview.as_ref()).filter(|it| !it.is_empty())
    }

    /// The sentences of every gate's overview.
    pub fn notes(&self) -> Vec<String> {
        self.overviews().flat_map(Overview::sentences).collect()
    }

    pub fn sections(&self) -> impl Iterator<Item = &Section> {
        self.views.iter().flat_map(|view| &view.sections)
    }
}
