//! Making a save. Start with [`WorkingTree::save`]; `save_into` has the steps.
//!
//! A tree that has not changed since the newest save is not saved again: that save is reused, and
//! gets the new name if one was given. Every restore saves the tree first, so that it can be undone,
//! and the newest save can be reused for that too.

use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

use chrono::{SubsecRound, Utc};

use super::cache::ScanMemo;
use super::lock::Lock;
use super::model::{Details, Modes, SaveRecord, VERSION};
use super::path::RelPath;
use super::save_list::{Save, SaveList};
use super::scan::{LeftOut, LeftOutReason, Scan};
use super::snapshot::Snapshot;
use super::store::{Content, Hashing, Store, StoreKind};
use super::{Warning, WorkingTree};
use crate::console;
use crate::error::{Code, Error, Result};
use crate::git::repository::{Moved, RefState, Repository};

const MAX_MESSAGE_BYTES: usize = 16 * 1024;
const MAX_NAME_BYTES: usize = 200;

/// What the user calls a save.
#[derive(Clone, Debug)]
pub struct Label {
    message: String,
    name: Option<String>,
    /// Whether the save has to hold more than files: a name, the list of what a command run with
    /// `--around` changed, or what undoing a restore needs. Those go in its `Details`. A save by
    /// playcal 0.1.0 has none, and so cannot be reused then.
    needs_details: bool,
}

impl Label {
    pub fn new(message: &str, name: Option<&str>) -> Result<Self> {
        if message.len() > MAX_MESSAGE_BYTES || name.is_some_and(|it| it.len() > MAX_NAME_BYTES) {
            let limits = format!(
                "a message has at most {MAX_MESSAGE_BYTES} bytes, and a name {MAX_NAME_BYTES}"
            );
            return Err(Error::new(Code::Limit, limits));
        }
        let is_unfit = |name: &&str| {
            matches!(*name, "" | "latest" | "last" | "base" | "HEAD")
                || name.starts_with(['~', '-'])
                || name.contains(char::is_control)
        };
        if let Some(name) = name.filter(is_unfit) {
            return Err(Error::new(Code::Usage, format!("`{name}` cannot name a checkpoint"))
                .with_hint("Choose a name that is not latest, last, base or HEAD, and starts with neither ~ nor -."));
        }
        let message = Some(message.trim()).filter(|message| !message.is_empty());
        Ok(Self {
            message: message.unwrap_or("checkpoint").to_owned(),
            name: name.map(str::to_owned),
            needs_details: name.is_some(),
        })
    }

    pub(super) fn needing_details(&self) -> Self {
        Self { needs_details: true, ..self.clone() }
    }
}

#[derive(Debug)]
pub struct Saved {
    pub save: Save,
    /// False when the tree is as the newest save has it.
    pub is_new: bool,
    pub files: usize,
    pub left_out: LeftOut,
    /// How many older saves made room.
    pub dropped: usize,
}

/// What the save before a restore must hold, so that restoring it undoes the restore.
pub struct Undo<'a> {
    /// The save that is about to be restored.
    pub target: &'a str,
    /// The files that will be rewritten or removed. They are saved even if they are ignored.
    pub at_risk: BTreeSet<&'a RelPath>,
    /// The folders that the restore will remove or fill, with their modes.
    pub folders: BTreeMap<RelPath, u32>,
    /// The files and folders that the restore will create.
    pub created: BTreeSet<RelPath>,
}

impl WorkingTree {
    pub fn save(&self, label: &Label) -> Result<Saved> {
        self.save_locked(&self.lock()?, label, None)
    }

    pub(super) fn save_locked(
        &self,
        lock: &Lock,
        label: &Label,
        undo: Option<&Undo>,
    ) -> Result<Saved> {
        self.remove_dead_scratch_trees(lock);
        let state = || self.repository.as_ref().map(Repository::ref_state).transpose();
        let before = state()?;
        let base = before.as_ref().and_then(|state| state.head.as_deref());
        let attempt = |store| self.save_into(lock, self.store(store), label, base, undo);
        let saved = match attempt(self.preferred) {
            Err(error)
                if self.preferred != StoreKind::Folder
                    && matches!(error.code(), Code::Git | Code::Write) =>
            {
                let saved = attempt(StoreKind::Folder)?;
                Warning::SavedInFolder(error).print();
                saved
            }
            result => result?,
        };
        if let Some((before, after)) = before.zip(state()?) {
            refuse_if_refs_moved(&before, &after, &saved.save.record)?;
        }
        Ok(saved)
    }

