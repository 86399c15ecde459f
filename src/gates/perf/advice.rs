//! How many more runs would settle an inconclusive verdict.

use super::change::MetricChange;
use super::difference::Difference;
use super::kind::{self, Kind};
use super::level::JOBS_FOR_A_STEP;
use super::reason::Reason;
use super::settings::Rule;
use crate::input::samples::Direction;
use crate::stats::compare::{Comparison, MIN_FREEDOM};
use crate::stats::{ALPHA, Z95, paired, t_for};

const ROUND_NUMBERS: [usize; 16] = [1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50, 100, 200, 500, 1000];

/// The further runs of the baseline and of the change. `None` if no number of them would do.
pub fn more_runs(change: &MetricChange, reason: &Reason) -> Option<[usize; 2]> {
    let MetricChange { rule, difference, .. } = change;
    if matches!(reason, Reason::AlreadyOnBase(_) | Reason::UndoesGain(_)) {
        return Some([JOBS_FOR_A_STEP - 1, 0]);
    }
    let base = difference.base_figure();
    let worst_allowed = match rule.better {
        Direction::Lower => base + change.allowed(),
        Direction::Higher => (base - change.allowed()).max(base.min(base / 100.0)),
    };
    // The verdict is settled once the interval's margin is smaller than this distance.
    let beyond = difference.base + difference.change - difference.scale.apply(worst_allowed);
    let alpha = if beyond > 0.0 { kind::alpha(change) } else { ALPHA };
    match difference.comparison() {
        Some(comparison) => more_separate_runs(
            difference,
            deviation(rule, difference, comparison),
            beyond.abs(),
            alpha,
        ),
        None => more_pairs(difference, beyond.abs()).map(|pairs| [pairs, pairs]),
    }
}

fn more_pairs(difference: &Difference, distance: f64) -> Option<usize> {
    let pairs = difference.runs[0];
    ROUND_NUMBERS.into_iter().find(|&more| {
        let can_be_judged = pairs + more >= paired::FIRST_LOOK || !difference.has_too_few_samples;
        can_be_judged
            && difference.margin() * (pairs as f64 / (pairs + more) as f64).sqrt() < distance
    })
}

/// The standard deviation that further runs would have.
fn deviation(rule: &Rule, difference: &Difference, comparison: &Comparison) -> f64 {
    let inverse_sizes: f64 = difference.runs.iter().map(|&runs| 1.0 / runs as f64).sum();
    let implied_by_interval = difference.margin() / (Z95 * inverse_sizes.sqrt());
    match rule.kind {
        _ if comparison.is_one_against_one() => difference
            .scale
            .fraction_of(difference.base_figure(), rule.noise)
            .max(implied_by_interval),
        // A count of rare frames is uncertain however well the runs agree.
        Kind::Rate(_) => comparison.deviation.max(implied_by_interval),
        Kind::Percentile => comparison.deviation,
    }
}

fn more_separate_runs(
    difference: &Difference,
    deviation: f64,
    distance: f64,
    alpha: f64,
) -> Option<[usize; 2]> {
    let is_enough = |more: &[usize; 2]| {
        let [base, new] = [0, 1].map(|side| (difference.runs[side] + more[side]) as f64);
        let freedom = base + new - 2.0;
        let margin =
            t_for(alpha, freedom.max(MIN_FREEDOM)) * deviation * (1.0 / base + 1.0 / new).sqrt();
        margin <= distance && (freedom >= MIN_FREEDOM || !difference.has_too_few_samples)
    };
    let new_only = ROUND_NUMBERS.into_iter().map(|more| [0, more]).find(is_enough);
    let both = ROUND_NUMBERS.into_iter().map(|more| [more, more]).find(is_enough);
    new_only.into_iter().chain(both).min_by_key(|[base, new]| base + new)
}
