//! GitHub and GitLab. The only user of HTTP, async and CI variables.

mod ci_run;

pub use ci_run::{CiRun, Platform};
