//! An axis: where a value lies along it, and round values to label.

use crate::stats::calibration::expit;
use crate::stats::extent;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Spacing {
    Linear,
    Log,
    /// Percentiles, stretched at both tails.
    Tails,
}

#[derive(Clone, Debug)]
pub struct Axis {
    low: f64,
    high: f64,
    spacing: Spacing,
    pub ticks: Vec<f64>,
}

impl Axis {
    /// From `low` to `high`, with ticks at round multiples of `unit`.
    pub fn linear(low: f64, high: f64, unit: f64) -> Self {
        let high = if high > low { high } else { low + low.abs().max(1.0) };
        let rough = (high - low) / unit / 6.0;
        let power = 10_f64.powf(rough.log10().floor());
        let round = [1.0, 2.0, 5.0].into_iter().find(|it| it * power >= rough);
        let step = round.unwrap_or(10.0) * power * unit;
        let first = (low / step - 1e-9).ceil();
        let ticks = (0..8).map(|index| (first + f64::from(index)) * step);
        Self {
            low,
            high,
            spacing: Spacing::Linear,
            ticks: ticks.filter(|&it| it <= high + step * 1e-9).collect(),
        }
    }

    /// Holds zero and `values`. Logarithmic where a few hitches would flatten the other frames.
    pub fn of_values(values: impl Iterator<Item = f64>, is_bytes: bool) -> Self {
        let (low, high) = extent(values);
        if low > 0.0 && (6.0..1e4).contains(&(high / low)) && !is_bytes {
            let (low, high) = (low / 1.15, high * 1.15);
            let steps: &[f64] = if high / low > 150.0 { &[1.0] } else { &[1.0, 2.0, 5.0] };
            let powers = (0..6).map(|it| 10_f64.powf(low.log10().floor() + f64::from(it)));
            let ticks = powers.flat_map(|power| steps.iter().map(move |it| it * power));
            return Self {
                low,
                high,
                spacing: Spacing::Log,
                ticks: ticks.filter(|it| (low..=high).contains(it)).collect(),
            };
        }
        let units = [1024.0 * 1024.0 * 1024.0, 1024.0 * 1024.0, 1024.0];
        let unit = units.into_iter().find(|&unit| is_bytes && high >= unit);
        Self::linear(low.min(0.0) * 1.08, high.max(0.0) * 1.08, unit.unwrap_or(1.0))
    }

    pub fn percentiles() -> Self {
        let edge = 100.0 * expit(-7.6);
        Self {
            low: edge,
            high: 100.0 - edge,
            spacing: Spacing::Tails,
            ticks: vec![0.1, 1.0, 10.0, 50.0, 90.0, 99.0, 99.9],
        }
    }

    pub fn is_log(&self) -> bool {
        self.spacing == Spacing::Log
    }

    /// From 0 to 1. A value beyond an end lies at that end.
    pub fn place(&self, value: f64) -> f64 {
        let spaced = |value: f64| match self.spacing {
            Spacing::Linear => value,
            Spacing::Log => value.ln(),
            Spacing::Tails => (value / (100.0 - value)).ln(),
        };
        let (low, value) = (spaced(self.low), spaced(value.max(self.low).min(self.high)));
        let place = (value - low) / (spaced(self.high) - low);
        if place.is_finite() { place } else { 0.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_in_the_unit_that_is_shown() {
        let ticks = |values: [f64; 2], bytes| Axis::of_values(values.into_iter(), bytes).ticks;
        assert_eq!(ticks([12.0, 19.0], false), [0.0, 5.0, 10.0, 15.0, 20.0]);
        assert_eq!(ticks([9.0, 110.0], false), [10.0, 20.0, 50.0, 100.0]);
        assert_eq!(ticks([0.0, 4000.0], true), [0.0, 1024.0, 2048.0, 3072.0, 4096.0]);
    }

    #[test]
    fn every_value_has_a_place() {
        for ends in [[0.0, 0.0], [-5.0, -5.0], [1e-300, 1e300], [f64::MIN, f64::MAX]] {
            let axis = Axis::of_values(ends.into_iter(), false);
            for value in [f64::NAN, f64::MIN, 0.0, 3.0, f64::INFINITY] {
                assert!((0.0..=1.0).contains(&axis.place(value)), "{axis:?} {value}");
            }
        }
    }
}
