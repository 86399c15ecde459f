//! One entry of `perf[]` in report.json, which is also what `baseline check` prints.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::not_judged::NotJudged;
use crate::input::samples::{Direction, Unit};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CheckReport {
    pub name: String,
    /// False when a metric fails the run.
    pub ok: bool,
    pub verdict: CheckVerdict,
    /// Metrics that the baseline has, or that were asked for, and the new runs lack.
    pub missing: Vec<String>,
    pub metrics: BTreeMap<String, MetricReport>,
    /// How many pairs a `measure` check ran.
    pub pairs: Option<usize>,
    /// Why nothing was compared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not_judged: Option<NotJudged>,
    /// Why some runs or metrics were not compared, although others were.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub partly_judged: Vec<NotJudged>,
    /// What the comparable runs have in common.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// The branch of the change's base, if the history has no runs of that branch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unmeasured_branch: Option<String>,
    /// The new runs that look broken. The warnings say how.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub implausible: Vec<String>,
    /// The check's `markers`, the largest rise first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub markers: Vec<MarkerChange>,
    /// An `accept` entry, as one line of YAML, that would accept what fails or is still open.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accept_entry: Option<String>,
    /// Sentences for below the table: what was read, assumed or left out.
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

impl CheckReport {
    pub fn not_judged(name: &str, why: NotJudged) -> Self {
        Self { name: name.to_owned(), ok: true, not_judged: Some(why), ..Self::default() }
    }
}

/// The worst verdict among the metrics, leaving out accepted slowdowns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckVerdict {
    Slower,
    #[default]
    Inconclusive,
    SameOrFaster,
}

/// Worst first. `Slower` means worse, whichever way the metric points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Slower,
    Inconclusive,
    Faster,
    Same,
}

