//! What outlives a CI run: baselines, and the other gates' records of the default branch.
//!
//! Start with [`Store`], which reads and updates named files in a folder or on a git ref.
//! [`Baselines`] keeps one [`Baseline`] for each performance check in such a store, and
//! [`comparable`] says which of a baseline's runs may be compared with a new one. [`SizeHistory`]
//! keeps the builds of each size check.
//!
//! Nothing here decides who may write. The callers check that.

mod baseline;
mod baseline_file;
mod baselines;
pub mod comparable;
mod folder;
mod packed;
mod repair;
mod sizes;
mod store;
mod summary;

pub use baseline::{Baseline, Entry};
pub use baselines::{Baselines, SavedBaseline, Saving};
pub use comparable::Recorded;
pub use repair::{CommitToDrop, Dropped};
pub use sizes::{BuildContents, RecordedSize, SizeHistory};
pub use store::Store;
pub use summary::Summary;

/// The present time, as `saved_at` stores it.
pub fn now() -> String {
    chrono::Utc::now().to_rfc3339_opts(chrono::SecondsFormat::Secs, true)
}
