//! The runs of a check, and each metric's samples among them.

use std::collections::BTreeSet;

use super::{Evidence, renames};
use crate::gates::perf::metric::samples::{
    MetricRuns, Origin, RunSamples, SourcedRun, latest_jobs,
};
use crate::gates::perf::names::{self, HITCH_RATE, TYPICAL_FRAME};
use crate::gates::perf::settings::Settings;
use crate::history::comparable::Recorded;
use crate::input::samples::{Run, Series, Unit};
use crate::stats::{mean, quantile};

/// Both sides' runs.
#[derive(Clone)]
pub struct CheckRuns<'a> {
    /// Oldest first.
    pub base: Vec<SourcedRun<'a>>,
    pub new: Vec<SourcedRun<'a>>,
    pub origin: Origin,
}

/// How a metric's baseline differs from its new runs, other than in its values.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Mismatch {
    NotInBaseline,
    OtherUnit,
    /// The test's `[Version]` is this one, and the baseline has only others.
    NewVersion(String),
    OtherColumn {
        old: String,
        new: String,
    },
}

/// What [`CheckRuns::of_metric`] found.
pub struct FoundMetric<'a> {
    pub runs: MetricRuns<'a>,
    /// The series behind `runs`, the newest first. They give the metric's unit and direction.
    pub series: Vec<&'a Series>,
    pub mismatch: Option<Mismatch>,
}

/// A run, and its series of one metric.
type RunSeries<'a> = (SourcedRun<'a>, &'a Series);

impl<'a> CheckRuns<'a> {
    pub fn new(settings: &Settings, evidence: Evidence<'a>) -> Self {
        let sourced =
            |number: usize, run: &'a Run, source: &'a str, record: Option<&'a Recorded>| {
                SourcedRun { run, source, record, number, control: control(settings, run) }
            };
        let unrecorded = |runs: &'a [Run], sources: &'a [String]| {
            let source = |number: usize| sources.get(number).map_or("", String::as_str);
            runs.iter()
                .enumerate()
                .map(|(number, run)| sourced(number, run, source(number), None))
                .collect()
        };
        match evidence {
            Evidence::History { past, new, sources, is_proposed } => Self {
                base: past
                    .iter()
                    .enumerate()
                    .map(|(number, it)| sourced(number, &it.run, &it.source, Some(it)))
                    .collect(),
                new: unrecorded(new, sources),
                origin: if is_proposed { Origin::PullRequest } else { Origin::DefaultBranch },
            },
            Evidence::Paired { base, head, max_pairs } => Self {
                base: unrecorded(base, &[]),
                new: unrecorded(head, &[]),
                origin: Origin::Pairs(max_pairs),
            },
        }
    }

    /// The samples of the metric `name`, which the baseline may have under one of its `former_names`.
    pub fn of_metric(&self, name: &str, former_names: &[String]) -> FoundMetric<'a> {
        let find = |run: &SourcedRun<'a>| {
            let mut names = [name].into_iter().chain(former_names.iter().map(String::as_str));
            Some((*run, names.find_map(|name| run.run.metrics.get(name))?))
        };
        let mut base: Vec<RunSeries> = self.base.iter().filter_map(find).collect();
        let new: Vec<RunSeries> = self.new.iter().filter_map(find).collect();
        let mismatch = match new.first().or(base.last()) {
            Some(_) if base.is_empty() => {
                (!self.base.is_empty()).then_some(Mismatch::NotInBaseline)
            }
            Some(&(_, newest)) => keep_measured_alike(&mut base, newest),
            None => None,
        };
        let samples = |side: &[RunSeries<'a>]| {
            side.iter().map(|&(of, series)| RunSamples { values: &series.values, of }).collect()
        };
        let mut runs = MetricRuns {
            base: samples(&base),
            new: samples(&new),
            origin: self.origin,
            ..MetricRuns::default()
        };
        // Drops nothing but paired runs whose partner lacks the metric.
        runs.retain(|_| true);
        let series = new.iter().chain(base.iter().rev()).map(|(_, series)| *series).collect();
        FoundMetric { runs, series, mismatch }
    }

    /// The metrics that the new runs lack, although the settings ask for them or the baseline's
    /// latest job had them.
    pub fn missing_metrics(&self, settings: &Settings) -> Vec<String> {
        let mut present: BTreeSet<String> = BTreeSet::new();
        for name in metric_names(&self.new) {
            present.extend(renames::configured_former_names(settings, name));
            present.extend(settings.spellings(name));
            if names::is_frame_time(name) {
                for figure in [HITCH_RATE, TYPICAL_FRAME] {
                    present.extend(settings.spellings(&names::figure_of(name, figure)));
                    present.insert(figure.to_owned());
                }
            }
        }
        let mut expected = metric_names(self.latest_base_job());
        expected.retain(|name| settings.wants(name));
        expected.extend(settings.listed.union(&settings.required).map(String::as_str));
        expected.into_iter().filter(|name| !present.contains(*name)).map(str::to_owned).collect()
    }

    /// Paired runs are all one job.
    pub fn latest_base_job(&self) -> &[SourcedRun<'a>] {
        latest_jobs(&self.base, 1, SourcedRun::job)
    }
}

pub fn metric_names<'a>(runs: &[SourcedRun<'a>]) -> BTreeSet<&'a str> {
    runs.iter().flat_map(|it| it.run.metrics.keys()).map(String::as_str).collect()
}

/// The mean logarithm of the medians of the check's controls. `None` unless the run has all of
/// them, and each is positive.
fn control(settings: &Settings, run: &Run) -> Option<f64> {
    let log_time = |name: &String| {
        let series = run.metrics.get(name)?;
        let median = quantile::rough_median(&series.values);
        // A control may also be a score, which is lower on a slower machine.
        (median > 0.0).then(|| settings.rule(name, &[series]).worse_by(median.ln(), 0.0))
    };
    let logs: Vec<f64> = settings.check.control.iter().map(log_time).collect::<Option<_>>()?;
    (!logs.is_empty()).then(|| mean(&logs))
}

/// Drops the baseline's series that did not measure what `newest` measures, and says how the rest
/// differ from it. `base` is not empty.
fn keep_measured_alike(base: &mut Vec<RunSeries>, newest: &Series) -> Option<Mismatch> {
    base.retain(|(_, it)| it.unit == newest.unit || [it.unit, newest.unit].contains(&Unit::None));
    if base.is_empty() {
        return Some(Mismatch::OtherUnit);
    }

    // Unity's Performance Testing package asks for a new `[Version]` when a test itself changes.
    // Runs that were stored with no version belong to the oldest version that the history names.
    if let Some(version) = &newest.version {
        let oldest = base.iter().find_map(|(_, it)| it.version.as_ref()).unwrap_or(version);
        base.retain(|(_, it)| it.version.as_ref().unwrap_or(oldest) == version);
        if base.is_empty() {
            return Some(Mismatch::NewVersion(version.clone()));
        }
    }

    // A capture tool's upgrade can change the column that a metric is read from. The old column is
    // still the best baseline there is, but only until the history has runs with the new one.
    let column = newest.column.as_ref()?;
    match base.last()?.1.column.as_ref() {
        Some(old) if !old.eq_ignore_ascii_case(column) => {
            Some(Mismatch::OtherColumn { old: old.clone(), new: column.clone() })
        }
        _ => {
            base.retain(|(_, it)| {
                it.column.as_ref().is_none_or(|it| it.eq_ignore_ascii_case(column))
            });
            None
        }
    }
}
