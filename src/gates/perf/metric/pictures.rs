//! Reduces a run to the few hundred numbers from which report.html draws its trace and its
//! percentile curve.

use super::samples::RunSamples;
use crate::gates::perf::report::Picture;
use crate::stats::estimate::Estimate;
use crate::stats::quantile;

const STRETCHES: usize = 240;
const PERCENTILES: [f64; 29] = [
    0.0, 0.1, 0.5, 1.0, 2.0, 3.0, 5.0, 7.5, 10.0, 15.0, 20.0, 25.0, 30.0, 40.0, 50.0, 60.0, 70.0,
    75.0, 80.0, 85.0, 90.0, 92.5, 95.0, 97.0, 98.0, 99.0, 99.5, 99.9, 100.0,
];

/// The picture of the run whose figure is nearest to `level`.
pub fn of_nearest<'a>(
    runs: impl Iterator<Item = (&'a RunSamples<'a>, &'a Estimate)>,
    level: f64,
) -> Option<Picture> {
    let distance = |estimate: &Estimate| (estimate.value - level).abs();
    runs.min_by(|a, b| distance(a.1).total_cmp(&distance(b.1))).map(|(run, _)| of(run.values))
}

/// `values` are not empty.
fn of(values: &[f64]) -> Picture {
    let stretches = STRETCHES.min(values.len());
    let edge = |index: usize| (index as u64 * values.len() as u64 / stretches as u64) as usize;
    let extremes = |index: usize| {
        let stretch = values[edge(index)..edge(index + 1)].iter();
        stretch.fold([f64::MAX, f64::MIN], |[low, high], &value| [low.min(value), high.max(value)])
    };
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    Picture {
        samples: values.len(),
        trace: (0..stretches).map(extremes).collect(),
        curve: PERCENTILES.map(|at| [at, quantile::of_sorted(&sorted, at / 100.0)]).to_vec(),
    }
}
