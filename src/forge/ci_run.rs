//! What the CI platform says about this run.

use std::path::PathBuf;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Platform {
    GitHub,
    GitLab,
}

#[derive(Clone, Debug)]
pub struct CiRun {
    pub platform: Platform,
    /// A trusted run of the default branch, which alone may write history.
    pub on_default_branch: bool,
    /// The job's folder, which may be above the repository.
    pub workspace: Option<PathBuf>,
    /// The run's page.
    pub url: Option<String>,
    /// This job's place among parallel ones, from 1, and their number.
    pub node: Option<(usize, usize)>,
}

impl CiRun {
    /// `None` outside GitHub Actions and GitLab CI.
    pub fn detect() -> crate::error::Result<Option<Self>> {
        Ok(None)
    }
}
