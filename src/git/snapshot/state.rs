//! The parts of a repository that a checkpoint must leave as they are.

use std::fs;
use std::time::SystemTime;

use bstr::ByteSlice;

use super::Repository;
use crate::error::Result;

#[derive(Debug)]
pub struct State {
    /// The commit that is checked out, unless the branch is unborn.
    pub head: Option<String>,
    refs: Vec<u8>,
    head_file: Option<Vec<u8>>,
    stash_log: Option<Vec<u8>>,
    /// Its size and time. Git replaces the file whenever it changes it.
    index: Option<(u64, SystemTime)>,
}

impl Repository {
    pub fn state(&self) -> Result<State> {
        let format = "--format=%(HEAD)%(objectname) %(refname)";
        let args = ["for-each-ref", format, "refs/heads", "refs/stash"];
        let refs = self.command(args).bytes()?;
        let current = refs.lines().find_map(|line| line.strip_prefix(b"*"));
        let head = match current.and_then(|line| line.fields().next()) {
            Some(id) => Some(id.to_str_lossy().into_owned()),
            None => self.commit_id("HEAD")?,
        };
        Ok(State {
            head,
            refs,
            head_file: fs::read(self.git_dir.join("HEAD")).ok(),
            stash_log: fs::read(self.common_dir.join("logs/refs/stash")).ok(),
            index: (self.git_dir.join("index").metadata().ok())
                .and_then(|file| Some((file.len(), file.modified().ok()?))),
        })
    }

    /// A merge, rebase or the like that git is in the middle of, with the name that marks it.
    pub fn operation_in_progress(&self) -> Result<Option<(&'static str, &'static str)>> {
        const MARKERS: [(&str, &str); 6] = [
            ("rebase", "rebase-merge"),
            ("rebase", "rebase-apply"),
            ("merge", "MERGE_HEAD"),
            ("cherry-pick", "CHERRY_PICK_HEAD"),
            ("revert", "REVERT_HEAD"),
            ("bisect", "BISECT_LOG"),
        ];
        let in_reftable = self.common_dir.join("reftable").exists();
        for (operation, marker) in MARKERS {
            if self.git_dir.join(marker).exists()
                || in_reftable && marker.ends_with("_HEAD") && self.commit_id(marker)?.is_some()
            {
                return Ok(Some((operation, marker)));
            }
        }
        Ok(None)
    }
}

impl State {
    /// The first kind of ref that is not where it was `before`.
    pub fn moved_since(&self, before: &Self) -> Option<&'static str> {
        if (&self.head, &self.head_file) != (&before.head, &before.head_file) {
            return Some("HEAD");
        }
        let moved = (&self.refs, &self.stash_log) != (&before.refs, &before.stash_log);
        moved.then_some("a branch or the stash")
    }

    pub fn has_index_of(&self, other: &Self) -> bool {
        self.index == other.index
    }
}
