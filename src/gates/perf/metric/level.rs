//! Chooses the past runs that a metric is compared with. Start at [`MetricHistory::level`].
//!
//! A game gets slower and faster over its history, so old runs are no baseline for today's. The
//! history is cut at each lasting step and each accepted slowdown, and the latest runs after the
//! last cut are the baseline. A step for the worse stays an open regression until a later level
//! undoes it, or an `accept` entry takes effect.

use std::ops::Range;

use super::samples::RunSamples;
use crate::gates::perf::report::{Shift, StepStatus};
use crate::gates::perf::settings::Rule;
use crate::stats::compare::{Comparison, Observation};
use crate::stats::scale::Scale;
use crate::stats::{quantile, trend};

/// The baseline takes whole jobs, newest first, until it has at least this many runs and jobs.
const WINDOW_RUNS: usize = 20;
const WINDOW_JOBS: usize = 5;
/// When the metric drifts, fewer runs are taken, since the drift would be mistaken for noise.
const DRIFTING_WINDOW_RUNS: usize = 8;
/// Just after a step, with fewer jobs than this, the runs before the step help to measure the noise.
const SETTLED_JOBS: usize = 8;
/// Two jobs in a row often get the same slow kind of machine, which looks like a slowdown. So a new
/// level must last for this many jobs before it counts as a step.
pub const JOBS_FOR_A_STEP: usize = 3;
/// The chance of taking noise for a step.
const STEP_ALPHA: f64 = 0.002;
/// A streak of jobs on slow machines, or with missed vsyncs, changes a figure by at most this
/// factor. A larger change is a step without a test for streaks.
const MAX_STREAK_FACTOR: f64 = 2.5;
/// A step or a drift is reported only if it exceeds half the tolerance, and also this fraction.
const LEAST_SHIFT: f64 = 0.03;

/// The level at which the metric stands now, and how it got there. The ranges are indices into the
/// metric's past runs.
#[derive(Clone, Debug, Default)]
pub struct CurrentLevel {
    /// The baseline.
    pub current: Range<usize>,
    /// Runs from before the last step, if they are needed to measure the noise.
    pub earlier: Range<usize>,
    /// Oldest first.
    pub steps: Vec<Shift>,
    pub drift: Option<Shift>,
}

/// One metric's history.
pub struct MetricHistory<'a> {
    /// The past runs, oldest first. There is at least one.
    pub runs: &'a [RunSamples<'a>],
    /// The figure of each of `runs` on `scale`.
    pub past: &'a [Observation],
    /// The figures of the job that is being added to the history, if one is. It can confirm a
    /// step or show a fix, but is never part of the baseline.
    pub next_job: &'a [Observation],
    pub scale: Scale,
    pub rule: &'a Rule,
}

/// The history by job, since a level changes only between jobs.
struct JobSeries<'a> {
    history: &'a MetricHistory<'a>,
    /// The past runs, and then those of the next job.
    figures: Vec<Observation>,
    /// The index of each job's first run, and then the number of runs.
    starts: Vec<usize>,
    /// Each job's median run.
    points: Vec<f64>,
    /// How many of the jobs are past ones.
    past_jobs: usize,
}

/// A job at which a new level begins.
#[derive(Clone, Copy)]
struct Cut {
    job: usize,
    is_accepted: bool,
}

impl MetricHistory<'_> {
    pub fn level(&self) -> CurrentLevel {
        let jobs = JobSeries::new(self);
        let cuts = jobs.cuts();
        let start = cuts.last().map_or(0, |cut| cut.job);
        let drift = jobs.drift(start);
        let wanted = if drift.is_some() { DRIFTING_WINDOW_RUNS } else { WINDOW_RUNS };
        let current = jobs.window(start..jobs.past_jobs, wanted);
        let earlier = match jobs.past_jobs - start < SETTLED_JOBS {
            true => {
                jobs.window(cuts.iter().rev().nth(1).map_or(0, |cut| cut.job)..start, WINDOW_RUNS)
            }
            false => 0..0,
        };
        CurrentLevel { current, earlier, steps: jobs.steps(&cuts), drift }
    }
}

impl<'a> JobSeries<'a> {
    fn new(history: &'a MetricHistory<'a>) -> Self {
        let (mut figures, mut starts, mut points) = (Vec::new(), vec![0], Vec::new());
        let next_job = Some(history.next_job).filter(|runs| !runs.is_empty());
        for job in history.past.chunk_by(|a, b| a.job == b.job).chain(next_job) {
            figures.extend_from_slice(job);
            starts.push(figures.len());
            points.push(quantile::median(job.iter().map(|run| run.estimate.value)));
        }
        let past_jobs = points.len() - usize::from(next_job.is_some());
        Self { history, figures, starts, points, past_jobs }
    }

