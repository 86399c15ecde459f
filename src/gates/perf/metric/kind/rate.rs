//! The rule for a rate of rare frames, such as hitches. It differs from a percentile's in three
//! ways:
//!
//! - From one hitch to three is a rise of 200%, so the tolerance alone means little. The whole
//!   interval must be past the floor too.
//! - A rate's noise between runs is skewed: most runs have few hitches, and some have many. So a
//!   rise must also hold on the [probit scale](crate::stats::shares), where that noise is nearly
//!   normal.
//! - A run is seldom long enough to prove that rare frames stayed rare, so the verdict would nearly
//!   always be inconclusive. Instead, a rise that chance explains passes.

use crate::gates::perf::metric::change::MetricChange;
use crate::gates::perf::metric::control;
use crate::gates::perf::metric::family::Family;
use crate::gates::perf::metric::hitches::{self, HitchLimit};
use crate::gates::perf::metric::reason::Reason;
use crate::gates::perf::metric::samples::RunSamples;
use crate::stats::shares::{RunCount, Shares};
use crate::stats::{Z95, z_for};

/// The allowed chance that the rates of a report raise a false alarm. The percentiles have their
/// own.
const ALPHA: f64 = 0.005;
/// A rise that is too uncertain to fail is inconclusive if noise alone would cause it with less
/// than this chance. Otherwise it passes.
pub const WARNING_ALPHA: f64 = 0.1;
/// The least noise of any rate between jobs, on the probit scale. It is a factor of about 1.7 in a
/// rate near 1%.
const LEAST_DEVIATION: f64 = 0.2;
/// Under vsync, a slower machine makes more frames late, but the frame times do not show how close
/// each came to its deadline. To estimate how many more, the work in a frame is assumed to vary by
/// this fraction.
const FRAME_SPREAD: f64 = 0.1;

pub fn alpha(family: Family) -> f64 {
    ALPHA / family.checks as f64
}

pub fn decide(change: &MetricChange, limit: HitchLimit) -> Reason {
    if let Some(reason) = change.too_few_samples() {
        return reason;
    }
    let MetricChange { rule, difference, family, runs } = change;
    let hitches_rose = |alpha| {
        // The test on the probit scale allows for the noise between machines. Paired runs share one
        // machine, and their interval already holds all of their noise, so they skip it.
        difference.comparison().is_none()
            || share_rose(change, |frames| limit.for_frames(frames), rule.floor / 100.0, alpha)
    };
    if !is_clear_rise(change, difference.low) {
        let may_have_risen = || {
            change.size() > change.allowed()
                && difference.low_at(WARNING_ALPHA) > 0.0
                && hitches_rose(WARNING_ALPHA)
        };
        return match change.clear_pass() {
            Some(reason) => reason,
            None if may_have_risen() => Reason::NoiseTooLarge,
            None => Reason::NoClearRise,
        };
    }
    let alpha = alpha(*family) / family.rates as f64;
    let assumed_margin = z_for(alpha) * (change.assumed_noise() / Z95);
    let is_worse = |new: f64, base: f64| new - base > rule.floor.max(base * rule.tolerance);
    if !is_clear_rise(change, difference.low - change.assumed_noise()) {
        Reason::AssumedNoise
    } else if limit.is_borderline(&runs.base, &runs.new, is_worse) {
        Reason::Borderline
    } else if !is_clear_rise(change, difference.low_at(alpha) - assumed_margin)
        || !hitches_rose(alpha)
    {
        Reason::NoiseTooLarge
    } else {
        change.slower_machine(alpha).unwrap_or(Reason::PastTolerance)
    }
}

/// Whether the lower `bound` is past both the tolerance and the floor.
fn is_clear_rise(change: &MetricChange, bound: f64) -> bool {
    change.worse_by(bound) > change.allowed() && change.size() > change.rule.floor
}

/// Whether the share of samples beyond a limit rose by more than its noise between runs, the
/// metric's tolerance, and the share `floor`. `limit_for` gives the limit for a run's samples.
pub fn share_rose(
    change: &MetricChange,
    limit_for: impl Fn(&[f64]) -> f64,
    floor: f64,
    alpha: f64,
) -> bool {
    let MetricChange { rule, runs, .. } = change;
    let is_beyond = |values: &[f64]| {
        let limit = limit_for(values);
        move |value: f64| rule.worse_by(value, limit) > 0.0
    };
    let count = |run: &RunSamples| {
        let is_beyond = is_beyond(run.values);
        let counted = run.values.iter().filter(|&&value| is_beyond(value)).count();
        RunCount { counted, samples: run.values.len() }
    };
    let is_vsync =
        |run: &&RunSamples| hitches::are_missed_vsyncs(run.values, is_beyond(run.values));
    let follows_speed = 2 * runs.new.iter().filter(is_vsync).count() > runs.new.len();
    let per_speed = if follows_speed { 1.0 / FRAME_SPREAD } else { 0.0 };
    let shares = Shares {
        base: runs.base.iter().map(count).collect(),
        new: runs.new.iter().map(count).collect(),
        least_deviation: LEAST_DEVIATION.max(per_speed * rule.noise),
        explained: per_speed * control::machine_change(runs).unwrap_or(0.0).max(0.0),
    };
    shares.rose(|share| share + floor.max(share * rule.tolerance), alpha)
}
