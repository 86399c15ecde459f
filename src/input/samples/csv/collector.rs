//! Gathers the values of the metric columns row by row, and turns them into a run.

use super::CsvFile;
use super::metric_column::MetricColumn;
use crate::error::{Code, Error, Result};
use crate::input::samples::direction::Guesses;
use crate::input::samples::heading::Heading;
use crate::input::samples::scale::Scale;
use crate::input::samples::{
    Capture, Environment, FRAME_MS, MAX_VALUES, Note, Run, Series, Unit, Warning, frames,
};
use crate::input::table::Row;
use crate::input::text::excerpt;

/// Reads all the rows of `file` as one run, and adds that to `capture`.
pub fn read_run(
    file: CsvFile,
    columns: &[MetricColumn],
    environment: Environment,
    capture: &mut Capture,
) -> Result<()> {
    let mut collector = Collector::default();
    let skipped = file.for_each_row(|row| collector.push(columns, row))?;
    capture.warnings.extend(skipped);
    collector.finish(columns, environment, capture)
}

/// The values of one run so far. Each call takes the same list of columns.
#[derive(Default)]
pub struct Collector {
    columns: Vec<CollectedColumn>,
    pub rows: usize,
}

#[derive(Default)]
struct CollectedColumn {
    values: Vec<f64>,
    /// In a column that is a clock, the reading in the row before.
    last_reading: Option<f64>,
    /// In an optional column, the first bad cell.
    failure: Option<Error>,
}

impl Collector {
    pub fn push(&mut self, columns: &[MetricColumn], row: &Row) -> Result<()> {
        self.columns.resize_with(columns.len(), CollectedColumn::default);
        self.rows += 1;
        if self.rows * columns.len() > MAX_VALUES {
            return Err(super::too_many_values());
        }
        for (column, collected) in columns.iter().zip(&mut self.columns) {
            match column.value(row) {
                Ok(None) => {}
                Ok(Some(now)) if column.is_clock => match collected.last_reading.replace(now) {
                    Some(before) if now < before => {
                        return Err(column.bad_cell(row, "makes the clock run backwards"));
                    }
                    before => collected.values.extend(before.map(|before| now - before)),
                },
                Ok(Some(value)) => collected.values.push(value),
                Err(error) if column.is_optional => drop(collected.failure.get_or_insert(error)),
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// Adds the run to `capture`, with warnings about the columns that had gaps or no values.
    pub fn finish(
        self,
        columns: &[MetricColumn],
        environment: Environment,
        capture: &mut Capture,
    ) -> Result<()> {
        let mut run = Run { environment, ..Run::default() };
        let (mut empty_columns, mut empty_cells) = (Vec::new(), Vec::new());
        let mut guesses = Guesses::default();
        for (column, collected) in columns.iter().zip(self.columns) {
            if let Some(failure) = collected.failure {
                capture.warnings.push(Warning::UnreadableColumn { reason: failure.to_string() });
            } else if collected.values.is_empty() && column.metric == FRAME_MS {
                let message = format!("`{}` holds no frame times", excerpt(&column.name));
                return Err(Error::new(Code::Samples, message));
            } else if collected.values.is_empty() {
                empty_columns.push(column.name.clone());
            } else {
                // A clock gives one value fewer than it has rows.
                let gaps = self.rows - collected.values.len() - usize::from(column.is_clock);
                if gaps > 0 {
                    empty_cells.push((column.name.clone(), gaps));
                }
                let mut series = series(column, collected.values, &mut capture.notes)?;
                series.better = guesses.direction(&column.metric, column.name_for_direction());
                run.metrics.insert(column.metric.clone(), series);
            }
        }
        let converted = columns.iter().filter_map(MetricColumn::conversion_by_header);
        capture.note_about(converted.collect(), Note::UnitsFromNames);
        guesses.add_notes(capture);
        capture.warn_about(empty_columns, Warning::NoSamples);
        capture.warn_about(empty_cells, Warning::EmptyCells);
        capture.runs.push(run);
        Ok(())
    }
}

/// Converts the values to milliseconds or bytes. Frame times must have a unit, so theirs is guessed
/// if need be.
fn series(column: &MetricColumn, mut values: Vec<f64>, notes: &mut Vec<Note>) -> Result<Series> {
    let mut scale = column.scale;
    if scale.is_none() && column.metric == FRAME_MS {
        scale = Some(frames::guess_scale(&column.name, &values, notes)?);
    }
    if let Some(scale) = scale {
        scale.convert_all(&mut values);
    }
    let metric_name = Heading::new(&column.metric);
    Ok(Series {
        values,
        unit: scale.or(metric_name.scale).map_or(Unit::None, Scale::unit),
        column: column.measured_as.clone(),
        ..Series::default()
    })
}
