//! Corrects a metric for the speed of the machine.
//!
//! A check's `control` is a fixed workload that no change can affect, so its time shows only how
//! fast the machine was. Not every metric follows it: a GPU time hardly depends on the processor.
//! So the baseline's own runs decide how much of the control's change is taken out of the metric.

use super::samples::{MetricRuns, RunSamples};
use crate::gates::perf::settings::Rule;
use crate::input::samples::Unit;
use crate::stats::compare::Observation;
use crate::stats::regression::{self, Slope};
use crate::stats::{mean, quantile};

/// The slope says how much a metric changes when the control does. Before any runs are fitted, a
/// time is assumed to change by the same factor as the control, and other metrics not at all.
const PRIOR_FOR_TIMES: Slope = Slope { value: 1.0, deviation: 0.4 };
const PRIOR_FOR_OTHERS: Slope = Slope { value: 0.0, deviation: 0.4 };
/// The slope is fitted to this many of the latest runs.
const FITTED_RUNS: usize = 20;
/// A few runs can lie on a line by chance, which would make the slope look certain. So their noise
/// is taken to be at least this fraction.
const LEAST_NOISE: f64 = 0.005;

/// Converts runs to what they would have measured on the new runs' machine.
#[derive(Clone, Copy, Debug)]
pub struct Correction {
    slope: Slope,
    /// The logarithm of the control's time on that machine.
    reference: f64,
}

impl Correction {
    /// `past` holds the figures of `runs.base` as logarithms. `None` if there is nothing to correct by.
    pub fn fit(rule: &Rule, runs: &MetricRuns, past: &[Observation]) -> Option<Self> {
        let prior = match rule.unit {
            Unit::Bytes => return None,
            _ if rule.depends_on_speed => PRIOR_FOR_TIMES,
            _ => PRIOR_FOR_OTHERS,
        };
        let point =
            |(run, past): (&RunSamples, &Observation)| Some([run.of.control?, past.estimate.value]);
        let points: Vec<[f64; 2]> = runs.base.iter().zip(past).filter_map(point).collect();
        // With no new runs, as in a history's trend, the usual machine is the reference.
        let reference = controls(if runs.new.is_empty() { &runs.base } else { &runs.new });
        if points.is_empty() || reference.is_empty() {
            return None;
        }
        let slope = regression::slope(
            &points[points.len().saturating_sub(FITTED_RUNS)..],
            prior,
            LEAST_NOISE,
        );
        Some(Self {
            slope: Slope { value: slope.value.max(0.0), ..slope },
            reference: quantile::median(reference),
        })
    }

    /// Corrects the `figures` of the runs of one `side`. A run that lacks the control is taken to
    /// be from its side's usual machine.
    pub fn apply(self, side: &[RunSamples], figures: &mut [Observation]) {
        let usual = quantile::median(controls(side));
        for (run, figure) in side.iter().zip(figures) {
            let offset = self.slope.value * (self.reference - run.of.control.unwrap_or(usual));
            figure.estimate = figure.estimate.shifted(offset);
        }
    }

    /// The slope is only an estimate, so a larger correction is less certain. This is the standard
    /// error that it adds when the control's logarithm differs by `slower_by`.
    pub fn error(self, slower_by: f64) -> f64 {
        self.slope.deviation * slower_by.abs()
    }
}

/// How much longer the control took in the new runs than in the baseline's, as a logarithm.
pub fn machine_change(runs: &MetricRuns) -> Option<f64> {
    let (base, new) = (controls(&runs.base), controls(&runs.new));
    (!base.is_empty() && !new.is_empty()).then(|| mean(&new) - mean(&base))
}

fn controls(runs: &[RunSamples]) -> Vec<f64> {
    runs.iter().filter_map(|run| run.of.control).collect()
}
