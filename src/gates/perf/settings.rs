//! A check's settings with the defaults filled in, and the [`Rule`] that they give for each metric.

use std::collections::BTreeSet;

use super::hitches::{self, HITCH_RATE, HitchLimit};
use super::kind::Kind;
use super::report::Statistic;
use crate::config::{Accept, Check, Percent, Perf, Severity};
use crate::input::samples::{Direction, FRAME_MS, Series, Unit, direction_of};

#[derive(Clone, Debug)]
pub struct Settings {
    pub check: Check,
    pub percentile: f64,
    /// As a fraction: 0.1 for 10%.
    pub tolerance: f64,
    /// The noise between runs that is assumed until it can be measured, as a fraction.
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
    pub kind: Kind,
    /// As it was set. See [`Self::judged_percentile`].
    pub percentile: f64,
    pub tolerance: f64,
    pub noise: f64,
    pub floor: f64,
    pub budget: Option<f64>,
    pub better: Direction,
    pub unit: Unit,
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
            // Naming a metric under `metrics` limits the check to the named ones. The hitch rate is
            // the exception: setting only its budget must not stop `frame_ms` from being judged.
            listed: check.metrics.keys().filter(|name| *name != HITCH_RATE).cloned().collect(),
            required: BTreeSet::new(),
            inconclusive: perf.inconclusive,
            missing_baseline: check.measure.is_none().then_some(perf.missing_baseline),
        }
    }

    /// Whether the metric is judged, if the runs have it.
    pub(super) fn wants(&self, metric: &str) -> bool {
        self.listed.is_empty() || self.asks_for(metric)
    }

    pub(super) fn wants_hitch_rate(&self) -> bool {
        let is_wanted = self.wants(FRAME_MS)
            || self.wants(HITCH_RATE)
            || self.check.metrics.contains_key(HITCH_RATE);
        is_wanted && self.check.hitches != Some(false)
    }

    /// Whether the metric was named, so that runs without it are an error.
    pub(super) fn asks_for(&self, metric: &str) -> bool {
        self.listed.contains(metric) || self.required.contains(metric)
    }

    /// `series` are the metric's runs, the newest first.
    pub(super) fn rule(&self, name: &str, series: &[&Series]) -> Rule {
        let own = self.check.metrics.get(name).cloned().unwrap_or_default();
        let stated = own.better.or_else(|| series.iter().find_map(|series| series.better));
        let accepts = self.check.accept.iter().filter(|accept| accept.metric == name);
        Rule {
            percentile: own.percentile.map_or(self.percentile, |percentile| percentile.0),
            tolerance: own.tolerance.map_or(self.tolerance, Percent::fraction),
            noise: self.noise,
            floor: own.floor.map_or(0.0, |floor| floor.0),
            budget: own.budget.map(|budget| budget.0),
            better: stated.unwrap_or_else(|| direction_of(name)),
            derived_from: series.first().and_then(|newest| newest.derived_from()),
            unit: series
                .iter()
                .map(|series| series.unit)
                .find(|&unit| unit != Unit::None)
                .unwrap_or_default(),
            kind: Kind::Percentile,
            accept: accepts.cloned().collect(),
        }
    }

    pub(super) fn hitch_rule(&self, limit: HitchLimit) -> Rule {
        let own = self.check.metrics.get(HITCH_RATE).cloned().unwrap_or_default();
        Rule {
            percentile: self.percentile,
            tolerance: own
                .tolerance
                .map_or(hitches::TOLERANCE.max(self.tolerance), Percent::fraction),
            noise: hitches::NOISE.max(self.noise),
            floor: own.floor.map_or(hitches::FLOOR, |floor| floor.0),
            better: Direction::Lower,
            kind: Kind::Rate(limit),
            ..self.rule(HITCH_RATE, &[])
        }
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

    /// The figure that is taken of each run.
    pub fn statistic(&self) -> Statistic {
        match self.kind {
            Kind::Percentile => Statistic::Percentile(self.judged_percentile()),
            Kind::Rate(limit) => Statistic::FramesOver(limit.ms),
        }
    }

    /// How much worse `value` is than `reference`, in the metric's unit.
    pub fn worse_by(&self, value: f64, reference: f64) -> f64 {
        match self.better {
            Direction::Lower => value - reference,
            Direction::Higher => reference - value,
        }
    }

    /// The standard deviation between runs that is assumed, as a fraction, while there are too few
    /// runs to measure it well.
    pub fn prior(&self) -> f64 {
        (self.noise / 2.0).max(0.025)
    }
}
