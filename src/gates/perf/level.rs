//! Which past runs stand for today's level: those since the last step or accepted slowdown.

use std::ops::Range;

use super::report::Shift;
use super::settings::Rule;
use crate::history::comparable::Recorded;
use crate::stats::compare::{Comparison, Observation};
use crate::stats::reading::Scale;
use crate::stats::{quantile, trend};

/// The baseline is the latest whole jobs, until there are this many runs and jobs.
const WINDOW_RUNS: usize = 20;
const WINDOW_JOBS: usize = 5;
/// Under drift, old runs would pass for noise.
const DRIFTING_WINDOW_RUNS: usize = 8;
/// With fewer runs at the level, the level before it tells of the noise.
const SETTLED_RUNS: usize = 5;
pub const JOBS_FOR_A_STEP: usize = 3;
const STEP_ALPHA: f64 = 0.002;
/// A step or drift is at least half the tolerance, and at least this.
const LEAST_SHIFT: f64 = 0.03;

/// Ranges are of runs.
#[derive(Clone, Debug, Default)]
pub struct Level {
    pub current: Range<usize>,
    pub earlier: Range<usize>,
    pub step: Option<Shift>,
    pub drift: Option<Shift>,
}

/// One metric's history. `runs` and `records` match, oldest first, and are not empty.
pub struct History<'a> {
    pub runs: &'a [Observation],
    pub records: &'a [&'a Recorded],
    pub scale: Scale,
    pub rule: &'a Rule,
}

/// The history by job, since a level changes only between jobs.
struct Jobs<'a> {
    history: &'a History<'a>,
    /// Each job's first run, and then the number of runs.
    starts: Vec<usize>,
    points: Vec<f64>,
}

impl History<'_> {
    pub fn level(&self, metric: &str) -> Level {
        let mut jobs = Jobs { history: self, starts: vec![0], points: Vec::new() };
        for job in self.runs.chunk_by(|a, b| a.job == b.job) {
            jobs.starts.push(jobs.starts[jobs.points.len()] + job.len());
            jobs.points.push(quantile::median(job.iter().map(|run| run.reading.value)));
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
        for stretch in
            trend::stretches(&self.points[span.clone()], least_deviation).into_iter().skip(1)
        {
            let (start, end) = (span.start + stretch.start, span.start + stretch.end);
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

    /// The runs of the latest of `jobs`.
    fn window(&self, jobs: Range<usize>, wanted: usize) -> Range<usize> {
        let end = self.starts[jobs.end];
        let is_enough =
            |&job: &usize| end - self.starts[job] >= wanted && jobs.end - job >= WINDOW_JOBS;
        self.starts[jobs.clone().rev().find(is_enough).unwrap_or(jobs.start)]..end
    }

    fn compare(&self, before: Range<usize>, after: Range<usize>) -> Comparison {
        let (before, after) = (&self.history.runs[before], &self.history.runs[after]);
        let level = quantile::median(before.iter().map(|run| run.reading.value));
        Comparison::new(before, after, &[], self.fraction(level, self.history.rule.prior()))
    }

    fn fraction(&self, level: f64, fraction: f64) -> f64 {
        self.history.scale.fraction_of(self.history.scale.undo(level), fraction)
    }

    fn matters(&self, from: f64, to: f64) -> bool {
        let History { scale, rule, .. } = self.history;
        let (from, to) = (scale.undo(from), scale.undo(to));
        (to - from).abs() > rule.floor.max(from.abs() * LEAST_SHIFT.max(rule.tolerance / 2.0))
    }

    fn shift(&self, job: usize, from: f64, to: f64) -> Shift {
        let History { scale, records, .. } = self.history;
        Shift {
            commit: records[self.starts[job]].commit.clone(),
            from: scale.undo(from),
            to: scale.undo(to),
            runs: records.len() - self.starts[job],
        }
    }
}
