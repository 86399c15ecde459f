//! Pure functions on slices.

pub mod calibration;
pub mod paired;
