//! The measure step.
