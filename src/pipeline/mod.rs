//! The `ci` run as a short list of steps. Each step does one gate's I/O.

pub mod change;
mod context;
pub mod deliver;
pub mod difficulty;
pub mod measure;
pub mod perf;
pub mod replay;
pub mod select;

pub use context::Context;
