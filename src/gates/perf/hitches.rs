//! The share of frames that take so long that a player notices, which a percentile can miss.

use crate::stats::quantile;
use crate::stats::reading::Reading;

pub const HITCH_RATE: &str = "hitch_rate";
/// Hitches are few and vary far more between runs than a percentile does.
pub const TOLERANCE: f64 = 0.5;
pub const NOISE: f64 = 0.25;
/// In percent of frames.
pub const FLOOR: f64 = 0.1;
/// The chance of a false alarm, which comes on top of the percentile's.
pub const ALPHA: f64 = 0.005;
/// A shorter series says nothing about rare frames.
pub const MIN_FRAMES: usize = 100;

/// Just under twice the usual frame, so that one missed vsync counts.
const TIMES_MEDIAN: f64 = 1.9;
/// Between three frames at 120 Hz and two at 72 Hz, so that no common vsync step lies on it.
const LEAST_MS: f64 = 26.0;
/// A scene's heavy phase is the percentile's business.
const TIMES_P95: f64 = 1.25;
/// Frames this near the limit cross it from noise alone.
const MARGIN: f64 = 1.25;
/// A busy machine makes a stretch or two of mildly long frames. Of hitches that come in so few
/// clusters, only those this many times the limit are sure to be the game's.
const FEW_CLUSTERS: f64 = 4.0;
const SEVERE: f64 = 1.6;

/// The length above which a frame is a hitch.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub ms: f64,
    is_derived: bool,
}

impl Limit {
    /// `runs` are the frame times of the baseline's latest runs.
    pub fn new<'a>(configured: Option<f64>, runs: impl Iterator<Item = &'a [f64]>) -> Self {
        let of_run = |frames: &[f64]| {
            let mut frames = frames.to_vec();
            let median = quantile::select(&mut frames, 0.5);
            let p95 = quantile::select(&mut frames, 0.95);
            (TIMES_MEDIAN * median).max(TIMES_P95 * p95).clamp(LEAST_MS, f64::MAX)
        };
        let derive = || quantile::median(runs.map(of_run));
        Self { ms: configured.unwrap_or_else(derive), is_derived: configured.is_none() }
    }

    /// A run that is slower throughout has no more hitches for that, so its own `median` counts too.
    fn for_run(self, median: f64) -> f64 {
        if self.is_derived { self.ms.max(TIMES_MEDIAN * median) } else { self.ms }
    }

    pub fn reading(self, frames: &[f64], median: f64) -> Reading {
        let reading = Reading::percent_above(frames, self.for_run(median));
        let clusters = reading.value / 100.0 * reading.effective;
        if clusters >= FEW_CLUSTERS || reading.effective > frames.len() as f64 / 4.0 {
            return reading;
        }
        reading.reaching_down_to(&Reading::percent_above(frames, SEVERE * self.for_run(median)))
    }

    /// Whether the new hitches are frames that the baseline has too, just short of the limit.
    /// Each run comes with its median; `is_worse` compares a new rate with a baseline's.
    pub fn is_borderline(
        self,
        base: &[(&[f64], f64)],
        new: &[(&[f64], f64)],
        is_worse: impl Fn(f64, f64) -> bool,
    ) -> bool {
        let rate = |runs: &[(&[f64], f64)], factor: f64| {
            quantile::median(runs.iter().map(|&(frames, median)| {
                let limit = factor * self.for_run(median);
                100.0 * frames.iter().filter(|&&frame| frame > limit).count() as f64
                    / frames.len() as f64
            }))
        };
        !is_worse(rate(new, MARGIN), rate(base, 1.0))
            && !is_worse(rate(new, 1.0), rate(base, 1.0 / MARGIN))
    }
}
