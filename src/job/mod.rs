//! The circumstances in which a command runs.
//!
//! [`Context`] holds the repository, the CI platform and the config. [`change::resolve`] works out
//! which two revisions are compared. Every command starts with the first, and most go on to the
//! second. [`freshness`] tells whether a file of evidence was made for that change.

pub mod change;
mod context;
pub mod freshness;

pub use context::Context;
