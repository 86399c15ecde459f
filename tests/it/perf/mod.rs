//! End-to-end tests: perf.
