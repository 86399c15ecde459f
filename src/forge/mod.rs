//! GitHub and GitLab. The only user of HTTP, async and CI variables.

mod ci_run;
mod github;
mod gitlab;
mod variables;

pub use ci_run::{CiRun, Event, Platform, PullRequest, Review, other_ci_system};
