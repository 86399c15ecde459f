//! The difficulty step.
