//! Finds runs so far from the rest that they would inflate the noise and hide every slowdown.

use super::{Observation, variance_with_prior};
use crate::stats::{Z95, mean, quantile};

/// A run is an outlier from this many standard deviations. Normal noise does not reach so far.
const DISTANCE: f64 = 5.0;
/// The closest two thirds of a normal sample have about 0.55 of its deviation.
const CORE_CONSISTENCY: f64 = 1.8;

/// Returns the runs to keep, and the values of the outliers, which are at most a third of all.
pub fn split(runs: &[Observation], prior: f64) -> (Vec<Observation>, Vec<f64>) {
    if runs.len() < 3 {
        return (runs.to_vec(), Vec::new());
    }
    let mut core: Vec<f64> = runs.iter().map(|run| run.estimate.value).collect();
    let middle = quantile::median(core.iter().copied());
    core.sort_by(|a, b| (a - middle).abs().total_cmp(&(b - middle).abs()));
    core.truncate(runs.len() - runs.len() / 3);
    let edge = core.last().map_or(0.0, |last| (last - middle).abs());
    let centre = mean(&core);
    let squares = core.iter().map(|value| (CORE_CONSISTENCY * (value - centre)).powi(2)).sum();
    let variance =
        variance_with_prior(squares, (core.len() - 1) as f64, prior).max(prior * prior / 4.0);
    let is_kept = |run: &&Observation| {
        let (estimate, away) = (&run.estimate, run.estimate.value - middle);
        // A run whose own frames explain its distance stays, and gets little weight.
        let own = (estimate.value - estimate.clustered(-Z95.copysign(away))) / Z95;
        away.abs() <= edge.max(DISTANCE * (variance + own * own).sqrt())
    };
    let (kept, others): (Vec<&Observation>, Vec<&Observation>) = runs.iter().partition(is_kept);
    (kept.into_iter().cloned().collect(), others.iter().map(|run| run.estimate.value).collect())
}
