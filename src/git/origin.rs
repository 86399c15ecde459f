//! What the clone says about where it came from.

use super::Git;
use crate::error::Result;

pub fn url(git: &Git) -> Result<Option<String>> {
    git.command(["config", "--get", "remote.origin.url"]).text_if_ok()
}

/// The remote's default branch, else a branch with a usual name, else the current one.
pub fn default_branch(git: &Git) -> Result<Option<String>> {
    let target =
        |name: &str| git.command(["symbolic-ref", "--quiet", "--short", name]).text_if_ok();
    if let Some(branch) = target("refs/remotes/origin/HEAD")? {
        return Ok(branch.strip_prefix("origin/").map(str::to_owned));
    }
    for usual in ["main", "master", "trunk", "develop"] {
        for place in ["heads", "remotes/origin"] {
            if git.commit_id(&format!("refs/{place}/{usual}"))?.is_some() {
                return Ok(Some(usual.to_owned()));
            }
        }
    }
    target("HEAD")
}
