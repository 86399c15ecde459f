//! GitLab CI and GitLab's REST API.

mod pipeline;

pub use pipeline::detect;
