//! The saves of all stores as one list, newest first.
//!
//! This is where an ID that the user typed becomes a save, and where old saves are dropped.

use std::collections::HashSet;

use super::lock::Lock;
use super::model::SaveRecord;
use super::store::{GitStore, Store, StoreKind};
use super::{Warning, WorkingTree};
use crate::error::{Code, Error, Result};

/// The shortest start of an id that is accepted, as in git.
const MIN_PREFIX: usize = 4;

#[derive(Clone, Debug)]
pub struct Save {
    pub record: SaveRecord,
    pub store: StoreKind,
    /// The N of `~N`: 0 for the newest. `None` for a save that is not in this worktree's list.
    pub saves_back: Option<usize>,
}

/// Newest first.
pub struct SaveList(pub Vec<Save>);

impl WorkingTree {
    /// The newest saves, newest first.
    pub fn list(&self, limit: usize) -> Result<Vec<Save>> {
        let mut lists = Vec::new();
        for store in self.stores() {
            match store.records(limit) {
                Ok(records) => lists.push((store.kind(), records.into_iter().peekable())),
                // Even when git is broken, the saves in the folder store must be listed.
                Err(error) if error.code() == Code::Git => {
                    Warning::GitSavesUnreadable(error).print();
                }
                Err(error) => return Err(error),
            }
        }
        let age =
            |record: &SaveRecord| (record.time, record.details.as_ref().map(|it| it.sequence));
        // The lists are merged and not sorted, so each keeps its own order even if the clock was
        // set back between two saves.
        let next = |back| {
            let heads = lists.iter_mut().filter_map(|list| Some((age(list.1.peek()?), list)));
            let (_, (store, records)) = heads.max_by_key(|&(age, _)| age)?;
            Some(Save { record: records.next()?, store: *store, saves_back: Some(back) })
        };
        Ok((0..limit).map_while(next).collect())
    }

    pub(super) fn all_saves(&self) -> Result<SaveList> {
        self.list(usize::MAX).map(SaveList)
    }

    /// The save that `id` means: `latest`, `last`, `~N`, a name, or the start of an id.
    pub fn find(&self, id: &str) -> Result<Option<Save>> {
        let list = self.all_saves()?;
        if let Some(save) = list.find(id)? {
            return Ok(Some(save.clone()));
        }
        // `id` may still be git's name for the commit of a save.
        let Some(repository) = &self.repository else {
            return Ok(None);
        };
        let Some(commit) = repository.commit_id(id)? else {
            return Ok(None);
        };
        let mut saves = list.0;
        // playcal 0.1.0 kept the saves of linked worktrees on the main worktree's ref.
        if repository.is_linked_worktree() {
            let shared = GitStore::on_shared_ref(repository).records(usize::MAX)?;
            let old = shared.into_iter().filter(|it| it.details.is_none());
            saves.extend(old.map(|record| Save {
                record,
                store: StoreKind::Ref,
                saves_back: None,
            }));
        }
        Ok((saves.into_iter()).find(|save| save.record.commit.as_ref() == Some(&commit)))
    }

    /// Like [`WorkingTree::find`], but it has to exist.
    pub fn resolve(&self, id: &str) -> Result<Save> {
        let unknown = || Error::new(Code::Checkpoint, format!("there is no checkpoint `{id}`"));
        self.find(id)?.ok_or_else(unknown)
    }

    /// Drops the saves beyond `keep`, and returns how many were dropped and how many are left.
    pub fn prune(&self) -> Result<(usize, usize)> {
        let lock = self.lock()?;
        self.remove_dead_scratch_trees(&lock);
        let staging = self.staging();
        super::disk::remove_folder(&staging).map_err(|cause| Error::write(&staging, cause))?;
        let old = self.all_saves()?;
        let mut new = SaveList(old.0.clone());
        let dropped = new.trim(self.keep, &self.saves_in_use()?);
        self.rewrite(&lock, &old, &mut new)?;
        Ok((dropped, new.0.len()))
    }

    /// Makes the stores hold `new` instead of `old`, and fills in the id of a new save.
    pub(super) fn rewrite(&self, _: &Lock, old: &SaveList, new: &mut SaveList) -> Result<()> {
        let newest = new.0.first().map(|save| save.store);
        let mut stores: Vec<&dyn Store> = self.stores().collect();
        // The store of the newest save goes first. If that write fails, no older save is dropped.
        stores.sort_by_key(|store| Some(store.kind()) != newest);
        for store in stores {
            let (before, mut after) = (old.of(store.kind()), new.of(store.kind()));
            if before == after {
                continue;
            }
            match store.replace(&before, &mut after) {
                Err(error) if Some(store.kind()) != newest => {
                    Warning::OldSavesNotDropped(error).print();
                }
                replaced => replaced?,
            }
            let saves = new.0.iter_mut().filter(|save| save.store == store.kind());
            saves.zip(after).for_each(|(save, record)| save.record = record);
        }
        Ok(())
    }
}

impl SaveList {
    /// The `sequence` of a new save: one more than any other save has.
    pub fn next_sequence(&self) -> u64 {
        let details = self.0.iter().filter_map(|save| save.record.details.as_ref());
        details.map(|details| details.sequence.saturating_add(1)).max().unwrap_or(0)
    }

    fn of(&self, store: StoreKind) -> Vec<SaveRecord> {
        let saves = self.0.iter().filter(|save| save.store == store);
        saves.map(|save| save.record.clone()).collect()
    }

    fn find(&self, id: &str) -> Result<Option<&Save>> {
        let back = match id {
            "latest" | "last" => Some(0),
            _ => id.strip_prefix('~').and_then(|back| back.parse().ok()),
        };
        if let Some(back) = back {
            return Ok(self.0.get::<usize>(back));
        }
        let named = |save: &&Save| save.record.names().iter().any(|name| name == id);
        if let Some(save) = self.0.iter().find(named) {
            return Ok(Some(save));
        }
        let prefix = id.to_ascii_lowercase();
        let starts = |save: &&Save| id.len() >= MIN_PREFIX && save.record.id.starts_with(&prefix);
        let mut matches = self.0.iter().filter(starts);
        match (matches.next(), matches.next()) {
            (only, None) => Ok(only),
            _ => Err(Error::new(
                Code::Checkpoint,
                format!("`{id}` is the start of more than one checkpoint's id"),
            )),
        }
    }

    /// Drops saves until `keep` are left, and returns how many were dropped.
    ///
    /// The newest save and those `in_use` always stay. Half of the places go to the most recent
    /// saves, so that many named saves cannot crowd them out. The other places go to named saves
    /// first, and then to the rest, newest first.
    pub fn trim(&mut self, keep: usize, in_use: &[String]) -> usize {
        let must_stay = |back: usize| back == 0 || in_use.contains(&self.0[back].record.id);
        let mut ranked: Vec<usize> = (0..self.0.len()).collect();
        ranked.sort_by_key(|&back| {
            let is_recent = back < keep.div_ceil(2);
            let is_named = !self.0[back].record.names().is_empty();
            (!must_stay(back), !is_recent, !is_named, back)
        });
        let beyond = ranked.into_iter().skip(keep);
        let dropped: HashSet<usize> = beyond.filter(|&back| !must_stay(back)).collect();
        let mut backs = 0..;
        (self.0).retain(|_| backs.next().is_some_and(|back| !dropped.contains(&back)));
        dropped.len()
    }
}
