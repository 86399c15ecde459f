//! One check's past runs, in the order of their commits and within a bounded size.
//!
//! Start with [`Baseline::add`]. `baseline_file.rs` reads and writes the JSON.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::Summary;
use crate::history::Recorded;
use crate::stats::quantile;

/// How many runs are kept for one device or key. The oldest are dropped first.
pub const MAX_RUNS_OF_KEY: usize = 200;
/// That limit spares the runs of this many of the latest jobs. A check with a file for each of
/// fifty scenes would otherwise keep only four jobs.
const LEAST_JOBS: usize = 40;
/// How many runs are kept in all.
pub const MAX_RUNS: usize = 1000;
/// Past this many samples, the oldest runs are thinned to [`THINNED_SAMPLES`] evenly spaced
/// quantiles. If that is not enough, they are dropped, but [`LEAST_RUNS`] always stay.
pub const MAX_SAMPLES: usize = 2_000_000;
const THINNED_SAMPLES: usize = 2001;
/// Each series also stores its name and unit. So for the limit on samples, a short series counts as
/// this many.
const SERIES_COST: usize = 20;
const LEAST_RUNS: usize = 30;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Baseline {
    /// Oldest first, with each job's runs together.
    pub entries: Vec<Entry>,
}

/// One stored run: what the gate judges by, and what is needed to keep it in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    pub recorded: Recorded,
    pub saved_at: String,
    /// In seconds since 1970. With `parent`, it orders commits that a shallow clone lacks.
    pub commit_time: Option<i64>,
    pub parent: Option<String>,
    /// Frames that were dropped before the run was stored.
    pub warmup_frames: usize,
}

impl Entry {
    fn samples(&self) -> usize {
        self.recorded.run.metrics.values().map(|series| series.values.len().max(SERIES_COST)).sum()
    }

    fn is_ci_run_of(&self, commit: &Option<String>) -> bool {
        self.recorded.from_ci && commit.is_some() && self.recorded.commit == *commit
    }
}

impl Baseline {
    /// Adds the runs of one job, which share their commit, and returns their indices.
    ///
    /// `accepts` has the metric and `up_to` of each `accept` entry in the config. Each run records
    /// which of them have taken effect: those that it needed itself, and those that had taken
    /// effect for the run before it.
    pub fn add(&mut self, mut job: Vec<Entry>, accepts: &[(String, f64)]) -> Range<usize> {
        let Some(first) = job.first() else {
            return 0..0;
        };
        let (position, number) = self.position_of(first);
        for entry in &mut job {
            let own = &mut entry.recorded;
            let mut before = self.entries[..position].iter().rev().map(|old| &old.recorded);
            let previous = before.find(|old| old.matches(own.key.as_deref(), &own.run.environment));
            let inherited = previous.map_or(&[][..], |old| &old.accepted);
            let in_effect = |accept: &&(String, f64)| {
                inherited.contains(accept) || own.accepted.contains(accept)
            };
            (own.accepted, own.job) = (accepts.iter().filter(in_effect).cloned().collect(), number);
        }
        let added = position..position + job.len();
        self.entries.splice(position..position, job);
        self.thin_old_runs(&added);
        self.drop_old_runs(&added);
        let end = self
            .entries
            .iter()
            .rposition(|entry| entry.recorded.job == number)
            .map_or(0, |last| last + 1);
        end.saturating_sub(added.len())..end
    }

    /// Whether CI recorded these very samples for this commit already, as when a job is retried.
    pub fn holds(&self, entry: &Entry) -> bool {
        let is_same = |old: &Entry| {
            old.recorded.key == entry.recorded.key && old.recorded.run == entry.recorded.run
        };
        self.entries.iter().any(|old| old.is_ci_run_of(&entry.recorded.commit) && is_same(old))
    }

    pub fn stats(&self) -> BTreeMap<&str, Summary> {
        Summary::pooled(self.entries.iter().map(|entry| &entry.recorded.run))
    }

    /// The files of the latest job.
    pub fn source(&self) -> String {
        let latest = self.entries.chunk_by(|a, b| a.recorded.job == b.recorded.job).next_back();
        let mut files: Vec<&str> =
            latest.into_iter().flatten().map(|entry| entry.recorded.source.as_str()).collect();
        files.dedup();
        files.join(", ")
    }

    pub fn saved_at(&self) -> &str {
        self.entries.iter().map(|entry| entry.saved_at.as_str()).max().unwrap_or_default()
    }

    /// The index at which `entry` belongs, and its job's number.
    ///
    /// Pipelines finish out of order. So a CI run joins the other runs of its commit, or else goes
    /// before the runs of its child commit, or else is placed by its commit's time.
    fn position_of(&self, entry: &Entry) -> (usize, u64) {
        let fresh =
            self.entries.iter().map(|old| old.recorded.job.saturating_add(1)).max().unwrap_or(1);
        let commit = &entry.recorded.commit;
        if !entry.recorded.from_ci {
            return (self.entries.len(), fresh);
        }
        if let Some(last) = self.entries.iter().rposition(|old| old.is_ci_run_of(commit)) {
            return (last + 1, self.entries[last].recorded.job);
        }
        let is_child =
            |old: &Entry| old.recorded.from_ci && commit.is_some() && old.parent == *commit;
        let is_later = |old: &&Entry| {
            old.recorded.from_ci
                && entry.commit_time.is_some()
                && old.commit_time > entry.commit_time
                && old.recorded.commit != entry.parent
        };
        let by_time =
            || self.entries.len() - self.entries.iter().rev().take_while(is_later).count();
        (self.entries.iter().position(is_child).unwrap_or_else(by_time), fresh)
    }

