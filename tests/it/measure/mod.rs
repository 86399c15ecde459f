//! End-to-end tests: measure.
