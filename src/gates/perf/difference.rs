//! New minus base with its uncertainty, whether the runs were separate or in pairs.

use super::settings::Rule;
use crate::stats::compare::{ALPHA, Comparison, MIN_FREEDOM, Observation, Z95};
use crate::stats::paired::{self, Pair};
use crate::stats::reading::Scale;
use crate::stats::{mean, quantile, t_for};

/// With fewer samples on a side, and too few runs to make up for it, the noise is unknown.
const MIN_SAMPLES: usize = 5;
const MORE_RUNS: [usize; 16] = [1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50, 100, 200, 500, 1000];

/// Its figures are on `scale`, where higher is worse.
pub struct Difference {
    pub scale: Scale,
    pub base: f64,
    pub estimate: f64,
    pub low: f64,
    pub high: f64,
    pub runs: [usize; 2],
    pub samples: [usize; 2],
    /// Between the two sides' middle runs, with no run weighted or left out.
    pub plain_estimate: f64,
    pub has_too_few: bool,
    pub design: Design,
}

pub enum Design {
    Separate(Box<Comparison>),
    Paired { pairs: Vec<Pair>, max_pairs: usize },
}

impl Difference {
    pub fn separate(rule: &Rule, scale: Scale, [base, new, earlier]: [&[Observation]; 3]) -> Self {
        let fraction = |fraction| scale.fraction_of(scale.undo(middle(base)), fraction);
        let comparison = Comparison::new(base, new, earlier, fraction(rule.prior()));
        let samples = [samples(base), samples(new)];
        let has_too_few = comparison.freedom < MIN_FREEDOM - 0.5
            && samples.iter().any(|&count| count < MIN_SAMPLES);
        // One sample against one would give an interval of no width.
        let assumed = if has_too_few && comparison.is_lone() {
            fraction(2.0 * rule.noise.max(rule.prior()))
        } else {
            0.0
        };
        let (low, high) = comparison.interval();
        Self {
            scale,
            base: comparison.base.level,
            estimate: comparison.estimate(),
            low: low - assumed,
            high: high + assumed,
            runs: [base.len(), new.len()],
            samples,
            plain_estimate: middle(new) - middle(base),
            has_too_few,
            design: Design::Separate(Box::new(comparison)),
        }
    }

    pub fn paired(
        rule: &Rule,
        scale: Scale,
        [base, head]: [&[Observation]; 2],
        max_pairs: usize,
    ) -> Self {
        let reading = |Observation { reading, .. }: &Observation| paired::Reading {
            value: reading.value,
            centre: reading.median.unwrap_or(0.0),
            variance: ((reading.independent(Z95) - reading.independent(-Z95)) / (2.0 * Z95))
                .powi(2),
        };
        let pair = |(base, head)| Pair { base: reading(base), head: reading(head) };
        let pairs: Vec<Pair> = base.iter().zip(head).map(pair).collect();
        let unpaired = Self::separate(rule, scale, [base, head, &[]]);
        let Some(found) = paired::difference(&pairs, max_pairs, ALPHA) else {
            let design = Design::Paired { pairs, max_pairs };
            return Self { has_too_few: true, design, ..unpaired };
        };
        Self {
            base: mean(&pairs.iter().map(|pair| pair.base.value).collect::<Vec<f64>>()),
            estimate: found.estimate,
            low: found.low,
            high: found.high,
            plain_estimate: found.estimate,
            design: Design::Paired { pairs, max_pairs },
            ..unpaired
        }
    }

    pub fn comparison(&self) -> Option<&Comparison> {
        match &self.design {
            Design::Separate(comparison) => Some(comparison),
            Design::Paired { .. } => None,
        }
    }

    /// Whether the noise between runs is unmeasured, and so assumed.
    pub fn is_lone(&self) -> bool {
        self.comparison().is_some_and(Comparison::is_lone)
    }

    /// The low end that misses with the chance `alpha`.
    pub fn low_at(&self, alpha: f64) -> f64 {
        match &self.design {
            Design::Separate(comparison) => comparison.bounds(alpha).0,
            Design::Paired { pairs, max_pairs } => {
                paired::difference(pairs, *max_pairs, alpha).map_or(f64::MIN, |found| found.low)
            }
        }
    }

    /// The figure, in the metric's unit, that lies `offset` from the baseline's level.
    pub fn figure(&self, offset: f64) -> f64 {
        tidy(self.scale.undo(self.base + if offset.abs() < 1e-10 { 0.0 } else { offset }))
    }

    /// About how many more runs, in the baseline and new, would bring the reach of an interval at
    /// `alpha` below `distance`.
    pub fn more_runs(&self, rule: &Rule, distance: f64, alpha: f64) -> Option<[usize; 2]> {
        let reach = (self.high - self.low) / 2.0;
        let Some(comparison) = self.comparison() else {
            let pairs = self.runs[0] as f64;
            let is_enough = |&more: &usize| {
                let is_judged = self.runs[0] + more >= paired::FIRST_LOOK || !self.has_too_few;
                is_judged && reach * (pairs / (pairs + more as f64)).sqrt() < distance
            };
            return MORE_RUNS.into_iter().find(is_enough).map(|more| [more, more]);
        };
        let assumed = self.scale.fraction_of(self.figure(0.0), rule.noise);
        let deviation = match comparison.is_lone() {
            true => assumed.max(reach / (Z95 * std::f64::consts::SQRT_2)),
            // Rare frames are uncertain by their count, however well the runs agree.
            false if rule.hitch_ms.is_some() => {
                let share = self.runs.iter().map(|&runs| 1.0 / runs as f64).sum::<f64>();
                comparison.deviation.max(reach / (Z95 * share.sqrt()))
            }
            false => comparison.deviation,
        };
        let is_enough = |more: &[usize; 2]| {
            let [base, new] = [0, 1].map(|side| (self.runs[side] + more[side]) as f64);
            let freedom = base + new - 2.0;
            let reach = t_for(alpha, freedom.max(MIN_FREEDOM))
                * deviation
                * (1.0 / base + 1.0 / new).sqrt();
            reach <= distance && (freedom >= MIN_FREEDOM || !self.has_too_few)
        };
        let new_only = MORE_RUNS.into_iter().map(|more| [0, more]).find(is_enough);
        let both = MORE_RUNS.into_iter().map(|more| [more, more]).find(is_enough);
        new_only.into_iter().chain(both).min_by_key(|[base, new]| base + new)
    }
}

fn middle(runs: &[Observation]) -> f64 {
    quantile::median(runs.iter().map(|run| run.reading.value))
}

fn samples(runs: &[Observation]) -> usize {
    runs.iter().map(|run| run.reading.samples).sum()
}

/// Without the last digits, which a trip through logarithms disturbs. Always finite.
pub fn tidy(value: f64) -> f64 {
    let rounded: f64 = format!("{value:.12e}").parse().unwrap_or(value);
    // Adding zero turns a negative zero into a plain one.
    if rounded.is_nan() { 0.0 } else { rounded.clamp(f64::MIN, f64::MAX) + 0.0 }
}
