//! The only user of git2 and the git program.

pub mod base;
pub mod data_ref;
pub mod lineage;
pub mod objects;
pub mod origin;
mod program;
pub mod snapshot;
pub mod versions;

pub use program::{Git, Invocation};
