//! Turning newly read runs into entries of a baseline.

use crate::config::Check;
use crate::error::Result;
use crate::gates::perf::sample_files::Loaded;
use crate::git::lineage;
use crate::history::{self, Entry, Recorded};
use crate::job::Context;

/// The runs of one job, which are stored together.
pub struct NewRuns {
    pub loaded: Loaded,
    pub commit: Option<String>,
    pub from_ci: bool,
    /// The metric and `up_to` of each `accept` entry that let these runs pass. The history starts a
    /// new level there.
    pub accepted: Vec<(String, f64)>,
}

impl NewRuns {
    pub fn into_entries(self, context: &Context, check: &Check) -> Result<Vec<Entry>> {
        let stamp = context
            .git
            .as_ref()
            .zip(self.commit.as_deref())
            .map(|(git, commit)| lineage::stamp(git, commit));
        let stamp = stamp.transpose()?.flatten();
        let saved_at = history::now();
        let entry = |(run, source)| Entry {
            recorded: Recorded {
                run,
                source,
                job: 0,
                commit: self.commit.clone(),
                from_ci: self.from_ci,
                key: check.key.clone(),
                accepted: self.accepted.clone(),
                thinned: false,
            },
            saved_at: saved_at.clone(),
            commit_time: stamp.as_ref().map(|stamp| stamp.time),
            parent: stamp.as_ref().and_then(|stamp| stamp.first_parent.clone()),
            warmup_frames: check.warmup_frames,
        };
        Ok(self.loaded.runs.into_iter().zip(self.loaded.sources).map(entry).collect())
    }
}
