//! What a check tells the reader besides its verdicts, and the words for it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::report::CheckReport;
use super::wording::list;
use crate::words::count;

/// Something that was assumed or left out. It is shown below the check's table.
pub enum Note {
    NewMetrics(Vec<String>),
    AssumedNoise { percent: f64 },
    Outliers { side: &'static str, runs: usize, metrics: Vec<String> },
}

/// Something that the team should put right.
pub enum Warning {
    OtherDevice { runs: usize, key: String },
    OtherUnit(Vec<String>),
    OtherColumn { metrics: Vec<String>, old: String, new: String },
    UnknownAccept(Vec<String>),
}

/// Why all or part of a check was not compared. In JSON it is its sentence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", from = "String")]
pub enum NotJudged {
    NothingRecorded,
    NothingBeforeBase,
    /// With the git command that fetches the history.
    HistoryNotFetched(String),
    NotComparable {
        key: String,
        baseline_keys: Vec<String>,
    },
    NoMetricInCommon,
    OtherDevice {
        runs: usize,
    },
    NoBaselineFor(Vec<String>),
    /// No samples were made, for the reason given.
    NotRun(String),
    /// The benchmark of a `measure` check does not exist on the base yet, as the sign given shows.
    NewBenchmark(String),
    /// The base of a `measure` check could not be checked out whole, for the reason given.
    IncompleteCheckout(String),
    /// An error's message, or a sentence that was read back from report.json.
    Worded(String),
}

impl NotJudged {
    /// The few words for the report's first line.
    pub fn short_reason(&self) -> String {
        let words = match self {
            Self::NothingRecorded
            | Self::NothingBeforeBase
            | Self::HistoryNotFetched(_)
            | Self::NoMetricInCommon => "no baseline",
            Self::NotComparable { .. } | Self::IncompleteCheckout(_) => "not comparable",
            Self::OtherDevice { .. } => "runs of another device",
            Self::NotRun(_) => "not run",
            Self::NewBenchmark(_) => "new",
            Self::NoBaselineFor(_) | Self::Worded(_) => return self.to_string(),
        };
        words.to_owned()
    }
}

impl From<NotJudged> for String {
    fn from(why: NotJudged) -> Self {
        why.to_string()
    }
}

impl From<String> for NotJudged {
    fn from(sentence: String) -> Self {
        Self::Worded(sentence)
    }
}

impl CheckReport {
    pub(super) fn note(&mut self, note: Note) {
        self.notes.push(note.to_string());
    }

    pub(super) fn warn(&mut self, warning: Warning) {
        self.warnings.push(warning.to_string());
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NewMetrics(names) => write!(f, "New, with no baseline yet: {}.", list(names)),
            Self::AssumedNoise { percent } => {
                write!(
                    f,
                    "One run a side cannot show the noise between runs, so {percent}% was assumed."
                )
            }
            Self::Outliers { side, runs, metrics } => {
                let runs = count(*runs, &format!("outlying {side} run"));
                write!(f, "Left out {runs} for {}.", list(metrics))
            }
        }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::OtherDevice { runs, key } => write!(
                f,
                "left out {} from another device or version than `{key}`; give each its own check, or set `key`",
                count(*runs, "new run")
            ),
            Self::OtherUnit(names) => {
                write!(f, "not comparable, since the baseline has another unit: {}", list(names))
            }
            Self::OtherColumn { metrics, old, new } => write!(
                f,
                "the baseline measures {} in the column `{old}` and the new runs in `{new}`, which may explain some of the change",
                list(metrics)
            ),
            Self::UnknownAccept(names) => {
                write!(f, "`accept` names {}, which this check does not judge", list(names))
            }
        }
    }
}

impl fmt::Display for NotJudged {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NothingRecorded => {
                f.write_str("no baseline: no run of this check has been recorded yet")
            }
            Self::NotComparable { key, baseline_keys } => write!(
                f,
                "not comparable: these runs are from `{key}`, and the baseline is from {}",
                list(baseline_keys)
            ),
            Self::NoMetricInCommon => {
                f.write_str("no baseline: it has none of the new runs' metrics")
            }
            Self::OtherDevice { runs } => {
                write!(
                    f,
                    "runs of another device: {} had no part in the verdict",
                    count(*runs, "new run")
                )
            }
            Self::NothingBeforeBase => f.write_str(
                "no baseline: no recorded run is from this change's base or before it; merge or rebase onto the default branch",
            ),
            Self::HistoryNotFetched(command) => write!(
                f,
                "no baseline: the history is not fetched, and a dry run uses no network; run `{command}`"
            ),
            Self::NotRun(why) => write!(f, "not run: {why}"),
            Self::NewBenchmark(sign) => write!(f, "new: {sign}"),
            Self::IncompleteCheckout(gap) => write!(f, "not comparable: {gap}"),
            Self::Worded(sentence) => f.write_str(sentence),
            Self::NoBaselineFor(names) => write!(f, "no baseline for {}", list(names)),
        }
    }
}