    /// Thins runs, oldest first, until there are few enough samples. The `added` runs stay whole.
    fn thin_old_runs(&mut self, added: &Range<usize>) {
        let mut samples: usize = self.entries.iter().map(Entry::samples).sum();
        let older = self.entries.iter_mut().enumerate().filter(|(index, _)| !added.contains(index));
        for (_, entry) in older {
            if samples <= MAX_SAMPLES {
                break;
            }
            for series in entry
                .recorded
                .run
                .metrics
                .values_mut()
                .filter(|series| series.values.len() > THINNED_SAMPLES)
            {
                samples -= series.values.len() - THINNED_SAMPLES;
                series.values = quantile::thin(&series.values, THINNED_SAMPLES);
                entry.recorded.thinned = true;
            }
        }
    }

    /// Drops runs, oldest first, until every limit is kept. The `added` runs stay.
    pub(super) fn drop_old_runs(&mut self, added: &Range<usize>) {
        let mut samples: usize = self.entries.iter().map(Entry::samples).sum();
        let mut of_key: HashMap<Option<String>, usize> = HashMap::new();
        for entry in &self.entries {
            *of_key.entry(entry.recorded.describe()).or_default() += 1;
        }
        let jobs = self.entries.chunk_by(|a, b| a.recorded.job == b.recorded.job);
        let old_runs: usize = jobs.rev().skip(LEAST_JOBS).map(<[Entry]>::len).sum();
        let (mut runs, mut indices) = (self.entries.len(), 0..);
        self.entries.retain(|entry| {
            let index = indices.next().unwrap_or_default();
            let is_added = added.contains(&index);
            let alike = of_key.entry(entry.recorded.describe()).or_default();
            let is_surplus = (*alike > MAX_RUNS_OF_KEY && index < old_runs)
                || runs > MAX_RUNS
                || (samples > MAX_SAMPLES && runs > LEAST_RUNS);
            if is_surplus && !is_added {
                (*alike, runs, samples) = (*alike - 1, runs - 1, samples - entry.samples());
            }
            is_added || !is_surplus
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::samples::Series;

    fn entry(commit: &str, time: i64, samples: usize) -> Entry {
        let mut entry = Entry { commit_time: Some(time), ..Entry::default() };
        (entry.recorded.commit, entry.recorded.from_ci) = (Some(commit.to_owned()), true);
        let series = Series { values: vec![16.0; samples], ..Series::default() };
        entry.recorded.run.metrics.insert("frame_ms".to_owned(), series);
        entry
    }

    fn commits(baseline: &Baseline) -> Vec<&str> {
        baseline.entries.iter().filter_map(|entry| entry.recorded.commit.as_deref()).collect()
    }

    #[test]
    fn runs_are_kept_in_the_order_of_their_commits() {
        let mut baseline = Baseline::default();
        let child = Entry { parent: Some("d".to_owned()), ..entry("e", 4, 1) };
        for entry in [
            entry("a", 1, 1),
            entry("c", 3, 1),
            entry("b", 2, 1),
            entry("a", 1, 2),
            child,
            entry("d", 4, 1),
        ] {
            baseline.add(vec![entry], &[]);
        }
        assert_eq!(commits(&baseline), ["a", "a", "b", "c", "d", "e"]);
        assert_eq!(baseline.entries[0].recorded.job, baseline.entries[1].recorded.job);
        assert!(baseline.holds(&entry("a", 1, 2)) && !baseline.holds(&entry("b", 2, 2)));
    }

    #[test]
    fn a_busy_device_does_not_push_out_a_rare_one() {
        let mut rare = entry("rare", 0, 1);
        rare.recorded.key = Some("console".to_owned());
        let mut baseline = Baseline { entries: vec![rare] };
        for time in 1..=MAX_RUNS_OF_KEY + 5 {
            baseline.add(vec![entry(&time.to_string(), time as i64, 1)], &[]);
        }
        assert_eq!(baseline.entries.len(), MAX_RUNS_OF_KEY + 1);
        assert_eq!(commits(&baseline)[..2], ["rare", "6"]);
    }

    #[test]
    fn old_runs_are_thinned_before_any_is_dropped() {
        let mut baseline = Baseline::default();
        for (time, samples) in [(1, 9000), (2, 9000), (3, MAX_SAMPLES - 12_000)] {
            baseline.add(vec![entry(&time.to_string(), time, samples)], &[]);
        }
        let sizes: Vec<usize> = baseline.entries.iter().map(Entry::samples).collect();
        assert_eq!(sizes, [THINNED_SAMPLES, 9000, MAX_SAMPLES - 12_000]);
    }
}
