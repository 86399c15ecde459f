//! Hitches: frames so long that a player notices them.
//!
//! Spikes in 3% of the frames leave p95 where it was, so frame times bring a second metric, the
//! hitch rate. [`HitchLimit`] says which frames count.

use super::samples::RunSamples;
use crate::stats::dependence::share_and_effective_size;
use crate::stats::estimate::Estimate;
use crate::stats::quantile;

/// The hitch rate's default tolerance, as a fraction. Hitches are few, and vary far more between
/// runs than a percentile does.
pub const TOLERANCE: f64 = 0.5;
/// The hitch rate's default floor, in percent of frames.
pub const FLOOR: f64 = 0.1;
/// A run needs this many frames to have a hitch rate. In a shorter one, a single hitch is over 1%.
pub const MIN_FRAMES: usize = 100;

/// Unless `hitch_ms` is set, the limit is the largest of `TIMES_MEDIAN` times the median frame,
/// `LEAST_MS`, and `TIMES_P95` times p95.
///
/// A frame that misses one vsync is twice as long as usual. This factor is just under two, so that
/// such a frame counts.
const TIMES_MEDIAN: f64 = 1.9;
/// Under vsync, frame times are multiples of the refresh interval, and noise would decide about
/// frames that lie on the limit. This lies between three refreshes at 120 Hz and two at 72 Hz.
const LEAST_MS: f64 = 26.0;
/// A scene may have a heavy phase in every run. The percentile already judges that, so the limit is
/// kept above p95 by this factor.
const TIMES_P95: f64 = 1.25;
/// Noise alone can move a frame across the limit if its length is within this factor of it.
const BORDERLINE_FACTOR: f64 = 1.25;
/// Other work on the machine causes one or two stretches of mildly long frames. So when a run's
/// hitches come in fewer clusters than this, the lower end of its interval counts only the frames
/// that are over `SEVERE` times the limit.
const FEW_CLUSTERS: f64 = 4.0;
const SEVERE: f64 = 1.6;
/// Frames look capped by vsync if the middle half of them agree within this fraction, or if the
/// long ones are twice the median within it.
const VSYNC_PRECISION: f64 = 0.03;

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

    /// The limit for one run. If every frame of a run is slow, that is a slowdown and not a run
    /// full of hitches. So a derived limit is also kept well above the run's own median frame.
    pub fn for_frames(self, frames: &[f64]) -> f64 {
        match self.is_configured {
            true => self.ms,
            false => self.ms.max(TIMES_MEDIAN * quantile::rough_median(frames)),
        }
    }

    /// The hitch rate of one run.
    pub fn rate(self, frames: &[f64]) -> Estimate {
        let limit = self.for_frames(frames);
        let rate = Estimate::percent_above(frames, limit);
        let clusters = rate.value / 100.0 * rate.effective_size;
        if clusters >= FEW_CLUSTERS || rate.effective_size > frames.len() as f64 / 4.0 {
            return rate;
        }
        rate.widened_down_to(&Estimate::percent_above(frames, SEVERE * limit))
    }

    /// Whether the new hitches are frames that the baseline has too, just short of the limit: the
    /// rise vanishes when the limit is moved a little in the new runs' favour.
    ///
    /// `is_worse` compares a new rate with a baseline's rate.
    pub fn is_borderline(
        self,
        base: &[RunSamples],
        new: &[RunSamples],
        is_worse: impl Fn(f64, f64) -> bool,
    ) -> bool {
        let rate = |runs: &[RunSamples], factor: f64| {
            quantile::median(runs.iter().map(|&RunSamples { values: frames, .. }| {
                let limit = factor * self.for_frames(frames);
                100.0 * frames.iter().filter(|&&frame| frame > limit).count() as f64
                    / frames.len() as f64
            }))
        };
        !is_worse(rate(new, BORDERLINE_FACTOR), rate(base, 1.0))
            && !is_worse(rate(new, 1.0), rate(base, 1.0 / BORDERLINE_FACTOR))
    }
}

/// Whether the frames for which `is_long` is true look like missed vsyncs of a game that is near
/// its deadline. Their number then depends strongly on the machine's speed.
///
/// Such frames are one refresh longer than the rest, and come in clusters. Spikes from the game's
/// own work, such as garbage collection, come singly or are much longer.
pub fn are_missed_vsyncs(frames: &[f64], is_long: impl Fn(f64) -> bool) -> bool {
    let mut usual = frames.to_vec();
    let [low, median, high] = [0.25, 0.5, 0.75].map(|share| quantile::select(&mut usual, share));
    let long = quantile::median(frames.iter().copied().filter(|&frame| is_long(frame)));
    // The frames may also be frame rates, of which the long ones are the lower.
    let factor = (long / median).max(median / long);
    let is_capped =
        high - low <= VSYNC_PRECISION * median || (factor / 2.0 - 1.0).abs() <= VSYNC_PRECISION;
    let is_clustered = share_and_effective_size(frames, is_long).1 < frames.len() as f64 / 2.0;
    is_capped && is_clustered && factor < 2.5
}
