//! End-to-end tests: difficulty.
