//! GitLab CI: its variables, and the report files that it reads.

mod pipeline;
mod reports;

pub(super) use pipeline::detect;
pub use reports::{argument_lines, dotenv, metrics};
