//! Repairing the history: joining two histories, and dropping a commit's runs.
//!
//! Each repair is one atomic update of the [`Store`], so a kill leaves the old state or the new one.
//! Only a merge takes two updates, and it can safely be repeated.

use std::collections::BTreeSet;

use super::{Baseline, Baselines, Entry, SizeHistory, Store};
use crate::config::Name;
use crate::error::{Code, Error, Result};
use crate::words::listed;

/// A commit whose runs are to be dropped.
pub struct CommitToDrop {
    /// What the user typed.
    pub revision: String,
    /// The commit that git knows by that name. A commit that was squashed or rebased away is
    /// unknown to git, and is matched by the start of its id instead.
    pub id: Option<String>,
}

impl CommitToDrop {
    /// Git's own minimum for the start of an id.
    const MIN_PREFIX: usize = 4;

    /// The one of the `stored` commits that is meant, if any.
    fn find_among<'a>(&self, stored: impl Iterator<Item = &'a str>) -> Result<Option<String>> {
        let prefix = self.revision.to_ascii_lowercase();
        let is_meant = |commit: &&str| match &self.id {
            Some(id) => commit == id,
            None => prefix.len() >= Self::MIN_PREFIX && commit.starts_with(&prefix),
        };
        let found: BTreeSet<&str> = stored.filter(is_meant).collect();
        if found.len() > 1 {
            let message = format!("`{}` is the start of {}", self.revision, listed(found, 3));
            return Err(Error::new(Code::Usage, message).with_hint("Give more of the commit's id."));
        }
        Ok(found.first().map(|&commit| commit.to_owned()))
    }
}

/// How many runs or builds a repair dropped, and how many are left.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dropped {
    pub dropped: usize,
    pub left: usize,
}

impl Baselines<'_> {
    /// Drops the runs of `commit`. A baseline with no run left is removed.
    pub fn drop_commit(&self, name: &Name, commit: &CommitToDrop) -> Result<Dropped> {
        self.edit(name, |baseline| {
            let before = baseline.entries.len();
            let stored = baseline.entries.iter().filter_map(|it| it.recorded.commit.as_deref());
            if let Some(commit) = commit.find_among(stored)? {
                baseline.entries.retain(|entry| entry.recorded.commit.as_ref() != Some(&commit));
            }
            let left = baseline.entries.len();
            Ok(Dropped { dropped: before - left, left })
        })
    }

    /// Puts the runs of `old` before those of `new`, and then removes `old`.
    pub fn merge(&self, old: &Name, new: &Name) -> Result<()> {
        merge_and_remove(self.store, &self.file(old), |bytes| {
            let earlier = self.parse(old, bytes)?;
            self.edit(new, |baseline| {
                baseline.prepend(&earlier);
                Ok(())
            })
        })
    }

    /// Applies `change` to the stored baseline, which counts as empty if there is none.
    fn edit<T: Default>(
        &self,
        name: &Name,
        change: impl Fn(&mut Baseline) -> Result<T>,
    ) -> Result<T> {
        let mut result = T::default();
        self.store.update_or_remove(&self.file(name), |stored| {
            let parsed = stored.as_ref().map(|bytes| self.parse(name, bytes)).transpose()?;
            let before = parsed.unwrap_or_default();
            let mut baseline = before.clone();
            result = change(&mut baseline)?;
            if baseline == before {
                return Ok(stored);
            }
            (!baseline.entries.is_empty()).then(|| baseline.to_json()).transpose()
        })?;
        Ok(result)
    }
}

impl Baseline {
    /// Adds the runs of `earlier` at the start. A run that is here already is not added again, so
    /// that a merge which was killed half-way can be repeated.
    fn prepend(&mut self, earlier: &Self) {
        let is_here = |entry: &Entry| {
            let is_same = |own: &Entry| {
                (&own.saved_at, &own.recorded.commit) == (&entry.saved_at, &entry.recorded.commit)
                    && own.recorded.run == entry.recorded.run
            };
            self.entries.iter().any(is_same)
        };
        let mut added: Vec<Entry> =
            earlier.entries.iter().filter(|it| !is_here(it)).cloned().collect();
        // Both baselines count their jobs from 1, and runs with one number would pass for one job.
        let last_job = self.entries.iter().map(|entry| entry.recorded.job).max().unwrap_or(0);
        for entry in &mut added {
            entry.recorded.job = entry.recorded.job.saturating_add(last_job).saturating_add(1);
        }
        self.entries.splice(0..0, added);
        self.drop_old_runs(&(0..0));
    }
}

impl SizeHistory {
    /// Drops the build of `commit`. A history with no build left is removed.
    pub fn drop_commit(store: &Store, name: &Name, commit: &CommitToDrop) -> Result<Dropped> {
        let mut result = Dropped::default();
        Self::edit(store, name, |history| {
            let before = history.builds.len();
            let found = commit.find_among(history.builds.iter().map(|it| it.commit.as_str()))?;
            history.builds.retain(|build| Some(&build.commit) != found.as_ref());
            result = Dropped { dropped: before - history.builds.len(), left: history.builds.len() };
            Ok(())
        })?;
        Ok(result)
    }

    /// Puts the builds of `old` before those of `new`, and then removes `old`. Where both have a
    /// commit, the build of `new` is kept.
    pub fn merge(store: &Store, old: &Name, new: &Name) -> Result<()> {
        let file = Self::file(old);
        merge_and_remove(store, &file, |bytes| {
            let earlier = Self::parse(bytes).map_err(|it| it.in_file(store.describe(&file)))?;
            Self::edit(store, new, |history| {
                let mut added = earlier.builds.clone();
                added.retain(|build| history.builds.iter().all(|own| own.commit != build.commit));
                history.builds.splice(0..0, added);
                Ok(())
            })
        })
    }

    fn edit(
        store: &Store,
        name: &Name,
        mut change: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let file = Self::file(name);
        store.update_or_remove(&file, |stored| {
            let parsed = Self::parse_if_present(stored);
            let mut history = parsed.map_err(|error| error.in_file(store.describe(&file)))?;
            change(&mut history)?;
            (!history.builds.is_empty()).then(|| history.to_json()).transpose()
        })
    }
}

/// Passes the content of `file` to `merge`, and then removes the file. CI may record into the file
/// meanwhile. Then it is not removed, but merged once more.
fn merge_and_remove(store: &Store, file: &str, merge: impl Fn(&[u8]) -> Result<()>) -> Result<()> {
    while let Some(merged) = store.read(file)? {
        merge(&merged)?;
        store.update_or_remove(file, |now| Ok(now.filter(|now| *now != merged)))?;
    }
    Ok(())
}
