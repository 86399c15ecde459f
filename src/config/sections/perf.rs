//! The `perf` section.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{COMMAND_TIMEOUT, require};
use crate::config::{Amount, Argv, Minutes, Name, Percent, Percentile, Problem};
use crate::files::Glob;
use crate::input::samples::{Column, Direction};

/// The performance gate.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Perf {
    /// The percentile that is compared. Default: 95.
    pub percentile: Percentile,
    /// The slowdown that is allowed, in percent. Default: 10.
    pub tolerance: Percent,
    /// The percent between runs that is assumed while there is one run a side. Default: 5.
    pub noise: Percent,
    /// What an inconclusive verdict does to the run. Default: warn.
    pub inconclusive: Severity,
    /// What a check with no baseline does to the run. Default: warn.
    pub missing_baseline: Severity,
    /// What a slowdown on the default branch does to that branch's runs, for as long as it is
    /// neither fixed nor accepted. Default: warn.
    pub unaccepted: Severity,
    pub checks: Vec<Check>,
}

impl Default for Perf {
    fn default() -> Self {
        Self {
            percentile: Percentile(95.0),
            tolerance: Percent(10.0),
            noise: Percent(5.0),
            inconclusive: Severity::Warn,
            missing_baseline: Severity::Warn,
            unaccepted: Severity::Warn,
            checks: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Warn,
    Fail,
}

/// One scenario. It has either `samples` or `measure`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Check {
    /// The baseline's name.
    pub name: Name,
    /// Sample files, each one run.
    #[serde(default)]
    pub samples: Vec<Glob>,
    /// Makes each file's name a scenario of its own, instead of one more run.
    pub split: Option<Split>,
    /// Samples are expected only if one of these assemblies is affected.
    #[serde(default)]
    pub when: Vec<String>,
    /// Marks comparable runs. Default: the device and platform in the files.
    pub key: Option<String>,
    /// Frames to drop from the start of each run.
    #[serde(default)]
    pub warmup_frames: usize,
    /// The process to take from a capture of several.
    pub process: Option<String>,
    /// Where a table holds each metric.
    #[serde(default)]
    pub columns: BTreeMap<String, Column>,
    /// Intended slowdowns. Once merged, each is the new level.
    #[serde(default)]
    pub accept: Vec<Accept>,
    /// The metrics to judge. Default: every metric that both sides have.
    #[serde(default)]
    pub metrics: BTreeMap<String, Metric>,
    /// Metrics that no change can affect. They show the machine's speed, and the others are corrected for it.
    #[serde(default)]
    pub control: Vec<String>,
    /// Metrics that are never judged, but ranked to explain a slowdown.
    #[serde(default)]
    pub markers: Vec<Glob>,
    /// The new name of each metric or test that was renamed, by its old name.
    #[serde(default)]
    pub renamed: BTreeMap<String, String>,
    /// Whether the hitch rate of frame times is judged. Default: true.
    pub hitches: Option<bool>,
    /// A frame longer than this many milliseconds is a hitch. Default: derived from the baseline.
    pub hitch_ms: Option<Amount>,
    pub measure: Option<Measure>,
}

impl Check {
    /// The metric and the `up_to` of everything that `accept` covers.
    pub fn accept_limits(&self) -> Vec<(String, f64)> {
        let each = self.accept.iter().flat_map(Accept::one_for_each_metric);
        each.map(|entry| (entry.metric, entry.up_to.0)).collect()
    }
}

/// What divides a check's samples into scenarios.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Split {
    File,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Accept {
    pub metric: String,
    /// The worst value that is accepted, in the metric's unit.
    pub up_to: Amount,
    /// Further metrics that the same change makes worse, each with its worst accepted value.
    #[serde(default)]
    pub also: BTreeMap<String, Amount>,
    /// Shown to reviewers.
    pub reason: String,
}

impl Accept {
    /// The same as entries that have no `also`.
    pub fn one_for_each_metric(&self) -> impl Iterator<Item = Self> {
        [(&self.metric, &self.up_to)].into_iter().chain(&self.also).map(|(metric, up_to)| Self {
            metric: metric.clone(),
            up_to: *up_to,
            also: BTreeMap::new(),
            reason: self.reason.clone(),
        })
    }
}

/// Settings of one metric, over those of `perf`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Metric {
    pub percentile: Option<Percentile>,
    pub tolerance: Option<Percent>,
    /// A change smaller than this, in the metric's unit, never fails.
    pub floor: Option<Amount>,
    /// The worst value that is allowed, whatever the baseline.
    pub budget: Option<Amount>,
    pub better: Option<Direction>,
}

/// Measures base against head on this machine, in turns.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Measure {
    /// Runs once per side.
    pub prepare: Option<Argv>,
    /// Writes one run to the file named by `PLAYCAL_SAMPLES`.
    pub run: Argv,
    /// Folders to copy into the base's tree, such as `Library`.
    #[serde(default)]
    pub copy: Vec<PathBuf>,
    /// Default: 10.
    #[serde(default = "Measure::max_pairs")]
    #[schemars(range(min = 2, max = 1000))]
    pub max_pairs: usize,
    /// No pair starts after this long. Default: 30.
    #[serde(default = "Measure::max_minutes")]
    pub max_minutes: Minutes,
    /// The time limit of each command. Default: 60.
    #[serde(default = "Measure::timeout_minutes")]
    pub timeout_minutes: Minutes,
}

impl Measure {
    fn max_pairs() -> usize {
        10
    }

    fn max_minutes() -> Minutes {
        Minutes(30.0)
    }

    fn timeout_minutes() -> Minutes {
        COMMAND_TIMEOUT
    }
}

impl Perf {
    /// The check whose settings apply to the stored baseline `name`. A baseline that no check uses
    /// gets the defaults. `measure` is left out, since stored runs are not measured in pairs.
    pub fn check_for_baseline(&self, name: &Name) -> Check {
        match self.checks.iter().find(|check| check.name == *name) {
            Some(check) => Check { measure: None, ..check.clone() },
            None => Check { name: name.clone(), ..Check::default() },
        }
    }

    pub(super) fn check(&self) -> Result<(), Problem> {
        let mut names = HashSet::new();
        for (index, check) in self.checks.iter().enumerate() {
            let at = format!("perf.checks.{index}");
            // Names become file names, and some file systems ignore case.
            let is_new = names.insert(check.name.as_str().to_lowercase());
            require(is_new, &format!("{at}.name"), "another check has this name")?;
            check_source(check, &at)?;
        }
        Ok(())
    }
}

fn check_source(check: &Check, at: &str) -> Result<(), Problem> {
    require(
        check.samples.is_empty() == check.measure.is_some(),
        at,
        "set exactly one of `samples` and `measure`",
    )?;
    require(
        check.split.is_none() || check.measure.is_none(),
        &format!("{at}.split"),
        "this needs `samples`: a `measure` command writes one file a run",
    )?;
    for (index, accept) in check.accept.iter().enumerate() {
        let at = format!("{at}.accept.{index}.reason");
        require(!accept.reason.trim().is_empty(), &at, "tell the reviewer why")?;
    }
    let pairs_fit =
        check.measure.as_ref().is_none_or(|measure| (2..=1000).contains(&measure.max_pairs));
    require(pairs_fit, &format!("{at}.measure.max_pairs"), "out of range, expected 2 to 1000")
}
