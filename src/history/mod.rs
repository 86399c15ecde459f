//! Baselines and past runs, in a folder or on a git ref.

mod folder;
mod store;

pub use store::Store;
