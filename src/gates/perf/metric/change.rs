//! Compares a metric's change with what its settings allow, and with what a slower machine could
//! explain. Each [kind](super::kind) of metric builds its rule from these conditions.
//!
//! The tolerance is the allowed change as a fraction of the baseline. The floor is an allowed
//! change in the metric's own unit, for metrics so small that any change is a large fraction of
//! them.

use super::control;
use super::difference::Difference;
use super::family::Family;
use super::reason::Reason;
use super::samples::{MetricRuns, RunSamples};
use crate::gates::perf::settings::Rule;
use crate::stats::compare::{Comparison, SpeedGroup};
use crate::stats::estimate::Estimate;
use crate::stats::{ALPHA, Z95};

/// The kinds of machine behind one runner label are usually about 20% apart. So another kind of
/// machine may explain a slowdown of up to this factor, and no larger one.
const MACHINE_FACTOR: f64 = 1.5;
/// Suppose the baseline is at 10 ms, and some of its runs took 14 ms. New runs match those slow
/// runs if they are faster by at most this share of the 4 ms between the two.
const NEAR_SHARE: f64 = 0.3;

pub struct MetricChange<'a> {
    pub rule: &'a Rule,
    pub difference: &'a Difference,
    pub family: Family,
    /// The runs that were compared.
    pub runs: &'a MetricRuns<'a>,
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

    /// With too few samples, the noise is unknown. A change within the floor then passes, and any
    /// other is inconclusive. `None` if there are enough samples.
    pub fn too_few_samples(&self) -> Option<Reason> {
        let reason =
            if self.is_within_floor() { Reason::WithinFloor } else { Reason::TooFewSamples };
        self.difference.has_too_few_samples.then_some(reason)
    }

    /// Why the change passes, if it clearly does: even the worse end of its interval is allowed, or
    /// the change is surely past the tolerance but its size is within the floor.
    pub fn clear_pass(&self) -> Option<Reason> {
        let difference = self.difference;
        let worst = self.worse_by(difference.high.max(difference.change_of_medians));
        let is_sure_but_small =
            self.is_within_floor() && self.worse_by(difference.low) > self.tolerated();
        if worst < -self.tolerated() && !self.is_within_floor() && !self.may_be_faster_machine() {
            Some(Reason::Faster)
        } else if worst <= self.tolerated() {
            Some(Reason::WithinTolerance)
        } else if worst <= self.rule.floor || is_sure_but_small {
            Some(Reason::WithinFloor)
        } else {
            None
        }
    }

    /// The new runs are slower than the baseline. This gives the reason why that may only be a slow
    /// machine: the history has runs that were as slow, or the processor is a new one. `None` if
    /// neither applies. `alpha` is the allowed chance of a false alarm.
    pub fn slower_machine(&self, alpha: f64) -> Option<Reason> {
        let comparison = self.difference.comparison()?;
        let has_control = control::machine_change(self.runs).is_some();
        let explains = |group: &SpeedGroup| {
            // With a control metric, the runs are already corrected for the machine's speed. A group
            // of runs that is still slow may then be a regression that has since been fixed. It is
            // taken for a slow machine only if it recurred, with normal runs in between.
            let came_back = group.runs.windows(2).any(|pair| pair[1] > pair[0] + 1);
            (came_back || !has_control)
                && self.new_runs_match(group, comparison)
                && self.chance_of_speed(group) > alpha
        };
        let explained_earlier =
            |group: &SpeedGroup| !has_control && self.new_runs_match(group, comparison);
        if comparison.base.other_speeds.iter().any(explains)
            || comparison.earlier_speeds.iter().any(explained_earlier)
        {
            return Some(Reason::AsSlowAsBaselineRuns);
        }
        let is_explicable = !has_control
            && self.rule.depends_on_speed
            && self.is_within_machine_factor(comparison.new.level);
        self.unseen_processor().filter(|_| is_explicable).map(Reason::OtherProcessor)
    }

    /// Whether the new runs are as slow as a slow `group` of baseline runs.
    fn new_runs_match(&self, group: &SpeedGroup, comparison: &Comparison) -> bool {
        let (base, new) = (comparison.base.level, comparison.new.level);
        let margin = comparison.noise_margin(group, self.family.alpha());
        let is_near = (group.level - new).abs() <= margin
            || (0.0..=NEAR_SHARE * (group.level - base)).contains(&(group.level - new));
        let is_tolerated = || {
            let slow = self.difference.scale.undo(group.level);
            let beyond_noise = self.difference.scale.undo(new - margin);
            self.rule.worse_by(beyond_noise, slow) <= self.rule.allowed_from(slow)
        };
        // Several slow runs within `MACHINE_FACTOR` of the baseline look like a second kind of
        // machine, so anything within the tolerance of them is excused. A single run beyond that
        // factor is an accident, and excuses nothing. In the two cases between, the new runs have
        // to be at about the group's own level.
        group.level > base
            && !self.was_only_a_burst(group.level, group.median_sample)
            && match (group.runs.len() > 1, self.is_within_machine_factor(group.level)) {
                (true, true) => is_tolerated(),
                (false, false) => false,
                _ => is_near,
            }
    }

    /// Some baseline runs, the `group`, were slow. This is the chance that the new runs of an
    /// unchanged game would all be that slow too, going by how often the baseline's were.
    fn chance_of_speed(&self, group: &SpeedGroup) -> f64 {
        let base = &self.runs.base;
        let is_latest = group.runs[0] + group.runs.len() == base.len();
        if is_latest && base[group.runs[0]].of.record.is_some_and(|record| record.from_ci) {
            // The slow runs are the default branch's latest, and no normal run has followed. They
            // may be a real slowdown, so they are no evidence of a slow machine.
            return 0.0;
        }
        // If a whole job was slow, its machine was, and the new job needs that bad luck only once.
        // If only single runs were slow, each new run needs it separately.
        let job = base[group.runs[0]].of.job();
        let is_whole_job =
            (0..base.len()).all(|run| base[run].of.job() != job || group.runs.contains(&run));
        let draws = if is_whole_job { 1 } else { self.runs.new.len() };
        (group.runs.len() as f64 / base.len() as f64).powf(draws as f64)
    }

    /// For new runs that look faster: whether several baseline runs were at the same level, within
    /// the noise. The gain may then only be a faster machine.
    fn may_be_faster_machine(&self) -> bool {
        self.difference.comparison().is_some_and(|comparison| {
            comparison.base.other_speeds.iter().any(|group| {
                group.runs.len() > 1
                    && (group.level - comparison.new.level).abs()
                        <= comparison.noise_margin(group, ALPHA)
            })
        })
    }

    fn is_within_machine_factor(&self, level: f64) -> bool {
        self.difference.scale.is_logarithmic()
            && level - self.difference.base <= MACHINE_FACTOR.ln()
    }

    /// The new runs' processor, if every baseline run names another one.
    fn unseen_processor(&self) -> Option<String> {
        let processor = |run: &RunSamples| run.of.run.environment.processor.clone();
        let new = processor(self.runs.new.first()?)?;
        self.runs.base.iter().all(|run| processor(run).is_some_and(|it| it != new)).then_some(new)
    }

    /// A new run that is far from the others is left out of the estimate. If such a run is past the
    /// tolerance, the metric must not simply pass, so this gives a reason that names it.
    pub fn slow_outlier(&self) -> Option<Reason> {
        let slowest = self.difference.comparison()?.new.other_speeds.last()?;
        let offset = slowest.level - self.difference.base;
        (self.worse_by(offset) > self.allowed() && offset > self.difference.change).then(|| {
            Reason::SlowOutlier {
                runs: slowest.runs.iter().map(|&index| self.runs.new[index].of.name()).collect(),
                figure: self.difference.figure(offset),
            }
        })
    }

    /// Whether a `run`, given on the difference's scale, is as slow as the new runs: much nearer
    /// to them than to the baseline, and not clearly better than them.
    pub fn is_like_new_runs(&self, run: &Estimate) -> bool {
        let Difference { base, change, .. } = self.difference;
        (run.value - base - change).abs() <= change / 3.0
            && !self.is_clearly_worse_than(run.value, 1.0)
            && !self.was_only_a_burst(run.value, run.median)
    }

    /// A burst of load on the machine raises a run's p95 and leaves its median alone. This tells
    /// whether a slow past run, with this `figure` and `median`, was of that kind, while the new
    /// runs are slow in their median too. Such a past run does not explain the new ones.
    fn was_only_a_burst(&self, figure: f64, median: Option<f64>) -> bool {
        let Some(Comparison { base, new, .. }) = self.difference.comparison() else {
            return false;
        };
        let is_slow_throughout = |figure: f64, median: Option<f64>| {
            Some(median? - base.median_sample()? > (figure - base.level) / 2.0)
        };
        is_slow_throughout(figure, median) == Some(false)
            && is_slow_throughout(new.level, new.median_sample()) == Some(true)
    }

    /// Whether the new runs are worse than a `run`, given on the difference's scale, by more than
    /// this many `tolerances` and the noise of both.
    pub fn is_clearly_worse_than(&self, run: f64, tolerances: f64) -> bool {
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
