//! Finds the frame times in a table that no known tool wrote.
//!
//! Frame times are the one metric that is also checked for hitches, and a running clock is easily
//! mistaken for them. So a table that leaves doubt is refused, with the setting that would settle it.

use super::CsvFile;
use super::metric_column::MetricColumn;
use crate::error::{Code, Error, Result};
use crate::input::samples::heading::FrameTimeRank;
use crate::input::samples::scale::Scale;
use crate::input::samples::{Capture, FRAME_MS, Note, TimeUnit, frames};
use crate::input::table::is_one_of;
use crate::input::text::excerpt;

/// The column whose header names the frame time most certainly.
pub fn by_header(file: &CsvFile) -> Result<Option<usize>> {
    let mut ranked: Vec<(FrameTimeRank, usize)> = (0..file.headings.len())
        .filter_map(|index| Some((frame_time_rank(file, index)?, index)))
        .collect();
    ranked.sort_unstable();
    let Some(&(best_rank, index)) = ranked.first() else {
        return Ok(None);
    };
    let (values, number) = (file.first_values(index), index + 1);
    let mut equally_certain = ranked.iter().filter(|(rank, _)| *rank == best_rank);
    if let Some((_, other)) = equally_certain.find(|(_, it)| file.first_values(*it) != values) {
        let message = format!("columns {number} and {} both name the frame time", other + 1);
        return Err(Error::new(Code::Samples, message)
            .with_hint(format!("Choose one in the check: `columns: {{ frame_ms: {number} }}`.")));
    }
    let header = excerpt(&file.headings[index].text);
    if header != FRAME_MS && frames::run_like_a_clock(&values) {
        let message = format!("`{header}` only rises, like a running clock");
        return Err(Error::new(Code::Samples, message).with_hint(clock_hint(file, index)));
    }
    Ok(Some(index))
}

/// As the header's own rank, but with what the rest of the table shows.
fn frame_time_rank(file: &CsvFile, index: usize) -> Option<FrameTimeRank> {
    let heading = &file.headings[index];
    // In `Frame,LatencyInMs`, the only thing that is measured each frame is the frame time.
    let is_only_time_beside_frame_counter = file.headings.len() == 2
        && file.headings[0].bare_name().contains("frame")
        && heading.scale.is_some()
        && is_one_of(&heading.bare_name(), "latency time duration");
    let uncertain = is_only_time_beside_frame_counter.then_some(FrameTimeRank::OnlyAUnit);
    match heading.frame_time_rank().or(uncertain)? {
        FrameTimeRank::OnlyAUnit if heading.is_counter_or_clock(&file.first_values(index)) => None,
        rank => Some(rank),
    }
}

/// A file without a header is read only if it has one column, which is taken as frame times.
pub fn without_header(file: &CsvFile, capture: &mut Capture) -> Result<MetricColumn> {
    let mut numeric = file.numeric_columns.iter().copied();
    if let Some(index) = numeric.find(|&it| frames::run_like_a_clock(&file.first_values(it))) {
        let message =
            format!("the table has no header, and column {} looks like a running clock", index + 1);
        return Err(Error::new(Code::Samples, message).with_hint(clock_hint(file, index)));
    }
    if file.headings.len() != 1 {
        let message = format!("the table has {} columns and no header", file.headings.len());
        return Err(Error::new(Code::Samples, message).with_hint(
            "Add a header row, or name the columns by number in the check: \
             `columns: { frame_ms: 2 }`, or `columns: { frame_ms: { clock: 1, unit: s } }` \
             for a running clock. `baseline` has the flags --column and --clock.",
        ));
    }
    let mut cells = file.table.first_rows.iter().map(|row| row.cell(0));
    if let Some(cell) = cells.find(|cell| cell.contains(',')) {
        capture.notes.push(Note::CommaTakenAsDecimalMark { cell: cell.to_owned() });
    }
    capture.notes.push(Note::BareNumbersTakenAsMilliseconds);
    Ok(MetricColumn::new(file, 0, FRAME_MS).with_default_scale(Scale::MS))
}

/// How to tell playcal-ci whether the column at `index` is a clock or holds frame times.
pub fn clock_hint(file: &CsvFile, index: usize) -> String {
    let unit = match file.headings.get(index).and_then(|heading| heading.scale) {
        Some(Scale::Time(unit)) => unit,
        _ => TimeUnit::S,
    };
    let (number, unit) = (index + 1, unit.symbol());
    format!(
        "Name the columns in the check: `columns: {{ frame_ms: {{ clock: {number}, unit: {unit} }} }}` \
         takes the clock's steps as frame times, and `columns: {{ frame_ms: {number} }}` takes \
         the values as they are. `baseline` has the flags --clock frame_ms={number}:{unit} and \
         --column frame_ms={number}."
    )
}
