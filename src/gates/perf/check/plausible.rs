//! Checks that a capture is plausible before it is judged. Start at [`PlausibilityCheck::inspect`].
//!
//! A broken capture usually looks like good news. A game that crashes before the boss fight has
//! only its quick frames, and a timer that stopped working reads zero. So each run is held against
//! what the latest jobs looked like. A broken new run never passes, and a broken past run is left
//! out of the baseline. If most of the latest jobs look the new way, that has become normal.

use std::collections::{BTreeMap, BTreeSet};

use super::runs::CheckRuns;
use crate::gates::perf::metric::samples::{
    MetricRuns, Origin, RunSamples, SourcedRun, latest_jobs,
};
use crate::gates::perf::names;
use crate::gates::perf::remarks::{Flaw, Note, Warning};
use crate::gates::perf::report::CheckReport;
use crate::gates::perf::settings::Rule;
use crate::input::samples::FRAME_MS;
use crate::stats::quantile;

/// What is normal is taken from this many of the latest jobs.
const REFERENCE_JOBS: usize = 5;
/// A run is cut short if both its samples and the time that they cover are under this share of
/// the usual. Both must be, since a slower build fits fewer frames into a capture of fixed duration.
const SHORT_SHARE: f64 = 0.7;
/// A series that usually has fewer samples than this is never taken for cut short.
const LEAST_TELLING_SAMPLES: f64 = 10.0;
/// Times that fall by this factor are far more likely in another unit than that much faster.
const UNIT_FACTOR: f64 = 200.0;
/// More warnings than this about single runs would bury the report.
const MAX_WARNINGS: usize = 5;

/// The outline of one metric's samples in one run.
#[derive(Clone, Copy)]
struct Shape {
    samples: f64,
    /// In milliseconds if the run tells, and otherwise in samples.
    duration: f64,
    median: f64,
}

/// Inspects the metrics of one check, and keeps what it found for the report.
pub struct PlausibilityCheck<'a> {
    check: &'a CheckRuns<'a>,
    /// By the name of a new run, its first flaw and the metrics that have a flaw in it.
    flawed_runs: BTreeMap<String, (Flaw, Vec<String>)>,
    /// Metrics that most new runs lack.
    scarce_metrics: Vec<String>,
    /// The numbers of the latest jobs' runs that were left out.
    left_out: BTreeSet<usize>,
}

impl<'a> PlausibilityCheck<'a> {
    pub fn new(check: &'a CheckRuns<'a>) -> Self {
        Self {
            check,
            flawed_runs: BTreeMap::new(),
            scarce_metrics: Vec::new(),
            left_out: BTreeSet::new(),
        }
    }

    /// Drops the broken runs of one metric, and marks the metric if a new run is among them. If all
    /// new runs are broken they stay, since they can still be slower or over a budget.
    pub fn inspect(&mut self, rule: &Rule, runs: &mut MetricRuns) {
        let recent = latest_jobs(&runs.base, REFERENCE_JOBS, |run| run.of.job());
        let normal = normal_shape(if recent.is_empty() { &runs.new } else { recent }, rule);
        let flaw = |run: &RunSamples| flaw(run, normal, rule);
        let mut flawed = 0;
        for (run, flaw) in runs.new.iter().filter_map(|run| Some((run, flaw(run)?))) {
            self.flawed_runs
                .entry(run.of.name())
                .or_insert((flaw, Vec::new()))
                .1
                .push(rule.name.clone());
            flawed += 1;
        }
        let is_scarce = self.is_scarce(runs, recent.len());
        self.scarce_metrics.extend(is_scarce.then(|| rule.name.clone()));
        self.left_out
            .extend(recent.iter().filter(|run| flaw(run).is_some()).map(|run| run.of.number));

        runs.is_implausible = flawed > 0 || is_scarce;
        let are_all_flawed = flawed == runs.new.len();
        let is_paired = matches!(runs.origin, Origin::Pairs(_));
        if !(are_all_flawed && is_paired) {
            runs.retain(|run| flaw(run).is_none() || (are_all_flawed && run.of.record.is_none()));
        }
    }

    /// Whether most new runs lack the metric, although the latest jobs' runs had it far more often.
    /// (When each file has its own tests, every metric is in few runs, and that is normal.)
    fn is_scarce(&self, runs: &MetricRuns, recent_with_metric: usize) -> bool {
        let recent = latest_jobs(&self.check.base, REFERENCE_JOBS, SourcedRun::job);
        let usual_share = recent_with_metric.min(recent.len()) as f64 / recent.len().max(1) as f64;
        let share = runs.new.len() as f64 / self.check.new.len() as f64;
        share < 0.5 && usual_share > 0.5
    }

    pub fn report_to(self, report: &mut CheckReport) {
        report.implausible = self.flawed_runs.keys().cloned().collect();
        for (run, (flaw, metrics)) in self.flawed_runs.into_iter().take(MAX_WARNINGS) {
            report.warn(Warning::Implausible { run, flaw, metrics });
        }
        if !self.scarce_metrics.is_empty() {
            report.warn(Warning::MostRunsLack(self.scarce_metrics));
        }
        if !self.left_out.is_empty() {
            report.note(Note::ImplausibleBaseline { runs: self.left_out.len() });
        }
    }
}

fn shape(run: &RunSamples, rule: &Rule) -> Shape {
    let samples = run.values.len() as f64;
    // The frame times of the same scene or test tell how long the capture took.
    let beside = |name: &str| run.of.run.metrics.get(&names::figure_of(&rule.name, name));
    let duration =
        match beside(FRAME_MS).or_else(|| beside("FrameTime")).map(|frames| &frames.values) {
            Some(frames) => frames.iter().sum::<f64>() * (samples / frames.len() as f64).min(1.0),
            None if names::is_time(&rule.name, rule.unit) => run.values.iter().sum(),
            None => samples,
        };
    Shape { samples, duration, median: quantile::rough_median(run.values) }
}

/// What a run normally looks like: the median of each part of the runs' shapes. Of two middle
/// values it takes the larger, because a broken capture has the smaller ones.
fn normal_shape(runs: &[RunSamples], rule: &Rule) -> Shape {
    let shapes: Vec<Shape> = runs.iter().map(|run| shape(run, rule)).collect();
    let middle = |figure: fn(&Shape) -> f64| {
        let mut figures: Vec<f64> = shapes.iter().map(figure).collect();
        figures.sort_by(f64::total_cmp);
        figures.get(figures.len() / 2).copied().unwrap_or(0.0)
    };
    Shape {
        samples: middle(|it| it.samples),
        duration: middle(|it| it.duration),
        median: middle(|it| it.median),
    }
}

fn flaw(run: &RunSamples, normal: Shape, rule: &Rule) -> Option<Flaw> {
    let own = shape(run, rule);
    // The history thins out long, old runs, so their length is unknown.
    let is_short = !run.of.record.is_some_and(|record| record.thinned)
        && normal.samples >= LEAST_TELLING_SAMPLES
        && own.samples < SHORT_SHARE * normal.samples
        && own.duration < SHORT_SHARE * normal.duration;
    let timer_worked = names::is_time(&rule.name, rule.unit) && normal.median > 0.0;
    if timer_worked && own.median <= 0.0 {
        Some(Flaw::TimerStopped)
    } else if timer_worked && own.median * UNIT_FACTOR < normal.median {
        Some(Flaw::OtherUnit { factor: normal.median / own.median })
    } else {
        is_short
            .then_some(Flaw::CutShort { samples: run.values.len(), usual: normal.samples as usize })
    }
}
