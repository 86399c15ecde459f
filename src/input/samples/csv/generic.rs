//! A table that no known tool wrote: any table with a header, or one number a line.
//!
//! Each column of numbers becomes a metric, unless it is a counter, a clock or an id. The column
//! that names the frame time becomes `frame_ms`.

use std::collections::BTreeSet;

use super::metric_column::{self, MetricColumn};
use super::{CsvFile, collector};
use crate::error::{Code, Error, Result};
use crate::input::samples::heading::FrameTimeRank;
use crate::input::samples::scale::Scale;
use crate::input::samples::{
    Capture, Environment, FPS, FRAME_MS, Note, ReadOptions, Run, TimeUnit, Warning, frames,
};
use crate::input::table::{Cell, is_one_of};
use crate::input::text::{excerpt, listed};

pub fn read(file: CsvFile, options: &ReadOptions) -> Result<Capture> {
    let mut capture = Capture::default();
    let configured = MetricColumn::configured(&file, options)?;
    if file.table.first_rows.is_empty() {
        return Ok(capture);
    }
    let found = match &file.header {
        Some(_) => columns_by_header(&file, &configured, &mut capture)?,
        None if configured.is_empty() => vec![only_column(&file, &mut capture)?],
        None => Vec::new(),
    };
    let mut columns = metric_column::merge(configured, found);
    if columns.is_empty() {
        return Err(no_metrics(&file));
    }
    if !columns.iter().any(|column| column.metric == FRAME_MS) {
        capture.notes.push(Note::NoFrameTimeColumn);
    }
    let derives_fps = !options.columns.contains_key(FPS) && fps_is_redundant(&file, &columns);
    if derives_fps {
        columns.retain(|column| column.metric != FPS);
    }
    collector::read_run(file, &columns, Environment::default(), &mut capture)?;
    if derives_fps {
        capture.runs.iter_mut().for_each(Run::derive_fps);
    }
    Ok(capture)
}

/// Whether the table has both frame times and a frame rate, so that the rate is better computed
/// from the times: a logged rate is often smoothed.
///
/// The exception is frame times that never vary beside a rate that does. Those are the fixed step
/// of the physics, and the logged rate is the only real measurement.
fn fps_is_redundant(file: &CsvFile, columns: &[MetricColumn]) -> bool {
    let varies = |metric: &str| {
        let values = file.first_values(columns.iter().find(|it| it.metric == metric)?.index);
        Some(values.iter().any(|value| *value != values[0]))
    };
    match (varies(FRAME_MS), varies(FPS)) {
        (Some(frame_times_vary), Some(rate_varies)) => frame_times_vary || !rate_varies,
        _ => false,
    }
}

/// The columns that hold measurements, apart from those that are `configured`.
fn columns_by_header(
    file: &CsvFile,
    configured: &[MetricColumn],
    capture: &mut Capture,
) -> Result<Vec<MetricColumn>> {
    refuse_one_row_per_metric(file)?;
    let mut columns = Vec::new();
    if !configured.iter().any(|column| column.metric == FRAME_MS) {
        columns.extend(frame_time_column(file)?.map(|it| MetricColumn::new(file, it, FRAME_MS)));
    }
    let taken: Vec<usize> = configured.iter().chain(&columns).map(|it| it.index).collect();
    let mut metrics = BTreeSet::from([FRAME_MS.to_owned()]);
    let mut counters = Vec::new();
    for (index, heading) in file.headings.iter().enumerate() {
        if taken.contains(&index) || !may_hold_numbers(file, index) {
            continue;
        }
        if heading.measures_nothing(&file.first_values(index)) {
            counters.push(file.column_name(index));
            continue;
        }
        let mut metric = heading.metric_name();
        if !metrics.insert(metric.clone()) {
            metric = format!("{metric}_{}", index + 1);
            let (header, metric) = (heading.text.clone(), metric.clone());
            capture.warnings.push(Warning::DuplicateHeader { header, metric });
        }
        columns.push(MetricColumn::new(file, index, &metric));
    }
    capture.note_about(counters, Note::CountersAndClocks);
    Ok(columns)
}

/// Some timings start late. So a column with a unit counts even if its first rows are empty.
fn may_hold_numbers(file: &CsvFile, index: usize) -> bool {
    let mut cells = file.table.first_rows.iter().map(|row| Cell::read(row.cell(index), None));
    file.is_numeric(index)
        || (file.headings[index].scale.is_some() && cells.all(|cell| cell == Cell::Missing))
}

/// The column whose header names the frame time most certainly.
fn frame_time_column(file: &CsvFile) -> Result<Option<usize>> {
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
fn only_column(file: &CsvFile, capture: &mut Capture) -> Result<MetricColumn> {
    if file.numeric_columns.is_empty() {
        return Err(no_metrics(file));
    }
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
    Ok(MetricColumn::new(file, 0, FRAME_MS).with_default_scale(Scale::MS))
}

/// How to tell playcal-ci whether the column at `index` is a clock or holds frame times.
fn clock_hint(file: &CsvFile, index: usize) -> String {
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

fn no_metrics(file: &CsvFile) -> Error {
    if file.numeric_columns.is_empty() {
        return Error::new(Code::Samples, "the file holds no column of numbers");
    }
    let headings = file.numeric_columns.iter().filter_map(|&index| file.headings.get(index));
    let names = listed(headings.map(|heading| &heading.text));
    let has_decimals = |index: &usize| file.first_values(*index).iter().any(|it| it.fract() != 0.0);
    let likeliest_clock = (0..file.headings.len()).find(has_decimals).unwrap_or(0);
    let message = format!("the table holds only counters, clocks and ids: {names}");
    Error::new(Code::Samples, message).with_hint(clock_hint(file, likeliest_clock))
}

/// In a table such as `metric,value`, each row measures something else. Reading `value` as one
/// metric would pool them all.
fn refuse_one_row_per_metric(file: &CsvFile) -> Result<()> {
    let names = ["metric", "name", "counter", "marker", "stat"];
    match names.iter().find_map(|name| file.column(name)) {
        Some(index) if file.has_column("value") => {
            let header = excerpt(&file.headings[index].text);
            let message = format!("the table has a row for each `{header}`, not a column");
            Err(Error::new(Code::Samples, message)
                .with_hint("Write one row a frame, and one column a metric."))
        }
        _ => Ok(()),
    }
}
