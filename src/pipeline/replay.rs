//! The replay step.