    fn save_into(
        &self,
        lock: &Lock,
        store: &dyn Store,
        label: &Label,
        base: Option<&str>,
        undo: Option<&Undo>,
    ) -> Result<Saved> {
        let at_risk = undo.map(|undo| undo.at_risk.clone()).unwrap_or_default();

        // 1. Scan, and stop here if the scan is the same as last time.
        let (scanned, scan) = (SystemTime::now(), self.scan(at_risk.iter().copied())?);
        let memo = ScanMemo::of(&self.state, &scan);
        if !label.needs_details
            && let Some(save) = self.newest_confirmed_by(&memo, store)?
        {
            let Scan { files, left_out, .. } = scan;
            return Ok(Saved { save, is_new: false, files: files.len(), left_out, dropped: 0 });
        }

        // 2. Store the content of the files.
        let mut snapshot = self.snapshot(store, Hashing::AndStore, (scanned, scan), &at_risk)?;

        // 3. Add a record to the list, or reuse the newest one if it holds the same files.
        let old = self.all_saves()?;
        let mut new = SaveList(old.0.clone());
        let is_new = match old.0.first().filter(|newest| newest.store == store.kind()) {
            Some(newest) => {
                !self.prepare_reuse(store, &newest.record, &mut snapshot, label.needs_details)?
            }
            None => true,
        };
        if is_new {
            self.store_missing_content(store, &mut snapshot)?;
        }
        refuse_unsaved(&at_risk, &snapshot)?;
        if is_new {
            let details =
                Details { sequence: old.next_sequence(), ..self.details(&snapshot, undo)? };
            let record = SaveRecord {
                // The store assigns the id when the list is written.
                id: String::new(),
                commit: None,
                tree: store.write_tree(&snapshot.files)?,
                time: Utc::now().fixed_offset().trunc_subsecs(0),
                message: label.message.clone(),
                base: base.map(str::to_owned),
                details: Some(details),
            };
            new.0.insert(0, Save { record, store: store.kind(), saves_back: Some(0) });
        } else if label.needs_details
            && let Some(details) = &mut new.0[0].record.details
        {
            self.update_reused(details, &snapshot, undo)?;
        }
        if let Some(name) = &label.name {
            name_newest(&mut new, name);
        }

        // 4. Drop old saves, and write the list.
        let mut in_use = self.saves_in_use()?;
        in_use.extend(undo.map(|undo| undo.target.to_owned()));
        let dropped = if is_new { new.trim(self.keep, &in_use) } else { 0 };
        self.rewrite(lock, &old, &mut new)?;

        let save = new.0.swap_remove(0);
        let read_every_file = snapshot.files.len() == snapshot.scan.files.len();
        if let Some(details) = save.record.details.as_ref().filter(|_| read_every_file) {
            memo.write(&snapshot.scan, scanned, &details.digest);
        }
        let Snapshot { files, scan } = snapshot;
        Ok(Saved { save, is_new, files: files.len(), left_out: scan.left_out, dropped })
    }

    /// The newest save, if it is intact in `store` and `memo` shows that the tree still matches it.
    fn newest_confirmed_by(&self, memo: &ScanMemo, store: &dyn Store) -> Result<Option<Save>> {
        let Some(newest) = self.list(1)?.pop().filter(|save| save.store == store.kind()) else {
            return Ok(None);
        };
        let matches = newest.record.details.as_ref().is_some_and(|it| memo.confirms(&it.digest));
        Ok((matches && store.is_intact(&newest.record)?).then_some(newest))
    }

    /// A reused save has the same files as the tree, but ignored files and empty folders may have
    /// come and gone since it was made. This brings its details up to date.
    fn update_reused(
        &self,
        details: &mut Details,
        snapshot: &Snapshot,
        undo: Option<&Undo>,
    ) -> Result<()> {
        if undo.is_some() {
            // An undo must describe this very moment, so the details are replaced.
            *details = Details {
                sequence: details.sequence,
                names: std::mem::take(&mut details.names),
                command_effect: details.command_effect.take(),
                ..self.details(snapshot, undo)?
            };
        } else {
            details.uncovered.extend(self.uncovered(snapshot)?);
            details.folders.extend(snapshot.empty_folders(self).into_keys());
        }
        Ok(())
    }

