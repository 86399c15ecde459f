//! What a team can do about an inconclusive verdict. Start at [`advise`].

use std::fmt;

use super::change::MetricChange;
use super::control;
use super::difference::Difference;
use super::kind::{self, Kind};
use super::level::JOBS_FOR_A_STEP;
use super::reason::Reason;
use crate::stats::compare::{Comparison, MIN_FREEDOM};
use crate::stats::{ALPHA, Z95, paired, t_for};
use crate::words::count;

/// Advice never asks for more runs than this. If more would be needed, it suggests another remedy.
const MAX_MORE_RUNS: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Advice {
    /// How many more runs to make of the baseline's build, and of the change.
    MoreRuns([usize; 2]),
    MorePairs(usize),
    /// The noise comes from the machines, and the check has no `control`.
    UseControl,
    /// The noise comes from the machines, in spite of a `control`.
    UseMeasure,
    /// Even paired runs are too noisy for a change of this size.
    TooCloseToCall,
}

impl Advice {
    pub fn more_runs(self) -> Option<[usize; 2]> {
        match self {
            Self::MoreRuns(runs) => Some(runs),
            Self::MorePairs(pairs) => Some([pairs, pairs]),
            _ => None,
        }
    }
}

/// What would settle a verdict that is inconclusive for this `reason`. `None` if the reason's own
/// sentence already says what to do.
pub fn advise(change: &MetricChange, reason: &Reason) -> Option<Advice> {
    let for_machines = match control::machine_change(change.runs) {
        None => Advice::UseControl,
        Some(_) => Advice::UseMeasure,
    };
    match (reason, change.difference.comparison()) {
        (Reason::AlreadyOnBase(_) | Reason::UndoesGain(_), _) => {
            Some(Advice::MoreRuns([JOBS_FOR_A_STEP - 1, 0]))
        }
        (
            Reason::Borderline
            | Reason::NearAccepted(_)
            | Reason::Implausible
            | Reason::SlowOutlier { .. }
            | Reason::MaybeRenamed(_),
            _,
        ) => None,
        (_, None) => Some(more_pairs(change).map_or(Advice::TooCloseToCall, Advice::MorePairs)),
        (Reason::AsSlowAsBaselineRuns | Reason::OtherProcessor(_) | Reason::CrossedGap, _) => {
            Some(for_machines)
        }
        // With one run a side, the noise has been assumed and not measured. So more runs are
        // advised even if the assumed noise says that they would not be enough.
        (_, Some(comparison)) if comparison.is_one_against_one() => {
            Some(Advice::MoreRuns(more_runs(change, comparison).unwrap_or([MAX_MORE_RUNS / 2; 2])))
        }
        (_, Some(comparison)) if comparison.jobs_differ() => Some(for_machines),
        (_, Some(comparison)) => {
            Some(more_runs(change, comparison).map_or(for_machines, Advice::MoreRuns))
        }
    }
}

/// How far the change is past the most that is allowed, on the difference's scale. The verdict is
/// settled once the interval's margin is smaller than the size of this.
fn distance_past_allowed(change: &MetricChange) -> f64 {
    let Difference { scale, base, .. } = change.difference;
    let figure = change.difference.base_figure();
    // A frame rate with a tolerance of 100% or more could fall to zero, which has no logarithm. So
    // the limit stops at a hundredth of the baseline.
    let worst_allowed =
        change.rule.worsened(figure, change.allowed()).max(figure.min(figure / 100.0));
    base + change.difference.change - scale.apply(worst_allowed)
}

/// The fewest further pairs that would narrow the interval enough to settle the verdict.
fn more_pairs(change: &MetricChange) -> Option<usize> {
    let (difference, distance) = (change.difference, distance_past_allowed(change).abs());
    let pairs = difference.runs[0];
    (1..=MAX_MORE_RUNS).find(|&more| {
        let can_be_judged = pairs + more >= paired::FIRST_LOOK || !difference.has_too_few_samples;
        can_be_judged
            && difference.margin() * (pairs as f64 / (pairs + more) as f64).sqrt() < distance
    })
}

/// The fewest further runs, of the baseline and of the change, that would settle the verdict.
fn more_runs(change: &MetricChange, comparison: &Comparison) -> Option<[usize; 2]> {
    let (difference, distance) = (change.difference, distance_past_allowed(change));
    let alpha = if distance > 0.0 { kind::alpha(change) } else { ALPHA };
    let deviation = deviation(change, comparison);
    let is_enough = |more: &[usize; 2]| {
        let [base, new] = [0, 1].map(|side| (difference.runs[side] + more[side]) as f64);
        let freedom = base + new - 2.0;
        let margin =
            t_for(alpha, freedom.max(MIN_FREEDOM)) * deviation * (1.0 / base + 1.0 / new).sqrt();
        margin.hypot(Z95 * difference.control_error) <= distance.abs()
            && (freedom >= MIN_FREEDOM || !difference.has_too_few_samples)
    };
    let new_only = (1..=MAX_MORE_RUNS).map(|more| [0, more]).find(is_enough);
    let both = (1..=MAX_MORE_RUNS / 2).map(|more| [more, more]).find(is_enough);
    new_only.into_iter().chain(both).min_by_key(|[base, new]| base + new)
}

/// The standard deviation that further runs would have.
fn deviation(MetricChange { rule, difference, .. }: &MetricChange, comparison: &Comparison) -> f64 {
    let inverse_sizes: f64 = difference.runs.iter().map(|&runs| 1.0 / runs as f64).sum();
    let implied_by_interval = difference.margin() / (Z95 * inverse_sizes.sqrt());
    match rule.kind {
        _ if comparison.is_one_against_one() => difference
            .scale
            .fraction_of(difference.base_figure(), rule.noise)
            .max(implied_by_interval),
        // Runs may agree on a hitch rate only because each has very few hitches. The interval
        // includes the error of so small a count, so the larger deviation is used.
        Kind::Rate(_) => comparison.deviation.max(implied_by_interval),
        _ => comparison.deviation,
    }
}

impl fmt::Display for Advice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let runs = |runs: usize| count(runs, "more run");
        match *self {
            Self::MoreRuns([base, 0]) => write!(f, "About {} of the default branch should settle it.", runs(base)),
            Self::MoreRuns([0, new]) => write!(f, "About {} of this change should settle it.", runs(new)),
            Self::MoreRuns([_, each]) => {
                write!(f, "About {} of both the baseline's build and this change should settle it.", runs(each))
            }
            Self::MorePairs(pairs) => write!(
                f,
                "About {} should settle it: raise `max_pairs` or `max_minutes`.",
                count(pairs, "more pair")
            ),
            Self::UseControl => f.write_str(
                "A few more runs would not help. Give the check a `control` to correct for the machine, or use `measure` to run both builds on one machine.",
            ),
            Self::UseMeasure => f.write_str(
                "A few more runs would not help. Use `measure` to run both builds on one machine.",
            ),
            Self::TooCloseToCall => f.write_str(
                "A few more pairs would not help. Measure for longer in each run, or on a quieter machine.",
            ),
        }
    }
}