    fn cuts(&self) -> Vec<Cut> {
        let mut cuts: Vec<Cut> = Vec::new();
        let accepted = (1..self.past_jobs).filter(|&job| self.first_uses_accept(job));
        for end in accepted.chain([self.points.len()]) {
            let start = cuts.last().map_or(0, |cut| cut.job);
            cuts.extend(
                self.find_steps(start..end).into_iter().map(|job| Cut { job, is_accepted: false }),
            );
            cuts.push(Cut { job: end, is_accepted: true });
        }
        // The last one only marks the end.
        cuts.pop();
        cuts
    }

    /// Whether `job` is the first to use an `accept` entry for the metric.
    fn first_uses_accept(&self, job: usize) -> bool {
        let accepted = |job: usize| {
            self.history.runs[self.starts[job]].of.record.map_or(&[][..], |record| &record.accepted)
        };
        let is_new = |entry: &&(String, f64)| !accepted(job - 1).contains(entry);
        accepted(job)
            .iter()
            .filter(is_new)
            .any(|entry| self.history.rule.accepted_as.contains(&entry.0))
    }

    /// The jobs within `span` at which a lasting step begins.
    fn find_steps(&self, span: Range<usize>) -> Vec<usize> {
        let least_noise =
            self.fraction(self.points[span.start], 0.4 * self.history.rule.prior_deviation());
        let noise = trend::noise(&self.points[span.clone()]).max(least_noise);
        // One job on an unusually fast or slow machine could split a level in two, or hide a step
        // beside it. So single outliers are smoothed away first.
        let smooth = trend::without_spikes(&self.points[span.clone()]);
        let mut steps: Vec<usize> = Vec::new();
        for segment in trend::segments(&smooth, noise).into_iter().skip(1) {
            let level_start = steps.last().copied().unwrap_or(span.start);
            let candidate = span.start + segment.start..span.start + segment.end;
            let near = (level_start - span.start).max(segment.start.saturating_sub(WINDOW_JOBS))
                ..segment.end.min(segment.start + WINDOW_JOBS);
            if segment.len() >= JOBS_FOR_A_STEP
                && trend::is_abrupt(&smooth[near.clone()], segment.start - near.start)
            {
                steps.extend(self.confirm_step(level_start, candidate));
            }
        }
        steps
    }

    /// Tests whether the `candidate` jobs differ, clearly and for long enough, from the level that
    /// began at the job `level_start`. If so, returns the first job at the new level.
    fn confirm_step(&self, level_start: usize, candidate: Range<usize>) -> Option<usize> {
        let before = self.window(level_start..candidate.start, WINDOW_RUNS);
        let comparison =
            self.compare(before.clone(), self.starts[candidate.start]..self.starts[candidate.end]);
        let (from, to) = (comparison.base.level, comparison.new.level);
        let (low, high) = comparison.bounds(STEP_ALPHA);
        let is_at_new_level =
            |job: &usize| (self.points[*job] - to).abs() < (to - from).abs() / 2.0;
        let lasted = candidate.clone().filter(is_at_new_level).count();

        let earlier =
            (level_start..candidate.start).filter(|&job| before.contains(&self.starts[job]));
        let (earlier_jobs, seen_before) =
            (earlier.clone().count(), earlier.filter(is_at_new_level).count());
        let first = candidate.clone().find(is_at_new_level)?;

        // Hosted runners come in a few speeds, and several jobs in a row on one kind look just like
        // a step. So the new level must be one that the earlier jobs seldom or never had.
        let is_no_streak = if self.history.scale.is_logarithmic()
            && (to - from).abs() > MAX_STREAK_FACTOR.ln()
        {
            true
        } else if to < from {
            // Once a gain is the baseline, any job at the old speed fails. So it counts only if no
            // earlier job was this fast, and no later job went back to the old speed.
            let came_back = (first..candidate.end).any(|job| self.points[job] > from.midpoint(to));
            earlier_jobs >= JOBS_FOR_A_STEP && seen_before == 0 && !came_back
        } else {
            (seen_before as f64 / earlier_jobs as f64).powf(lasted as f64) <= STEP_ALPHA
        };
        let is_significant = (low > 0.0 || high < 0.0) && self.is_worth_reporting(from, to);
        (is_significant && lasted >= JOBS_FOR_A_STEP && is_no_streak).then_some(first)
    }

