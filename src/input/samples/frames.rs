//! What holds for frame times whichever format they came from.

use super::heading::{Heading, Scale};
use super::{Direction, FPS, FRAME_MS, Run, Series, TimeUnit};
use crate::error::{Code, Error, Result};
use crate::input::text::excerpt;

/// What `Series::column` says of a frame rate that was computed here.
const DERIVED: &str = "derived from frame_ms";

/// The middle of the first values, which is enough to tell a unit.
pub fn typical(values: &[f64]) -> f64 {
    let mut first = values[..values.len().min(5000)].to_vec();
    first.sort_by(f64::total_cmp);
    first.get(first.len() / 2).copied().unwrap_or(0.0)
}

/// The unit of frame times under a header that gives none.
///
/// The ranges leave gaps, so that a slowdown cannot carry a file from one unit into the next and
/// read as a speed-up.
pub fn guess_scale(heading: &Heading, values: &[f64]) -> Result<Scale> {
    match typical(values) {
        0.0005..0.1 => Ok(Scale::Time(TimeUnit::S)),
        1.0..1000.0 => Ok(Scale::MS),
        middle => {
            let header = excerpt(&heading.text);
            let message =
                format!("`{header}` names no unit, and frame times near {middle} do not show one");
            Err(Error::new(Code::Samples, message).with_hint(format!(
                "Put the unit (ns, us, ms or s) in the header, as in `{header} (UNIT)`, or give it in \
                 the check: `columns: {{ frame_ms: {{ column: \"{header}\", unit: UNIT }} }}`."
            )))
        }
    }
}

/// Whether `values` only rise, and unevenly, as a clock read once a frame does.
pub fn run_like_a_clock(values: &[f64]) -> bool {
    let step = |pair: &[f64]| pair[1] - pair[0];
    let first = values.windows(2).next().map_or(0.0, step);
    let uneven = |step: f64| (step - first).abs() > first * 1e-6;
    values.len() >= 20
        && values.windows(2).all(|pair| step(pair) > 0.0)
        && values.windows(2).map(step).any(uneven)
}

/// Frames per second in each of as many equal slices of time as there are frames.
///
/// Their mean is the frames over the time taken. The mean of each frame's own rate is not: frames
/// of 1 ms and 19 ms in turn would make 526 rather than 100.
fn rates(frame_ms: &[f64]) -> Vec<f64> {
    let slice = frame_ms.iter().sum::<f64>() / frame_ms.len() as f64;
    if !slice.is_normal() {
        return Vec::new();
    }
    let (mut done, mut clock, mut before) = (0, 0.0, 0.0);
    let rate = |index: usize| {
        let until = slice * index as f64;
        while frame_ms.get(done).is_some_and(|ms| clock + ms <= until) {
            clock += frame_ms[done];
            done += 1;
        }
        let frames = done as f64 + frame_ms.get(done).map_or(0.0, |ms| (until - clock) / ms);
        (frames - std::mem::replace(&mut before, frames)) * 1000.0 / slice
    };
    (1..=frame_ms.len()).map(rate).collect()
}

impl Series {
    /// The metric that it was computed from, if it was not measured.
    pub fn derived_from(&self) -> Option<&'static str> {
        (self.column.as_deref() == Some(DERIVED)).then_some(FRAME_MS)
    }
}

impl Run {
    /// Sets `fps` from the frame times, if there are any.
    pub(super) fn derive_fps(&mut self) {
        let Some(frames) = self.metrics.get(FRAME_MS) else {
            return;
        };
        let series = Series {
            values: rates(&frames.values),
            better: Some(Direction::Higher),
            column: Some(DERIVED.to_owned()),
            ..Series::default()
        };
        self.metrics.remove(FPS);
        if !series.values.is_empty() {
            self.metrics.insert(FPS.to_owned(), series);
        }
    }

    /// Drops the first `frames` values of every metric that has more. Shorter metrics, such as a
    /// loading time, were not sampled once a frame.
    pub fn drop_warmup(&mut self, frames: usize) -> Result<()> {
        let lengths = self.metrics.values().map(|series| series.values.len());
        let recorded = match self.metrics.get(FRAME_MS) {
            Some(series) => series.values.len(),
            None => lengths.max().unwrap_or(0),
        };
        if frames == 0 {
            return Ok(());
        } else if recorded <= frames {
            let message = format!("`warmup_frames` is {frames}, but the run has only {recorded}");
            return Err(Error::new(Code::Samples, message)
                .with_hint("Record for longer, or lower `warmup_frames`."));
        }
        for series in self.metrics.values_mut() {
            if series.values.len() > frames {
                series.values.drain(..frames);
            }
        }
        if self.metrics.get(FPS).and_then(Series::derived_from).is_some() {
            self.derive_fps();
        }
        Ok(())
    }
}
