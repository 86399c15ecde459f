//! From a difference to a verdict: slower only when noise cannot explain it.

use super::difference::Difference;
use super::hitches;
use super::level::JOBS_FOR_A_STEP;
use super::report::Verdict;
use super::settings::Rule;
use crate::input::samples::Direction;
use crate::stats::compare::{ALPHA, Z95};
use crate::stats::{quantile, z_for};

/// With fewer metrics, their changes say too little about the noise.
const MIN_METRICS_FOR_SPREAD: usize = 4;
/// A rise in hitches is worth a warning only when it is at least this unlikely.
const HINT_ALPHA: f64 = 0.1;

/// The metrics that are judged together, and share one chance of a false alarm (Bonferroni).
#[derive(Clone, Copy, Debug)]
pub struct Family {
    pub metrics: usize,
    pub checks: usize,
    /// The deviation of a change from noise alone, as far as the metrics with one run a side show it.
    spread: f64,
}

impl Family {
    pub fn new<'a>(
        differences: impl Iterator<Item = &'a Difference> + Clone,
        checks: usize,
    ) -> Self {
        // A metric that never moves cannot raise a false alarm.
        let moving = differences.filter(|difference| {
            difference.estimate != 0.0 || difference.high - difference.low > 1e-9
        });
        let lone = moving
            .clone()
            .filter(|difference| difference.is_lone() && difference.scale.is_relative());
        let changes: Vec<f64> = lone.map(|difference| difference.estimate).collect();
        // Noise is symmetric, so the metrics that got better show its size even when others got worse.
        let gains: Vec<f64> =
            changes.iter().filter(|&&change| change < 0.0).map(|change| change * change).collect();
        let spread = match changes.len() >= MIN_METRICS_FOR_SPREAD && !gains.is_empty() {
            true => crate::stats::mean(&gains).sqrt().min(quantile::robust_deviation(&changes)),
            false => 0.0,
        };
        Self { metrics: moving.count().max(1), checks: checks.max(1), spread }
    }

    fn alpha(&self, rule: &Rule) -> f64 {
        let of_check =
            if rule.hitch_ms.is_some() { hitches::ALPHA } else { ALPHA / self.metrics as f64 };
        of_check / self.checks as f64
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reason {
    PastTolerance,
    Faster,
    WithinTolerance,
    WithinFloor,
    /// A rise in hitches that chance explains.
    FewHitches,
    TooFewSamples,
    Straddles,
    AssumedNoise,
    ManyMetrics,
    /// Several of the baseline's own runs were like this.
    SeenBefore,
    /// The default branch's latest run, at this commit, was like this.
    AlreadyOnBase(Option<String>),
    /// The default branch's latest runs, at this commit, were far better than its baseline and this.
    UndoesGain(Option<String>),
    /// The hitches are frames that were just short of the limit before.
    Borderline,
    /// Past an `accept` entry's `up_to`, but by less than the noise.
    NearAccepted(f64),
}

impl Reason {
    pub fn verdict(&self) -> Verdict {
        match self {
            Self::PastTolerance => Verdict::Slower,
            Self::Faster => Verdict::Faster,
            Self::WithinTolerance | Self::WithinFloor | Self::FewHitches => Verdict::Same,
            _ => Verdict::Inconclusive,
        }
    }
}

pub struct Trial<'a> {
    pub rule: &'a Rule,
    pub difference: &'a Difference,
    pub family: Family,
}

