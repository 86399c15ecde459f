//! The test gate.
