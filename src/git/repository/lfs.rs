//! Git LFS pointers and the content that they stand for, found without running the LFS filter.

use std::fs::File;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::Repository;
use crate::error::Result;
use crate::git::origin;
use crate::input::lfs;

/// A pointer's three lines take more than 120 bytes.
const POINTER_BYTES: RangeInclusive<u64> = 120..=lfs::MAX_POINTER_BYTES;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pointer {
    sha256: String,
    size: u64,
}

impl Pointer {
    /// Reads the file at `path`, if it is an LFS pointer. A symlink is not followed.
    pub fn read(path: &Path) -> Option<Self> {
        let file = path.symlink_metadata().ok()?;
        if !file.is_file() || !POINTER_BYTES.contains(&file.len()) {
            return None;
        }
        let text = std::fs::read(path).ok()?;
        Some(Self {
            sha256: hex::encode(lfs::content_hash(&text)?),
            size: lfs::content_size(&text)?,
        })
    }

    fn stands_for(&self, path: &Path) -> bool {
        let fits = |file: std::fs::Metadata| file.is_file() && file.len() == self.size;
        let mut hash = Sha256::new();
        path.symlink_metadata().is_ok_and(fits)
            && (File::open(path).and_then(|mut file| std::io::copy(&mut file, &mut hash))).is_ok()
            && hex::encode(hash.finalize()) == self.sha256
    }
}

/// The LFS content that a repository has on this machine.
pub struct Storage(PathBuf);

impl Storage {
    /// Finds a file with the pointer's content. It tries `live`, which is the same path in the
    /// working tree, and then the copy in `.git/lfs`.
    pub fn find(&self, pointer: &Pointer, live: PathBuf) -> Option<PathBuf> {
        let hash = &pointer.sha256;
        let stored = self.0.join(&hash[..2]).join(&hash[2..4]).join(hash);
        [live, stored].into_iter().find(|path| pointer.stands_for(path))
    }
}

impl Repository {
    pub fn lfs_storage(&self) -> Result<Storage> {
        let config = self.config()?;
        let folder = config.get("lfs.storage").map_or("lfs", String::as_str);
        Ok(Storage(self.common_dir.join(folder).join("objects")))
    }

    /// Downloads the LFS content of these files at `commit`, if git-lfs and a remote can.
    pub fn fetch_lfs(&self, commit: &str, paths: &[String]) -> Result<()> {
        let Some(remote) = origin::remote(&self.git)? else {
            return Ok(());
        };
        // In pieces, because a command line is short on Windows.
        for paths in paths.chunks(50) {
            // `--include` takes patterns, and cannot quote. `*` matches a character that it would
            // misread.
            let pattern = |path: &String| format!("/{}", path.replace([',', '[', ']', '\\'], "*"));
            let patterns: Vec<String> = paths.iter().map(pattern).collect();
            let include = format!("--include={}", patterns.join(","));
            // The empty `--exclude` overrides an `lfs.fetchexclude` in the user's git config.
            let args = ["lfs", "fetch", &include, "--exclude=", "--", &remote, commit];
            if self.git.command(args).text_if_ok()?.is_none() {
                // The other pieces would fail too. The caller reports the files that it still lacks.
                break;
            }
        }
        Ok(())
    }
}
