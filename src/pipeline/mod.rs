//! The `ci` run as a short list of steps. Each step does one gate's I/O.

pub mod change;
pub mod ci;
mod context;
pub mod deliver;
pub mod difficulty;
pub mod measure;
pub mod output;
pub mod perf;
mod plan_file;
pub mod replay;
pub mod select;
pub mod setup;
pub mod shards;
mod tests;

pub use context::Context;
