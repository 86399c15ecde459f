//! The performance gate.
