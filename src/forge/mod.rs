//! GitHub and GitLab. The only user of HTTP, async and CI variables.

mod ci_run;
mod failure;
pub mod github;
pub mod gitlab;
mod http;
mod marker;
pub mod outputs;
mod retry;
pub mod sticky;
mod thread;
mod variables;

pub use self::http::token;
pub use ci_run::{CiRun, Event, Platform, PullRequest, Review, other_ci_system};
pub use outputs::Output;
