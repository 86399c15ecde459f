//! A few named files across a change, without reading whole trees.

use super::objects::Network;
use super::{Git, Invocation};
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
    let object = format!("{commit}:{path}");
    let size: u64 =
        command(git, network, &["cat-file", "-s", &object]).text().ok()?.parse().ok()?;
    (size <= limit).then(|| command(git, network, &["cat-file", "blob", &object]).bytes().ok())?
}

fn command(git: &Git, network: Network, args: &[&str]) -> Invocation {
    let command = git.command(["--literal-pathspecs"]).args(args);
    if network == Network::Allowed { command } else { command.offline() }
}
