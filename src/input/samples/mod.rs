//! Frame captures and other performance samples. The reader is chosen by content.

mod capframex;
mod frames;
mod heading;
mod model;
mod plain;
mod sheet;
mod tree;
mod unity;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub use model::{
    Capture, Column, Direction, Environment, ReadOptions, Run, Series, TimeUnit, Unit,
};

use super::results;
use super::text::{self, Stream, excerpt, listed};
use crate::error::{Code, Error, Result};

/// The metric that holds a capture's frame times.
pub const FRAME_MS: &str = "frame_ms";
const FPS: &str = "fps";

/// Samples in one file, over all of its metrics.
pub const MAX_VALUES: usize = 100_000_000;
/// No measurement is this large, and sums of squares of smaller ones stay finite.
const MAX_MAGNITUDE: f64 = 1e100;

/// Reads a file as a stream, so that only its samples are held. `-` is standard input.
/// The caller adds the file's name to an error.
pub fn read_file(path: &Path, options: &ReadOptions) -> Result<Capture> {
    if path == Path::new("-") {
        return read(io::stdin().lock(), options);
    }
    let file = File::open(path).map_err(|cause| Error::read(path, cause))?;
    read(file, options)
}

pub fn read(source: impl Read, options: &ReadOptions) -> Result<Capture> {
    let stream = Stream::open(source)?;
    let mut capture = match stream.start() {
        [] => return Err(Error::new(Code::Samples, "the file is empty")),
        [b'<', ..] => {
            let bytes = stream.into_bytes(results::MAX_BYTES)?;
            unity::renamed(unity::read_xml(&text::decode(&bytes)?)?, options)
        }
        start if is_json(start) => match tree::parse(stream)? {
            document if unity::recognises(&document) => {
                unity::renamed(unity::read_json(document)?, options)
            }
            document if capframex::recognises(&document) => capframex::read(document, options)?,
            document => plain::read(document, options)?,
        },
        _ => sheet::read(stream, options)?,
    };
    capture.runs.retain(|run| !run.metrics.is_empty());
    if capture.runs.is_empty() {
        let reasons = capture.warnings.iter().chain(&capture.notes);
        let reasons: String = reasons.map(|reason| format!("; {reason}")).collect();
        return Err(Error::new(Code::Samples, format!("the file holds no samples{reasons}")));
    }
    for run in &capture.runs {
        run.metrics.iter().try_for_each(check_values)?;
    }
    let frames = capture.runs[0].metrics.get(FRAME_MS);
    if frames.is_some_and(|frames| frames::typical(&frames.values) < 0.05) {
        let warning = "most frames take under 0.05 ms: are these seconds?";
        capture.warnings.push(warning.to_owned());
    }
    Ok(capture)
}

/// A table may start with a title in brackets, such as `[Level 4]`.
fn is_json(mut start: &[u8]) -> bool {
    // JSON under a comment is not valid, and should be refused as JSON.
    // The line's start is tested first, since all of a JSON file may be one line.
    while [&b"//"[..], b"/*", b"```"].iter().any(|remark| start.starts_with(remark)) {
        start = memchr::memchr(b'\n', start).map_or(&[], |end| &start[end + 1..]);
    }
    match start.trim_ascii_start() {
        [b'{', ..] => true,
        [b'[', rest @ ..] => {
            let rest = rest.trim_ascii_start();
            let words: [&[u8]; 3] = [b"NaN", b"Infinity", b"null"];
            !rest.first().is_some_and(u8::is_ascii_alphabetic)
                || words.iter().any(|word| rest.starts_with(word))
        }
        _ => false,
    }
}

fn check_values((metric, series): (&String, &Series)) -> Result<()> {
    let least = if metric == FRAME_MS { 0.0 } else { -MAX_MAGNITUDE };
    let mut values = series.values.iter().enumerate();
    match values.find(|(_, value)| !(least..=MAX_MAGNITUDE).contains(*value)) {
        None => Ok(()),
        Some((index, value)) => {
            let (position, metric) = (index + 1, excerpt(metric));
            let message =
                format!("value {position} of `{metric}` is {value:?}, which no measurement can be");
            Err(Error::new(Code::Samples, message)
                .with_hint("Correct the recorder so that it writes only numbers that it measured."))
        }
    }
}

/// Whether `wanted` names the process, in any letter case and with or without `.exe`.
fn is_process(name: &str, wanted: &str) -> bool {
    let bare = |name: &str| name.to_lowercase().trim_end_matches(".exe").to_owned();
    bare(name) == bare(wanted)
}

fn no_such_process<'a>(wanted: &str, present: impl IntoIterator<Item = &'a str>) -> Error {
    let (wanted, present) = (excerpt(wanted), listed(present));
    let message = format!("the capture has no frames of `{wanted}`, only of {present}");
    Error::new(Code::Samples, message).with_hint("Correct the check's `process`.")
}

#[cfg(test)]
mod tests;
