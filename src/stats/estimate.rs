//! One run summed up in one figure, such as its p95, with the sampling error of that figure.
//!
//! Start at [`Estimate::quantile`]. A bootstrap would resample the frames to find the error. That
//! is not needed: a resampled quantile is just the run's own quantile at a random rank. So the
//! figure is tabulated against a normal deviate `z`, and a bootstrap round is one look-up.

use super::dependence::{share_and_effective_size, wilson};
use super::scale::Scale;
use super::{mean, quantile};

const MAX_Z: f64 = 6.0;
const POINTS: usize = 25;
const Z_STEP: f64 = 2.0 * MAX_Z / (POINTS - 1) as f64;

/// [`Estimate::typical`] leaves out this share of the samples at each end.
const TRIMMED_SHARE: f64 = 0.1;
/// It looks at no more samples than this, spread over the run. More would not change the result.
const TYPICAL_SAMPLES: usize = 8192;
/// Its error is found from the means of this many blocks of consecutive samples.
const TYPICAL_BLOCKS: usize = 16;

/// The values of a figure from `MAX_Z` standard errors below its estimate to as many above.
#[derive(Clone, Copy, Debug)]
struct SamplingDistribution([f64; POINTS]);

impl SamplingDistribution {
    fn new(figure_at: impl Fn(f64) -> f64) -> Self {
        Self(std::array::from_fn(|index| figure_at(index as f64 * Z_STEP - MAX_Z)))
    }

    fn at(&self, z: f64) -> f64 {
        quantile::of_sorted(&self.0, (z + MAX_Z) / (2.0 * MAX_Z))
    }
}

/// A figure of one run, and how far sampling alone could have moved it.
#[derive(Clone, Debug)]
pub struct Estimate {
    pub value: f64,
    /// The run's median. `None` for a figure that is not a quantile.
    pub median: Option<f64>,
    pub samples: usize,
    /// How many independent samples the run's samples are worth.
    pub effective_size: f64,
    independent: SamplingDistribution,
    clustered: SamplingDistribution,
}

impl Estimate {
    /// The quantile at `share` of `values`, which are in the order measured and not empty.
    pub fn quantile(values: &[f64], share: f64) -> Self {
        let mut sorted = values.to_vec();
        let median = quantile::select(&mut sorted, 0.5);
        let value = quantile::select(&mut sorted, share);
        // Under vsync many frames equal the quantile exactly, so `>` and `>=` mark different
        // frames. The smaller effective size is taken, because it gives the wider interval.
        let above = share_and_effective_size(values, |frame| frame > value).1;
        let size = above.min(share_and_effective_size(values, |frame| frame >= value).1);
        quantile::sort_between(
            &mut sorted,
            wilson(share, size, -MAX_Z),
            wilson(share, size, MAX_Z),
        );
        let distribution = |size| {
            SamplingDistribution::new(|z| quantile::of_sorted(&sorted, wilson(share, size, z)))
        };
        Self {
            value,
            median: Some(median),
            effective_size: size,
            samples: values.len(),
            independent: distribution(values.len() as f64),
            clustered: distribution(size),
        }
    }

    /// The geometric mean of the middle 80% of `values`, which are not empty.
    ///
    /// A median would not do for frame times. Under vsync it stays at 16.7 ms until half of all
    /// frames are missed, and then doubles. This mean moves with every frame, and ignores hitches.
    pub fn typical(values: &[f64]) -> Self {
        let stride = values.len().div_ceil(TYPICAL_SAMPLES);
        // The place within each stride varies, so that a pattern in the frames is not hit every time.
        let pick = |(index, chunk): (usize, &[f64])| chunk[((index * 40_503) >> 8) % chunk.len()];
        let picked = values.chunks(stride).enumerate().map(pick);
        let logs: Vec<f64> = picked.map(|value| value.clamp(1e-6, 1e100).ln()).collect();
        let mut sorted = logs.clone();
        sorted.sort_unstable_by(f64::total_cmp);
        let trimmed = (TRIMMED_SHARE * sorted.len() as f64) as usize;
        let middle = &sorted[trimmed..sorted.len() - trimmed];
        let level = mean(middle);

        // The error is estimated from the differences between neighbouring blocks. A scene that
        // goes from a light phase to a heavy one makes one large difference, which is not noise. So
        // the median absolute deviation is used, which ignores it.
        let clamped: Vec<f64> =
            logs.iter().map(|it| it.clamp(middle[0], middle[middle.len() - 1])).collect();
        let blocks: Vec<f64> =
            clamped.chunks(logs.len().div_ceil(TYPICAL_BLOCKS)).map(mean).collect();
        let moves: Vec<f64> = blocks.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let error = quantile::robust_deviation(&moves)
            / (2.0 * blocks.len() as f64).sqrt()
            / (1.0 - 2.0 * TRIMMED_SHARE);
        let distribution = SamplingDistribution::new(|z| (level + z * error).min(700.0).exp());
        Self {
            value: level.exp(),
            median: Some(level.exp()),
            effective_size: values.len() as f64,
            samples: values.len(),
            independent: distribution,
            clustered: distribution,
        }
    }

