//! The selection step.
