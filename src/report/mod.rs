//! One report model, and one file per rendering.

pub mod comment;
pub mod difficulty_table;
mod headline;
pub mod html;
pub mod junit;
mod markdown;
mod model;
pub mod perf_table;
pub mod replay_table;
mod selection;
pub mod selection_text;
mod table;
pub mod terminal;

pub use model::{PullRequest, REPORT_VERSION, Report, Verdict};
pub use table::Table;

#[cfg(test)]
pub mod awkward_text;
