//! One metric of a check, from its samples to its row in the report.
//!
//! Each run is first reduced to one number, its "figure", such as the p95 of its frame times.
//! [`Metric::recorded`] then corrects the figures for the machine's speed ([`control`]), chooses
//! the baseline among the past runs ([`level`]), and estimates the change with its interval
//! ([`difference`]). [`Metric::report`], in [`verdict`], judges that change.

mod advice;
mod budget;
mod change;
pub mod control;
pub mod difference;
pub mod family;
pub mod hitches;
pub mod kind;
mod level;
mod pictures;
mod reason;
pub mod samples;
mod verdict;
mod why;

use self::control::Correction;
use self::difference::Difference;
use self::hitches::HitchLimit;
use self::kind::Kind;
use self::level::{CurrentLevel, JOBS_FOR_A_STEP, MetricHistory};
use self::samples::{MetricRuns, Origin, RunSamples, latest_jobs};
use super::report::{HistoryPoint, Levels, Pictures, Shift};
use super::settings::{Rule, Settings};
use crate::stats::compare::Observation;
use crate::stats::estimate::Estimate;

/// Unless `hitch_ms` is set, the hitch limit is derived from this many of the latest runs.
const HITCH_LIMIT_RUNS: usize = 5;
/// With fewer frames than this, a percentile shows all that the typical frame would, so a shorter
/// run has no typical frame.
const MIN_FRAMES_FOR_TYPICAL: usize = 20;

pub struct Metric<'a> {
    pub rule: Rule,
    /// `None` without a baseline.
    pub difference: Option<Difference>,
    /// The runs that were compared: the baseline, and the new runs.
    pub compared: MetricRuns<'a>,
    /// All past runs, and the new runs.
    runs: MetricRuns<'a>,
    /// The figure of each of `runs.base` and `runs.new` as measured, in the metric's unit.
    past: Vec<Estimate>,
    new: Vec<Estimate>,
    /// The same past figures on the difference's scale, corrected for the machine.
    corrected_past: Vec<Observation>,
    /// The indices of the baseline's runs in `runs.base`.
    baseline: Vec<usize>,
    level: CurrentLevel,
}

impl<'a> Metric<'a> {
    /// A metric that the sample files hold.
    pub fn recorded(rule: Rule, runs: MetricRuns<'a>) -> Self {
        let share = rule.judged_percentile() / 100.0;
        Self::new(rule, runs, |run| Estimate::quantile(run.values, share))
    }

    /// The typical frame of this metric's frame times, unless the new runs are too short to have one.
    pub fn typical_frame(&self, settings: &Settings) -> Option<Self> {
        let runs = self.runs.with_at_least(MIN_FRAMES_FOR_TYPICAL)?;
        let rule = settings.typical_frame_rule(&self.rule);
        Some(Self::new(rule, runs, |run| Estimate::typical(run.values)))
    }

    /// The hitch rate of this metric's frame times, unless the new runs are too short to have one.
    pub fn hitch_rate(&self, settings: &Settings) -> Option<Self> {
        let runs = self.runs.with_at_least(hitches::MIN_FRAMES)?;
        let reference = if runs.base.is_empty() { &runs.new } else { &runs.base };
        let latest = reference.iter().rev().take(HITCH_LIMIT_RUNS).map(|run| run.values);
        let limit = HitchLimit::new(settings.check.hitch_ms.map(|limit| limit.0), latest);
        Some(Self::new(settings.hitch_rule(&self.rule, limit), runs, |run| limit.rate(run.values)))
    }

