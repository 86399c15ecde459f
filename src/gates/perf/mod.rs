//! The performance gate: a baseline's runs and new runs in, a verdict for each metric out.

mod check;
mod comparable;
mod difference;
mod findings;
mod hitches;
mod level;
mod limit;
mod measured;
mod pictures;
mod report;
mod settings;
#[cfg(test)]
mod tests;
mod verdict;
mod wording;

pub use check::{Evidence, judge};
pub use comparable::Recorded;
pub use findings::findings;
pub use report::*;
pub use settings::Settings;
pub use wording::{amount, list, percent, short_commit};
