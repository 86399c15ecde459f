//! The gates: the checks that `ci` runs, one folder each.
//!
//! A gate gathers its own evidence, judges it, and describes the result in the terms of
//! [`crate::report`]: findings, notes and tables. Nothing outside a gate's folder needs to know
//! what it checks. Start with [`Gate`], and read `size/` for a small example.
//!
//! Inside a folder, `evidence` does the reading and writing, and the judging is pure.

pub mod difficulty;
#[cfg(test)]
mod html_tests;
pub mod integrity;
mod interface;
pub mod perf;
mod placeholder;
pub mod results;
mod size;
mod unity_stop;
mod unmeasured;

pub use interface::{AnyGate, Gate, Inputs, Judgement};
pub use unity_stop::UnityStop;

/// Every gate, in the order in which they run and appear in the report.
pub const ALL: &[&dyn AnyGate] = &[
    &integrity::IntegrityGate,
    &results::ResultsGate,
    &perf::PerfGate,
    &size::SizeGate,
    &difficulty::DifficultyGate,
];
