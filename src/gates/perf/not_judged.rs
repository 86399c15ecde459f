//! Why all or part of a check was not compared, and the words for it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::metric::hitches::MIN_FRAMES;
use super::wording::list;
use crate::words::count;

/// In JSON it is its sentence.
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
    OtherUnit(Vec<String>),
    NoBaselineFor(Vec<String>),
    /// The tests of these metrics have a `[Version]` that the history lacks.
    NewVersion {
        metrics: Vec<String>,
        version: String,
    },
    Budget {
        metric: String,
        cause: BudgetCause,
    },
    /// One scene of a split check.
    InScene(String, Box<NotJudged>),
    /// No samples were made, for the reason given.
    NotRun(String),
    /// The benchmark of a `measure` check does not exist on the base yet, as the sign given shows.
    NewBenchmark(String),
    /// The base of a `measure` check could not be checked out whole, for the reason given.
    IncompleteCheckout(String),
    /// An error's message, or a sentence that was read back from report.json.
    Worded(String),
}

/// Why a metric with a budget was not judged.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BudgetCause {
    HitchesOff,
    TooFewFrames,
    /// The metric is a control or a marker.
    Auxiliary,
    /// `--metric` chose others.
    NotChosen,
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
            Self::OtherUnit(_) => "another unit",
            Self::NewVersion { .. } => "new test version",
            Self::Budget { metric, .. } => return format!("the budget of `{metric}`"),
            Self::InScene(scene, why) => return format!("{scene}: {}", why.short_reason()),
            Self::NotRun(_) => "not run",
            Self::NewBenchmark(_) => "new",
            Self::NoBaselineFor(_) | Self::Worded(_) => return self.to_string(),
        };
        words.to_owned()
    }

    /// Whether the setting `missing_baseline` applies. It does not to a new test version, by which
    /// the team asked for a fresh history, nor to a budget, which needs no baseline. A baseline in
    /// another unit gets a warning of its own.
    pub fn is_missing_baseline(&self) -> bool {
        match self {
            Self::InScene(_, why) => why.is_missing_baseline(),
            Self::NewVersion { .. } | Self::Budget { .. } | Self::OtherUnit(_) => false,
            _ => true,
        }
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

impl fmt::Display for NotJudged {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NothingRecorded => f.write_str("no baseline: no run of this check has been recorded yet"),
            Self::NothingBeforeBase => f.write_str(
                "no baseline: every recorded run is newer than this change's base; merge or rebase onto the default branch",
            ),
            Self::HistoryNotFetched(command) => write!(
                f,
                "no baseline: the history is not fetched, and a dry run uses no network; run `{command}`"
            ),
            Self::NotComparable { key, baseline_keys } => write!(
                f,
                "not comparable: these runs are from `{key}`, and the baseline is from {}; the next run on the default branch starts a baseline for this device",
                list(baseline_keys)
            ),
            Self::NoMetricInCommon => f.write_str("no baseline: the recorded runs have none of the new runs' metrics"),
            Self::OtherDevice { runs } => {
                write!(f, "runs of another device: {} had no part in the verdict", count(*runs, "new run"))
            }
            Self::OtherUnit(names) => write!(f, "not comparable: the baseline has {} in another unit", list(names)),
            Self::NoBaselineFor(names) => write!(f, "no baseline for {}", list(names)),
            Self::NewVersion { metrics, version } => write!(
                f,
                "new test version: the [Version] of {} is now {version}, so its history starts afresh",
                list(metrics)
            ),
            Self::Budget { metric, cause } => {
                write!(f, "the budget of `{metric}` was not checked, because ")?;
                match cause {
                    BudgetCause::HitchesOff => f.write_str("hitches are switched off"),
                    BudgetCause::TooFewFrames => write!(f, "no new run has {MIN_FRAMES} frame times"),
                    BudgetCause::Auxiliary => f.write_str("a control or a marker is never judged"),
                    BudgetCause::NotChosen => f.write_str("`--metric` leaves it out"),
                }
            }
            Self::InScene(scene, why) => write!(f, "{scene}: {why}"),
            Self::NotRun(why) => write!(f, "not run: {why}"),
            Self::NewBenchmark(sign) => write!(f, "new: {sign}"),
            Self::IncompleteCheckout(gap) => write!(f, "not comparable: {gap}"),
            Self::Worded(sentence) => f.write_str(sentence),
        }
    }
}
