//! How much of a run's percentile may be due to a burst of load on the machine.
//!
//! A burst puts many slow frames in one cluster, and pushes the run's p95 up. A heavy phase of a
//! scripted scene looks the same within one run, but it happens in every run. So a run's clusters
//! count as a burst only as far as they exceed those of a calm run of the same scene.

use super::Observation;
use crate::stats::Z95;
use crate::stats::estimate::Estimate;

/// A burst only ever adds time, so its error does not average out over runs as noise does. Its
/// variance is therefore multiplied by this.
const VARIANCE_WEIGHT: f64 = 1.5;
/// A run with a single burst gives a poor estimate of how clustered its slow frames are. To be
/// safe, the `z` of its margin is multiplied by this.
const EXTRA_Z: f64 = 1.65;

/// One of the runs whose percentile is least uncertain. `runs` is not empty.
pub fn calm_run(runs: &[Observation]) -> &Estimate {
    let mut estimates: Vec<&Estimate> = runs.iter().map(|run| &run.estimate).collect();
    estimates.sort_by(|a, b| lower_margin(a, Z95).total_cmp(&lower_margin(b, Z95)));
    estimates[estimates.len() / 8]
}

/// How far a burst may have pushed `run` up, at `z` standard errors.
pub fn margin(run: &Estimate, calm: &Estimate, z: f64) -> f64 {
    // A scripted phase that got slower has a wider margin than in the calm run, but its frames
    // are no more clustered. Such a run is allowed twice the calm run's margin.
    let is_as_clustered = run.effective_size * 1.5 >= calm.effective_size;
    let usual = lower_margin(calm, z * EXTRA_Z) * if is_as_clustered { 2.0 } else { 1.0 };
    let usual = usual.max(run.value - run.independent(-z));
    (lower_margin(run, z * EXTRA_Z).powi(2) - usual.powi(2)).max(0.0).sqrt()
}

/// The variance that a burst adds to `run`.
pub fn variance(run: &Estimate, calm: &Estimate) -> f64 {
    VARIANCE_WEIGHT * (margin(run, calm, Z95) / Z95).powi(2)
}

fn lower_margin(run: &Estimate, z: f64) -> f64 {
    run.value - run.clustered(-z)
}
