//! Baselines and past runs, in a folder or on a git ref.

mod baseline;
mod baseline_file;
pub mod comparable;
mod folder;
mod packed;
mod store;
mod summary;

pub use baseline::{Baseline, Entry};
pub use comparable::Recorded;
pub use store::Store;
pub use summary::Summary;
