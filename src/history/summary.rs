//! The figures that `baseline save` and `baseline show` give for each metric.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::input::samples::{Run, Unit};
use crate::stats::{mean, quantile};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Summary {
    pub n: usize,
    pub mean: f64,
    pub p50: f64,
    pub p95: f64,
    pub p99: f64,
    pub max: f64,
    #[serde(skip)]
    pub unit: Unit,
}

impl Summary {
    /// Each metric's samples from all of `runs` together.
    pub fn pooled<'a>(runs: impl Iterator<Item = &'a Run>) -> BTreeMap<&'a str, Self> {
        let mut metrics: BTreeMap<&str, (Vec<&[f64]>, Unit)> = BTreeMap::new();
        for (name, series) in runs.flat_map(|run| &run.metrics) {
            let (parts, unit) = metrics.entry(name).or_default();
            parts.push(&series.values);
            *unit = series.unit;
        }
        metrics
            .into_iter()
            .map(|(name, (parts, unit))| (name, Self::of(parts.concat(), unit)))
            .collect()
    }

    fn of(mut values: Vec<f64>, unit: Unit) -> Self {
        let mean = mean(&values);
        let [p50, p95, p99, max] =
            [0.5, 0.95, 0.99, 1.0].map(|share| quantile::select(&mut values, share));
        Self { n: values.len(), mean, p50, p95, p99, max, unit }
    }
}
