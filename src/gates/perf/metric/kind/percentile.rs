//! The rule for a percentile of samples: it is slower when its whole interval is past the
//! tolerance, and none of the usual sources of false alarms can explain that.
//!
//! One source needs explaining. Some samples have a gap: under vsync a frame takes 16.7 or 33.3 ms,
//! and a frame allocates either nothing or a whole buffer. When about 5% of the samples lie beyond
//! the gap, a handful more or less makes p95 jump across it. The size of that jump means nothing,
//! so the question is then put to the [rate](super::rate) of samples beyond the gap.

use super::{Kind, rate};
use crate::gates::perf::metric::change::MetricChange;
use crate::gates::perf::metric::reason::Reason;
use crate::stats::{ALPHA, Z95, z_for};

/// A range of values counts as a gap if it holds at most this many samples for each one beyond it.
const GAP_EMPTINESS: f64 = 0.2;

pub fn decide(change: &MetricChange) -> Reason {
    if let Some(reason) = change.too_few_samples() {
        return reason;
    }
    if !is_past_tolerance(change, change.difference.low) {
        return match change.clear_pass() {
            Some(reason) => reason,
            None if stayed_before_gap(change) => Reason::WithinTolerance,
            None => Reason::NoiseTooLarge,
        };
    }
    if !is_past_tolerance(change, change.difference.low - change.assumed_noise()) {
        Reason::AssumedNoise
    } else if !stands_out_among_all_metrics(change) {
        Reason::ManyMetrics
    } else if let Some(reason) = change.slower_machine(change.family.alpha()) {
        reason
    } else if crossed_gap_by_chance(change) {
        Reason::CrossedGap
    } else {
        Reason::PastTolerance
    }
}

/// Whether the lower `bound` is past the tolerance, and the change itself is past the floor.
fn is_past_tolerance(change: &MetricChange, bound: f64) -> bool {
    change.worse_by(bound) > change.tolerated() && change.size() > change.rule.floor
}

/// In a report with 200 unchanged metrics, a few 95% intervals are past the tolerance by chance. So
/// the report's chance of a false alarm is divided among its metrics, and a slowdown must also hold
/// with the wider interval that this gives.
fn stands_out_among_all_metrics(change: &MetricChange) -> bool {
    let MetricChange { difference, family, .. } = change;
    let alpha = family.alpha();
    if alpha >= ALPHA {
        return true;
    }
    // With one run a side, the other metrics' changes may show more noise than was assumed.
    let is_in_spread = difference.is_one_against_one() && difference.scale.is_logarithmic();
    let spread = if is_in_spread { family.spread } else { 0.0 };
    let margin = z_for(alpha) * (change.assumed_noise() / Z95).max(spread);
    is_past_tolerance(change, difference.low_at(alpha) - margin)
}

/// Whether the percentile jumped a gap, although the share of samples beyond it did not clearly rise.
fn crossed_gap_by_chance(change: &MetricChange) -> bool {
    let alpha = rate::alpha(change.family) / change.family.metrics as f64;
    gap_before(change, change.difference.change)
        .is_some_and(|middle| !rate::share_rose(change, |_| middle, 0.0, alpha))
}

/// Whether the percentile itself is unchanged, and only its interval reaches across a gap, beyond
/// which there are no more samples than before.
fn stayed_before_gap(change: &MetricChange) -> bool {
    change.size() <= change.tolerated()
        && gap_before(change, change.difference.high)
            .is_some_and(|middle| !rate::share_rose(change, |_| middle, 0.0, rate::WARNING_ALPHA))
}

/// The middle of a gap in the new runs' samples, between the baseline's level and the figure at
/// `offset` from it. Most samples must lie before the gap: otherwise the whole run has moved.
fn gap_before(change: &MetricChange, offset: f64) -> Option<f64> {
    let MetricChange { rule, difference, runs, .. } = change;
    if !matches!(rule.kind, Kind::Percentile) || difference.comparison().is_none() {
        return None;
    }
    let base = difference.base_figure();
    let middle = base.midpoint(difference.figure(offset));
    let start = base.midpoint(middle);
    let samples = || runs.new.iter().flat_map(|run| run.values);
    let beyond =
        |limit: f64| samples().filter(|&&it| rule.worse_by(it, limit) > 0.0).count() as f64;
    let (past_start, past_middle) = (beyond(start), beyond(middle));
    let is_gap = rule.worse_by(start, base) > change.tolerated()
        && past_start - past_middle <= GAP_EMPTINESS * past_middle;
    (is_gap && 2.0 * past_middle < samples().count() as f64).then_some(middle)
}
