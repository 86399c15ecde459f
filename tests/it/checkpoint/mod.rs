//! End-to-end tests: checkpoint.