    /// Describes each cut, and follows what became of each step for the worse.
    fn steps(&self, cuts: &[Cut]) -> Vec<Shift> {
        let mut steps: Vec<Shift> = Vec::new();
        for (index, cut) in cuts.iter().enumerate() {
            let previous = index.checked_sub(1).map_or(0, |previous| cuts[previous].job);
            let end = cuts.get(index + 1).map_or(self.points.len(), |next| next.job);
            let after = self.starts[cut.job]..self.starts[end.min(cut.job + WINDOW_JOBS)];
            let comparison = self.compare(self.window(previous..cut.job, WINDOW_RUNS), after);
            let mut step = self.shift(cut.job, comparison.base.level, comparison.new.level);
            for open in steps.iter_mut().filter(|earlier| earlier.status == StepStatus::Open) {
                if cut.is_accepted {
                    open.status = StepStatus::Accepted;
                } else if self.tolerances_between(open.from, step.to) <= 1.0 {
                    open.status = StepStatus::Fixed;
                }
            }
            step.status = match self.tolerances_between(step.from, step.to) {
                ..0.0 => StepStatus::Gain,
                _ if cut.is_accepted => StepStatus::Accepted,
                ..=1.0 => StepStatus::Minor,
                _ => StepStatus::Open,
            };
            steps.extend(
                self.is_worth_reporting(comparison.base.level, comparison.new.level)
                    .then_some(step),
            );
        }
        // When a regression is fixed, the way back takes `JOBS_FOR_A_STEP` jobs to count as a step.
        // The default branch should not stay red for that long, so one job at the old level is
        // enough to close the regression.
        let latest = self.history.scale.undo(self.points[self.points.len() - 1]);
        for open in steps.iter_mut().filter(|step| step.status == StepStatus::Open) {
            if self.tolerances_between(open.from, latest) <= 0.5 {
                open.status = StepStatus::Fixed;
            }
        }
        steps
    }

    fn drift(&self, start: usize) -> Option<Shift> {
        let rise = trend::rise(&self.points[start..self.past_jobs])?;
        self.is_worth_reporting(rise.from, rise.to)
            .then(|| self.shift(start + rise.start, rise.from, rise.to))
    }

    /// The runs of the latest of `jobs`: at least `wanted` runs, if there are so many.
    fn window(&self, jobs: Range<usize>, wanted: usize) -> Range<usize> {
        let end = self.starts[jobs.end];
        let is_enough =
            |&job: &usize| end - self.starts[job] >= wanted && jobs.end - job >= WINDOW_JOBS;
        self.starts[jobs.clone().rev().find(is_enough).unwrap_or(jobs.start)]..end
    }

    fn compare(&self, before: Range<usize>, after: Range<usize>) -> Comparison {
        let (before, after) = (&self.figures[before], &self.figures[after]);
        let level = quantile::median(before.iter().map(|run| run.estimate.value));
        Comparison::new(
            before,
            after,
            &[],
            self.fraction(level, self.history.rule.prior_deviation()),
        )
    }

    fn fraction(&self, level: f64, fraction: f64) -> f64 {
        self.history.scale.fraction_of(self.history.scale.undo(level), fraction)
    }

    /// How much worse `to` is than `from`, in multiples of what is allowed. Both are in the metric's unit.
    fn tolerances_between(&self, from: f64, to: f64) -> f64 {
        self.history.rule.worse_by(to, from) / self.history.rule.allowed_from(from).max(1e-300)
    }

    /// Whether a shift between two levels, given on the scale, is large enough to report.
    fn is_worth_reporting(&self, from: f64, to: f64) -> bool {
        let MetricHistory { scale, rule, .. } = self.history;
        let (from, to) = (scale.undo(from), scale.undo(to));
        (to - from).abs() > rule.floor.max(from.abs() * LEAST_SHIFT.max(rule.tolerance / 2.0))
    }

    fn shift(&self, job: usize, from: f64, to: f64) -> Shift {
        let MetricHistory { scale, runs, .. } = self.history;
        shift_at(runs, self.starts[job], [scale.undo(from), scale.undo(to)])
    }
}

/// A change of level that begins with the run at `index`, or with the new runs if `index` is past the end.
pub fn shift_at(runs: &[RunSamples], index: usize, [from, to]: [f64; 2]) -> Shift {
    let commit_of = |index: usize| runs.get(index)?.of.record?.commit.clone();
    Shift {
        commit: commit_of(index),
        last_good: index.checked_sub(1).and_then(commit_of),
        from,
        to,
        runs: runs.len() - index,
        ..Shift::default()
    }
}