impl Verdict {
    pub fn word(self) -> &'static str {
        match self {
            Self::Slower => "slower",
            Self::Inconclusive => "inconclusive",
            Self::Faster => "faster",
            Self::Same => "same",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MetricReport {
    pub verdict: Verdict,
    #[serde(flatten)]
    pub levels: Levels,
    /// `new / base - 1`. `None` where the baseline is zero or absent.
    pub change: Option<f64>,
    /// The 95% interval of `change`.
    pub ci95: Option<[f64; 2]>,
    /// Samples in the baseline and in the new runs.
    pub n: [usize; 2],
    /// Runs in the baseline, and new runs.
    pub runs: [usize; 2],
    /// Which statistic of the samples `levels` holds.
    pub statistic: Statistic,
    pub unit: Unit,
    pub better: Direction,
    /// A fraction, like `change`.
    pub tolerance: f64,
    /// The frame times that this metric is computed from. Their accepted slowdown covers it too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub derived_from: Option<String>,
    /// The verdict's reason, as a sentence.
    pub why: String,
    /// About how many more runs, in the baseline and new, would settle an inconclusive verdict.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub more_runs: Option<[usize; 2]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub budget: Option<Budget>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub accepted: Option<Accepted>,
    /// Where the slowdown began, for a metric that fails on the default branch.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub onset: Option<Shift>,
    /// The steps for the worse that are neither fixed nor accepted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub open_regressions: Vec<Shift>,
    /// The markers that account for most of a slowdown.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub explained_by: Vec<MarkerChange>,
    /// The latest lasting step in the history.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<Shift>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub drift: Option<Shift>,
    /// Past runs, oldest first, without the new ones.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub history: Vec<HistoryPoint>,
    /// Only a check's worst few metrics have pictures.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pictures: Option<Pictures>,
}

impl MetricReport {
    pub fn is_over_budget(&self) -> bool {
        self.budget.is_some_and(|budget| budget.verdict == BudgetVerdict::Over)
    }

    /// Whether it is past its budget by less than the noise.
    pub fn may_be_over_budget(&self) -> bool {
        self.budget.is_some_and(|budget| budget.verdict == BudgetVerdict::Inconclusive)
    }

    pub fn is_unaccepted_slowdown(&self) -> bool {
        self.verdict == Verdict::Slower && self.accepted.is_none()
    }

    pub fn fails(&self) -> bool {
        self.is_over_budget() || self.is_unaccepted_slowdown()
    }

    /// 1 where a higher value is worse, and -1 where it is better.
    pub fn sign(&self) -> f64 {
        if self.better == Direction::Lower { 1.0 } else { -1.0 }
    }

    /// The steps whose cause someone may want to find.
    pub fn shifts_mut(&mut self) -> impl Iterator<Item = &mut Shift> {
        self.onset.iter_mut().chain(&mut self.open_regressions).chain(&mut self.step)
    }

    /// Sorts the worst first.
    pub fn rank(&self) -> impl Ord + use<> {
        let at_best = if self.may_be_over_budget() { Verdict::Inconclusive } else { Verdict::Same };
        (!self.fails(), self.verdict.min(at_best))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Statistic {
    /// The percentile that was taken. Where higher is better it is the low end: 5 for 95.
    Percentile(f64),
    /// The percent of frames that are longer than this many milliseconds.
    FramesOver(f64),
    /// The geometric mean of the middle 80% of the frames.
    TypicalFrame,
}

impl Statistic {
    pub fn is_rate(self) -> bool {
        matches!(self, Self::FramesOver(_))
    }
}

/// The compared values, under keys that follow the percentile: `p95_base` and `p95_new`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "BTreeMap<String, Value>", try_from = "BTreeMap<String, Value>")]
pub struct Levels {
    /// The percentile in the config, even where the low end was taken.
    pub percentile: f64,
    /// `None` for a metric with no baseline.
    pub base: Option<f64>,
    pub new: f64,
}

impl From<Levels> for BTreeMap<String, Value> {
    fn from(Levels { percentile, base, new }: Levels) -> Self {
        Self::from([
            ("percentile".to_owned(), percentile.into()),
            (format!("p{percentile}_base"), base.into()),
            (format!("p{percentile}_new"), new.into()),
        ])
    }
}

impl TryFrom<BTreeMap<String, Value>> for Levels {
    type Error = String;

    fn try_from(keys: BTreeMap<String, Value>) -> Result<Self, String> {
        let number = |key: &str| {
            let value = keys.get(key).and_then(Value::as_f64);
            value.ok_or_else(|| format!("a metric has no number `{key}`"))
        };
        let percentile = number("percentile")?;
        Ok(Self {
            percentile,
            base: number(&format!("p{percentile}_base")).ok(),
            new: number(&format!("p{percentile}_new"))?,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Budget {
    pub limit: f64,
    pub verdict: BudgetVerdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BudgetVerdict {
    Over,
    /// Past the budget, but by less than the noise.
    Inconclusive,
    Within,
}

/// The `accept` entry that lets a slowdown pass.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Accepted {
    /// The metric, as the entry names it.
    #[serde(default)]
    pub metric: String,
    pub up_to: f64,
    pub reason: String,
}

/// A change of level within the history.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Shift {
    /// The first commit that was measured at the new level. `None` for runs that were saved
    /// outside a repository.
    pub commit: Option<String>,
    /// The last commit that was measured before that. The cause lies after it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_good: Option<String>,
    /// The commits after `last_good` up to `commit`, oldest first. Empty if git could not list them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub commits: Vec<SuspectCommit>,
    pub status: StepStatus,
    pub from: f64,
    pub to: f64,
    /// Runs since it began.
    pub runs: usize,
}

/// What became of a step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepStatus {
    /// A step for the better.
    Gain,
    /// Not a step past the tolerance.
    #[default]
    Minor,
    /// A regression that is still there.
    Open,
    Fixed,
    Accepted,
}

/// A commit that may have caused a step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SuspectCommit {
    pub id: String,
    pub author: String,
    pub subject: String,
}

/// A profiler marker's mean sample in the baseline and in the new runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MarkerChange {
    pub name: String,
    pub base: f64,
    pub new: f64,
}

impl MarkerChange {
    pub fn rise(&self) -> f64 {
        self.new - self.base
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HistoryPoint {
    pub commit: Option<String>,
    pub value: f64,
    /// Whether the run is part of the level that was compared.
    pub in_baseline: bool,
}

/// Data for report.html, of bounded size.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pictures {
    pub base: Option<Picture>,
    pub new: Picture,
}

/// The most typical run of one side.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    /// Samples in the run.
    pub samples: usize,
    /// The lowest and highest value of each of up to 240 equal stretches, in order.
    pub trace: Vec<[f64; 2]>,
    /// Percentile and value, from 0 to 100 and denser in the tails.
    pub curve: Vec<[f64; 2]>,
}
