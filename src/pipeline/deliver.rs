//! The deliver step.
