//! One metric's change from base to new, with its interval.
//!
//! The runs come either from separate jobs ([`Difference::separate`]) or from turns on one machine
//! ([`Difference::paired`]). The rest of the gate need not know which.

use crate::gates::perf::settings::Rule;
use crate::stats::compare::{Comparison, MIN_FREEDOM, Observation};
use crate::stats::paired::{self, Pair, RunFigure};
use crate::stats::scale::Scale;
use crate::stats::{ALPHA, Z95, mean, quantile, z_for};

/// If there are too few runs to measure the noise, it has to come from the samples. That takes at
/// least this many on each side.
const MIN_SAMPLES: usize = 5;

/// `base`, `change`, `low` and `high` are on `scale`, where higher is worse.
pub struct Difference {
    pub scale: Scale,
    /// The baseline's level.
    pub base: f64,
    /// New minus base.
    pub change: f64,
    /// The ends of the 95% interval of `change`.
    pub low: f64,
    pub high: f64,
    /// The new median run minus the baseline's, with no run weighted or left out.
    pub change_of_medians: f64,
    /// The number of runs in the baseline, and of new runs.
    pub runs: [usize; 2],
    /// The number of samples in those runs.
    pub samples: [usize; 2],
    pub has_too_few_samples: bool,
    /// The standard error that the correction for the machine adds. More runs do not reduce it.
    pub control_error: f64,
    design: Design,
}

/// How the runs were made.
enum Design {
    Separate(Box<Comparison>),
    Paired { pairs: Vec<Pair>, max_pairs: usize },
}

impl Difference {
    /// `earlier` holds runs from before the baseline's last step, which only show the noise.
    pub fn separate(rule: &Rule, scale: Scale, [base, new, earlier]: [&[Observation]; 3]) -> Self {
        let on_scale = |fraction| scale.fraction_of(scale.undo(median(base)), fraction);
        let comparison = Comparison::new(base, new, earlier, on_scale(rule.prior_deviation()));
        let samples = [samples(base), samples(new)];
        let has_too_few_samples = comparison.freedom < MIN_FREEDOM - 0.5
            && samples.iter().any(|&count| count < MIN_SAMPLES);
        // One sample against one would give an interval of no width, so show the assumed noise.
        let assumed = match has_too_few_samples && comparison.is_one_against_one() {
            true => on_scale(2.0 * rule.noise.max(rule.prior_deviation())),
            false => 0.0,
        };
        let (low, high) = comparison.interval();
        Self {
            scale,
            base: comparison.base.level,
            change: comparison.change(),
            low: low - assumed,
            high: high + assumed,
            change_of_medians: median(new) - median(base),
            runs: [base.len(), new.len()],
            samples,
            has_too_few_samples,
            control_error: 0.0,
            design: Design::Separate(Box::new(comparison)),
        }
    }

    /// `base[i]` and `head[i]` ran one after the other.
    pub fn paired(
        rule: &Rule,
        scale: Scale,
        [base, head]: [&[Observation]; 2],
        max_pairs: usize,
    ) -> Self {
        let pair = |(base, head)| Pair { base: run_figure(base), head: run_figure(head) };
        let pairs: Vec<Pair> = base.iter().zip(head).map(pair).collect();
        let unpaired = Self::separate(rule, scale, [base, head, &[]]);
        let Some(interval) = paired::difference(&pairs, max_pairs, ALPHA) else {
            let design = Design::Paired { pairs, max_pairs };
            return Self { has_too_few_samples: true, design, ..unpaired };
        };
        Self {
            base: mean(&pairs.iter().map(|pair| pair.base.value).collect::<Vec<f64>>()),
            change: interval.estimate,
            low: interval.low,
            high: interval.high,
            change_of_medians: interval.estimate,
            design: Design::Paired { pairs, max_pairs },
            ..unpaired
        }
    }

    /// For runs that agree exactly on each side, so that the interval is a single point.
    pub fn exact(rule: &Rule, scale: Scale, [base, new]: [&[Observation]; 2]) -> Self {
        let noisy = Self::separate(rule, scale, [base, new, &[]]);
        Self { low: noisy.change, high: noisy.change, has_too_few_samples: false, ..noisy }
    }

    /// Widens the interval by the standard `error` of the correction for the machine.
    pub fn with_control_error(self, error: f64) -> Self {
        if error == 0.0 {
            return self;
        }
        Self {
            low: self.change - (self.change - self.low).hypot(Z95 * error),
            high: self.change + (self.high - self.change).hypot(Z95 * error),
            control_error: error,
            ..self
        }
    }

    /// `None` for paired runs.
    pub fn comparison(&self) -> Option<&Comparison> {
        match &self.design {
            Design::Separate(comparison) => Some(comparison),
            Design::Paired { .. } => None,
        }
    }

    /// Whether there is one run a side, so that the noise between runs has to be assumed.
    pub fn is_one_against_one(&self) -> bool {
        self.comparison().is_some_and(Comparison::is_one_against_one)
    }

    /// Half the width of the interval.
    pub fn margin(&self) -> f64 {
        (self.high - self.low) / 2.0
    }

    /// A lower bound of the change that misses with the chance `alpha`.
    pub fn low_at(&self, alpha: f64) -> f64 {
        match &self.design {
            Design::Separate(comparison) => {
                let margin = self.change - comparison.bounds(alpha).0;
                self.change - margin.hypot(z_for(alpha) * self.control_error)
            }
            Design::Paired { pairs, max_pairs } => {
                paired::difference(pairs, *max_pairs, alpha).map_or(f64::MIN, |found| found.low)
            }
        }
    }

    /// The figure, in the metric's unit, that lies `offset` from the baseline's level.
    pub fn figure(&self, offset: f64) -> f64 {
        without_rounding_error(
            self.scale.undo(self.base + if offset.abs() < 1e-10 { 0.0 } else { offset }),
        )
    }

    /// The baseline's level in the metric's unit.
    pub fn base_figure(&self) -> f64 {
        self.figure(0.0)
    }
}

fn run_figure(Observation { estimate, .. }: &Observation) -> RunFigure {
    let error = (estimate.independent(Z95) - estimate.independent(-Z95)) / (2.0 * Z95);
    RunFigure {
        value: estimate.value,
        median: estimate.median.unwrap_or(0.0),
        variance: error.powi(2),
    }
}

fn median(runs: &[Observation]) -> f64 {
    quantile::median(runs.iter().map(|run| run.estimate.value))
}

fn samples(runs: &[Observation]) -> usize {
    runs.iter().map(|run| run.estimate.samples).sum()
}

/// A logarithm and its inverse can turn 10 into 10.000000000000002. This rounds to 13 significant
/// digits, so that a report shows 10. The result is always finite.
pub fn without_rounding_error(value: f64) -> f64 {
    let rounded: f64 = format!("{value:.12e}").parse().unwrap_or(value);
    // Adding zero turns a negative zero into a plain one.
    if rounded.is_nan() { 0.0 } else { rounded.clamp(f64::MIN, f64::MAX) + 0.0 }
}
