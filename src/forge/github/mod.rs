//! GitHub Actions and GitHub's REST API.

mod event;

pub use event::detect;
