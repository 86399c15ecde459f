//! The runs of one build, and their weighted mean.

use super::{Observation, bursts, speeds};
use crate::stats::estimate::Estimate;
use crate::stats::{Z95, mean, sum_of_squares};

/// A slow run stays with the usual ones if it is within this many of its own burst margins of them.
const BURST_MARGINS: f64 = 2.5;

#[derive(Clone, Debug)]
pub struct RunSet {
    /// The weighted mean of the runs at the most common speed.
    pub level: f64,
    /// The runs at [other speeds](speeds). They have no part in `level`.
    pub other_speeds: Vec<SpeedGroup>,
    /// The runs at the most common speed.
    pub(super) runs: Vec<Observation>,
    /// A run without a burst, to tell bursts from what the scene does in every run.
    pub(super) calm: Estimate,
    /// For each of `runs`, the variance that a burst adds to it.
    burst_variances: Vec<f64>,
    /// For each of `runs`, from 0 to 1. A run with a burst weighs less.
    weights: Vec<f64>,
}

/// Runs that agree with each other, and are far from the set's level. One alone is an outlier.
#[derive(Clone, Debug)]
pub struct SpeedGroup {
    pub level: f64,
    /// The mean of the runs' medians. `None` for a figure without one.
    pub median_sample: Option<f64>,
    /// Ascending indices into the runs that the set was made from.
    pub runs: Vec<usize>,
    squares: f64,
}

/// How far a set's runs scatter around its level.
#[derive(Clone, Copy, Default)]
pub(super) struct Scatter {
    pub squares: f64,
    pub freedom: f64,
}

impl RunSet {
    /// The level and the weights are not set until [`Self::fit`] is called.
    pub(super) fn new(runs: &[Observation], calm: &Estimate, prior: f64, known_noise: f64) -> Self {
        let values = |group: &[usize]| -> Vec<f64> {
            group.iter().map(|&index| runs[index].estimate.value).collect()
        };
        let mut groups = speeds::groups(runs, prior, known_noise);
        // Of two equally common speeds this takes the slower, against which fewer builds fail.
        let most_common = (0..groups.len()).max_by_key(|&number| groups[number].len());
        let mut usual = groups.remove(most_common.unwrap_or(0));
        let usual_level = mean(&values(&usual));
        let is_burst = |index: &mut usize| {
            let run = &runs[*index].estimate;
            (0.0..BURST_MARGINS * bursts::margin(run, calm, Z95))
                .contains(&(run.value - usual_level))
        };
        for group in &mut groups {
            usual.extend(group.extract_if(.., is_burst));
        }
        usual.sort_unstable();
        let speed_group = |group: Vec<usize>| {
            let values = values(&group);
            let median_sample = mean_median(group.iter().map(|&index| &runs[index]));
            SpeedGroup {
                level: mean(&values),
                median_sample,
                squares: sum_of_squares(&values),
                runs: group,
            }
        };
        let other_speeds =
            groups.into_iter().filter(|it| !it.is_empty()).map(speed_group).collect();
        let runs: Vec<Observation> = usual.iter().map(|&index| runs[index].clone()).collect();
        Self {
            level: 0.0,
            other_speeds,
            burst_variances: runs.iter().map(|run| bursts::variance(&run.estimate, calm)).collect(),
            runs,
            calm: calm.clone(),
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
        let mut scatter = Scatter {
            squares: squares.sum(),
            freedom: if self.runs.len() > 1 { freedom.max(1e-6) } else { 0.0 },
        };
        for group in &self.other_speeds {
            scatter.squares += group.squares;
            scatter.freedom += group.runs.len() as f64 - 1.0;
        }
        scatter
    }

    /// The variance of the level, if each run has the standard deviation that `error` gives for it.
    pub(super) fn variance(&self, error: impl Fn(&Estimate) -> f64) -> f64 {
        let total: f64 = self.weights.iter().sum();
        self.weighted().map(|(weight, run)| (weight / total * error(run)).powi(2)).sum()
    }

    /// The mean of the medians of the runs at the most common speed. `None` for a figure without one.
    pub fn median_sample(&self) -> Option<f64> {
        mean_median(self.runs.iter())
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

fn mean_median<'a>(runs: impl Iterator<Item = &'a Observation>) -> Option<f64> {
    runs.map(|run| run.estimate.median).collect::<Option<Vec<f64>>>().map(|medians| mean(&medians))
}
