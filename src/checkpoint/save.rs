//! Making a save.

use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

use chrono::{SubsecRound, Utc};

use super::Tree;
use super::cache::Witness;
use super::history::{History, Save};
use super::lock::Lock;
use super::model::{Details, Modes, Record, VERSION};
use super::path::RelPath;
use super::scan::{LeftOut, Reason};
use super::snapshot::Snapshot;
use super::store::{Keep, Source, Store, StoreKind};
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
    /// Something will be added to the save, which one by playcal 0.1.0 has no room for.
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

/// What a save needs, beyond the usual, to undo a restore.
pub struct Undo<'a> {
    /// The save that is about to be restored.
    pub target: &'a str,
    /// The files that will be rewritten or removed. They are saved even if they are ignored.
    pub at_risk: BTreeSet<&'a RelPath>,
    /// The folders that the restore will remove or fill, with their modes.
    pub folders: BTreeMap<RelPath, u32>,
    pub created: BTreeSet<RelPath>,
}

impl Tree {
    pub fn save(&self, label: &Label) -> Result<Saved> {
        self.save_locked(&self.lock()?, label, None)
    }

    pub(super) fn save_locked(
        &self,
        lock: &Lock,
        label: &Label,
        undo: Option<&Undo>,
    ) -> Result<Saved> {
        self.sweep_scratch(lock);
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
                console::warn(&format!(
                    "git cannot store the checkpoint, so it is in .playcal/checkpoints: {}",
                    error.describe()
                ));
                saved
            }
            outcome => outcome?,
        };
        if let Some((before, after)) = before.zip(state()?) {
            verify(&before, &after, &saved.save.record)?;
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
        let (scanned, scan) = (SystemTime::now(), self.scan(at_risk.iter().copied())?);
        let witness = Witness::of(&self.state, &scan);
        if !label.needs_details
            && let Some(save) = self.list(1)?.pop().filter(|it| it.store == store.kind())
            && (save.record.details.as_ref()).is_some_and(|it| witness.confirms(&it.digest))
            && store.is_sound(&save.record)?
        {
            return Ok(Saved {
                save,
                is_new: false,
                files: scan.files.len(),
                left_out: scan.left_out,
                dropped: 0,
            });
        }
        let mut snapshot = self.snapshot(store, Keep::Yes, (scanned, scan), &at_risk)?;
        if let Some(path) = at_risk.iter().find(|&&it| !snapshot.files.contains_key(it)) {
            let message =
                format!("{path} cannot be saved first, so the restore could not be undone");
            return Err(Error::new(Code::RestoreRefused, message));
        }
        let old = self.history()?;
        let mut new = History(old.0.clone());
        let newest = old.0.first().filter(|save| save.store == store.kind());
        let is_new = match newest {
            Some(save) => {
                !self.stands_in(store, &save.record, &mut snapshot, label.needs_details)?
            }
            None => true,
        };
        if is_new {
            self.fill_gaps(store, &mut snapshot)?;
            let sequences = old.0.iter().filter_map(|it| it.record.details.as_ref());
            let sequence = sequences.map(|details| details.sequence).max();
            let record = Record {
                id: String::new(),
                commit: None,
                tree: store.write_tree(&snapshot.files)?,
                time: Utc::now().fixed_offset().trunc_subsecs(0),
                message: label.message.clone(),
                base: base.map(str::to_owned),
                details: Some(Details {
                    sequence: sequence.map_or(0, |last| last.saturating_add(1)),
                    ..self.details(&snapshot, undo)?
                }),
            };
            let (store, back) = (store.kind(), Some(0));
            new.0.insert(0, Save { record, store, back });
        } else if let (Some(details), Some(_)) = (&mut new.0[0].record.details, undo) {
            *details = Details {
                sequence: details.sequence,
                names: std::mem::take(&mut details.names),
                around: details.around.take(),
                ..self.details(&snapshot, undo)?
            };
        } else if let (Some(details), true) = (&mut new.0[0].record.details, label.needs_details) {
            // The save now stands for this moment too, when other files may be ignored.
            details.uncovered.extend(self.uncovered(&snapshot)?);
            details.folders.extend(snapshot.bare_folders(self).into_keys());
        }
        if let Some(name) = &label.name {
            name_newest(&mut new, name);
        }
        let mut pinned = self.pinned()?;
        pinned.extend(undo.map(|undo| undo.target.to_owned()));
        let dropped = if is_new { new.trim(self.keep, &pinned) } else { 0 };
        self.rewrite(lock, &old, &mut new)?;
        let is_complete = snapshot.files.len() == snapshot.scan.files.len();
        if let Some(details) = new.0[0].record.details.as_ref().filter(|_| is_complete) {
            witness.store(&snapshot.scan, scanned, &details.digest);
        }
        Ok(Saved {
            save: new.0.swap_remove(0),
            is_new,
            files: snapshot.files.len(),
            left_out: snapshot.scan.left_out,
            dropped,
        })
    }

    /// Whether `record` already holds the snapshot.
    fn stands_in(
        &self,
        store: &dyn Store,
        record: &Record,
        snapshot: &mut Snapshot,
        needs_details: bool,
    ) -> Result<bool> {
        match &record.details {
            Some(details) if details.digest == snapshot.digest() => {
                if needs_details {
                    self.fill_gaps(store, snapshot)?;
                }
                store.is_sound(record)
            }
            Some(_) => Ok(false),
            None => Ok(!needs_details
                && store.read_tree(record).is_ok_and(|it| it.files == snapshot.files)),
        }
    }

    /// Stores the content that the cache knows but the store no longer holds.
    fn fill_gaps(&self, store: &dyn Store, snapshot: &mut Snapshot) -> Result<()> {
        let ids: Vec<&str> = snapshot.files.values().map(|it| it.id.as_str()).collect();
        let missing = store.missing(&ids)?;
        let gaps = (snapshot.files.iter()).filter(|(_, entry)| missing.contains(&entry.id));
        let (paths, sources): (Vec<RelPath>, Vec<Source>) =
            gaps.map(|(path, entry)| (path.clone(), self.source(path, entry.kind))).unzip();
        for (path, id) in paths.into_iter().zip(store.hash(&sources, Keep::Yes)?) {
            if let (Some(entry), Some(id)) = (snapshot.files.get_mut(&path), id) {
                entry.id = id;
            } else {
                snapshot.files.remove(&path);
                snapshot.scan.left_out.insert(path, Reason::Unreadable);
            }
        }
        Ok(())
    }

    fn details(&self, snapshot: &Snapshot, undo: Option<&Undo>) -> Result<Details> {
        let mut folders = snapshot.bare_folders(self);
        folders.extend(undo.into_iter().flat_map(|undo| undo.folders.clone()));
        folders.retain(|path, _| !snapshot.scan.folders.contains_key(path));
        let bare = folders.keys().cloned().collect();
        folders.extend(snapshot.scan.folders.clone());
        Ok(Details {
            version: VERSION,
            digest: snapshot.digest(),
            modes: Modes::of(&snapshot.files, &folders),
            folders: bare,
            uncovered: self.uncovered(snapshot)?,
            repositories: snapshot.scan.repositories.clone(),
            absent: undo.map(|undo| undo.created.clone()),
            ..Details::default()
        })
    }
}

/// A name means one save, so an older one loses it.
fn name_newest(history: &mut History, name: &str) {
    for (back, Save { record, .. }) in history.0.iter_mut().enumerate() {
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
fn verify(before: &RefState, after: &RefState, record: &Record) -> Result<()> {
    let id = record.short_id();
    let moved = match after.moved_since(before) {
        None => return Ok(()),
        // Editors refresh the index in the background all day, so this alone is no error.
        Some(Moved::OnlyIndex) => {
            console::warn(&format!("git's index changed while checkpoint {id} was made"));
            return Ok(());
        }
        Some(Moved::Head) => "HEAD",
        Some(Moved::BranchOrStash) => "a branch or the stash",
    };
    Err(Error::new(Code::Git, format!("{moved} changed while checkpoint {id} was made"))
        .with_hint("The save may mix two states. Save again when no other git command is running."))
}
