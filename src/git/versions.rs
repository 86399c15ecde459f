//! Whether a change touches a few named files, such as the config, and what they held before.
//!
//! Unlike a diff of whole trees, these questions stay quick in a very large repository.

use super::objects::Objects;
use super::{Git, Invocation, Network};
use crate::error::Result;

/// The files at or below `paths` that differ between two commits.
pub fn changed(
    git: &Git,
    network: Network,
    [base, head]: [&str; 2],
    paths: &[&str],
) -> Result<Vec<String>> {
    let diff = ["diff-tree", "-r", "--name-only", "-z", "--no-renames", base, head, "--"];
    let names = command(git, network, &diff).args(paths).text()?;
    Ok(names.split_terminator('\0').map(str::to_owned).collect())
}

/// The tracked files at or below `paths` that differ from `HEAD`.
pub fn edited(git: &Git, network: Network, paths: &[&str]) -> Result<Vec<String>> {
    let status = ["status", "--porcelain", "-z", "--untracked-files=no", "--no-renames", "--"];
    let entries = command(git, network, &status).args(paths).text()?;
    Ok(entries
        .split_terminator('\0')
        .filter_map(|entry| entry.get(3..))
        .map(str::to_owned)
        .collect())
}

/// Those of `files` that are tracked and do not differ from `HEAD`.
pub fn as_committed(git: &Git, files: &[&str]) -> Result<Vec<String>> {
    // Given no path, both commands would look at the whole repository.
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let listed = command(git, Network::Forbidden, &["ls-files", "-z", "--"]).args(files).text()?;
    let tracked: Vec<&str> = listed.split_terminator('\0').collect();
    if tracked.is_empty() {
        return Ok(Vec::new());
    }
    let edited = edited(git, Network::Forbidden, &tracked)?;
    Ok(tracked.into_iter().map(str::to_owned).filter(|it| !edited.contains(it)).collect())
}

/// `None` if the commit has no such file, or it cannot be had, or it is longer than `limit`.
pub fn read(git: &Git, network: Network, commit: &str, path: &str, limit: u64) -> Option<Vec<u8>> {
    Objects::open(git, network).file(commit, path, limit).ok()?
}

fn command(git: &Git, network: Network, args: &[&str]) -> Invocation {
    git.command(["--literal-pathspecs"]).args(args).network(network)
}
