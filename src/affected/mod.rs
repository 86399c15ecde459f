//! Selection, reasons and shards. No I/O.

mod analysis;
pub mod arguments;
mod code;
mod graph;
mod launch;
mod plan;
pub mod replay;
pub mod shards;
mod snapshot;
pub mod suite;
pub mod test_framework;
mod triage;
mod world;

pub use analysis::{Analysis, Settings};
pub use launch::Launch;
pub use plan::*;
pub use snapshot::{Changed, Link, Snapshot};

#[cfg(test)]
mod tests;
