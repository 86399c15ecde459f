//! What a metric is judged from: its samples in each run, and what is known about that run.

use crate::history::comparable::Recorded;
use crate::input::samples::Run;

/// A run of either side, with where it came from.
#[derive(Clone, Copy)]
pub struct SourcedRun<'a> {
    pub run: &'a Run,
    /// The run's file. Empty for the runs of a `measure` check.
    pub source: &'a str,
    /// The history's record. `None` for a new run, and for both sides of a `measure` check.
    pub record: Option<&'a Recorded>,
    /// The run's place on its side, from 0. Paired runs have the same number.
    pub number: usize,
    /// The logarithm of the time that the check's `control` took in this run.
    pub control: Option<f64>,
}

impl SourcedRun<'_> {
    /// All runs without a record count as one job.
    pub fn job(&self) -> u64 {
        self.record.map_or(0, |record| record.job)
    }

    /// What messages call the run.
    pub fn name(&self) -> String {
        match self.source {
            "" => format!("run {}", self.number + 1),
            file => file.to_owned(),
        }
    }
}

/// One metric's samples in one run.
#[derive(Clone, Copy)]
pub struct RunSamples<'a> {
    /// In the order measured, and never empty.
    pub values: &'a [f64],
    pub of: SourcedRun<'a>,
}

/// One metric's samples in every run that has them.
#[derive(Clone, Default)]
pub struct MetricRuns<'a> {
    /// Oldest first.
    pub base: Vec<RunSamples<'a>>,
    pub new: Vec<RunSamples<'a>>,
    pub origin: Origin,
    /// Whether a new capture looks broken, so that the metric must not pass. A warning says how.
    pub is_implausible: bool,
    /// Set when the baseline is that of a vanished metric with this name, on the guess that it was
    /// renamed. A guess must not fail a build.
    pub guessed_old_name: Option<String>,
}

/// What the new runs are of, which decides how they are compared with the baseline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    /// A change that is not yet on the branch that the history follows.
    #[default]
    PullRequest,
    /// The next job of the history itself.
    DefaultBranch,
    /// Base and head ran in turns on one machine, for at most this many pairs.
    Pairs(usize),
}

impl<'a> MetricRuns<'a> {
    /// The same without the runs that have fewer than `least` samples. `None` if that leaves no new
    /// run, or for a history alone, no run at all.
    pub fn with_at_least(&self, least: usize) -> Option<Self> {
        let mut runs = self.clone();
        runs.retain(|run| run.values.len() >= least);
        let is_usable =
            if self.new.is_empty() { !runs.base.is_empty() } else { !runs.new.is_empty() };
        is_usable.then_some(runs)
    }

    /// Drops the runs for which `keep` is false. A paired run is dropped with its partner, unless
    /// no pair would be left: then the new runs stay, so that a budget can be judged.
    pub fn retain(&mut self, keep: impl Fn(&RunSamples) -> bool) {
        self.base.retain(&keep);
        self.new.retain(&keep);
        if matches!(self.origin, Origin::Pairs(_)) {
            let has = |side: &[RunSamples], run: &RunSamples| {
                side.iter().any(|other| other.of.number == run.of.number)
            };
            self.base.retain(|run| has(&self.new, run));
            self.new.retain(|run| self.base.is_empty() || has(&self.base, run));
        }
    }
}

/// The runs of the latest `count` jobs. `job_of` gives a run's job.
pub fn latest_jobs<T>(runs: &[T], count: usize, job_of: impl Fn(&T) -> u64) -> &[T] {
    let jobs = runs.chunk_by(|a, b| job_of(a) == job_of(b));
    &runs[runs.len() - jobs.rev().take(count).map(<[T]>::len).sum::<usize>()..]
}
