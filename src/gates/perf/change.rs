//! A metric's difference set against its tolerance and floor: the conditions from which each
//! [kind](super::kind) of metric builds its rule.

use super::difference::Difference;
use super::family::Family;
use super::reason::Reason;
use super::settings::Rule;
use crate::stats::Z95;

pub struct MetricChange<'a> {
    pub rule: &'a Rule,
    pub difference: &'a Difference,
    pub family: Family,
}

impl MetricChange<'_> {
    /// How much worse the new runs are than the baseline, in the metric's unit.
    pub fn size(&self) -> f64 {
        self.worse_by(self.difference.change)
    }

    /// Converts an `offset` from the baseline, such as an end of the interval, to the metric's unit.
    pub fn worse_by(&self, offset: f64) -> f64 {
        self.rule.worse_by(self.difference.figure(offset), self.difference.base_figure())
    }

    /// The tolerance in the metric's unit. It is a hair larger than the setting, so that a change
    /// of exactly the tolerance passes however its last digit is rounded.
    pub fn tolerated(&self) -> f64 {
        self.difference.base_figure().abs() * (self.rule.tolerance + 1e-10)
    }

    /// The larger of the tolerance and the floor, in the metric's unit.
    pub fn allowed(&self) -> f64 {
        self.tolerated().max(self.rule.floor)
    }

    /// The margin for the noise between runs, when there is one run a side and it cannot be measured.
    pub fn assumed_noise(&self) -> f64 {
        let noise = if self.difference.is_one_against_one() { 2.0 * self.rule.noise } else { 0.0 };
        self.difference.scale.fraction_of(self.difference.base_figure(), noise)
    }

    /// The verdict when there are too few samples to know the noise. `None` when there are enough.
    pub fn too_few_samples(&self) -> Option<Reason> {
        let reason =
            if self.is_within_floor() { Reason::WithinFloor } else { Reason::TooFewSamples };
        self.difference.has_too_few_samples.then_some(reason)
    }

    /// Why the change passes, if even the worse end of its interval does.
    pub fn clear_pass(&self) -> Option<Reason> {
        let difference = self.difference;
        let worst = self.worse_by(difference.high.max(difference.change_of_medians));
        let is_sure_but_small =
            self.is_within_floor() && self.worse_by(difference.low) > self.tolerated();
        if worst < -self.tolerated() && !self.is_within_floor() {
            Some(Reason::Faster)
        } else if worst <= self.tolerated() {
            Some(Reason::WithinTolerance)
        } else if worst <= self.rule.floor || is_sure_but_small {
            Some(Reason::WithinFloor)
        } else {
            None
        }
    }

    /// Whether the baseline had such runs often enough that the new ones may be more of the same.
    pub fn may_be_a_repeat(&self, alpha: f64) -> bool {
        self.difference.comparison().is_some_and(|it| it.chance_of_repeat() > alpha)
    }

    /// Whether a `run`, given on the difference's scale, is as slow as the new runs: much nearer
    /// to them than to the baseline, and not clearly better than them.
    pub fn is_like_new_runs(&self, run: f64) -> bool {
        let Difference { base, change, .. } = self.difference;
        (run - base - change).abs() <= change / 3.0 && !self.is_clearly_behind(run, 1.0)
    }

    /// Whether the new runs are worse than a `run`, given on the difference's scale, by more than
    /// this many `tolerances` and the noise of both.
    pub fn is_clearly_behind(&self, run: f64, tolerances: f64) -> bool {
        let Self { rule, difference, .. } = self;
        let noise = difference.comparison().map_or(0.0, |it| Z95 * it.deviation);
        let run = difference.scale.undo(run);
        let allowed = rule.floor.max(run.abs() * rule.tolerance * tolerances);
        rule.worse_by(difference.figure(difference.low - noise), run) > allowed
    }

    fn is_within_floor(&self) -> bool {
        self.rule.floor > 0.0 && self.size().abs() <= self.rule.floor
    }
}
