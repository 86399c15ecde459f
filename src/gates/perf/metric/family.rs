//! The metrics of one report, taken together.
//!
//! Each metric that is judged is one more chance of a false alarm. In statistics, the tests that
//! share one such chance are called a family.

use super::Metric;
use super::difference::Difference;
use super::kind::Kind;
use crate::stats::{ALPHA, mean, quantile};

/// [`Family::spread`] is estimated from the metrics' changes, which takes at least this many.
const MIN_METRICS_FOR_SPREAD: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct Family {
    /// How many of this check's percentiles could raise a false alarm. A typical frame moves with
    /// its percentile, and is not counted again.
    pub metrics: usize,
    /// How many rates this check has.
    pub rates: usize,
    /// How many checks the report has. Each scene of a split check counts as one.
    pub checks: usize,
    /// With one run a side, the standard deviation of a change from noise alone, as far as the
    /// metrics' changes show it. Otherwise zero.
    pub spread: f64,
}

impl Family {
    pub fn new(metrics: &[Metric], checks: usize) -> Self {
        let rates = metrics.iter().filter(|it| matches!(it.rule.kind, Kind::Rate(_))).count();
        let percentiles = metrics.iter().filter(|it| matches!(it.rule.kind, Kind::Percentile));
        let differences = percentiles.filter_map(|metric| metric.difference.as_ref());
        // A metric that never moves cannot raise a false alarm.
        let moving: Vec<&Difference> =
            differences.filter(|it| it.change != 0.0 || it.high - it.low > 1e-9).collect();
        Self {
            metrics: moving.len().max(1),
            rates: rates.max(1),
            checks: checks.max(1),
            spread: spread(&moving),
        }
    }

    /// One percentile's share of the report's chance of a false alarm (Bonferroni's correction).
    pub fn alpha(self) -> f64 {
        ALPHA / self.metrics as f64 / self.checks as f64
    }
}

fn spread(differences: &[&Difference]) -> f64 {
    let single =
        differences.iter().filter(|it| it.is_one_against_one() && it.scale.is_logarithmic());
    let changes: Vec<f64> = single.map(|it| it.change).collect();
    // A real slowdown would inflate an estimate from all changes. Noise moves metrics both ways
    // alike, so the ones that got faster show its size without that slowdown.
    let squared_gains: Vec<f64> =
        changes.iter().filter(|&&change| change < 0.0).map(|change| change * change).collect();
    if changes.len() < MIN_METRICS_FOR_SPREAD || squared_gains.is_empty() {
        return 0.0;
    }
    mean(&squared_gains).sqrt().min(quantile::robust_deviation(&changes))
}
