//! GitLab CI: `pipeline` reads why the job runs, and `reports` writes the files that GitLab and
//! later jobs read.

mod pipeline;
mod reports;

pub(super) use pipeline::detect;
pub use reports::{argument_lines, dotenv, metrics};
