//! The output of Android's `adb shell dumpsys gfxinfo PACKAGE framestats`.
//!
//! Among much other text, it has a table for each window between two `---PROFILEDATA---` lines.
//! A row holds the times, in nanoseconds, at which one frame passed each stage. As in Android's own
//! statistics, the frame time is `FrameCompleted - IntendedVsync`.
//!
//! Android keeps only about the last 120 frames. A longer capture is made by appending one dump to
//! another, so a frame can occur several times, and is counted once.

use std::collections::BTreeMap;

use memchr::memmem;

use super::{
    Capture, FRAME_MS, MAX_VALUES, Note, ReadOptions, Run, Series, Unit, Warning, csv, process,
};
use crate::error::{Code, Error, Result};
use crate::input::text::Stream;

const TABLE_FENCE: &str = "---PROFILEDATA---";
/// The dump's statistics and caches come before its first table, and are far shorter than this.
const BYTES_SEARCHED: usize = 64 * 1024;
const MAX_WINDOWS: usize = 10_000;

pub fn recognises(start: &[u8]) -> bool {
    let start = &start[..start.len().min(BYTES_SEARCHED)];
    let signs = [TABLE_FENCE, "Applications Graphics Acceleration Info", ",IntendedVsync,"];
    signs.iter().any(|sign| memmem::find(start, sign.as_bytes()).is_some())
}

pub fn read(stream: Stream, options: &ReadOptions) -> Result<Capture> {
    let (mut dump, mut lines) = (Dump::default(), stream.lines());
    while let Some(line) = lines.next()? {
        dump.add_line(line.text.trim()).map_err(|error| error.at_line(line.number))?;
    }
    let mut windows: Vec<(Window, Frames)> = dump.windows.into_iter().collect();
    windows.retain(|(_, frames)| !frames.times.is_empty());
    if let Some(wanted) = options.process.as_deref().filter(|_| !windows.is_empty()) {
        let is_wanted = |window: &Window| process::matches(&window.package, wanted);
        if !windows.iter().any(|(window, _)| is_wanted(window)) {
            return Err(process::not_found(wanted, windows.iter().map(|it| &it.0.package[..])));
        }
        windows.retain(|(window, _)| is_wanted(window));
    }
    windows.sort_by_key(|(_, frames)| frames.times.len());
    let Some((_, frames)) = windows.pop() else {
        return Err(no_frames());
    };

    let series = Series {
        values: frames.times.into_values().collect(),
        unit: Unit::Ms,
        column: Some("FrameCompleted - IntendedVsync".to_owned()),
        ..Series::default()
    };
    let run = Run { metrics: [(FRAME_MS.to_owned(), series)].into(), ..Run::default() };
    let mut capture = Capture { runs: vec![run], ..Capture::default() };
    capture.notes.push(Note::AndroidViewFrames { left_out: frames.left_out });
    let others = windows.into_iter().map(|(window, frames)| (window.name, frames.times.len()));
    capture.warn_about(others.collect(), Warning::OtherWindows);
    capture.rename_metrics(options);
    Ok(capture)
}

fn no_frames() -> Error {
    Error::new(Code::Samples, "this output of Android's gfxinfo lists no frames").with_hint(
        "Run `adb shell dumpsys gfxinfo PACKAGE framestats` while the app draws. Android lists \
         only the frames of its own views, and not those that Unity draws; for those, use the \
         recorder in examples/recorder.",
    )
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Window {
    package: String,
    name: String,
}

#[derive(Default)]
struct Frames {
    /// Each frame's milliseconds, by its `IntendedVsync`.
    times: BTreeMap<i64, f64>,
    /// Rows that Android flags as no ordinary frame, or that were unfinished.
    left_out: usize,
}

/// The indices of the columns that are read. They differ between versions of Android.
#[derive(Clone, Copy)]
struct Columns {
    start: usize,
    end: usize,
    /// Without the empty cell after the last comma.
    count: usize,
}

#[derive(Default)]
struct Dump {
    windows: BTreeMap<Window, Frames>,
    /// The window that the lines are about.
    current: Window,
    /// Set while the lines are rows of a table.
    columns: Option<Columns>,
    rows: usize,
}

impl Dump {
    fn add_line(&mut self, line: &str) -> Result<()> {
        if line == TABLE_FENCE {
            self.columns = None;
        } else if line.starts_with("Flags,") {
            self.columns = Some(Columns::from_header(line)?);
        } else if let Some(columns) = self.columns.filter(|_| line.starts_with(char::is_numeric)) {
            self.add_row(line, columns)?;
        } else if let Some((_, rest)) = line.split_once("Graphics info for pid") {
            // ** Graphics info for pid 4321 [com.example.game] **
            let package = rest.split(['[', ']']).nth(1).unwrap_or_default().to_owned();
            self.current = Window { package, name: String::new() };
        } else if line.starts_with("Window:") || line.contains("/android.view.ViewRootImpl") {
            let name = line.trim_start_matches("Window:").split("/android.view").next();
            self.current.name = name.unwrap_or_default().trim().to_owned();
        }
        Ok(())
    }

    fn add_row(&mut self, line: &str, columns: Columns) -> Result<()> {
        self.rows += 1;
        if self.rows > MAX_VALUES || self.windows.len() > MAX_WINDOWS {
            return Err(csv::too_many_values());
        }
        let frames = self.windows.entry(self.current.clone()).or_default();
        match columns.frame(line) {
            Some((start, ms)) => drop(frames.times.insert(start, ms)),
            None => frames.left_out += 1,
        }
        Ok(())
    }
}

impl Columns {
    fn from_header(header: &str) -> Result<Self> {
        let names: Vec<&str> = header.trim_end_matches(',').split(',').map(str::trim).collect();
        let find = |name: &str| {
            names.iter().position(|it| *it == name).ok_or_else(|| {
                Error::new(Code::Samples, format!("Android's gfxinfo table has no `{name}` column"))
            })
        };
        Ok(Self { start: find("IntendedVsync")?, end: find("FrameCompleted")?, count: names.len() })
    }

    /// The start and the milliseconds of an ordinary frame that was finished.
    fn frame(self, row: &str) -> Option<(i64, f64)> {
        let cells: Vec<&str> = row.trim_end_matches(',').split(',').map(str::trim).collect();
        // A flag marks the first frame of a window, or one that Android skipped.
        if cells.len() < self.count || cells[0] != "0" {
            return None;
        }
        let (start, end): (i64, i64) =
            (cells[self.start].parse().ok()?, cells[self.end].parse().ok()?);
        // A frame that is still being drawn ends at 0 or at the largest number.
        (start > 0 && end > start && end < i64::MAX).then(|| (start, (end - start) as f64 / 1e6))
    }
}
