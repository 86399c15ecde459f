//! Setting a repository up, and checking the setup.

pub mod doctor;
pub mod init;

use crate::error::Result;
use crate::forge::Platform;
use crate::git::origin;
use crate::job::Context;

/// GitHub, unless something points to GitLab.
fn platform(context: &Context) -> Result<Platform> {
    let url = context.git.as_ref().map(origin::url).transpose()?.flatten().unwrap_or_default();
    let after_scheme = url.split_once("://").map_or(url.as_str(), |(_, rest)| rest);
    let host =
        after_scheme.split('/').next().unwrap_or_default().rsplit('@').next().unwrap_or_default();
    let host = host.split(':').next().unwrap_or_default().to_lowercase();
    let has_pipeline = context.workspace.root().join(".gitlab-ci.yml").exists();
    Ok(match &context.ci {
        Some(ci) => ci.platform,
        None if host.contains("gitlab") || (has_pipeline && !host.contains("github")) => {
            Platform::GitLab
        }
        None => Platform::GitHub,
    })
}
