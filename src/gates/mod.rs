//! The gates: evidence in, findings out. No I/O.

pub mod difficulty;
mod finding;
pub mod perf;
pub mod tests;

pub use finding::{Finding, Gate, Status};
