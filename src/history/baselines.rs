//! The baselines in a [`Store`]: one file for each check, named after it.

use std::ops::Range;

use super::{Baseline, Entry, Store};
use crate::config::{Check, Name};
use crate::error::{Code, Result};

pub struct Baselines<'a> {
    pub(super) store: &'a Store,
    /// The baselines' folder within the store, with a trailing slash.
    folder: &'static str,
}

/// What happens to the runs that a baseline holds already.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Saving {
    Replace,
    Append,
    /// Like `Append`, but a run that is there already is not added again. CI records this way,
    /// because a retried job may find the same sample files.
    Record,
}

/// The result of [`Baselines::save`].
pub struct SavedBaseline {
    pub baseline: Baseline,
    /// How many runs that CI had recorded were lost to [`Saving::Replace`].
    pub replaced_ci_runs: usize,
}

impl<'a> Baselines<'a> {
    /// For the store that the config names, which holds other history too.
    pub fn in_history(store: &'a Store) -> Self {
        Self { store, folder: "baselines/" }
    }

    /// For the folder that `--dir` names, which holds the baselines directly.
    pub fn in_own_folder(store: &'a Store) -> Self {
        Self { store, folder: "" }
    }

    /// The names of the stored baselines, sorted.
    pub fn names(&self) -> Result<Vec<Name>> {
        self.store.names_in(self.folder)
    }

    /// Where the baseline `name` is, for messages.
    pub fn describe(&self, name: &Name) -> String {
        self.store.describe(&self.file(name))
    }

    /// The baseline to judge `check` against.
    ///
    /// If `warmup_frames` has been raised since a run was stored, the run still starts with frames
    /// that new runs lack. Those are dropped here. A thinned run has lost the order of its frames,
    /// and is used as it is.
    pub fn load(&self, check: &Check) -> Result<Option<Baseline>> {
        let Some(mut baseline) = self.load_as_stored(&check.name)? else {
            return Ok(None);
        };
        baseline.entries.retain_mut(|entry| {
            let more = check.warmup_frames.saturating_sub(entry.warmup_frames);
            entry.recorded.thinned || entry.recorded.run.drop_warmup(more).is_ok()
        });
        Ok(Some(baseline))
    }

    pub fn load_as_stored(&self, name: &Name) -> Result<Option<Baseline>> {
        self.store.read(&self.file(name))?.map(|bytes| self.parse(name, &bytes)).transpose()
    }

    /// Stores the runs of one job.
    pub fn save(
        &self,
        check: &Check,
        mut runs: Vec<Entry>,
        saving: Saving,
    ) -> Result<SavedBaseline> {
        let accepts = check.accept_limits();
        let mut saved = SavedBaseline { baseline: Baseline::default(), replaced_ci_runs: 0 };
        let mut added: Range<usize> = 0..0;
        self.store.update(&self.file(&check.name), |old| {
            // This closure runs again if another job wrote first. The new runs are then taken back
            // out of the failed attempt, because a copy of a large capture would double the memory.
            runs.extend(saved.baseline.entries.drain(added.clone()));
            saved = self.starting_point(&check.name, old, saving)?;
            runs.retain(|run| saving != Saving::Record || !saved.baseline.holds(run));
            added = saved.baseline.add(std::mem::take(&mut runs), &accepts);
            saved.baseline.to_json()
        })?;
        Ok(saved)
    }

    /// The baseline that new runs are added to, given the stored file.
    fn starting_point(
        &self,
        name: &Name,
        stored: Option<Vec<u8>>,
        saving: Saving,
    ) -> Result<SavedBaseline> {
        let stored = stored.map_or(Ok(Baseline::default()), |bytes| self.parse(name, &bytes));
        if saving != Saving::Replace {
            return Ok(SavedBaseline { baseline: stored?, replaced_ci_runs: 0 });
        }
        // Users repair a damaged baseline by replacing it, so a file that cannot be parsed is no
        // error here. A file from a newer playcal-ci is still refused, because it is not damaged.
        let replaced_ci_runs = match stored {
            Ok(old) => old.entries.iter().filter(|entry| entry.recorded.from_ci).count(),
            Err(error) if error.code() == Code::FormatVersion => return Err(error),
            Err(_) => 0,
        };
        Ok(SavedBaseline { baseline: Baseline::default(), replaced_ci_runs })
    }

    pub(super) fn parse(&self, name: &Name, bytes: &[u8]) -> Result<Baseline> {
        Baseline::parse(bytes).map_err(|error| error.in_file(self.describe(name)))
    }

    pub fn file(&self, name: &Name) -> String {
        format!("{}{name}.json", self.folder)
    }
}
