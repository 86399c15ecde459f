//! The only user of git2 and the git program.

mod base;
mod data_ref;
mod program;
mod snapshot;

pub use program::{Git, Invocation};
