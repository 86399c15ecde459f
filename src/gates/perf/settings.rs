//! What a check asks, with the defaults filled in.

use std::collections::BTreeSet;

use super::hitches;
use crate::config::{Accept, Check, Percent, Perf, Severity};
use crate::input::samples::{Direction, Series, Unit};

#[derive(Clone, Debug)]
pub struct Settings {
    pub check: Check,
    pub percentile: f64,
    /// A fraction.
    pub tolerance: f64,
    /// A fraction.
    pub noise: f64,
    /// How many checks the report judges. They share the chance of a false alarm.
    pub checks: usize,
    /// Whether to add the data for report.html.
    pub pictures: bool,
    /// The metrics to judge. Empty for all.
    pub listed: BTreeSet<String>,
    /// Metrics that must be there, besides the listed ones.
    pub required: BTreeSet<String>,
    pub inconclusive: Severity,
    /// `None` when a baseline would not have been used.
    pub missing_baseline: Option<Severity>,
}

/// How one metric is judged.
#[derive(Clone, Debug)]
pub struct Rule {
    /// As it was set.
    pub percentile: f64,
    pub tolerance: f64,
    pub noise: f64,
    pub floor: f64,
    pub budget: Option<f64>,
    pub better: Direction,
    pub unit: Unit,
    /// Set for the hitch rate: the length above which a frame counts.
    pub hitch_ms: Option<f64>,
    pub accept: Vec<Accept>,
    /// The metric that this one is computed from, whose accepted slowdown is its own too.
    pub derived_from: Option<&'static str>,
}

impl Settings {
    pub fn new(perf: &Perf, check: &Check) -> Self {
        Self {
            check: check.clone(),
            percentile: perf.percentile.0,
            tolerance: perf.tolerance.fraction(),
            noise: perf.noise.fraction(),
            checks: 1,
            pictures: true,
            // The hitch rate comes with the frame times, so its settings alone choose nothing.
            listed: check
                .metrics
                .keys()
                .filter(|name| *name != hitches::HITCH_RATE)
                .cloned()
                .collect(),
            required: BTreeSet::new(),
            inconclusive: perf.inconclusive,
            missing_baseline: check.measure.is_none().then_some(perf.missing_baseline),
        }
    }

    pub(super) fn wants(&self, metric: &str) -> bool {
        self.listed.is_empty() || self.asks_for(metric)
    }

    pub(super) fn asks_for(&self, metric: &str) -> bool {
        self.listed.contains(metric) || self.required.contains(metric)
    }

    /// `series` are the metric's runs, the newest first.
    pub(super) fn rule<'a>(
        &self,
        name: &str,
        series: impl Iterator<Item = &'a Series> + Clone,
    ) -> Rule {
        let own = self.check.metrics.get(name).cloned().unwrap_or_default();
        let stated = own.better.or_else(|| series.clone().find_map(|series| series.better));
        let accepts = self.check.accept.iter().filter(|accept| accept.metric == name);
        Rule {
            percentile: own.percentile.map_or(self.percentile, |percentile| percentile.0),
            tolerance: own.tolerance.map_or(self.tolerance, Percent::fraction),
            noise: self.noise,
            floor: own.floor.map_or(0.0, |floor| floor.0),
            budget: own.budget.map(|budget| budget.0),
            better: stated.unwrap_or_else(|| direction_of(name)),
            derived_from: series.clone().next().and_then(Series::derived_from),
            unit: series
                .map(|series| series.unit)
                .find(|&unit| unit != Unit::None)
                .unwrap_or_default(),
            hitch_ms: None,
            accept: accepts.cloned().collect(),
        }
    }

    pub(super) fn hitch_rule(&self, hitch_ms: f64) -> Rule {
        let own = self.check.metrics.get(hitches::HITCH_RATE).cloned().unwrap_or_default();
        Rule {
            percentile: self.percentile,
            tolerance: own
                .tolerance
                .map_or(hitches::TOLERANCE.max(self.tolerance), Percent::fraction),
            noise: hitches::NOISE.max(self.noise),
            floor: own.floor.map_or(hitches::FLOOR, |floor| floor.0),
            better: Direction::Lower,
            hitch_ms: Some(hitch_ms),
            ..self.rule(hitches::HITCH_RATE, [].iter())
        }
    }
}

/// A frame rate is better higher, unless its name says that it counts something else.
fn direction_of(name: &str) -> Direction {
    let name = name.rsplit('/').next().unwrap_or(name).to_lowercase();
    let words: Vec<&str> = name.split(|c: char| !c.is_alphabetic()).collect();
    let is_rate = words.contains(&"fps")
        || ["framerate", "framespersecond"].iter().any(|rate| words.concat().ends_with(rate));
    let other =
        ["ms", "time", "drop", "drops", "below", "under", "variance", "jitter", "stddev", "bytes"];
    match is_rate && !words.iter().any(|word| other.contains(word)) {
        true => Direction::Higher,
        false => Direction::Lower,
    }
}

impl Rule {
    /// The percentile to take. Players feel the bad end, which for a frame rate is the low one.
    pub fn judged_percentile(&self) -> f64 {
        match self.better {
            Direction::Lower => self.percentile,
            Direction::Higher => {
                self.percentile.min(((100.0 - self.percentile) * 1e9).round() / 1e9)
            }
        }
    }

    /// How much worse `value` is than `reference`, in the metric's unit.
    pub fn excess(&self, value: f64, reference: f64) -> f64 {
        match self.better {
            Direction::Lower => value - reference,
            Direction::Higher => reference - value,
        }
    }

    /// The deviation between runs that tops up two or three runs' own.
    pub fn prior(&self) -> f64 {
        (self.noise / 2.0).max(0.025)
    }
}
