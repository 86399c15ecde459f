//! A check's settings with the defaults filled in, and the [`Rule`] that they give for each metric.

use std::collections::BTreeSet;

use super::metric::hitches::{self, HitchLimit};
use super::metric::kind::Kind;
use super::names::{self, HITCH_RATE, TYPICAL_FRAME};
use super::not_judged::BudgetCause;
use super::report::{Accepted, Statistic};
use crate::config::{self, Accept, Check, Percent, Perf, Severity};
use crate::input::samples::{Direction, Series, Unit, direction_of};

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
    /// While one scene of a split check is judged, its name. The config may then name a metric
    /// either plainly, for all scenes, or as `SCENE/METRIC`.
    pub scene: Option<String>,
    pub inconclusive: Severity,
    /// `None` when a baseline would not have been used.
    pub missing_baseline: Option<Severity>,
    /// What an open regression does. Only `ci` on the default branch sets this to `Fail`.
    pub unaccepted: Severity,
}

/// How one metric is judged.
#[derive(Clone, Debug)]
pub struct Rule {
    pub name: String,
    pub kind: Kind,
    /// The percentile in the config. [`Self::judged_percentile`] is the one that is taken.
    pub percentile: f64,
    pub tolerance: f64,
    pub noise: f64,
    pub floor: f64,
    pub budget: Option<f64>,
    pub better: Direction,
    pub unit: Unit,
    /// Whether the metric is a time or a frame rate, which a slower machine makes worse.
    pub depends_on_speed: bool,
    /// The config's `accept` entries for this metric.
    pub accept: Vec<Accepted>,
    /// The names under which a slowdown of this metric may have been accepted in the history.
    pub accepted_as: Vec<String>,
    /// The frame times that this metric is computed from, whose accepted slowdown is its own too.
    pub derived_from: Option<String>,
}

impl Settings {
    pub fn new(perf: &Perf, check: &Check) -> Self {
        // Naming a metric under `metrics` limits the check to the named ones. The figures that come
        // with frame times are the exception: a budget for hitches must not switch `frame_ms` off.
        let listed = check.metrics.keys().filter(|name| !names::is_figure_of_frames(name));
        Self {
            check: check.clone(),
            percentile: perf.percentile.0,
            tolerance: perf.tolerance.fraction(),
            noise: perf.noise.fraction(),
            checks: 1,
            pictures: true,
            listed: listed.cloned().collect(),
            required: BTreeSet::new(),
            scene: None,
            inconclusive: perf.inconclusive,
            missing_baseline: check.measure.is_none().then_some(perf.missing_baseline),
            unaccepted: Severity::Warn,
        }
    }

    /// The names by which the config may refer to `metric`, the most specific first.
    pub(super) fn spellings(&self, metric: &str) -> Vec<String> {
        let in_scene = self.scene.iter().map(|scene| format!("{scene}/{metric}"));
        in_scene.chain([metric.to_owned()]).collect()
    }

    /// Whether the metric is judged, if the runs have it.
    pub(super) fn wants(&self, metric: &str) -> bool {
        !self.is_auxiliary(metric) && (self.listed.is_empty() || self.asks_for(metric))
    }

    /// Whether the metric was named, so that runs without it are an error.
    pub(super) fn asks_for(&self, metric: &str) -> bool {
        let is_named = |name: &String| self.listed.contains(name) || self.required.contains(name);
        self.spellings(metric).iter().any(is_named)
    }

    /// Like [`Self::asks_for`], for a metric's name in the report, which may start with a scene.
    pub(super) fn requires(&self, reported: &str) -> bool {
        let in_scene = reported.split_once('/').filter(|_| self.check.split.is_some());
        self.asks_for(reported) || in_scene.is_some_and(|(_, metric)| self.asks_for(metric))
    }

    pub(super) fn fails_open_regressions(&self) -> bool {
        self.unaccepted == Severity::Fail
    }

    /// Why a metric that the config gives a budget was not judged.
    pub(super) fn why_unjudged(&self, metric: &str) -> BudgetCause {
        match names::last_part(metric) {
            HITCH_RATE if self.check.hitches == Some(false) => BudgetCause::HitchesOff,
            HITCH_RATE | TYPICAL_FRAME => BudgetCause::TooFewFrames,
            _ if self.is_auxiliary(metric) => BudgetCause::Auxiliary,
            _ => BudgetCause::NotChosen,
        }
    }

    /// Whether the metric is a control or a marker. Those only help to judge the others.
    pub(super) fn is_auxiliary(&self, metric: &str) -> bool {
        self.check.control.iter().any(|control| control == metric) || self.is_marker(metric)
    }

    pub(super) fn is_marker(&self, metric: &str) -> bool {
        self.check.markers.iter().any(|pattern| pattern.covers(metric))
    }

