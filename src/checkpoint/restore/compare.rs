//! How the live tree differs from a save.

use std::collections::{BTreeSet, HashSet};
use std::time::SystemTime;

use crate::checkpoint::Tree;
use crate::checkpoint::disk::{Node, Stamp};
use crate::checkpoint::exclude::Excluded;
use crate::checkpoint::history::Save;
use crate::checkpoint::model::{Details, Entry, Files};
use crate::checkpoint::path::RelPath;
use crate::checkpoint::scan::{LeftOut, Reason};
use crate::checkpoint::snapshot::Snapshot;
use crate::checkpoint::store::Keep;
use crate::error::Result;

/// What has happened to a file since the save.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Added,
    Modified,
    Deleted,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Modified => "modified",
            Self::Deleted => "deleted",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub path: RelPath,
    pub status: Status,
    pub(in crate::checkpoint) now: Option<Entry>,
    /// For a save around a command: whether the file is not as the command left it.
    pub outside: Option<bool>,
}

/// A save, less what a restore must not touch.
pub struct Target {
    pub files: Files,
    pub details: Details,
    pub left_alone: LeftOut,
    /// Files of a save by playcal 0.1.0 whose LFS content is gone.
    pub without_content: Vec<RelPath>,
}

pub struct Comparison {
    pub target: Target,
    pub live: Snapshot,
    /// Sorted by path.
    pub changes: Vec<Change>,
}

impl Tree {
    /// What has changed since `save`, and what cannot be compared. Nothing is stored.
    pub fn changes(&self, save: &Save) -> Result<(Vec<Change>, LeftOut)> {
        let comparison = self.compare(save, Keep::No)?;
        Ok((comparison.changes, comparison.target.left_alone))
    }

    /// With [`Keep::Yes`], what an old save needs converted is stored, ready to be restored.
    pub(super) fn compare(&self, save: &Save, keep: Keep) -> Result<Comparison> {
        let store = self.store(save.store);
        let mut target = self.target(save)?;
        let also = (target.files.keys()).chain(target.details.absent.iter().flatten());
        let live = self.snapshot(
            store,
            Keep::No,
            (SystemTime::now(), self.scan(also)?),
            &BTreeSet::new(),
        )?;
        if let (None, Some(repository)) = (&save.record.details, &self.repository) {
            super::legacy::convert(repository, store, &save.record, &live, keep, &mut target)?;
        }
        let mut changes = added(&mut target, &live);
        changes.extend(differing(&target, &live, &changes));
        changes.sort_by(|a, b| a.path.cmp(&b.path));
        if let Some(effect) = &target.details.around {
            for change in &mut changes {
                change.outside = Some(effect.after.get(&change.path) != Some(&change.now));
            }
        }
        target.left_alone.extend(live.scan.left_out.clone());
        Ok(Comparison { target, live, changes })
    }

    fn target(&self, save: &Save) -> Result<Target> {
        let contents = self.store(save.store).read_tree(&save.record)?;
        let mut details = save.record.details.clone().unwrap_or_default();
        details.uncovered.extend(contents.repositories.keys().cloned());
        details.repositories.extend(contents.repositories);
        // A half-restored tree may have lost the rules that hid these.
        if let Some(unfinished) = self.unfinished()?.filter(|it| it.target == save.record.id) {
            let before = self.find(&unfinished.undo)?.and_then(|it| it.record.details);
            details.uncovered.extend(before.into_iter().flat_map(|it| it.uncovered));
        }
        let (mut files, mut left_alone) = (contents.files, LeftOut::new());
        files.retain(|path, _| match self.exclusions.of(path) {
            None => true,
            Some(Excluded::OwnState) => false,
            // The restore that removed this file also brought back a config that excludes it.
            Some(Excluded::Secret)
                if details.absent.is_some() && Node::below(&self.root, path) == Node::Absent =>
            {
                true
            }
            Some(Excluded::Secret) => {
                left_alone.insert(path.clone(), Reason::Secret);
                false
            }
        });
        Ok(Target { files, details, left_alone, without_content: Vec::new() })
    }
}

fn change(path: &RelPath, status: Status, now: Option<&Entry>) -> Change {
    Change { path: path.clone(), status, now: now.cloned(), outside: None }
}

/// The live files that are known not to have existed when the save was made.
fn added(target: &mut Target, live: &Snapshot) -> Vec<Change> {
    let Details { uncovered, absent, repositories, .. } = &target.details;
    let mut changes = Vec::new();
    for (path, entry) in &live.files {
        if target.files.contains_key(path) || target.left_alone.contains_key(path) {
            continue;
        }
        let is_foreign = |folder: &[u8]| live.scan.repositories.contains_key(folder);
        if absent.as_ref().is_some_and(|absent| absent.contains(path)) {
            changes.push(change(path, Status::Added, Some(entry)));
        } else if let Some(top) = path.prefixes().find_map(|prefix| uncovered.get(prefix)) {
            let was_repository = repositories.contains_key(top);
            let reason = if was_repository { Reason::Repository } else { Reason::NotSaved };
            target.left_alone.insert(top.clone(), reason);
        } else if !path.folders().any(is_foreign) {
            changes.push(change(path, Status::Added, Some(entry)));
        }
    }
    changes
}

/// The saved files that are gone or different.
fn differing(target: &Target, live: &Snapshot, added: &[Change]) -> Vec<Change> {
    // Where case is ignored, a renamed file answers to both names. Removing the new one takes the
    // old one with it, so that has to be written again.
    let identity = |path: &RelPath| {
        let stamp = live.found(path)?.stamp;
        Some((stamp, (stamp.inode == 0).then(|| path.text().to_lowercase())))
    };
    let doomed: HashSet<(Stamp, Option<String>)> =
        added.iter().filter_map(|it| identity(&it.path)).collect();
    let is_doomed =
        |path| !doomed.is_empty() && identity(path).is_some_and(|it| doomed.contains(&it));
    let compare = |(path, saved): (_, &Entry)| match live.files.get::<RelPath>(path) {
        Some(now) if now == saved && !is_doomed(path) => None,
        Some(now) => Some(change(path, Status::Modified, Some(now))),
        None if live.scan.sparse.get(path) == Some(&saved.id) => None,
        None => Some(change(path, Status::Deleted, None)),
    };
    target.files.iter().filter_map(compare).collect()
}
