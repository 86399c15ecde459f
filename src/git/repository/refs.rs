//! A repository's refs: moving one of ours, and noticing when somebody else moves theirs.

use std::fs;
use std::time::{Duration, SystemTime};

use bstr::ByteSlice;

use super::Repository;
use crate::error::Result;

/// Git holds a ref's lock for milliseconds, so a lock this old was left by a killed process.
const STALE_LOCK: Duration = Duration::from_secs(2);

/// HEAD, the branches, the stash and the index at one moment. A save takes one before and one
/// after it reads the files, to notice a checkout or a commit that ran in between.
#[derive(Debug)]
pub struct RefState {
    /// The commit that is checked out, unless the branch has none yet.
    pub head: Option<String>,
    refs: Vec<u8>,
    head_file: Option<Vec<u8>>,
    stash_log: Option<Vec<u8>>,
    /// The index file's size and time. Git replaces the file whenever it changes it.
    index: Option<(u64, SystemTime)>,
}

/// What differs between two [`RefState`]s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moved {
    Head,
    BranchOrStash,
    OnlyIndex,
}

impl RefState {
    pub fn moved_since(&self, before: &Self) -> Option<Moved> {
        if (&self.head, &self.head_file) != (&before.head, &before.head_file) {
            Some(Moved::Head)
        } else if (&self.refs, &self.stash_log) != (&before.refs, &before.stash_log) {
            Some(Moved::BranchOrStash)
        } else {
            (self.index != before.index).then_some(Moved::OnlyIndex)
        }
    }
}

/// A git command that has stopped half-way and waits for the user, such as a merge with conflicts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operation {
    pub name: &'static str,
    /// The file, folder or ref in `.git` that exists while it is in progress.
    pub marker: &'static str,
}

const OPERATIONS: [Operation; 6] = [
    Operation { name: "rebase", marker: "rebase-merge" },
    Operation { name: "rebase", marker: "rebase-apply" },
    Operation { name: "merge", marker: "MERGE_HEAD" },
    Operation { name: "cherry-pick", marker: "CHERRY_PICK_HEAD" },
    Operation { name: "revert", marker: "REVERT_HEAD" },
    Operation { name: "bisect", marker: "BISECT_LOG" },
];

impl Repository {
    pub fn ref_state(&self) -> Result<RefState> {
        let format = "--format=%(HEAD)%(objectname) %(refname)";
        let refs = self.command(["for-each-ref", format, "refs/heads", "refs/stash"]).bytes()?;
        let current = refs.lines().find_map(|line| line.strip_prefix(b"*"));
        let head = match current.and_then(|line| line.fields().next()) {
            Some(id) => Some(id.to_str_lossy().into_owned()),
            None => self.commit_id("HEAD")?,
        };
        let index = self.git_dir.join("index").metadata().ok();
        Ok(RefState {
            head,
            refs,
            head_file: fs::read(self.git_dir.join("HEAD")).ok(),
            stash_log: fs::read(self.common_dir.join("logs/refs/stash")).ok(),
            index: index.and_then(|file| Some((file.len(), file.modified().ok()?))),
        })
    }

    pub fn operation_in_progress(&self) -> Result<Option<Operation>> {
        // With reftable, a marker that is a ref has no file of its own.
        let uses_reftable = self.common_dir.join("reftable").exists();
        for operation @ Operation { marker, .. } in OPERATIONS {
            if self.git_dir.join(marker).exists()
                || uses_reftable && marker.ends_with("_HEAD") && self.commit_id(marker)?.is_some()
            {
                return Ok(Some(operation));
            }
        }
        Ok(None)
    }

    /// Points `git_ref` at `new`, or deletes it. It fails if the ref is no longer at `old`.
    pub fn move_ref(&self, git_ref: &str, old: Option<&str>, new: Option<&str>) -> Result<()> {
        let timeout = format!("core.filesRefLockTimeout={}", STALE_LOCK.as_millis());
        let update = || {
            let command = self.command(["-c", &timeout, "update-ref", "--no-deref"]);
            let change = new.map_or(["-d", git_ref], |new| [git_ref, new]);
            command.args(change).args([old.unwrap_or("")]).bytes().map(drop)
        };
        self.remove_stale_lock(git_ref);
        match update() {
            // The lock was fresh at first, and has become stale while git waited for it.
            Err(_) if self.remove_stale_lock(git_ref) => update(),
            result => result,
        }
    }

    /// Removes the lock that a killed git left on `git_ref`. Returns whether there was one.
    pub(in crate::git) fn remove_stale_lock(&self, git_ref: &str) -> bool {
        let lock = self.common_dir.join(format!("{git_ref}.lock"));
        let age =
            lock.metadata().and_then(|it| it.modified()).ok().and_then(|it| it.elapsed().ok());
        age.is_some_and(|age| age >= STALE_LOCK) && fs::remove_file(&lock).is_ok()
    }
}
