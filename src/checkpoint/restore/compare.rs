//! How the live tree differs from a save. `checkpoint diff` shows this, and a restore acts on it.

use std::collections::{BTreeSet, HashSet};
use std::time::SystemTime;

use super::legacy;
use super::target::RestoreTarget;
use crate::checkpoint::WorkingTree;
use crate::checkpoint::disk::FileStamp;
use crate::checkpoint::model::{Details, SavedFile};
use crate::checkpoint::path::RelPath;
use crate::checkpoint::save_list::Save;
use crate::checkpoint::scan::{LeftOut, LeftOutReason};
use crate::checkpoint::snapshot::Snapshot;
use crate::checkpoint::store::Hashing;
use crate::error::Result;

/// What has happened to a file since the save.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    Added,
    Modified,
    Deleted,
}

impl ChangeKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Modified => "modified",
            Self::Deleted => "deleted",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileChange {
    pub path: RelPath,
    pub kind: ChangeKind,
    /// The live file, unless it has been deleted.
    pub(in crate::checkpoint) now: Option<SavedFile>,
    /// For a save made with `--around`: whether the file is no longer as that command left it.
    /// `None` for any other save.
    pub is_outside_command: Option<bool>,
}

/// A save, the live tree, and the files in which they differ.
pub struct SaveDiff {
    pub target: RestoreTarget,
    pub live: Snapshot,
    /// Sorted by path.
    pub changes: Vec<FileChange>,
}

impl WorkingTree {
    /// What has changed since `save`, and what cannot be compared. Nothing is stored.
    pub fn changes(&self, save: &Save) -> Result<(Vec<FileChange>, LeftOut)> {
        let diff = self.compare(save, Hashing::Only)?;
        Ok((diff.changes, diff.target.left_alone))
    }

    /// A save by playcal 0.1.0 has to be converted first. With [`Hashing::AndStore`], the converted
    /// files are stored, so that they can be restored.
    pub(super) fn compare(&self, save: &Save, hashing: Hashing) -> Result<SaveDiff> {
        let store = self.store(save.store);
        let mut target = self.target(save)?;
        let also = (target.files.keys()).chain(target.details.absent.iter().flatten());
        let live = self.snapshot(
            store,
            Hashing::Only,
            (SystemTime::now(), self.scan(also)?),
            &BTreeSet::new(),
        )?;
        if let (None, Some(repository)) = (&save.record.details, &self.repository) {
            legacy::convert(repository, store, &save.record, &live, hashing, &mut target)?;
        }
        let mut changes = added(&mut target, &live);
        changes.extend(differing(&target, &live, &changes));
        changes.sort_by(|a, b| a.path.cmp(&b.path));
        if let Some(effect) = &target.details.command_effect {
            for change in &mut changes {
                change.is_outside_command =
                    Some(effect.after.get(&change.path) != Some(&change.now));
            }
        }
        target.left_alone.extend(live.scan.left_out.clone());
        Ok(SaveDiff { target, live, changes })
    }
}

fn change(path: &RelPath, kind: ChangeKind, now: Option<&SavedFile>) -> FileChange {
    FileChange { path: path.clone(), kind, now: now.cloned(), is_outside_command: None }
}

/// The live files that are known not to have existed when the save was made.
fn added(target: &mut RestoreTarget, live: &Snapshot) -> Vec<FileChange> {
    let Details { uncovered, absent, repositories, .. } = &target.details;
    let mut changes = Vec::new();
    for (path, entry) in &live.files {
        if target.files.contains_key(path) || target.left_alone.contains_key(path) {
            continue;
        }
        let is_nested_repository = |folder: &[u8]| live.scan.repositories.contains_key(folder);
        if absent.as_ref().is_some_and(|absent| absent.contains(path)) {
            changes.push(change(path, ChangeKind::Added, Some(entry)));
        } else if let Some(top) = path.prefixes().find_map(|prefix| uncovered.get(prefix)) {
            let was_repository = repositories.contains_key(top);
            let reason =
                if was_repository { LeftOutReason::Repository } else { LeftOutReason::NotSaved };
            target.left_alone.insert(top.clone(), reason);
        } else if !path.folders().any(is_nested_repository) {
            changes.push(change(path, ChangeKind::Added, Some(entry)));
        }
    }
    changes
}

/// The saved files that are gone or different.
fn differing(target: &RestoreTarget, live: &Snapshot, added: &[FileChange]) -> Vec<FileChange> {
    // Suppose `a.cs` was renamed to `A.cs` on a file system that ignores case. Then `a.cs` looks
    // unchanged and `A.cs` looks added, but they are one file. The restore removes `A.cs`, so it
    // has to write `a.cs` again. The inode shows that two names are one file. Windows reports none,
    // so there the lower-case path does.
    let identity = |path: &RelPath| {
        let stamp = live.scanned_file(path)?.stamp;
        Some((stamp, (stamp.inode == 0).then(|| path.text().to_lowercase())))
    };
    let to_remove: HashSet<(FileStamp, Option<String>)> =
        added.iter().filter_map(|it| identity(&it.path)).collect();
    let is_removed_too =
        |path| !to_remove.is_empty() && identity(path).is_some_and(|it| to_remove.contains(&it));
    let compare = |(path, saved): (_, &SavedFile)| match live.files.get::<RelPath>(path) {
        Some(now) if now == saved && !is_removed_too(path) => None,
        Some(now) => Some(change(path, ChangeKind::Modified, Some(now))),
        None if live.scan.sparse.get(path) == Some(&saved.id) => None,
        None => Some(change(path, ChangeKind::Deleted, None)),
    };
    target.files.iter().filter_map(compare).collect()
}
