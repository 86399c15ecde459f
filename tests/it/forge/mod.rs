//! End-to-end tests: forge.
