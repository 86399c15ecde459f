//! The rule for a rate of rare frames, such as hitches.
//!
//! It differs from a percentile's in two ways. A few hitches are always a large fraction of none,
//! so the whole interval must clear the floor as well as the tolerance. And no short run can prove
//! that rare frames stayed rare, so a rise that chance explains passes without a warning.

use crate::gates::perf::change::MetricChange;
use crate::gates::perf::family::Family;
use crate::gates::perf::hitches::HitchLimit;
use crate::gates::perf::reason::Reason;
use crate::gates::perf::runs::MetricRuns;
use crate::stats::{Z95, z_for};

/// A rate's chance of a false alarm, which comes on top of that of the percentiles.
const ALPHA: f64 = 0.005;
/// A rise that does not fail is worth a warning only when it is at least this unlikely.
const WARNING_ALPHA: f64 = 0.1;

pub fn alpha(family: Family) -> f64 {
    ALPHA / family.checks as f64
}

pub fn decide(change: &MetricChange, limit: HitchLimit, runs: &MetricRuns) -> Reason {
    if let Some(reason) = change.too_few_samples() {
        return reason;
    }
    let MetricChange { rule, difference, family } = change;
    if !is_clear_rise(change, difference.low) {
        return change.clear_pass().unwrap_or_else(|| unclear_rise(change));
    }
    let alpha = alpha(*family);
    let assumed_margin = z_for(alpha) * (change.assumed_noise() / Z95);
    let is_worse = |new: f64, base: f64| new - base > rule.floor.max(base * rule.tolerance);
    if !is_clear_rise(change, difference.low - change.assumed_noise()) {
        Reason::AssumedNoise
    } else if !is_clear_rise(change, difference.low_at(alpha) - assumed_margin) {
        Reason::NoiseTooLarge
    } else if change.may_be_a_repeat(alpha) {
        Reason::SeenBefore
    } else if limit.is_borderline(&runs.base, &runs.new, is_worse) {
        Reason::Borderline
    } else {
        Reason::PastTolerance
    }
}

/// Whether the lower `bound` is past both the tolerance and the floor.
fn is_clear_rise(change: &MetricChange, bound: f64) -> bool {
    change.worse_by(bound) > change.allowed() && change.size() > change.rule.floor
}

fn unclear_rise(change: &MetricChange) -> Reason {
    if change.size() <= change.allowed() || change.difference.low_at(WARNING_ALPHA) <= 0.0 {
        Reason::NoClearRise
    } else {
        Reason::NoiseTooLarge
    }
}
