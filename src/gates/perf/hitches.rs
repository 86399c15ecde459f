//! Hitches: frames so long that a player notices them.
//!
//! Spikes in 3% of the frames leave p95 where it was, so frame times bring a second metric, the
//! hitch rate. [`HitchLimit`] says which frames count.

use crate::stats::estimate::Estimate;
use crate::stats::quantile;

pub const HITCH_RATE: &str = "hitch_rate";
/// The hitch rate's default tolerance and assumed noise, as fractions. Hitches are few, and vary
/// far more between runs than a percentile does.
pub const TOLERANCE: f64 = 0.5;
pub const NOISE: f64 = 0.25;
/// The hitch rate's default floor, in percent of frames.
pub const FLOOR: f64 = 0.1;
/// A shorter run says nothing about rare frames.
pub const MIN_FRAMES: usize = 100;

/// The default limit is the largest of the next three. This one is just under twice the median
/// frame, so that one missed vsync counts.
const TIMES_MEDIAN: f64 = 1.9;
/// Between three frames at 120 Hz and two at 72 Hz, so that no common vsync step lies on it.
const LEAST_MS: f64 = 26.0;
/// Above a scene's heavy phase, which the percentile already judges.
const TIMES_P95: f64 = 1.25;
/// Frames within this factor of the limit cross it from noise alone.
const BORDERLINE_FACTOR: f64 = 1.25;
/// A busy machine makes a stretch or two of mildly long frames. So when a run's hitches come in
/// fewer clusters than this, only those of `SEVERE` times the limit are surely the game's own.
const FEW_CLUSTERS: f64 = 4.0;
const SEVERE: f64 = 1.6;

/// The length above which a frame is a hitch.
#[derive(Clone, Copy, Debug)]
pub struct HitchLimit {
    pub ms: f64,
    is_configured: bool,
}

impl HitchLimit {
    /// The `configured` limit, or else one derived from the frame times of recent `runs`.
    pub fn new<'a>(configured: Option<f64>, runs: impl Iterator<Item = &'a [f64]>) -> Self {
        let of_run = |frames: &[f64]| {
            let mut frames = frames.to_vec();
            let median = quantile::select(&mut frames, 0.5);
            let p95 = quantile::select(&mut frames, 0.95);
            (TIMES_MEDIAN * median).max(TIMES_P95 * p95).clamp(LEAST_MS, f64::MAX)
        };
        let derive = || quantile::median(runs.map(of_run));
        Self { ms: configured.unwrap_or_else(derive), is_configured: configured.is_some() }
    }

    /// A run that is slow throughout does not hitch any more for that, so a derived limit is also
    /// kept well above the run's own `median` frame.
    fn for_run(self, median: f64) -> f64 {
        if self.is_configured { self.ms } else { self.ms.max(TIMES_MEDIAN * median) }
    }

    /// The hitch rate of one run, whose median frame is `median`.
    pub fn rate(self, frames: &[f64], median: f64) -> Estimate {
        let rate = Estimate::percent_above(frames, self.for_run(median));
        let clusters = rate.value / 100.0 * rate.effective_size;
        if clusters >= FEW_CLUSTERS || rate.effective_size > frames.len() as f64 / 4.0 {
            return rate;
        }
        rate.widened_down_to(&Estimate::percent_above(frames, SEVERE * self.for_run(median)))
    }

    /// Whether the new hitches are frames that the baseline has too, just short of the limit: the
    /// rise vanishes when the limit is moved a little in the new runs' favour.
    ///
    /// `is_worse` compares a new rate with a baseline's rate.
    pub fn is_borderline(
        self,
        base: &[&[f64]],
        new: &[&[f64]],
        is_worse: impl Fn(f64, f64) -> bool,
    ) -> bool {
        let rate = |runs: &[&[f64]], factor: f64| {
            quantile::median(runs.iter().map(|frames| {
                let limit = factor * self.for_run(quantile::median(frames.iter().copied()));
                100.0 * frames.iter().filter(|&&frame| frame > limit).count() as f64
                    / frames.len() as f64
            }))
        };
        !is_worse(rate(new, BORDERLINE_FACTOR), rate(base, 1.0))
            && !is_worse(rate(new, 1.0), rate(base, 1.0 / BORDERLINE_FACTOR))
    }
}
