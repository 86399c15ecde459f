//! What holds for frame times whichever format they came from: their unit, the frame rate that
//! follows from them, and the warm-up at their start.

use super::scale::Scale;
use super::{Direction, FPS, FRAME_MS, Note, Run, Series, TimeUnit};
use crate::error::{Code, Error, Result};
use crate::input::text::excerpt;

/// The [`Series::column`] of a frame rate that was computed here. Baselines store this text.
const DERIVED: &str = "derived from frame_ms";

/// The median of the first 5,000 values, which is enough to tell their unit. Zero if there are none.
pub fn typical(values: &[f64]) -> f64 {
    let mut first = values[..values.len().min(5000)].to_vec();
    first.sort_by(f64::total_cmp);
    first.get(first.len() / 2).copied().unwrap_or(0.0)
}

/// The unit of frame times whose `header` gives none, judged by the size of the values.
///
/// Values between the two ranges are refused. If the ranges touched, a slowdown could carry a
/// capture from "seconds" into "milliseconds", and would then read as a large speed-up.
fn guess_unit(header: &str, values: &[f64]) -> Result<TimeUnit> {
    match typical(values) {
        0.0005..0.1 => Ok(TimeUnit::S),
        1.0..1000.0 => Ok(TimeUnit::Ms),
        median => {
            let header = excerpt(header);
            let message =
                format!("`{header}` names no unit, and frame times near {median} do not show one");
            Err(Error::new(Code::Samples, message).with_hint(format!(
                "Put the unit (ns, us, ms or s) in the header, as in `{header} (UNIT)`, or give it in \
                 the check: `columns: {{ frame_ms: {{ column: \"{header}\", unit: UNIT }} }}`."
            )))
        }
    }
}

/// The unit that [`guess_unit`] gives, with a note that tells the user of the guess.
pub fn guess_scale(header: &str, values: &[f64], notes: &mut Vec<Note>) -> Result<Scale> {
    let unit = guess_unit(header, values)?;
    notes.push(Note::UnitFromValues { header: header.to_owned(), unit });
    Ok(Scale::Time(unit))
}

/// The difference from each value to the next.
pub fn steps(values: &[f64]) -> Vec<f64> {
    values.windows(2).map(|pair| pair[1] - pair[0]).collect()
}

/// Whether `values` look like a clock that is read once a frame: they always rise, in uneven
/// steps. A frame counter rises in even steps.
pub fn run_like_a_clock(values: &[f64]) -> bool {
    let steps = steps(values);
    values.len() >= 20
        && steps.iter().all(|&step| step > 0.0)
        && steps.iter().any(|step| (step - steps[0]).abs() > steps[0] * 1e-6)
}

/// Cuts the run into as many equal slices of time as it has frames, and returns the frames per
/// second within each slice.
///
/// The mean of these rates is the number of frames over the time taken, which is what "fps" means.
/// The mean of `1000 / frame_ms` is not: frames of 1 ms and 19 ms in turn would give 526, not 100.
fn frame_rates(frame_ms: &[f64]) -> Vec<f64> {
    let slice_ms = frame_ms.iter().sum::<f64>() / frame_ms.len() as f64;
    if !slice_ms.is_normal() {
        return Vec::new();
    }
    let mut rates = Vec::with_capacity(frame_ms.len());
    let (mut finished_frames, mut finished_ms, mut frames_at_slice_start) = (0, 0.0, 0.0);
    for slice in 1..=frame_ms.len() {
        let slice_end = slice_ms * slice as f64;
        while frame_ms.get(finished_frames).is_some_and(|ms| finished_ms + ms <= slice_end) {
            finished_ms += frame_ms[finished_frames];
            finished_frames += 1;
        }
        // The frame that is under way when the slice ends counts in part.
        let part = frame_ms.get(finished_frames).map_or(0.0, |ms| (slice_end - finished_ms) / ms);
        let frames_at_slice_end = finished_frames as f64 + part;
        rates.push((frames_at_slice_end - frames_at_slice_start) * 1000.0 / slice_ms);
        frames_at_slice_start = frames_at_slice_end;
    }
    rates
}

impl Series {
    /// The metric that this series was computed from. `None` for a series that was measured.
    pub fn derived_from(&self) -> Option<&'static str> {
        (self.column.as_deref() == Some(DERIVED)).then_some(FRAME_MS)
    }
}

impl Run {
    /// Replaces `fps` with the rate that follows from the frame times, if the run has any.
    pub(super) fn derive_fps(&mut self) {
        let Some(frames) = self.metrics.get(FRAME_MS) else {
            return;
        };
        let series = Series {
            values: frame_rates(&frames.values),
            better: Some(Direction::Higher),
            column: Some(DERIVED.to_owned()),
            ..Series::default()
        };
        self.metrics.remove(FPS);
        if !series.values.is_empty() {
            self.metrics.insert(FPS.to_owned(), series);
        }
    }

    /// Drops the first `frames` values of each metric. A metric with no more values than that,
    /// such as a loading time, was not sampled once a frame, and stays whole.
    pub fn drop_warmup(&mut self, frames: usize) -> Result<()> {
        if frames == 0 {
            return Ok(());
        }
        let recorded = self.frame_count();
        if recorded <= frames {
            let message = format!("`warmup_frames` is {frames}, but the run has only {recorded}");
            return Err(Error::new(Code::Samples, message)
                .with_hint("Record for longer, or lower `warmup_frames`."));
        }
        for series in self.metrics.values_mut() {
            if series.values.len() > frames {
                series.values.drain(..frames);
            }
        }
        // A derived rate has one value a slice of time, not one a frame, so it is computed again.
        if self.metrics.get(FPS).and_then(Series::derived_from).is_some() {
            self.derive_fps();
        }
        Ok(())
    }

    /// The number of frame times or, in a run without any, the length of the longest metric.
    fn frame_count(&self) -> usize {
        let longest = || self.metrics.values().map(|series| series.values.len()).max();
        let frames = self.metrics.get(FRAME_MS).map(|series| series.values.len());
        frames.or_else(longest).unwrap_or(0)
    }
}
