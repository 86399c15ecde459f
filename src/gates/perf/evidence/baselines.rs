//! Where baselines are kept, and putting runs there.

use chrono::{SecondsFormat, Utc};

use super::samples::Loaded;
use crate::config::Check;
use crate::console;
use crate::error::{Code, Result};
use crate::git::lineage;
use crate::history::Recorded;
use crate::history::{Baseline, Entry, Store};
use crate::job::Context;
use crate::words::count;

/// The baselines within a store.
pub struct Baselines<'a> {
    store: &'a Store,
    folder: &'static str,
}

/// Runs to store together.
pub struct Job {
    pub loaded: Loaded,
    pub commit: Option<String>,
    pub from_ci: bool,
    /// The `accept` entries that these runs needed, and whose level they therefore begin.
    pub accepted: Vec<(String, f64)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Saving {
    Replace,
    Append,
    /// Append what a retried job has not stored already.
    Record,
}

impl<'a> Baselines<'a> {
    pub fn in_history(store: &'a Store) -> Self {
        Self { store, folder: "baselines/" }
    }

    /// For a store that is itself the baselines' folder.
    pub fn whole(store: &'a Store) -> Self {
        Self { store, folder: "" }
    }

    pub fn describe(&self, check: &Check) -> String {
        self.store.describe(&self.file(check))
    }

    /// Runs that were stored with a shorter warm-up than today's lose the difference.
    pub fn load(&self, check: &Check) -> Result<Option<Baseline>> {
        let Some(mut baseline) = self.load_as_stored(check)? else {
            return Ok(None);
        };
        baseline.entries.retain_mut(|entry| {
            let more = check.warmup_frames.saturating_sub(entry.warmup_frames);
            entry.thinned || entry.recorded.run.drop_warmup(more).is_ok()
        });
        Ok(Some(baseline))
    }

    pub fn load_as_stored(&self, check: &Check) -> Result<Option<Baseline>> {
        self.store.read(&self.file(check))?.map(|bytes| self.parse(check, &bytes)).transpose()
    }

    /// Returns the baseline as it now is.
    pub fn save(
        &self,
        context: &Context,
        check: &Check,
        job: Job,
        saving: Saving,
    ) -> Result<Baseline> {
        let mut entries = job.into_entries(context, check)?;
        let mut replaced = 0;
        let mut saved: Option<(Baseline, std::ops::Range<usize>)> = None;
        self.store.update(&self.file(check), |old| {
            // After a lost race the runs are taken back, since copies could double a large capture.
            if let Some((mut baseline, added)) = saved.take() {
                entries = baseline.entries.drain(added).collect();
            }
            let mut baseline = match (old.map(|bytes| self.parse(check, &bytes)), saving) {
                (Some(Err(error)), Saving::Replace) if error.code() == Code::FormatVersion => {
                    return Err(error);
                }
                (Some(old), Saving::Replace) => {
                    replaced = old.map_or(0, |old| {
                        old.entries.iter().filter(|it| it.recorded.from_ci).count()
                    });
                    Baseline::default()
                }
                (None, _) => Baseline::default(),
                (Some(old), _) => old?,
            };
            entries.retain(|entry| saving != Saving::Record || !baseline.holds(entry));
            let added = baseline.add(std::mem::take(&mut entries), &standing(check));
            saved.insert((baseline, added)).0.to_json()
        })?;
        if replaced > 0 {
            let runs = count(replaced, "run");
            console::warn(&format!(
                "this replaced {runs} that CI had recorded; --append adds to them"
            ));
        }
        Ok(saved.map(|(baseline, _)| baseline).unwrap_or_default())
    }

    fn parse(&self, check: &Check, bytes: &[u8]) -> Result<Baseline> {
        Baseline::parse(bytes).map_err(|error| error.in_file(self.describe(check)))
    }

    fn file(&self, check: &Check) -> String {
        format!("{}{}.json", self.folder, check.name)
    }
}

fn standing(check: &Check) -> Vec<(String, f64)> {
    check.accept.iter().map(|entry| (entry.metric.clone(), entry.up_to.0)).collect()
}

impl Job {
    fn into_entries(self, context: &Context, check: &Check) -> Result<Vec<Entry>> {
        let stamp = context
            .git
            .as_ref()
            .zip(self.commit.as_deref())
            .map(|(git, commit)| lineage::stamp(git, commit));
        let stamp = stamp.transpose()?.flatten();
        let saved_at = Utc::now().to_rfc3339_opts(SecondsFormat::Secs, true);
        let entry = |(run, source)| Entry {
            recorded: Recorded {
                run,
                job: 0,
                commit: self.commit.clone(),
                from_ci: self.from_ci,
                key: check.key.clone(),
                accepted: self.accepted.clone(),
            },
            source,
            saved_at: saved_at.clone(),
            commit_time: stamp.as_ref().map(|stamp| stamp.time),
            parent: stamp.as_ref().and_then(|stamp| stamp.first_parent.clone()),
            warmup_frames: check.warmup_frames,
            thinned: false,
        };
        Ok(self.loaded.runs.into_iter().zip(self.loaded.sources).map(entry).collect())
    }
}
