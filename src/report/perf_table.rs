//! The performance gate's tables.
