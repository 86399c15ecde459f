//! The runs of a check that can be compared, and each metric's samples among them.

use std::collections::BTreeSet;
use std::ops::Range;

use super::hitches::HITCH_RATE;
use super::settings::Settings;
use crate::history::comparable::Recorded;
use crate::input::samples::{FRAME_MS, Run, Series, Unit};

/// Both sides' runs, once they are known to be comparable.
#[derive(Default)]
pub struct CheckRuns<'a> {
    pub base: Vec<&'a Run>,
    /// The history's record of each of `base`. Empty for paired runs.
    pub records: Vec<&'a Recorded>,
    pub new: Vec<&'a Run>,
    /// Set for paired runs.
    pub max_pairs: Option<usize>,
}

/// One metric's samples: a slice for each run that has the metric.
#[derive(Clone, Default)]
pub struct MetricRuns<'a> {
    pub base: Vec<&'a [f64]>,
    /// The history's record of each of `base`. Empty for paired runs.
    pub records: Vec<&'a Recorded>,
    pub new: Vec<&'a [f64]>,
    /// Set for paired runs.
    pub max_pairs: Option<usize>,
}

/// How a metric's baseline differs from its new runs, other than in its values.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Mismatch {
    NotInBaseline,
    OtherUnit,
    OtherColumn { old: String, new: String },
}

/// What [`CheckRuns::of_metric`] found.
pub struct FoundMetric<'a> {
    pub runs: MetricRuns<'a>,
    /// The series behind `runs`, the newest first. They give the metric's unit and direction.
    pub series: Vec<&'a Series>,
    pub mismatch: Option<Mismatch>,
}

/// A run's series of one metric, and the run's index on its side.
type Indexed<'a> = (usize, &'a Series);

impl<'a> CheckRuns<'a> {
    /// `name` is a metric of the new runs.
    pub fn of_metric(&self, name: &str) -> FoundMetric<'a> {
        let (mut base, mut new) = (series_of(&self.base, name), series_of(&self.new, name));
        let had_baseline = !base.is_empty();
        let newest = new[0].1;
        keep_measured_alike(&mut base, newest);
        if self.max_pairs.is_some() && !base.is_empty() {
            keep_whole_pairs(&mut base, &mut new);
        }
        let mismatch = match (base.last().map(|(_, series)| &series.column), &newest.column) {
            (None, _) if had_baseline => Some(Mismatch::OtherUnit),
            (None, _) if !self.base.is_empty() => Some(Mismatch::NotInBaseline),
            (Some(Some(old)), Some(column)) if !old.eq_ignore_ascii_case(column) => {
                Some(Mismatch::OtherColumn { old: old.clone(), new: column.clone() })
            }
            _ => None,
        };
        let values =
            |side: &[Indexed<'a>]| side.iter().map(|(_, series)| &series.values[..]).collect();
        let runs = MetricRuns {
            base: values(&base),
            records: base
                .iter()
                .filter_map(|(index, _)| self.records.get(*index).copied())
                .collect(),
            new: values(&new),
            max_pairs: self.max_pairs,
        };
        let series = new.iter().chain(base.iter().rev()).map(|(_, series)| *series).collect();
        FoundMetric { runs, series, mismatch }
    }

    /// The metrics that the new runs lack, although the settings ask for them or the baseline's
    /// latest job had them.
    pub fn missing_metrics(&self, settings: &Settings) -> Vec<String> {
        let mut expected = metric_names(self.latest_base_job());
        expected.retain(|name| settings.wants(name));
        expected.extend(settings.listed.union(&settings.required).map(String::as_str));
        let mut present = metric_names(&self.new);
        present.extend(present.contains(FRAME_MS).then_some(HITCH_RATE));
        expected.difference(&present).map(|&name| name.to_owned()).collect()
    }

    /// Paired runs are all one job.
    fn latest_base_job(&self) -> &[&'a Run] {
        let latest = self.records.chunk_by(|a, b| a.job == b.job).next_back();
        &self.base[latest.map_or(0, |job| self.base.len() - job.len())..]
    }
}

impl MetricRuns<'_> {
    /// The same runs with only this `range` of the baseline's.
    pub fn with_base(&self, range: Range<usize>) -> Self {
        let records = self.records.get(range.clone()).unwrap_or_default().to_vec();
        Self { base: self.base[range].to_vec(), records, ..self.clone() }
    }
}

pub fn metric_names<'a>(runs: &[&'a Run]) -> BTreeSet<&'a str> {
    runs.iter().flat_map(|run| run.metrics.keys()).map(String::as_str).collect()
}

fn series_of<'a>(runs: &[&'a Run], name: &str) -> Vec<Indexed<'a>> {
    let indexed = runs.iter().enumerate();
    indexed.filter_map(|(index, run)| Some((index, run.metrics.get(name)?))).collect()
}

/// Drops the baseline's series that are in another unit than `newest`.
///
/// A capture tool's upgrade can also change the column that a metric is read from. The old column
/// is still the best baseline there is, but only until the history has runs with the new one.
fn keep_measured_alike(base: &mut Vec<Indexed>, newest: &Series) {
    base.retain(|(_, series)| {
        series.unit == newest.unit || [series.unit, newest.unit].contains(&Unit::None)
    });
    let has_same_column =
        |series: &Series| series.column.is_none() || series.column == newest.column;
    if newest.column.is_some() && base.last().is_some_and(|(_, latest)| has_same_column(latest)) {
        base.retain(|(_, series)| has_same_column(series));
    }
}

/// Drops the runs whose partner lacks the metric. If no pair is whole, the new runs all stay, so
/// that a budget can be judged.
fn keep_whole_pairs(base: &mut Vec<Indexed>, new: &mut Vec<Indexed>) {
    let has = |side: &[Indexed], pair: usize| side.iter().any(|(index, _)| *index == pair);
    base.retain(|(pair, _)| has(new, *pair));
    new.retain(|(pair, _)| base.is_empty() || has(base, *pair));
}
