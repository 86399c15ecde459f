//! The working tree's uncommitted changes.
//!
//! git2 misreads sparse checkouts and LFS files, so this asks the git program.

use std::path::PathBuf;

use bstr::ByteSlice;

use crate::error::Result;
use crate::git::Git;

/// A path that differs from `HEAD`: staged, edited, deleted or untracked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Uncommitted {
    /// From the repository's root. Bytes that are not UTF-8 are replaced.
    pub path: String,
    /// Absent after a deletion, and a folder for a submodule or a nested repository.
    pub on_disk: PathBuf,
}

pub fn uncommitted(git: &Git) -> Result<Vec<Uncommitted>> {
    let args = [
        "status",
        "--porcelain",
        "-z",
        "--untracked-files=all",
        "--no-renames",
        "--ignore-submodules=none",
    ];
    let listing = git.command(args).bytes()?;
    let mut paths: Vec<&[u8]> =
        listing.split_str("\0").filter_map(|record| record.get(3..)).collect();
    // A file that left the index but not the disk is listed twice.
    paths.sort_unstable();
    paths.dedup();
    let change = |path: &[u8]| {
        let path = path.strip_suffix(b"/").unwrap_or(path);
        Uncommitted {
            path: path.to_str_lossy().into_owned(),
            on_disk: git.root().join(path.to_path_lossy()),
        }
    };
    Ok(paths.into_iter().map(change).collect())
}
