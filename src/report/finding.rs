//! Findings: the one shape in which every gate gives its verdicts.
//!
//! The exit code, the report's first line, its list of problems and the JUnit cases all derive from
//! one list of findings, so they cannot disagree.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::error::{Code, Error, Exit};

/// The name of the gate that made a finding, as `report.json` spells it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GateName(Cow<'static, str>);

impl GateName {
    /// For findings about the run itself, such as a comment that could not be posted.
    pub const RUN: Self = Self::new("run");

    pub const fn new(name: &'static str) -> Self {
        Self(Cow::Borrowed(name))
    }
}

impl fmt::Display for GateName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// What became of the thing that a finding is about. The variants sort worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Failed,
    /// The evidence could not be had or read.
    Error,
    /// The evidence was read, and is too noisy to pass or fail.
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
    pub gate: GateName,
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
    /// Whether `detail` is a program's output, to be shown as code even when it is one line.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub detail_is_output: bool,
    /// Why this was not judged, in the two or three words that fit the report's first line.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub short_reason: String,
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
    /// Set when the gate also gave a [`super::TestCase`] for this. JUnit then lists only that one.
    #[serde(skip)]
    pub is_about_a_test_case: bool,
}

impl Finding {
    pub fn new(
        gate: GateName,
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
            detail_is_output: false,
            short_reason: String::new(),
            code: None,
            file: None,
            line: None,
            blocking: false,
            is_about_a_test_case: false,
        }
    }

    /// An error that stops one part of a gate while the rest is still judged.
    pub fn error(gate: GateName, group: &str, error: &Error) -> Self {
        let finding = Self::new(gate, Status::Error, group, "", error.describe());
        Self { code: Some(error.code()), ..finding.with_detail(error.hint()) }
    }

    /// A whole `group` that got no verdict. The summary reads "`short_reason`: `why`".
    pub fn not_judged(gate: GateName, group: &str, short_reason: &str, why: &str) -> Self {
        Self::new(gate, Status::NotJudged, group, "", format!("{short_reason}: {why}"))
            .with_short_reason(short_reason)
    }

    /// Adds the words that stand for the summary in the report's first line, such as "no baseline".
    pub fn with_short_reason(self, words: impl Into<String>) -> Self {
        Self { short_reason: words.into(), ..self }
    }

    pub fn with_detail(self, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..self }
    }

    /// The group and the subject, for display.
    ///
    /// A test's full name usually starts with its assembly's name, which is then not repeated.
    pub fn title(&self) -> String {
        match self.subject.strip_prefix(&self.group) {
            _ if self.subject.is_empty() => self.group.clone(),
            Some(rest) if self.group.is_empty() || rest.starts_with('.') => self.subject.clone(),
            _ => format!("{}: {}", self.group, self.subject),
        }
    }

    /// The word that goes before it in a list of problems.
    pub fn label(&self) -> &'static str {
        match self.status {
            Status::Failed => "failed",
            Status::Error => self.code.map_or("error", Code::name),
            Status::Inconclusive => "inconclusive",
            Status::NotJudged => "not judged",
            Status::Notice | Status::Passed => "note",
        }
    }

    /// The exit code that this finding alone would cause.
    pub fn exit(&self) -> Exit {
        match self.status {
            Status::Failed => Exit::GateFailed,
            Status::Error => self.code.map_or(Exit::BadInput, Code::exit),
            Status::Inconclusive if self.blocking => Exit::Inconclusive,
            Status::Inconclusive | Status::NotJudged | Status::Notice | Status::Passed => Exit::Ok,
        }
    }
}
