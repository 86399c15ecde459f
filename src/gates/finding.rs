//! The one shape in which every gate gives its verdicts.

use serde::{Deserialize, Serialize};

use crate::error::{Code, Error, Exit};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gate {
    Tests,
    Perf,
    Difficulty,
    /// The run itself: selection, history, the comment.
    Run,
}

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Failed,
    /// The evidence could not be had or read.
    Error,
    Inconclusive,
    /// No baseline, not comparable, not run. The report's first line names these.
    NotJudged,
    /// Passes, but a reviewer should know: an accepted slowdown, a quarantined test.
    Notice,
    Passed,
}

/// One verdict. Its texts are plain; each rendering escapes them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub gate: Gate,
    pub status: Status,
    /// What it belongs to: a check's name, an assembly. JUnit's class.
    pub group: String,
    /// What was judged: a metric, a level, a test. Empty when it is the whole group.
    pub subject: String,
    /// Why, in a sentence that a reviewer can act on.
    pub summary: String,
    /// More lines: a stack trace, the next step.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub detail: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<Code>,
    /// A path from the repository's root, for annotations.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// Set on an inconclusive finding that the config says must fail the run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub blocking: bool,
    /// JUnit lists such a finding with its test, not as a case of its own.
    #[serde(skip)]
    pub is_about_a_test_case: bool,
}

impl Finding {
    pub fn new(
        gate: Gate,
        status: Status,
        group: &str,
        subject: &str,
        summary: impl Into<String>,
    ) -> Self {
        Self {
            gate,
            status,
            group: group.to_owned(),
            subject: subject.to_owned(),
            summary: summary.into(),
            detail: String::new(),
            code: None,
            file: None,
            line: None,
            blocking: false,
            is_about_a_test_case: false,
        }
    }

    /// An error that stops one part of a gate while the rest is still judged.
    pub fn error(gate: Gate, group: &str, error: &Error) -> Self {
        let finding = Self::new(gate, Status::Error, group, "", error.describe());
        Self { code: Some(error.code()), ..finding.with_detail(error.hint()) }
    }

    pub fn with_detail(self, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..self }
    }

    /// The group and the subject, for display. A test's full name usually starts with its assembly's.
    pub fn title(&self) -> String {
        match self.subject.strip_prefix(&self.group) {
            _ if self.subject.is_empty() => self.group.clone(),
            Some(rest) if self.group.is_empty() || rest.starts_with('.') => self.subject.clone(),
            _ => format!("{}: {}", self.group, self.subject),
        }
    }

    pub fn exit(&self) -> Exit {
        match self.status {
            Status::Failed => Exit::GateFailed,
            Status::Error => self.code.map_or(Exit::BadInput, Code::exit),
            Status::Inconclusive if self.blocking => Exit::Inconclusive,
            Status::Inconclusive | Status::NotJudged | Status::Notice | Status::Passed => Exit::Ok,
        }
    }
}
