//! Pure functions on slices.

pub mod calibration;
#[cfg(test)]
pub mod noise_model;
pub mod paired;

/// An estimate and the ends of its interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub estimate: f64,
    pub low: f64,
    pub high: f64,
}
