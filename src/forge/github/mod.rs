//! GitHub Actions: `event` reads why the job runs, `runner` writes the step's outputs, summary and
//! annotations, and `workflow_run` comments on behalf of a fork's run.

mod event;
mod runner;
mod workflow_run;

pub(super) use event::detect;
pub use runner::{annotate, summary_room, write_outputs, write_summary};
pub use workflow_run::SourceRun;
