//! End-to-end tests: selection.