    /// Whether the `figure`, `HITCH_RATE` or `TYPICAL_FRAME`, of the frame times `frames` is judged.
    pub(super) fn wants_figure(&self, frames: &str, figure: &str) -> bool {
        let name = names::figure_of(frames, figure);
        let is_switched_off = figure == HITCH_RATE && self.check.hitches == Some(false);
        let is_wanted =
            self.wants(frames) || self.asks_for(&name) || self.own(&name).next().is_some();
        is_wanted && !is_switched_off && !self.is_auxiliary(frames)
    }

    /// The entries under `metrics` that apply to `metric`, the most specific first. A plain
    /// `hitch_rate` also applies to the hitch rate of each test.
    fn own<'a>(&'a self, metric: &str) -> impl Iterator<Item = &'a config::Metric> + use<'a> {
        let general =
            names::is_figure_of_frames(metric).then(|| names::last_part(metric).to_owned());
        self.spellings(metric)
            .into_iter()
            .chain(general)
            .filter_map(|name| self.check.metrics.get(&name))
    }

    /// `series` are the metric's runs, the newest first.
    pub(super) fn rule(&self, name: &str, series: &[&Series]) -> Rule {
        let unit =
            series.iter().map(|it| it.unit).find(|&unit| unit != Unit::None).unwrap_or_default();
        let stated = series.iter().find_map(|series| series.better);
        let derived_from = series.first().and_then(|newest| newest.derived_from());
        let defaults = Rule {
            name: name.to_owned(),
            kind: Kind::Percentile,
            percentile: self.percentile,
            tolerance: self.tolerance,
            noise: self.noise,
            floor: 0.0,
            budget: None,
            better: stated.unwrap_or_else(|| direction_of(name)),
            unit,
            depends_on_speed: names::is_time(name, unit) || names::is_frame_rate(name),
            accept: Vec::new(),
            accepted_as: Vec::new(),
            derived_from: derived_from.map(str::to_owned),
        };
        self.configured(defaults)
    }

    /// The typical frame has the tolerance and the floor of its `frames`, unless it has its own.
    pub(super) fn typical_frame_rule(&self, frames: &Rule) -> Rule {
        self.configured(Rule {
            name: names::figure_of(&frames.name, TYPICAL_FRAME),
            kind: Kind::TypicalFrame,
            derived_from: Some(frames.name.clone()),
            ..frames.clone()
        })
    }

    pub(super) fn hitch_rule(&self, frames: &Rule, limit: HitchLimit) -> Rule {
        self.configured(Rule {
            name: names::figure_of(&frames.name, HITCH_RATE),
            kind: Kind::Rate(limit),
            percentile: self.percentile,
            tolerance: hitches::TOLERANCE.max(self.tolerance),
            floor: hitches::FLOOR,
            better: Direction::Lower,
            unit: Unit::None,
            ..frames.clone()
        })
    }

    /// Applies what the config says of this one metric to its `defaults`.
    fn configured(&self, defaults: Rule) -> Rule {
        let entries_for_it: Vec<&config::Metric> = self.own(&defaults.name).collect();
        let own = || entries_for_it.iter();
        let spellings = self.spellings(&defaults.name);
        let entries = self.check.accept.iter().flat_map(Accept::one_for_each_metric);
        let entries =
            entries.map(|it| Accepted { metric: it.metric, up_to: it.up_to.0, reason: it.reason });
        let of_frames = defaults.derived_from.iter().flat_map(|frames| self.spellings(frames));
        Rule {
            percentile: own().find_map(|it| it.percentile).map_or(defaults.percentile, |it| it.0),
            tolerance: own()
                .find_map(|it| it.tolerance)
                .map_or(defaults.tolerance, Percent::fraction),
            floor: own().find_map(|it| it.floor).map_or(defaults.floor, |floor| floor.0),
            budget: own().find_map(|it| it.budget).map(|budget| budget.0),
            better: own().find_map(|it| it.better).unwrap_or(defaults.better),
            accept: entries.filter(|entry| spellings.contains(&entry.metric)).collect(),
            accepted_as: of_frames.chain(spellings).collect(),
            ..defaults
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
            Kind::Percentile | Kind::Exact => Statistic::Percentile(self.judged_percentile()),
            Kind::TypicalFrame => Statistic::TypicalFrame,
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

    /// The value that is worse than `reference` by `amount`.
    pub fn worsened(&self, reference: f64, amount: f64) -> f64 {
        reference + self.worse_by(amount, 0.0)
    }

    /// How much worse than `level` the tolerance or the floor allows, in the metric's unit.
    pub fn allowed_from(&self, level: f64) -> f64 {
        self.floor.max(level.abs() * self.tolerance)
    }

    /// The standard deviation between runs that is assumed, as a fraction, while there are too few
    /// runs to measure it well.
    pub fn prior_deviation(&self) -> f64 {
        (self.noise / 2.0).max(0.025)
    }
}
