//! Selection, reasons and shards. No I/O.

pub mod arguments;
mod launch;
mod plan;
pub mod shards;

pub use launch::Launch;
pub use plan::*;
