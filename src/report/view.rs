//! How a gate describes its result for people, in terms that every rendering understands.

use serde::Serialize;

use super::Table;
use super::chart::{Chart, Strips};

/// Everything that a gate shows, apart from its findings.
#[derive(Debug, Default)]
pub struct GateView {
    /// Bad news for the first line, such as "3 tests failed". If the config lets the run pass in
    /// spite of it, the run is shown as passed with warnings.
    pub failures: Vec<String>,
    /// Clauses for the first line of a run that did not fail, such as "12 tests passed".
    pub passes: Vec<String>,
    pub overview: Option<Overview>,
    pub sections: Vec<Section>,
    pub measurements: Vec<Measurement>,
}

/// A few counts and sentences. The comment shows them as one paragraph.
#[derive(Debug, Default, Serialize)]
pub struct Overview {
    pub title: &'static str,
    pub counts: Vec<Count>,
    pub notes: Vec<Remark>,
}

/// A sentence of an overview. The terminal and `report.html` show them all.
#[derive(Debug, Serialize)]
#[serde(transparent)]
pub struct Remark {
    pub text: String,
    #[serde(skip)]
    pub in_comment: InComment,
}

/// When a remark is worth a reviewer's time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum InComment {
    #[default]
    Always,
    /// Only beside something that went wrong.
    UnlessGreen,
    /// It is about the project, and has no bearing on the change.
    Never,
}

impl From<String> for Remark {
    fn from(text: String) -> Self {
        Self { text, in_comment: InComment::Always }
    }
}

/// A number and what it counts, such as 3 and "failed".
#[derive(Debug, Serialize)]
pub struct Count {
    pub number: usize,
    pub label: &'static str,
    pub tone: Tone,
}

/// A table, and the charts that `report.html` draws below it.
#[derive(Debug, Default, Serialize)]
pub struct Section {
    pub table: Table,
    pub chart: Option<Chart>,
    pub strips: Option<Strips>,
    pub cards: Vec<Card>,
}

/// Charts on one subject, which the reader can fold away.
#[derive(Debug, Serialize)]
pub struct Card {
    pub title: String,
    pub tone: Tone,
    /// A sentence beside the title.
    pub why: String,
    pub is_open: bool,
    pub charts: Vec<Chart>,
}

/// A number that a CI platform tracks from run to run, as GitLab's metrics report does.
#[derive(Debug)]
pub enum Measurement {
    /// A count for the whole run, such as `tests_failed`.
    Total { name: &'static str, count: usize },
    /// The value of one metric in one scenario.
    Metric { check: String, metric: String, value: f64 },
}

/// Whether something is good news. `report.html` has a colour for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    Good,
    /// Neither passed nor failed: inconclusive, flaky or accepted.
    #[serde(rename = "open")]
    Doubtful,
    Bad,
    #[default]
    Plain,
}

impl Overview {
    /// The counts as a sentence, such as "Tests: 9 passed, 1 failed."
    pub fn counts_sentence(&self) -> Option<String> {
        let counts: Vec<String> =
            self.counts.iter().map(|count| format!("{} {}", count.number, count.label)).collect();
        (!counts.is_empty()).then(|| format!("{}: {}.", self.title, counts.join(", ")))
    }

    pub fn is_empty(&self) -> bool {
        self.counts.is_empty() && self.notes.is_empty()
    }
}
