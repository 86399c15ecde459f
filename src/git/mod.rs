//! Everything that playcal-ci asks of git. No other module uses git2 or runs the git program.
//!
//! Start with [`Git`], which finds a repository and runs commands in it. [`objects`] is the one
//! way to read and write commits, trees and blobs, and the other modules build on it:
//!
//! - [`base`] finds the commits that a change lies between, and fetches what a shallow clone lacks.
//! - [`lineage`] says which commits come before which, and [`line`] lists those between two.
//! - [`versions`] compares a few named files across a change.
//! - [`data_ref`] keeps the history of past runs on a ref of its own.
//! - [`repository`] serves checkpoints: the index, ignored files, refs and scratch checkouts.
//! - [`origin`] knows the remote and guesses the default branch.

pub mod base;
pub mod data_ref;
pub mod line;
pub mod lineage;
pub mod objects;
pub mod origin;
mod program;
pub mod repository;
pub mod versions;

pub use program::{Git, Invocation, Network};
