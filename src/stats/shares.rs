//! Whether a share of samples, such as the frames that miss vsync, rose beyond its noise between runs.
//!
//! Such a share is far from normally distributed. On a machine that is a few percent slower, many
//! times more frames cross a fixed limit: 0.1% in most runs, 1% in some, 6% in a few. The noise is
//! close to normal on the probit scale, where a share is replaced by its normal deviate, because
//! there a change of speed is a shift.

use statrs::distribution::{Continuous, Normal};

use super::compare::MIN_FREEDOM;
use super::{mean, sum_of_squares, t_for, z_for};

/// How many of one run's samples were counted.
#[derive(Clone, Copy, Debug)]
pub struct RunCount {
    pub counted: usize,
    pub samples: usize,
}

impl RunCount {
    /// Half a sample is added to each side, so that the share is never 0 or 1.
    fn share(self) -> f64 {
        (self.counted as f64 + 0.5) / (self.samples as f64 + 1.0)
    }
}

/// The runs of both sides, and what is assumed about them. Neither side is empty.
pub struct Shares {
    pub base: Vec<RunCount>,
    pub new: Vec<RunCount>,
    /// The standard deviation between jobs, on the probit scale, is taken to be at least this.
    pub least_deviation: f64,
    /// A rise on the probit scale that the machine is known to explain.
    pub explained: f64,
}

impl Shares {
    /// Whether the new share is above `allowed(baseline's share)`, with `alpha` as the chance of a
    /// false alarm.
    pub fn rose(&self, allowed: impl Fn(f64) -> f64, alpha: f64) -> bool {
        let probits =
            |runs: &[RunCount]| runs.iter().map(|run| probit(run.share())).collect::<Vec<f64>>();
        let (base, new) = (probits(&self.base), probits(&self.new));
        let base_share = mean(&self.base.iter().map(|run| run.share()).collect::<Vec<f64>>());
        let bar = mean(&base) + probit(allowed(base_share)) - probit(base_share) + self.explained;

        let freedom = (base.len() + new.len() - 2) as f64;
        let beyond_sampling = |probits: &[f64], runs: &[RunCount]| {
            sum_of_squares(probits) - (runs.len() - 1) as f64 * sampling_variance(runs)
        };
        let squares = beyond_sampling(&base, &self.base) + beyond_sampling(&new, &self.new);
        let measured = (squares.max(0.0) / freedom.max(MIN_FREEDOM)).sqrt();
        let (per_base_run, per_new_run) = (1.0 / base.len() as f64, 1.0 / new.len() as f64);
        let measured_margin =
            t_for(alpha, freedom.max(MIN_FREEDOM)) * measured * (per_base_run + per_new_run).sqrt();
        // The new runs share one machine, so the assumed noise does not average out over them.
        let assumed_margin = z_for(alpha) * self.least_deviation * (per_base_run + 1.0).sqrt();
        let sampling_margin = z_for(alpha) * (sampling_variance(&self.new) * per_new_run).sqrt();
        mean(&new) - bar > measured_margin.max(assumed_margin).hypot(sampling_margin)
    }
}

fn probit(share: f64) -> f64 {
    -z_for(share.clamp(1e-9, 1.0 - 1e-9))
}

/// The variance of a run's probit if its samples were independent (the delta method). Half a
/// sample is added, since the approximation overstates the variance of counts near zero.
fn sampling_variance(runs: &[RunCount]) -> f64 {
    let samples = mean(&runs.iter().map(|run| run.samples as f64).collect::<Vec<f64>>());
    let share = mean(&runs.iter().map(|run| run.share()).collect::<Vec<f64>>());
    let share = (share.min(1.0 - share) + 0.5 / samples).min(0.5);
    share * (1.0 - share) / (samples * Normal::standard().pdf(probit(share)).powi(2))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rose(base: &[usize], new: usize) -> bool {
        let count = |&counted: &usize| RunCount { counted, samples: 1800 };
        let (base, new) = (base.iter().map(count).collect(), vec![count(&new)]);
        Shares { base, new, least_deviation: 0.2, explained: 0.0 }.rose(|share| 1.5 * share, 0.005)
    }

    #[test]
    fn the_same_count_is_a_rise_only_over_a_steady_baseline() {
        assert!(rose(&[4, 6, 5, 3, 5, 7, 4, 5], 110));
        assert!(!rose(&[0, 0, 1, 20, 0, 3, 15, 0], 110));
        assert!(!rose(&[4, 6, 5, 3, 5, 7, 4, 5], 14));
    }
}
