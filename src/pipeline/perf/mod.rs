//! The performance step.
