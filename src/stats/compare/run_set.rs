//! The runs of one build, and their weighted mean.

use super::{Observation, bursts, outliers};
use crate::stats::estimate::Estimate;

#[derive(Clone, Debug)]
pub struct RunSet {
    /// The weighted mean of the runs.
    pub level: f64,
    /// The values of runs so far from the rest that they were left out.
    pub outliers: Vec<f64>,
    pub(super) runs: Vec<Observation>,
    /// A run without a burst, to tell bursts from what the scene does in every run.
    pub(super) calm: Estimate,
    /// For each run, the variance that a burst adds to it.
    burst_variances: Vec<f64>,
    /// For each run, from 0 to 1. A run with a burst weighs less.
    weights: Vec<f64>,
}

/// How far a set's runs scatter around its level.
#[derive(Clone, Copy, Default)]
pub(super) struct Scatter {
    pub squares: f64,
    pub freedom: f64,
}

impl RunSet {
    /// The level and the weights are not set until [`Self::fit`] is called.
    pub(super) fn new(runs: &[Observation], calm: &Estimate, prior: f64) -> Self {
        let (runs, outliers) = outliers::split(runs, prior);
        let burst_variances =
            runs.iter().map(|run| bursts::variance(&run.estimate, calm)).collect();
        Self {
            level: 0.0,
            outliers,
            runs,
            calm: calm.clone(),
            burst_variances,
            weights: Vec::new(),
        }
    }

    /// Sets the weights and the level, given the `variance` between runs that have no burst.
    pub(super) fn fit(&mut self, variance: f64) -> Scatter {
        let Some(first) = self.runs.first().map(|run| run.estimate.value) else {
            return Scatter::default();
        };
        let weight = |burst: &f64| (1.0 / (1.0 + burst / variance)).max(1e-12);
        self.weights = self.burst_variances.iter().map(weight).collect();
        let total: f64 = self.weights.iter().sum();
        // Summed as distances from the first value, so that equal runs give exactly that value.
        let offset: f64 = self.weighted().map(|(weight, run)| weight * (run.value - first)).sum();
        self.level = first + offset / total;
        let squares =
            self.weighted().map(|(weight, run)| (weight * (run.value - self.level)).powi(2));
        let freedom: f64 = self.weights.iter().map(|weight| weight * (1.0 - weight / total)).sum();
        Scatter {
            squares: squares.sum(),
            freedom: if self.runs.len() > 1 { freedom.max(1e-6) } else { 0.0 },
        }
    }

    /// The variance of the level, if each run has the standard deviation that `error` gives for it.
    pub(super) fn variance(&self, error: impl Fn(&Estimate) -> f64) -> f64 {
        let total: f64 = self.weights.iter().sum();
        self.weighted().map(|(weight, run)| (weight / total * error(run)).powi(2)).sum()
    }

    /// The values of each job's runs, without the runs that a burst has moved.
    pub(super) fn jobs(&self) -> Vec<Vec<f64>> {
        let calm = self.runs.iter().zip(&self.weights).filter(|(_, weight)| **weight > 0.5);
        let runs: Vec<&Observation> = calm.map(|(run, _)| run).collect();
        let jobs = runs.chunk_by(|a, b| a.job == b.job);
        jobs.map(|job| job.iter().map(|run| run.estimate.value).collect()).collect()
    }

    fn weighted(&self) -> impl Iterator<Item = (f64, &Estimate)> {
        self.weights.iter().copied().zip(self.runs.iter().map(|run| &run.estimate))
    }
}