    fn new(mut rule: Rule, runs: MetricRuns<'a>, figure: impl Fn(&RunSamples) -> Estimate) -> Self {
        let [past, new] =
            [&runs.base, &runs.new].map(|side| Vec::from_iter(side.iter().map(&figure)));
        let values: Vec<f64> = past.iter().chain(&new).map(|run| run.value).collect();
        let scale = rule.kind.scale(&values, rule.better);
        let observe = |(estimate, run): (&Estimate, &RunSamples)| Observation {
            estimate: estimate.on(scale),
            job: run.of.job(),
        };
        let mut corrected_past: Vec<Observation> =
            past.iter().zip(&runs.base).map(observe).collect();
        let mut corrected_new: Vec<Observation> = new.iter().zip(&runs.new).map(observe).collect();

        // Runs from the history are corrected for the machine's speed, and only the latest of them
        // are the baseline. Paired runs share one machine and have no history, so they skip both.
        let mut correction = None;
        let mut level = CurrentLevel { current: 0..past.len(), ..CurrentLevel::default() };
        if !past.is_empty() && !matches!(runs.origin, Origin::Pairs(_)) {
            correction =
                Correction::fit(&rule, &runs, &corrected_past).filter(|_| scale.is_logarithmic());
            if let Some(correction) = correction {
                correction.apply(&runs.base, &mut corrected_past);
                correction.apply(&runs.new, &mut corrected_new);
            }
            let next_job =
                if runs.origin == Origin::DefaultBranch { &corrected_new[..] } else { &[] };
            level = MetricHistory {
                runs: &runs.base,
                past: &corrected_past,
                next_job,
                scale,
                rule: &rule,
            }
            .level();
        }

        let baseline = on_same_processor(&runs, level.current.clone().collect());
        let compared = MetricRuns {
            base: baseline.iter().map(|&index| runs.base[index]).collect(),
            ..runs.clone()
        };
        if is_exact(&rule, &compared) {
            rule.kind = Kind::Exact;
        }
        let base: Vec<Observation> =
            baseline.iter().map(|&index| corrected_past[index].clone()).collect();
        let difference =
            (!base.is_empty() && !new.is_empty()).then(|| match (rule.kind, runs.origin) {
                (Kind::Exact, _) => Difference::exact(&rule, scale, [&base, &corrected_new]),
                (_, Origin::Pairs(max_pairs)) => {
                    Difference::paired(&rule, scale, [&base, &corrected_new], max_pairs)
                }
                _ => {
                    let earlier = &corrected_past[level.earlier.clone()];
                    let error = correction
                        .zip(control::machine_change(&compared))
                        .map(|(it, change)| it.error(change));
                    Difference::separate(&rule, scale, [&base, &corrected_new, earlier])
                        .with_control_error(error.unwrap_or(0.0))
                }
            });
        Self { rule, difference, compared, runs, past, new, corrected_past, baseline, level }
    }

    /// The lasting steps in the history, oldest first.
    pub fn steps(&self) -> &[Shift] {
        &self.level.steps
    }

    pub fn drift(&self) -> Option<&Shift> {
        self.level.drift.as_ref()
    }

    /// The file and the figure of each new run.
    pub fn new_figures_by_file(&self) -> Vec<(&str, f64)> {
        self.runs
            .new
            .iter()
            .zip(&self.new)
            .map(|(run, figure)| (run.of.source, figure.value))
            .collect()
    }

    /// The file and the figure of each run of the latest past job.
    pub fn latest_figures_by_file(&self) -> Vec<(&str, f64)> {
        let latest = latest_jobs(&self.runs.base, 1, |run| run.of.job());
        let figures = &self.past[self.past.len() - latest.len()..];
        latest.iter().zip(figures).map(|(run, figure)| (run.of.source, figure.value)).collect()
    }

    /// The figures of the `latest` past runs, oldest first.
    pub fn history(&self, latest: usize) -> Vec<HistoryPoint> {
        let runs = self.past.iter().zip(&self.runs.base).enumerate();
        let point = |(index, (estimate, run)): (usize, (&Estimate, &RunSamples))| {
            Some(HistoryPoint {
                commit: run.of.record?.commit.clone(),
                value: estimate.value,
                in_baseline: self.baseline.contains(&index),
            })
        };
        runs.skip(self.past.len().saturating_sub(latest)).filter_map(point).collect()
    }

    /// Pictures of the run of each side that is nearest to that side's level.
    pub fn pictures(&self, levels: &Levels) -> Option<Pictures> {
        let baseline =
            self.baseline.iter().map(|&index| (&self.runs.base[index], &self.past[index]));
        Some(Pictures {
            base: levels.base.and_then(|level| pictures::of_nearest(baseline, level)),
            new: pictures::of_nearest(self.runs.new.iter().zip(&self.new), levels.new)?,
        })
    }
}

/// Hosted runners come with several kinds of processor. If enough of the `baseline`'s jobs had the
/// same kind as the new runs, only those jobs are kept, which removes that noise.
fn on_same_processor(runs: &MetricRuns, baseline: Vec<usize>) -> Vec<usize> {
    let Some(wanted) = runs.new.first().and_then(|run| run.of.run.environment.processor.as_ref())
    else {
        return baseline;
    };
    let is_same =
        |index: &usize| runs.base[*index].of.run.environment.processor.as_ref() == Some(wanted);
    let same: Vec<usize> = baseline.iter().copied().filter(is_same).collect();
    let jobs = same.chunk_by(|&a, &b| runs.base[a].of.job() == runs.base[b].of.job()).count();
    if jobs >= JOBS_FOR_A_STEP { same } else { baseline }
}

/// Some metrics, such as a number of draw calls, have no noise. A metric counts as exact if the
/// baseline has at least two runs, and all samples on each side are equal. A time never counts,
/// because equal times only show that the timer is coarse.
fn is_exact(rule: &Rule, runs: &MetricRuns) -> bool {
    let is_constant = |side: &[RunSamples]| {
        side.iter().flat_map(|run| run.values).all(|value| *value == side[0].values[0])
    };
    matches!(rule.kind, Kind::Percentile)
        && !rule.depends_on_speed
        && runs.base.len() >= 2
        && is_constant(&runs.base)
        && is_constant(&runs.new)
}
