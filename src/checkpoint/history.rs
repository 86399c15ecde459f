//! The saves of all stores as one list: finding one by its ID, and keeping the list short.

use std::collections::HashSet;

use super::Tree;
use super::lock::Lock;
use super::model::Record;
use super::store::{GitStore, Store, StoreKind};
use crate::console;
use crate::error::{Code, Error, Result};

/// Git's own minimum.
const MIN_PREFIX: usize = 4;

#[derive(Clone, Debug)]
pub struct Save {
    pub record: Record,
    pub store: StoreKind,
    /// 0 for the newest. `None` for a save that is not in this worktree's list.
    pub back: Option<usize>,
}

/// Newest first.
pub struct History(pub Vec<Save>);

impl Tree {
    /// The newest saves, newest first.
    pub fn list(&self, limit: usize) -> Result<Vec<Save>> {
        let mut lists = Vec::new();
        for store in self.stores() {
            match store.records(limit) {
                Ok(records) => lists.push((store.kind(), records.into_iter().peekable())),
                // The folder store has to stay of use when git is not.
                Err(error) if error.code() == Code::Git => {
                    console::warn(&format!("cannot read git's saves: {}", error.describe()));
                }
                Err(error) => return Err(error),
            }
        }
        let age = |record: &Record| (record.time, record.details.as_ref().map(|it| it.sequence));
        // Only the heads are compared, so a store keeps its order even if the clock was set back.
        let next = |back| {
            let heads = lists.iter_mut().filter_map(|list| Some((age(list.1.peek()?), list)));
            let (_, (store, records)) = heads.max_by_key(|&(age, _)| age)?;
            Some(Save { record: records.next()?, store: *store, back: Some(back) })
        };
        Ok((0..limit).map_while(next).collect())
    }

    pub(super) fn history(&self) -> Result<History> {
        self.list(usize::MAX).map(History)
    }

    /// The save that `id` means: `latest`, `last`, `~N`, a name, or the start of an id.
    pub fn find(&self, id: &str) -> Result<Option<Save>> {
        let history = self.history()?;
        if let Some(save) = history.find(id)? {
            return Ok(Some(save.clone()));
        }
        let Some(repository) = &self.repository else {
            return Ok(None);
        };
        let Some(commit) = repository.commit_id(id)? else {
            return Ok(None);
        };
        let mut saves = history.0;
        // playcal 0.1.0 kept the saves of linked worktrees here too.
        if repository.is_linked_worktree() {
            let shared = GitStore::on_shared_ref(repository).records(usize::MAX)?;
            let old = shared.into_iter().filter(|it| it.details.is_none());
            saves.extend(old.map(|record| Save { record, store: StoreKind::Ref, back: None }));
        }
        Ok((saves.into_iter()).find(|save| save.record.commit.as_ref() == Some(&commit)))
    }

    /// Like [`Tree::find`], but it has to exist.
    pub fn resolve(&self, id: &str) -> Result<Save> {
        let unknown = || Error::new(Code::Checkpoint, format!("there is no checkpoint `{id}`"));
        self.find(id)?.ok_or_else(unknown)
    }

    /// Drops the saves beyond `keep`, and returns their number and that of the rest.
    pub fn prune(&self) -> Result<(usize, usize)> {
        let lock = self.lock()?;
        self.sweep_scratch(&lock);
        let staging = self.staging();
        super::disk::remove_folder(&staging).map_err(|cause| Error::write(&staging, cause))?;
        let old = self.history()?;
        let mut new = History(old.0.clone());
        let dropped = new.trim(self.keep, &self.pinned()?);
        self.rewrite(&lock, &old, &mut new)?;
        Ok((dropped, new.0.len()))
    }

    /// Makes the stores hold `new` instead of `old`, and fills in the id of a new save.
    pub(super) fn rewrite(&self, _: &Lock, old: &History, new: &mut History) -> Result<()> {
        let newest = new.0.first().map(|save| save.store);
        let mut stores: Vec<&dyn Store> = self.stores().collect();
        // Nothing is dropped anywhere before the newest save is safe.
        stores.sort_by_key(|store| Some(store.kind()) != newest);
        for store in stores {
            let (before, mut after) = (old.of(store.kind()), new.of(store.kind()));
            if before == after {
                continue;
            }
            match store.replace(&before, &mut after) {
                Err(error) if Some(store.kind()) != newest => {
                    console::warn(&format!("cannot drop older saves: {}", error.describe()));
                }
                replaced => replaced?,
            }
            let saves = new.0.iter_mut().filter(|save| save.store == store.kind());
            saves.zip(after).for_each(|(save, record)| save.record = record);
        }
        Ok(())
    }
}

impl History {
    fn of(&self, store: StoreKind) -> Vec<Record> {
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

    /// Keeps the newer half of `keep`, then named saves, then the rest by age. Those in `pinned`
    /// stay in any case, as the newest does. Returns how many were dropped.
    pub fn trim(&mut self, keep: usize, pinned: &[String]) -> usize {
        let is_pinned = |back: usize| back == 0 || pinned.contains(&self.0[back].record.id);
        let mut ranked: Vec<usize> = (0..self.0.len()).collect();
        ranked.sort_by_key(|&back| {
            let is_recent = back < keep.div_ceil(2);
            let is_named = !self.0[back].record.names().is_empty();
            (!is_pinned(back), !is_recent, !is_named, back)
        });
        let beyond = ranked.into_iter().skip(keep);
        let dropped: HashSet<usize> = beyond.filter(|&back| !is_pinned(back)).collect();
        let mut backs = 0..;
        (self.0).retain(|_| backs.next().is_some_and(|back| !dropped.contains(&back)));
        dropped.len()
    }
}
