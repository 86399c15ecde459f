//! Everything that is specific to GitHub or GitLab. No other module uses HTTP or reads a CI
//! platform's variables.
//!
//! There are three jobs here:
//!
//! 1. Find out why this job runs, and for which commit. Start at [`CiRun::detect`].
//! 2. Hand values to later steps and jobs. [`outputs`] lists the values, and [`github`] and
//!    [`gitlab`] write them in each platform's format.
//! 3. Keep one comment on the pull request. Start at [`sticky::post`]. Below it, `comments` has
//!    the API's routes, `retry` repeats a failed request, and `http` sends a single one.
//!
//! "Pull request" also stands for GitLab's merge request, and "comment" for its note.

mod ci_run;
mod comments;
mod failure;
pub mod github;
pub mod gitlab;
mod http;
mod job_identity;
mod marker;
pub mod outputs;
mod reply;
mod retry;
pub mod sticky;
mod variables;

pub use self::http::token;
pub use ci_run::{CiRun, Event, Platform, PullRequestAddress, PullRequestCommits, other_ci_system};
pub use job_identity::JobIdentity;
pub use outputs::StepOutput;
