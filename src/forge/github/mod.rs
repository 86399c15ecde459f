//! GitHub Actions and GitHub's REST API.

mod event;
mod runner;
mod workflow_run;

pub(super) use event::detect;
pub use runner::{annotate, summary_room, write_outputs, write_summary};
pub use workflow_run::SourceRun;
