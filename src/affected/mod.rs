//! Selection, reasons and shards. No I/O.

pub mod arguments;
mod plan;

pub use plan::*;
