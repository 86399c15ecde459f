//! Ranks a check's profiler markers by how much time they added.
//!
//! Markers explain a slowdown, and are never judged. So hundreds of them raise no false alarm, and
//! take nothing from the metrics that are judged. A marker's figure is its mean sample, because
//! means add up to the frame's time, and percentiles do not.

use super::JudgedMetric;
use super::runs::{CheckRuns, metric_names};
use crate::gates::perf::metric::difference::without_rounding_error;
use crate::gates::perf::metric::samples::{RunSamples, SourcedRun};
use crate::gates::perf::names;
use crate::gates::perf::report::{MarkerChange, MetricReport, Verdict};
use crate::gates::perf::settings::Settings;
use crate::stats::{mean, quantile};

/// A finding names at most this many markers.
const NAMED_MARKERS: usize = 3;
/// It names only those that added at least this share of the metric's own rise.
const LEAST_SHARE: f64 = 0.1;

/// All markers, the largest rise first. The worst slower time among `judged`, which has the worst
/// metrics first, is told the markers that explain it.
pub fn rank(
    settings: &Settings,
    runs: &CheckRuns,
    judged: &mut [JudgedMetric],
) -> Vec<MarkerChange> {
    let is_time = |(metric, row): &JudgedMetric| names::is_time(&metric.rule.name, row.unit);
    let explained = judged.iter().position(is_time).unwrap_or(0);
    let Some((metric, row)) =
        judged.get_mut(explained).filter(|_| !settings.check.markers.is_empty())
    else {
        return Vec::new();
    };
    // The markers are taken from the very runs that the metric was judged by.
    let of_runs =
        |side: &[RunSamples<'_>]| side.iter().map(|run| run.of.number).collect::<Vec<usize>>();
    let base = numbered(&runs.base, &of_runs(&metric.compared.base));
    let new = numbered(&runs.new, &of_runs(&metric.compared.new));
    let markers_in = |side| metric_names(side).into_iter().filter(|name| settings.is_marker(name));
    if markers_in(&base).next().is_none() {
        return Vec::new();
    }
    let mut names: Vec<&str> = markers_in(&base).chain(markers_in(&new)).collect();
    names.sort_unstable();
    names.dedup();
    let change = |name: &str| MarkerChange {
        name: name.to_owned(),
        base: level(&base, name),
        new: level(&new, name),
    };
    let mut markers: Vec<MarkerChange> = names.into_iter().map(change).collect();
    sort(&mut markers);
    if row.verdict == Verdict::Slower && names::is_time(&metric.rule.name, row.unit) {
        row.explained_by = main_causes(&markers, &metric.rule.name, row);
    }
    markers
}

pub fn sort(markers: &mut [MarkerChange]) {
    markers.sort_by(|a, b| b.rise().total_cmp(&a.rise()));
}

fn numbered<'a>(runs: &[SourcedRun<'a>], numbers: &[usize]) -> Vec<SourcedRun<'a>> {
    runs.iter().filter(|run| numbers.contains(&run.number)).copied().collect()
}

/// The median over the runs that have the marker. One that no run has took no time.
fn level(runs: &[SourcedRun], marker: &str) -> f64 {
    let series = runs.iter().filter_map(|it| it.run.metrics.get(marker));
    without_rounding_error(quantile::median(series.map(|series| mean(&series.values))))
}

/// One file may hold several scenes, as `boss/frame_ms` and `marker/boss/AI.Update`. A scene's
/// metric is then explained only by that scene's markers.
fn main_causes(markers: &[MarkerChange], metric: &str, row: &MetricReport) -> Vec<MarkerChange> {
    let rise = row.levels.new - row.levels.base.unwrap_or(0.0);
    let matters = |marker: &&MarkerChange| rise > 0.0 && marker.rise() >= LEAST_SHARE * rise;
    let scene = metric.rsplit_once('/').map(|(scene, _)| scene);
    let is_of_scene =
        |marker: &MarkerChange| marker.name.split('/').any(|part| Some(part) == scene);
    let has_own = markers.iter().any(is_of_scene);
    let candidates = markers.iter().filter(|marker| !has_own || is_of_scene(marker));
    candidates.take(NAMED_MARKERS).take_while(matters).cloned().collect()
}
