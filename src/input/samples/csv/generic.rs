//! A table that no known tool wrote: any table with a header, or one number a line.
//!
//! Each column of numbers becomes a metric, unless it is a counter, a clock or an id. Every column
//! that is left out is named in a note.

use std::collections::{BTreeSet, HashSet};

use super::metric_column::{self, MetricColumn};
use super::{CsvFile, collector, frame_time_column, fraps, split_decimals};
use crate::error::{Code, Error, Result};
use crate::input::samples::heading::{Heading, only_rise};
use crate::input::samples::{Capture, Environment, FPS, FRAME_MS, Note, ReadOptions, Run, Warning};
use crate::input::table::{Cell, is_one_of};
use crate::input::text::{excerpt, listed};

/// Headers of a column that says what each row measures.
const ROW_NAMES: &str = "metric name counter marker markername stat statistic function method \
    overview scope zone timer sampler test testname benchmark";

pub fn read(file: CsvFile, options: &ReadOptions) -> Result<Capture> {
    let mut capture = Capture::default();
    let configured = MetricColumn::configured(&file, options)?;
    if file.table.first_rows.is_empty() {
        return Ok(capture);
    }
    let about_commas = split_decimals::check(&file)?;
    let found = find_columns(&file, &configured, &mut capture)?;
    let mut columns = metric_column::merge(configured, found);
    if columns.is_empty() {
        return Err(no_metrics(&file));
    }
    capture.notes.extend(about_commas);
    if !columns.iter().any(|column| column.metric == FRAME_MS) {
        capture.notes.push(Note::NoFrameTimeColumn);
    }
    let derives_fps = !options.columns.contains_key(FPS) && fps_is_redundant(&file, &columns);
    if derives_fps {
        columns.retain(|column| column.metric != FPS);
    }
    let mut environment = Environment::default();
    file.add_facts_to(&mut environment);
    collector::read_run(file, &columns, environment, &mut capture)?;
    if derives_fps {
        capture.runs.iter_mut().for_each(Run::derive_fps);
    }
    Ok(capture)
}

/// The columns to read besides those that are `configured`.
fn find_columns(
    file: &CsvFile,
    configured: &[MetricColumn],
    capture: &mut Capture,
) -> Result<Vec<MetricColumn>> {
    if let Some((columns, note)) = fraps::columns(file).filter(|_| configured.is_empty()) {
        capture.notes.push(note);
        Ok(columns)
    } else if file.header.is_some() {
        columns_by_header(file, configured, capture)
    } else if !configured.is_empty() {
        capture.note_about(file.unread_columns(configured), Note::ColumnsNotRead);
        Ok(Vec::new())
    } else if file.numeric_columns.is_empty() {
        Err(no_metrics(file))
    } else {
        Ok(vec![frame_time_column::without_header(file, capture)?])
    }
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
        columns.extend(
            frame_time_column::by_header(file)?.map(|it| MetricColumn::new(file, it, FRAME_MS)),
        );
    }
    let taken: Vec<usize> = configured.iter().chain(&columns).map(|it| it.index).collect();
    let mut metrics = BTreeSet::from([FRAME_MS.to_owned()]);
    let (mut counters, mut texts, mut rising) = (Vec::new(), Vec::new(), Vec::new());
    for (index, heading) in file.headings.iter().enumerate() {
        if taken.contains(&index) {
            continue;
        }
        if !may_hold_numbers(file, index) {
            texts.extend((!heading.text.is_empty()).then(|| heading.text.clone()));
            continue;
        }
        let values = file.first_values(index);
        if heading.measures_nothing(&values) || (index == 0 && numbers_the_rows(heading, &values)) {
            counters.push(file.column_name(index));
            continue;
        }
        let mut metric = heading.metric_name();
        if !metrics.insert(metric.clone()) {
            metric = format!("{metric}_{}", index + 1);
            let (header, metric) = (heading.text.clone(), metric.clone());
            capture.warnings.push(Warning::DuplicateHeader { header, metric });
        }
        if only_rise(&values) {
            rising.push(metric.clone());
        }
        columns.push(MetricColumn::new(file, index, &metric));
    }
    capture.note_about(counters, Note::CountersAndClocks);
    capture.note_about(texts, Note::ColumnsWithoutNumbers);
    capture.note_about(rising, Note::OnlyRising);
    Ok(columns)
}

/// Whether a first column with an unknown name is the row's number, or a clock in seconds.
///
/// Other columns that only rise stay metrics, because that is what a leak looks like.
fn numbers_the_rows(heading: &Heading, values: &[f64]) -> bool {
    let counts = values.len() > 2 && values[0] <= 1.0 && values.is_sorted_by(|a, b| a + 1.0 == *b);
    let ticks = only_rise(values) && values.iter().any(|value| value.fract() != 0.0);
    heading.scale.is_none() && (counts || ticks)
}

/// Some timings start late. So a column with a unit counts even if its first rows are empty.
fn may_hold_numbers(file: &CsvFile, index: usize) -> bool {
    let mut cells = file.table.first_rows.iter().map(|row| Cell::read(row.cell(index), None));
    file.is_numeric(index)
        || (file.headings[index].scale.is_some() && cells.all(|cell| cell == Cell::Missing))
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
    Error::new(Code::Samples, message)
        .with_hint(frame_time_column::clock_hint(file, likeliest_clock))
}

/// In a table such as `metric,value`, or a profiler's list of functions, each row measures something
/// else. Reading a column as one metric would pool them all, and hide a change in any one of them.
fn refuse_one_row_per_metric(file: &CsvFile) -> Result<()> {
    let has_frames = file.headings.iter().any(|it| it.is_frame_time() || it.bare_name() == "frame");
    let names_each_row = |index: usize| {
        let names: HashSet<&str> = file.table.first_rows.iter().map(|it| it.cell(index)).collect();
        !file.is_numeric(index) && names.len() > 1 && !has_frames
    };
    let mut headings = file.headings.iter().enumerate();
    let Some((_, heading)) = headings.find(|(index, heading)| {
        is_one_of(&heading.bare_name(), ROW_NAMES)
            && (file.has_column("value") || names_each_row(*index))
    }) else {
        return Ok(());
    };
    let message = format!(
        "the table has a row for each `{}`, so a column would mix unrelated values",
        excerpt(&heading.text)
    );
    Err(Error::new(Code::Samples, message).with_hint(
        "Write one row a frame, and one column a metric. From Profile Analyzer, export the marker \
         table of the Single view.",
    ))
}
