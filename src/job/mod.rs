//! The circumstances in which a command runs.
//!
//! [`Context`] holds the repository, the CI platform and the config. [`change::resolve`] works out
//! which two revisions are compared. Every command starts with the first, and most go on to the
//! second.

pub mod change;
mod context;

pub use context::Context;