impl Trial<'_> {
    pub fn decide(&self) -> Reason {
        let Self { rule, difference, .. } = self;
        let change = self.excess(difference.estimate);
        let is_small = rule.floor > 0.0 && change.abs() <= rule.floor;
        if difference.has_too_few {
            return if is_small { Reason::WithinFloor } else { Reason::TooFewSamples };
        }
        if self.is_past(difference.low) {
            return self.doubt().unwrap_or(Reason::PastTolerance);
        }
        let worst = self.excess(difference.high.max(difference.plain_estimate));
        if worst < -self.tolerated() && !is_small {
            Reason::Faster
        } else if worst <= self.tolerated() {
            Reason::WithinTolerance
        } else if worst <= rule.floor
            || (is_small && self.excess(difference.low) > self.tolerated())
        {
            Reason::WithinFloor
        } else if rule.hitch_ms.is_none() {
            Reason::Straddles
        } else if change <= self.allowed() || difference.low_at(HINT_ALPHA) <= 0.0 {
            // No short run can show that rare frames stayed rare, and it should not warn for that.
            Reason::FewHitches
        } else {
            Reason::Straddles
        }
    }

    /// What holds back a difference whose interval is past the tolerance.
    fn doubt(&self) -> Option<Reason> {
        let Self { rule, difference, family } = self;
        let noise = if difference.is_lone() { 2.0 * rule.noise } else { 0.0 };
        let assumed = difference.scale.fraction_of(difference.figure(0.0), noise);
        if !self.is_past(difference.low - assumed) {
            return Some(Reason::AssumedNoise);
        }
        let alpha = family.alpha(rule);
        if alpha < ALPHA {
            let uses_spread =
                difference.is_lone() && difference.scale.is_relative() && rule.hitch_ms.is_none();
            let margin =
                z_for(alpha) * (assumed / Z95).max(if uses_spread { family.spread } else { 0.0 });
            if !self.is_past(difference.low_at(alpha) - margin) {
                return Some(if rule.hitch_ms.is_some() {
                    Reason::Straddles
                } else {
                    Reason::ManyMetrics
                });
            }
        }
        (difference.comparison()?.chance_of_relapse() > alpha).then_some(Reason::SeenBefore)
    }

    /// Whether a run with this scaled value is much nearer the new level than the baseline's, and
    /// not clearly better than the new one.
    pub fn is_like_new(&self, value: f64) -> bool {
        let Difference { base, estimate, .. } = self.difference;
        (value - base - estimate).abs() <= estimate / 3.0 && !self.is_clearly_behind(value, 1.0)
    }

    /// Whether the new level is worse than a run with this scaled value by so many tolerances,
    /// beyond the noise of both.
    pub fn is_clearly_behind(&self, value: f64, tolerances: f64) -> bool {
        let Self { rule, difference, .. } = self;
        let noise = difference.comparison().map_or(0.0, |it| Z95 * it.deviation);
        let run = difference.scale.undo(value);
        let allowed = rule.floor.max(run.abs() * rule.tolerance * tolerances);
        rule.excess(difference.figure(difference.low - noise), run) > allowed
    }

    pub fn more_runs(&self, reason: &Reason) -> Option<[usize; 2]> {
        let Self { rule, difference, family } = self;
        if matches!(reason, Reason::AlreadyOnBase(_) | Reason::UndoesGain(_)) {
            return Some([JOBS_FOR_A_STEP - 1, 0]);
        }
        let base = difference.figure(0.0);
        let edge = match rule.better {
            Direction::Lower => base + self.allowed(),
            Direction::Higher => (base - self.allowed()).max(base.min(base / 100.0)),
        };
        let beyond = difference.base + difference.estimate - difference.scale.apply(edge);
        let alpha = if beyond > 0.0 { family.alpha(rule) } else { ALPHA };
        difference.more_runs(rule, beyond.abs(), alpha)
    }

    fn is_past(&self, low: f64) -> bool {
        // A few hitches are always a large fraction of none, so there the floor binds the interval too.
        let bar = if self.rule.hitch_ms.is_some() { self.allowed() } else { self.tolerated() };
        self.excess(low) > bar && self.excess(self.difference.estimate) > self.rule.floor
    }

    /// In the metric's unit, like the two below.
    fn excess(&self, offset: f64) -> f64 {
        self.rule.excess(self.difference.figure(offset), self.difference.figure(0.0))
    }

    /// A change of exactly the tolerance passes, however the last digit falls.
    fn tolerated(&self) -> f64 {
        self.difference.figure(0.0).abs() * (self.rule.tolerance + 1e-10)
    }

    pub fn allowed(&self) -> f64 {
        self.tolerated().max(self.rule.floor)
    }
}
