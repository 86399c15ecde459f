//! The files of a FRAPS benchmark.
//!
//! `frametimes.csv` has each frame's number and a running clock. Other tools have copied that
//! shape. `minmaxavg.csv` sums up the frame rate in one row. `fps.csv` is an ordinary table with
//! one column, and needs nothing from here.

use super::CsvFile;
use super::metric_column::MetricColumn;
use crate::input::samples::scale::Scale;
use crate::input::samples::{FPS, FRAME_MS, Note, frames};

/// The metric columns of `file` and a note on them, if it has one of FRAPS' shapes.
pub fn columns(file: &CsvFile) -> Option<(Vec<MetricColumn>, Note)> {
    frame_clock(file).or_else(|| frame_rate_summary(file))
}

/// The header `Frame, Time (ms)` also stands above durations, so the values have to show a clock.
fn frame_clock(file: &CsvFile) -> Option<(Vec<MetricColumn>, Note)> {
    let [counter, time] = &file.headings[..] else {
        return None;
    };
    let readings = file.first_values(1);
    let rises_from_zero = readings.len() > 1 && readings[0] == 0.0 && readings.is_sorted();
    let is_clock = counter.bare_name().starts_with("frame")
        && counter.names_a_frame_counter_or_clock()
        && matches!(time.scale, Some(Scale::Time(_)))
        && time.is_counter_or_clock(&readings)
        && (rises_from_zero || frames::run_like_a_clock(&readings));
    is_clock.then(|| {
        let mut column = MetricColumn::new(file, 1, FRAME_MS);
        column.is_clock = true;
        (vec![column], Note::ClockTakenAsFrameTimes { header: time.text.clone() })
    })
}

fn frame_rate_summary(file: &CsvFile) -> Option<(Vec<MetricColumn>, Note)> {
    let names = file.headings.iter().map(|heading| heading.bare_name());
    names.eq(["frames", "time", "min", "max", "avg"]).then(|| {
        let metrics = [(2, "min_fps"), (4, FPS)];
        let columns = metrics.map(|(index, metric)| MetricColumn::new(file, index, metric));
        (columns.to_vec(), Note::FrapsSummary)
    })
}