    /// The percent of `values` that are above `limit`.
    pub fn percent_above(values: &[f64], limit: f64) -> Self {
        let (share, size) = share_and_effective_size(values, |frame| frame > limit);
        let distribution = |size| SamplingDistribution::new(|z| 100.0 * wilson(share, size, z));
        Self {
            value: 100.0 * share,
            median: None,
            effective_size: size,
            samples: values.len(),
            independent: distribution(values.len() as f64),
            clustered: distribution(size),
        }
    }

    /// Widens the lower side of [`Self::clustered`] until it covers that of `stricter`, which
    /// counts only some of the frames that this estimate counts.
    pub fn widened_down_to(self, stricter: &Self) -> Self {
        let lowest = |z: f64| {
            if z < 0.0 { self.clustered(z).min(stricter.clustered(z)) } else { self.clustered(z) }
        };
        Self { clustered: SamplingDistribution::new(lowest), ..self }
    }

    /// The figure at `z` standard errors from `value`, if the samples were independent.
    pub fn independent(&self, z: f64) -> f64 {
        self.independent.at(z)
    }

    /// The figure at `z` standard errors from `value`, given how clustered the samples are.
    pub fn clustered(&self, z: f64) -> f64 {
        self.clustered.at(z)
    }

    /// The same estimate with `offset` added to every figure.
    pub fn shifted(&self, offset: f64) -> Self {
        let shift =
            |SamplingDistribution(points)| SamplingDistribution(points.map(|it| it + offset));
        Self {
            value: self.value + offset,
            median: self.median.map(|median| median + offset),
            independent: shift(self.independent),
            clustered: shift(self.clustered),
            ..*self
        }
    }

    /// The same estimate with every figure converted to `scale`.
    pub fn on(&self, scale: Scale) -> Self {
        // A lower bound may be zero, which has no logarithm, so it stops at a hundredth of `value`.
        let least = if scale.is_logarithmic() { self.value / 100.0 } else { f64::MIN };
        let convert = |value: f64| scale.apply(value.max(least));
        let convert_all = |SamplingDistribution(points)| {
            let mut points = points.map(convert);
            if scale.reverses_order() {
                points.reverse();
            }
            SamplingDistribution(points)
        };
        Self {
            value: convert(self.value),
            median: self.median.map(convert),
            samples: self.samples,
            effective_size: self.effective_size,
            independent: convert_all(self.independent),
            clustered: convert_all(self.clustered),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::noise_model::{Noise, QUIET};

    #[test]
    fn the_clustered_interval_covers_the_true_percentile_and_the_independent_one_does_not() {
        let truth = 12.0 * (1.645 * 0.10_f64.hypot(0.04)).exp();
        let mut noise = Noise::new(4);
        let estimates: Vec<Estimate> =
            (0..150).map(|_| Estimate::quantile(&noise.run_at(QUIET, 0.0, 1.0), 0.95)).collect();
        let covered = |bound: fn(&Estimate, f64) -> f64| {
            let covers = |estimate: &&Estimate| {
                (bound(estimate, -1.96)..=bound(estimate, 1.96)).contains(&truth)
            };
            estimates.iter().filter(covers).count()
        };
        assert!(covered(Estimate::clustered) >= 130, "{}", covered(Estimate::clustered));
        assert!(covered(Estimate::independent) < 115);
    }

    #[test]
    fn the_typical_frame_follows_missed_frames_and_ignores_hitches() {
        let typical = |count: usize, every: usize, ms: f64| {
            let frame = |index: usize| if index.is_multiple_of(every) { ms } else { 16.0 };
            Estimate::typical(&(0..count).map(frame).collect::<Vec<f64>>()).value
        };
        assert!((typical(1000, 20, 500.0) - 16.0).abs() < 1e-9);
        for count in [1000, 2 * TYPICAL_SAMPLES] {
            assert!((typical(count, 2, 32.0) - 16.0 * 2_f64.sqrt()).abs() < 0.3);
        }
    }

    #[test]
    fn a_scale_makes_higher_worse_and_can_be_undone() {
        let values: Vec<f64> = (0..100).map(|index| f64::from(30 + index * 37 % 100)).collect();
        let estimate = Estimate::quantile(&values, 0.05);
        for scale in [Scale::fitting(&[estimate.value], false), Scale::linear(&[50.0], false)] {
            let scaled = estimate.on(scale);
            assert!(scaled.clustered(-2.0) < scaled.value && scaled.value < scaled.clustered(2.0));
            assert!((scale.undo(scaled.clustered(2.0)) - estimate.clustered(-2.0)).abs() < 1e-9);
        }
    }
}
