//! Reads frame captures and other performance samples into named series of numbers.
//!
//! Start at [`read`]. It chooses a reader by the file's content, never by its name:
//!
//! | The file is | Reader |
//! |---|---|
//! | XML | [`unity`]: performance records inside Unity's test results |
//! | JSON | [`json`], which knows several shapes |
//! | A dump of Android's `gfxinfo` | [`gfxinfo`] |
//! | Anything else | [`csv`], which knows several capture tools, and any table with a header |
//!
//! Every reader returns a [`Capture`]. A reader refuses a file that could be read in two ways.
//! What it chose or left out, it reports as a [`Note`] or a [`Warning`].

mod csv;
mod direction;
mod environment;
mod frames;
mod gfxinfo;
mod heading;
mod json;
mod model;
mod note;
mod process;
mod scale;
mod unity;
mod warning;

use std::io::Read;
use std::path::Path;

pub use direction::direction_of;
pub use environment::Environment;
pub use model::{Capture, Column, Direction, ReadOptions, Run, Series, TimeUnit, Unit};
pub use note::Note;
pub use warning::Warning;

use self::direction::Meaning;
use self::note::Tool;
use super::results;
use super::text::{self, Stream, excerpt};
use crate::error::{Code, Error, Result};
use crate::files;

/// The metric that holds a capture's frame times.
pub const FRAME_MS: &str = "frame_ms";
const FPS: &str = "fps";
/// What the name of a profiler marker's metric starts with. Its values are milliseconds.
pub const MARKER_PREFIX: &str = "marker/";

/// The most samples that one file may hold, over all of its metrics.
pub const MAX_VALUES: usize = 100_000_000;
/// No real measurement is this large. Below it, the sums of squares in the statistics stay finite.
const MAX_MAGNITUDE: f64 = 1e100;
/// No game renders 20,000 frames a second, so shorter frame times are probably in seconds.
const SHORTEST_PLAUSIBLE_FRAME_MS: f64 = 0.05;

/// Reads the file at `path`, or standard input if the path is `-`.
/// The caller adds the file's name to an error.
pub fn read_file(path: &Path, options: &ReadOptions) -> Result<Capture> {
    let capture = read(files::open_or_stdin(path)?, options)?;
    refuse_frame_rates_as_frame_times(path, &capture)?;
    Ok(capture)
}

/// A bare list of numbers is taken as frame times. If its file is called `fps_log.csv`, the numbers
/// may as well be frame rates, and a game that halved its rate would then be reported as faster.
fn refuse_frame_rates_as_frame_times(path: &Path, capture: &Capture) -> Result<()> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let mentions_frame_rate =
        matches!(Meaning::of(&stem), Some(Meaning::FrameRate | Meaning::OnlyMentionsFrameRate));
    if mentions_frame_rate && capture.notes.contains(&Note::BareNumbersTakenAsMilliseconds) {
        let message = "the numbers have no header, and the file's name suggests frame rates \
                       rather than frame times in milliseconds";
        return Err(Error::new(Code::Samples, message).with_hint(
            "Say which they are in the check: `columns: { fps: 1 }`, or \
             `columns: { frame_ms: 1 }`. `baseline` has the flag --column fps=1.",
        ));
    }
    Ok(())
}

/// Reads `source` as a stream, so that memory holds its samples and not its text.
pub fn read(source: impl Read, options: &ReadOptions) -> Result<Capture> {
    let mut capture = read_any_format(Stream::open(source)?, options)?;
    capture.runs.retain(|run| !run.metrics.is_empty());
    let Some(first_run) = capture.runs.first() else {
        return Err(no_samples(&capture));
    };
    for (metric, series) in capture.runs.iter().flat_map(|run| &run.metrics) {
        refuse_impossible_values(metric, series)?;
    }
    if let Some(frame_times) = first_run.metrics.get(FRAME_MS)
        && frames::typical(&frame_times.values) < SHORTEST_PLAUSIBLE_FRAME_MS
    {
        capture.warnings.push(Warning::FrameTimesLookLikeSeconds);
    }
    Ok(capture)
}

fn read_any_format(stream: Stream, options: &ReadOptions) -> Result<Capture> {
    match stream.start() {
        [] => Err(Error::new(Code::Samples, "the file is empty")),
        [b'<', ..] => {
            let bytes = stream.into_bytes(results::MAX_BYTES)?;
            unity::read_xml(&text::decode(&bytes)?, options)
        }
        start if json::recognises(start) => json::read(stream, options),
        start if gfxinfo::recognises(start) => gfxinfo::read(stream, options),
        _ => csv::read(stream, options),
    }
}

/// The reader's remarks go into the message, because they usually say why nothing was left.
fn no_samples(capture: &Capture) -> Error {
    let warnings = capture.warnings.iter().map(|warning| format!("; {warning}"));
    let notes = capture.notes.iter().map(|note| format!("; {note}"));
    let reasons: String = warnings.chain(notes).collect();
    Error::new(Code::Samples, format!("the file holds no samples{reasons}"))
}

fn refuse_impossible_values(metric: &str, series: &Series) -> Result<()> {
    let lowest = if metric == FRAME_MS { 0.0 } else { -MAX_MAGNITUDE };
    let possible = lowest..=MAX_MAGNITUDE;
    let Some(index) = series.values.iter().position(|value| !possible.contains(value)) else {
        return Ok(());
    };
    let (position, metric, value) = (index + 1, excerpt(metric), series.values[index]);
    let message =
        format!("value {position} of `{metric}` is {value:?}, which no measurement can be");
    Err(Error::new(Code::Samples, message)
        .with_hint("Correct the recorder so that it writes only numbers that it measured."))
}

#[cfg(test)]
mod tests;
