//! GitLab CI: `pipeline` reads why the job runs. `reports` and `code_quality` make the files that
//! GitLab and later jobs read.

mod code_quality;
mod pipeline;
mod reports;

pub use code_quality::code_quality;
pub(super) use pipeline::detect;
pub use reports::{argument_lines, dotenv, metrics};
