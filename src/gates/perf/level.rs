//! Chooses the past runs that a metric is compared with. Start at [`MetricHistory::level`].
//!
//! A game gets slower and faster over its history, so old runs are no baseline for today's. The
//! history is cut at each lasting step and each accepted slowdown, and the latest runs after the
//! last cut are the baseline.

use std::ops::Range;

use super::report::Shift;
use super::settings::Rule;
use crate::history::comparable::Recorded;
use crate::stats::compare::{Comparison, Observation};
use crate::stats::scale::Scale;
use crate::stats::{quantile, trend};

/// The baseline takes whole jobs, newest first, until it has at least this many runs and jobs.
const WINDOW_RUNS: usize = 20;
const WINDOW_JOBS: usize = 5;
/// When the metric drifts, fewer runs are taken, since the drift would be mistaken for noise.
const DRIFTING_WINDOW_RUNS: usize = 8;
/// Just after a step, with fewer runs than this, the runs before the step help to measure the noise.
const SETTLED_RUNS: usize = 5;
pub const JOBS_FOR_A_STEP: usize = 3;
const STEP_ALPHA: f64 = 0.002;
/// A step or drift is at least half the tolerance, and at least this.
const LEAST_SHIFT: f64 = 0.03;

/// The ranges are indices into the metric's past runs.
#[derive(Clone, Debug, Default)]
pub struct Level {
    /// The baseline.
    pub current: Range<usize>,
    /// Runs from before the last step, if they are needed to measure the noise.
    pub earlier: Range<usize>,
    pub step: Option<Shift>,
    pub drift: Option<Shift>,
}

/// One metric's history. `runs` and `records` match, oldest first, and are not empty.
pub struct MetricHistory<'a> {
    pub runs: &'a [Observation],
    pub records: &'a [&'a Recorded],
    pub scale: Scale,
    pub rule: &'a Rule,
}

/// The history by job, since a level changes only between jobs.
struct Jobs<'a> {
    history: &'a MetricHistory<'a>,
    /// Each job's first run, and then the number of runs.
    starts: Vec<usize>,
    /// Each job's median run.
    points: Vec<f64>,
}

impl MetricHistory<'_> {
    pub fn level(&self, metric: &str) -> Level {
        let mut jobs = Jobs { history: self, starts: vec![0], points: Vec::new() };
        for job in self.runs.chunk_by(|a, b| a.job == b.job) {
            jobs.starts.push(jobs.starts[jobs.points.len()] + job.len());
            jobs.points.push(quantile::median(job.iter().map(|run| run.estimate.value)));
        }
        let end = jobs.points.len();
        let mut starts = vec![0];
        for accepted in (1..end).filter(|&job| jobs.begins_accepted(job, metric)).chain([end]) {
            starts.extend(jobs.steps(starts[starts.len() - 1]..accepted));
            starts.push(accepted);
        }
        starts.pop();
        let start = starts.pop().unwrap_or(0);
        let before = starts.pop().map(|previous| jobs.window(previous..start, WINDOW_RUNS));
        let drift = jobs.drift(start);
        let wanted = if drift.is_some() { DRIFTING_WINDOW_RUNS } else { WINDOW_RUNS };
        let current = jobs.window(start..end, wanted);
        let step = before.clone().map(|before| {
            let after = jobs.starts[start]..jobs.starts[end.min(start + WINDOW_JOBS)];
            let comparison = jobs.compare(before, after);
            jobs.shift(start, comparison.base.level, comparison.new.level)
        });
        let earlier = before.filter(|_| current.len() < SETTLED_RUNS).unwrap_or_default();
        Level { current, earlier, step, drift }
    }
}

impl Jobs<'_> {
    /// Whether `job` is the first to use an `accept` entry for the metric.
    fn begins_accepted(&self, job: usize, metric: &str) -> bool {
        let accepted = |job: usize| &self.history.records[self.starts[job]].accepted;
        let covers = |name: &str| name == metric || self.history.rule.derived_from == Some(name);
        accepted(job).iter().any(|entry| covers(&entry.0) && !accepted(job - 1).contains(entry))
    }

    /// The jobs within `span` at which a lasting step begins.
    fn steps(&self, span: Range<usize>) -> Vec<usize> {
        let least_deviation =
            self.fraction(self.points[span.start], 0.4 * self.history.rule.prior());
        let mut steps = Vec::new();
        for segment in
            trend::segments(&self.points[span.clone()], least_deviation).into_iter().skip(1)
        {
            let (start, end) = (span.start + segment.start, span.start + segment.end);
            let after = self.starts[start]..self.starts[end];
            if !(end - start >= JOBS_FOR_A_STEP || (end - start == 2 && after.len() >= 4)) {
                continue;
            }
            let level = steps.last().copied().unwrap_or(span.start);
            let comparison = self.compare(self.window(level..start, WINDOW_RUNS), after);
            let (low, high) = comparison.bounds(STEP_ALPHA);
            let near = level.max(start.saturating_sub(WINDOW_JOBS))..end.min(start + WINDOW_JOBS);
            if (low > 0.0 || high < 0.0)
                && self.matters(comparison.base.level, comparison.new.level)
                && trend::is_abrupt(&self.points[near.clone()], start - near.start)
            {
                steps.push(start);
            }
        }
        steps
    }

    fn drift(&self, start: usize) -> Option<Shift> {
        let rise = trend::rise(&self.points[start..])?;
        self.matters(rise.from, rise.to).then(|| self.shift(start + rise.start, rise.from, rise.to))
    }

    /// The runs of the latest of `jobs`: at least `wanted` runs, if there are so many.
    fn window(&self, jobs: Range<usize>, wanted: usize) -> Range<usize> {
        let end = self.starts[jobs.end];
        let is_enough =
            |&job: &usize| end - self.starts[job] >= wanted && jobs.end - job >= WINDOW_JOBS;
        self.starts[jobs.clone().rev().find(is_enough).unwrap_or(jobs.start)]..end
    }

    fn compare(&self, before: Range<usize>, after: Range<usize>) -> Comparison {
        let (before, after) = (&self.history.runs[before], &self.history.runs[after]);
        let level = quantile::median(before.iter().map(|run| run.estimate.value));
        Comparison::new(before, after, &[], self.fraction(level, self.history.rule.prior()))
    }

    fn fraction(&self, level: f64, fraction: f64) -> f64 {
        self.history.scale.fraction_of(self.history.scale.undo(level), fraction)
    }

    /// Whether a shift between two levels, given on the scale, is large enough to report.
    fn matters(&self, from: f64, to: f64) -> bool {
        let MetricHistory { scale, rule, .. } = self.history;
        let (from, to) = (scale.undo(from), scale.undo(to));
        (to - from).abs() > rule.floor.max(from.abs() * LEAST_SHIFT.max(rule.tolerance / 2.0))
    }

    fn shift(&self, job: usize, from: f64, to: f64) -> Shift {
        let MetricHistory { scale, records, .. } = self.history;
        Shift {
            commit: records[self.starts[job]].commit.clone(),
            from: scale.undo(from),
            to: scale.undo(to),
            runs: records.len() - self.starts[job],
        }
    }
}
