//! The statistics behind the verdicts, as pure functions on numbers.
//!
//! For the performance gate, start at [`estimate`], which sums up one run. [`compare`] then
//! compares two sets of runs, and [`paired`] does so for runs that took turns on one machine.
//! [`shares`] compares rates of rare frames, [`regression`] relates a metric to its control, and
//! [`trend`] finds steps and drift in a history.
//! [`calibration`] serves the difficulty gate.

pub mod calibration;
pub mod compare;
pub mod dependence;
pub mod estimate;
#[cfg(test)]
pub mod noise_model;
pub mod paired;
pub mod quantile;
pub mod regression;
pub mod scale;
pub mod shares;
pub mod trend;

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// The chance that each end of a 95% interval misses the true value.
pub const ALPHA: f64 = 0.025;
/// How many standard deviations a 95% interval reaches to each side.
pub const Z95: f64 = 1.959_963_984_540_054;

/// An estimate, and the ends of its confidence interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub estimate: f64,
    pub low: f64,
    pub high: f64,
}

/// The standard normal value that is exceeded with the chance `alpha`.
pub fn z_for(alpha: f64) -> f64 {
    -Normal::standard().inverse_cdf(alpha)
}

/// Like [`z_for`], for a deviation that was estimated with `freedom` degrees of freedom.
pub fn t_for(alpha: f64, freedom: f64) -> f64 {
    StudentsT::new(0.0, 1.0, freedom).map_or(f64::MAX, |student| -student.inverse_cdf(alpha))
}

pub fn mean(values: &[f64]) -> f64 {
    let count = values.len() as f64;
    match values.iter().sum::<f64>() {
        sum if sum.is_finite() => sum / count,
        // The sum overflowed, so divide each value first.
        _ => values.iter().map(|value| value / count).sum(),
    }
}

/// The least and the greatest of `values`, or zeros if there are none.
pub fn extent(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let widen = |(low, high): (f64, f64), (a, b)| (low.min(a), high.max(b));
    values.map(|it| (it, it)).reduce(widen).unwrap_or_default()
}

/// The sum of the squared distances of `values` from their mean.
pub fn sum_of_squares(values: &[f64]) -> f64 {
    let middle = mean(values);
    values.iter().map(|value| (value - middle).powi(2)).sum()
}