    /// Returns whether `record` holds exactly these files, so that no new save is needed. If the
    /// save is about to be given details, content that git has pruned is stored again first.
    fn prepare_reuse(
        &self,
        store: &dyn Store,
        record: &SaveRecord,
        snapshot: &mut Snapshot,
        needs_details: bool,
    ) -> Result<bool> {
        match &record.details {
            Some(details) if details.digest == snapshot.digest() => {
                if needs_details {
                    self.store_missing_content(store, snapshot)?;
                }
                store.is_intact(record)
            }
            Some(_) => Ok(false),
            None => Ok(!needs_details
                && store.read_tree(record).is_ok_and(|it| it.files == snapshot.files)),
        }
    }

    /// A file's id may come from the cache although git has since pruned the content. This stores
    /// such content again.
    fn store_missing_content(&self, store: &dyn Store, snapshot: &mut Snapshot) -> Result<()> {
        let ids: Vec<&str> = snapshot.files.values().map(|it| it.id.as_str()).collect();
        let missing = store.missing(&ids)?;
        let gaps = (snapshot.files.iter()).filter(|(_, entry)| missing.contains(&entry.id));
        let (paths, sources): (Vec<RelPath>, Vec<Content>) =
            gaps.map(|(path, entry)| (path.clone(), self.content_of(path, entry.kind))).unzip();
        for (path, id) in paths.into_iter().zip(store.hash(&sources, Hashing::AndStore)?) {
            if let (Some(entry), Some(id)) = (snapshot.files.get_mut(&path), id) {
                entry.id = id;
            } else {
                snapshot.files.remove(&path);
                snapshot.scan.left_out.insert(path, LeftOutReason::Unreadable);
            }
        }
        Ok(())
    }

    fn details(&self, snapshot: &Snapshot, undo: Option<&Undo>) -> Result<Details> {
        // A folder with no saved file in it has to be listed, or a restore would not create it.
        let mut empty_folders = snapshot.empty_folders(self);
        empty_folders.extend(undo.into_iter().flat_map(|undo| undo.folders.clone()));
        empty_folders.retain(|path, _| !snapshot.scan.folders.contains_key(path));
        let mut all_folders = empty_folders.clone();
        all_folders.extend(snapshot.scan.folders.clone());
        Ok(Details {
            version: VERSION,
            digest: snapshot.digest(),
            modes: Modes::of(&snapshot.files, &all_folders),
            folders: empty_folders.into_keys().collect(),
            uncovered: self.uncovered(snapshot)?,
            repositories: snapshot.scan.repositories.clone(),
            absent: undo.map(|undo| undo.created.clone()),
            undoes: undo.map(|undo| undo.target.to_owned()),
            ..Details::default()
        })
    }
}

/// A restore would overwrite the files `at_risk`, so it must not start if one of them could not be
/// read into the save that undoes it.
fn refuse_unsaved(at_risk: &BTreeSet<&RelPath>, snapshot: &Snapshot) -> Result<()> {
    let Some(path) = at_risk.iter().find(|&&path| !snapshot.files.contains_key(path)) else {
        return Ok(());
    };
    let message = format!("{path} cannot be saved first, so the restore could not be undone");
    Err(Error::new(Code::RestoreRefused, message))
}

/// Gives the newest save `name`. A name means one save, so an older save with that name loses it.
fn name_newest(list: &mut SaveList, name: &str) {
    for (back, Save { record, .. }) in list.0.iter_mut().enumerate() {
        let has_it = record.names().iter().any(|known| known == name);
        let id = record.short_id().to_owned();
        match &mut record.details {
            Some(details) if back == 0 && !has_it => details.names.push(name.to_owned()),
            Some(details) if back > 0 && has_it => {
                console::note(&format!("The name {name} moves here from checkpoint {id}."));
                details.names.retain(|known| known != name);
            }
            _ => {}
        }
    }
}

/// A checkout or a commit that ran during the save may have left it with files of two states.
/// The save is kept, and the user is told.
fn refuse_if_refs_moved(before: &RefState, after: &RefState, record: &SaveRecord) -> Result<()> {
    let id = record.short_id();
    let moved = match after.moved_since(before) {
        None => return Ok(()),
        // Editors refresh the index in the background all day, so this alone is no error.
        Some(Moved::OnlyIndex) => {
            Warning::IndexChanged { save: id.to_owned() }.print();
            return Ok(());
        }
        Some(Moved::Head) => "HEAD",
        Some(Moved::BranchOrStash) => "a branch or the stash",
    };
    Err(Error::new(Code::Git, format!("{moved} changed while checkpoint {id} was made"))
        .with_hint("The save may mix two states. Save again when no other git command is running."))
}
