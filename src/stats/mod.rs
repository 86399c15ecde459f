//! Pure functions on slices.

pub mod calibration;
pub mod compare;
pub mod dependence;
#[cfg(test)]
pub mod noise_model;
pub mod paired;
pub mod quantile;
pub mod reading;
pub mod trend;

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// The standard normal value that is exceeded with the chance `alpha`.
pub fn z_for(alpha: f64) -> f64 {
    -Normal::standard().inverse_cdf(alpha)
}

/// Like [`z_for`], for a deviation that was estimated with `freedom` degrees of freedom.
pub fn t_for(alpha: f64, freedom: f64) -> f64 {
    StudentsT::new(0.0, 1.0, freedom).map_or(f64::MAX, |student| -student.inverse_cdf(alpha))
}

pub fn mean(values: &[f64]) -> f64 {
    // Divided first, so that huge values do not overflow.
    let count = values.len() as f64;
    match values.iter().sum::<f64>() {
        sum if sum.is_finite() => sum / count,
        _ => values.iter().map(|value| value / count).sum(),
    }
}
