//! One run's figure, with the distribution that resampling its frames would give.
//!
//! A resampled quantile is the run's own quantile at a random rank, so no frame is ever resampled:
//! the figure is tabulated against a normal deviate, and a bootstrap round is one look-up.

use super::dependence::{share_and_effective_size, wilson};
use super::quantile;

const MAX_Z: f64 = 6.0;
const POINTS: usize = 25;
const Z_STEP: f64 = 2.0 * MAX_Z / (POINTS - 1) as f64;

/// A figure from `MAX_Z` deviations below its estimate to as many above.
#[derive(Clone, Copy, Debug)]
struct Table([f64; POINTS]);

impl Table {
    fn new(figure: impl Fn(f64) -> f64) -> Self {
        Self(std::array::from_fn(|index| figure(index as f64 * Z_STEP - MAX_Z)))
    }

    fn at(&self, z: f64) -> f64 {
        quantile::of_sorted(&self.0, (z + MAX_Z) / (2.0 * MAX_Z))
    }
}

#[derive(Clone, Debug)]
pub struct Reading {
    pub value: f64,
    /// `None` for a figure that is not a quantile.
    pub median: Option<f64>,
    pub samples: usize,
    /// How many independent frames the samples are worth.
    pub effective: f64,
    independent: Table,
    clustered: Table,
}

impl Reading {
    /// The quantile at `share` of `values`, which are in the order measured and not empty.
    pub fn quantile(values: &[f64], share: f64) -> Self {
        let mut work = values.to_vec();
        let median = quantile::select(&mut work, 0.5);
        let value = quantile::select(&mut work, share);
        // The two differ where many frames tie, as under vsync.
        let above = share_and_effective_size(values, |frame| frame > value).1;
        let size = above.min(share_and_effective_size(values, |frame| frame >= value).1);
        quantile::sort_between(&mut work, wilson(share, size, -MAX_Z), wilson(share, size, MAX_Z));
        let table = |size| Table::new(|z| quantile::of_sorted(&work, wilson(share, size, z)));
        Self {
            value,
            median: Some(median),
            effective: size,
            samples: values.len(),
            independent: table(values.len() as f64),
            clustered: table(size),
        }
    }

    /// The percent of `values` that are above `limit`.
    pub fn percent_above(values: &[f64], limit: f64) -> Self {
        let (share, size) = share_and_effective_size(values, |frame| frame > limit);
        let table = |size| Table::new(|z| 100.0 * wilson(share, size, z));
        Self {
            value: 100.0 * share,
            median: None,
            effective: size,
            samples: values.len(),
            independent: table(values.len() as f64),
            clustered: table(size),
        }
    }

    /// Lets the clustered figure fall as low as that of `other`, a stricter count of the same frames.
    pub fn reaching_down_to(self, other: &Self) -> Self {
        let lowest = |z: f64| {
            if z < 0.0 { self.clustered(z).min(other.clustered(z)) } else { self.clustered(z) }
        };
        Self { clustered: Table::new(lowest), ..self }
    }

    /// The figure `z` deviations from its estimate, were the frames independent.
    pub fn independent(&self, z: f64) -> f64 {
        self.independent.at(z)
    }

    /// The same, allowing for the clustering of this run's frames.
    pub fn clustered(&self, z: f64) -> f64 {
        self.clustered.at(z)
    }

    pub fn on(&self, scale: Scale) -> Self {
        // No logarithm of zero: a bound stops at a hundredth of the figure.
        let least = if scale.is_relative() { self.value / 100.0 } else { f64::MIN };
        let convert = |value: f64| scale.apply(value.max(least));
        let table = |Table(points): Table| {
            let mut points = points.map(convert);
            if scale.sign < 0.0 {
                points.reverse();
            }
            Table(points)
        };
        Self {
            value: convert(self.value),
            median: self.median.map(convert),
            samples: self.samples,
            effective: self.effective,
            independent: table(self.independent),
            clustered: table(self.clustered),
        }
    }
}

/// Turns figures into numbers that add up, and on which higher is worse.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    sign: f64,
    /// `None` for logarithms, which are used unless some figure is zero or negative.
    unit: Option<f64>,
}

impl Scale {
    pub fn fitting<'a>(
        readings: impl IntoIterator<Item = &'a Reading>,
        higher_is_worse: bool,
    ) -> Self {
        let values: Vec<f64> = readings.into_iter().map(|reading| reading.value).collect();
        let mut scale = Self::linear(&values, higher_is_worse);
        if values.iter().all(|&value| value > 1e-300) {
            scale.unit = None;
        }
        scale
    }

    pub fn linear(values: &[f64], higher_is_worse: bool) -> Self {
        let largest = values.iter().fold(0.0, |largest, value| value.abs().max(largest));
        Self {
            sign: if higher_is_worse { 1.0 } else { -1.0 },
            unit: Some(if largest > 1e-300 { largest } else { 1.0 }),
        }
    }

    pub fn is_relative(self) -> bool {
        self.unit.is_none()
    }

    pub fn apply(self, figure: f64) -> f64 {
        self.sign
            * self.unit.map_or_else(|| figure.ln(), |unit| (figure / unit).clamp(-1e100, 1e100))
    }

    pub fn undo(self, scaled: f64) -> f64 {
        let plain = self.sign * scaled;
        self.unit.map_or_else(|| plain.exp(), |unit| plain * unit).clamp(f64::MIN, f64::MAX)
    }

    /// The size on this scale of a small `fraction` of the figure `level`.
    pub fn fraction_of(self, level: f64, fraction: f64) -> f64 {
        self.unit.map_or(fraction, |unit| fraction * (level / unit).abs())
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
        let readings: Vec<Reading> =
            (0..150).map(|_| Reading::quantile(&noise.run_at(QUIET, 0.0, 1.0), 0.95)).collect();
        let covered = |bound: fn(&Reading, f64) -> f64| {
            let covers = |reading: &&Reading| {
                (bound(reading, -1.96)..=bound(reading, 1.96)).contains(&truth)
            };
            readings.iter().filter(covers).count()
        };
        assert!(covered(Reading::clustered) >= 130, "{}", covered(Reading::clustered));
        assert!(covered(Reading::independent) < 115);
    }

    #[test]
    fn a_scale_makes_higher_worse_and_can_be_undone() {
        let values: Vec<f64> = (0..100).map(|index| f64::from(30 + index * 37 % 100)).collect();
        let reading = Reading::quantile(&values, 0.05);
        for scale in [Scale::fitting([&reading], false), Scale::linear(&[50.0], false)] {
            let scaled = reading.on(scale);
            assert!(scaled.clustered(-2.0) < scaled.value && scaled.value < scaled.clustered(2.0));
            assert!((scale.undo(scaled.clustered(2.0)) - reading.clustered(-2.0)).abs() < 1e-9);
        }
    }
}
