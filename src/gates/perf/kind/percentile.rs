//! The rule for a percentile of samples: it is slower when its whole interval is past the
//! tolerance, and none of the usual sources of false alarms can explain that.

use crate::gates::perf::change::MetricChange;
use crate::gates::perf::family::Family;
use crate::gates::perf::reason::Reason;
use crate::stats::{ALPHA, Z95, z_for};

/// All percentiles of a report share one chance of a false alarm (Bonferroni's correction).
pub fn alpha(family: Family) -> f64 {
    ALPHA / family.metrics as f64 / family.checks as f64
}

pub fn decide(change: &MetricChange) -> Reason {
    if let Some(reason) = change.too_few_samples() {
        return reason;
    }
    if !is_past_tolerance(change, change.difference.low) {
        return change.clear_pass().unwrap_or(Reason::NoiseTooLarge);
    }
    if !is_past_tolerance(change, change.difference.low - change.assumed_noise()) {
        Reason::AssumedNoise
    } else if !stands_out_among_all_metrics(change) {
        Reason::ManyMetrics
    } else if change.may_be_a_repeat(alpha(change.family)) {
        Reason::SeenBefore
    } else {
        Reason::PastTolerance
    }
}

/// Whether the lower `bound` is past the tolerance, and the change itself is past the floor.
fn is_past_tolerance(change: &MetricChange, bound: f64) -> bool {
    change.worse_by(bound) > change.tolerated() && change.size() > change.rule.floor
}

/// Among 200 unchanged metrics, a few 95% intervals are wrong by chance. So the test is repeated
/// at this metric's share of the false alarms.
fn stands_out_among_all_metrics(change: &MetricChange) -> bool {
    let MetricChange { difference, family, .. } = change;
    let alpha = alpha(*family);
    if alpha >= ALPHA {
        return true;
    }
    // With one run a side, the other metrics' changes may show more noise than was assumed.
    let is_in_spread = difference.is_one_against_one() && difference.scale.is_logarithmic();
    let spread = if is_in_spread { family.spread } else { 0.0 };
    let margin = z_for(alpha) * (change.assumed_noise() / Z95).max(spread);
    is_past_tolerance(change, difference.low_at(alpha) - margin)
}
