//! GitHub and GitLab, played by a local remote, a runner's variables and a loopback server.

mod comment;
mod faults;
mod github_base;
mod gitlab_base;
pub mod job;
mod local_change;
mod outputs;
mod publish;
mod repositories;
mod server;
mod shipped;
mod stale;
mod user_text;
