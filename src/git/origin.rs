//! What a clone knows about its remote, and the guess at its default branch.

use super::Git;
use crate::error::Result;

/// The refs that may be the default branch, most likely first. Outside CI, nothing else tells.
pub(super) const DEFAULT_BRANCHES: [&str; 10] = [
    "refs/remotes/origin/HEAD",
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
    "refs/remotes/upstream/HEAD",
    "refs/heads/main",
    "refs/heads/master",
    "refs/remotes/origin/develop",
    "refs/remotes/origin/trunk",
    "refs/heads/develop",
    "refs/heads/trunk",
];

/// The names that count as the default branch in a CI job whose platform does not name it.
///
/// This is narrower than [`DEFAULT_BRANCHES`] on purpose. A run of such a branch writes the history,
/// and a `develop` beside `main` must not.
pub const ASSUMED_DEFAULT_BRANCHES: [&str; 2] = ["main", "master"];

pub fn url(git: &Git) -> Result<Option<String>> {
    git.command(["config", "--get", "remote.origin.url"]).text_if_ok()
}

/// The remote to fetch from and push to: `origin`, or else the first one.
pub(super) fn remote(git: &Git) -> Result<Option<String>> {
    let remotes = git.command(["remote"]).text()?;
    let origin = remotes.lines().find(|&remote| remote == "origin");
    Ok(origin.or(remotes.lines().next()).map(str::to_owned))
}

/// The name of the first of [`DEFAULT_BRANCHES`] that exists, or else of the current branch.
pub fn default_branch(git: &Git) -> Result<Option<String>> {
    let listing = ["for-each-ref", "--format=%(refname) %(symref)"];
    let listing = git.command(listing).args(DEFAULT_BRANCHES).text()?;
    let existing: Vec<(&str, &str)> = listing.lines().filter_map(|it| it.split_once(' ')).collect();
    let find = |wanted| existing.iter().find(|(name, _)| *name == wanted);
    let Some(&(name, target)) = DEFAULT_BRANCHES.into_iter().find_map(find) else {
        return git.command(["symbolic-ref", "--quiet", "--short", "HEAD"]).text_if_ok();
    };
    // `origin/HEAD` is a symbolic ref to the branch.
    let branch = if target.is_empty() { name } else { target };
    let prefixes = ["refs/remotes/origin/", "refs/remotes/upstream/", "refs/heads/"];
    Ok(prefixes.iter().find_map(|prefix| branch.strip_prefix(prefix)).map(str::to_owned))
}
