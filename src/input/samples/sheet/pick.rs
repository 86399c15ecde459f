//! The columns that are read as metrics, and their values.

use super::super::heading::{Heading, Scale};
use super::super::{Capture, Column, FRAME_MS, ReadOptions, Run, Series, Unit, frames};
use super::Sheet;
use crate::error::{Code, Error, Result};
use crate::input::table::{Cell, Mark, Row};
use crate::input::text::{excerpt, listed};

/// A column that becomes a metric.
#[derive(Clone)]
pub struct Pick {
    pub metric: String,
    pub column: usize,
    pub heading: Heading,
    /// What the column measures, where a format has several ways to measure the metric.
    pub measures: Option<String>,
    /// A bad cell costs only this metric, because the config asks for others.
    pub optional: bool,
    mark: Option<Mark>,
    is_clock: bool,
}

impl Pick {
    pub fn new(sheet: &Sheet, column: usize, metric: &str) -> Self {
        let mut heading = sheet.headings[column].clone();
        if heading.text.is_empty() {
            heading.text = format!("column {}", column + 1);
        }
        Self {
            metric: metric.to_owned(),
            column,
            heading,
            measures: None,
            optional: false,
            mark: sheet.marks[column],
            is_clock: false,
        }
    }

    /// With `scale` as the unit, unless the file gives one.
    pub fn or_in(mut self, scale: Scale) -> Self {
        self.heading.scale.get_or_insert(scale);
        self
    }

    /// The columns that the config names.
    pub fn configured(sheet: &Sheet, options: &ReadOptions) -> Result<Vec<Self>> {
        let pick = |(metric, column): (&String, &Column)| {
            let mut pick = Self::new(sheet, locate(sheet, column.place())?, metric);
            pick.heading.scale = column.unit().map(Scale::Time).or(pick.heading.scale);
            pick.is_clock = matches!(column, Column::Clock { .. });
            Ok(pick)
        };
        options.columns.iter().map(pick).collect()
    }

    fn refuse(&self, row: &Row, why: &str) -> Error {
        let (cell, header) = (excerpt(row.cell(self.column)), excerpt(&self.heading.text));
        Error::new(Code::Samples, format!("`{cell}` in `{header}` {why}"))
            .at_line(row.line)
            .with_hint("Correct the cell, or the recorder that wrote it.")
    }

    /// In the heading's unit. `None` for an empty cell.
    fn value(&self, row: &Row) -> Result<Option<f64>> {
        let value = match Cell::read(row.cell(self.column), self.mark) {
            Cell::Number(value, "") => value,
            Cell::Number(value, unit) => match (Scale::parse(unit), self.heading.scale) {
                (own, column) if own == column => value,
                (Some(own), Some(column)) if own.unit() == column.unit() => {
                    own.convert(value) / column.convert(1.0)
                }
                _ => return Err(self.refuse(row, "is in another unit than the column")),
            },
            // Two frames would be read as one long one.
            Cell::Missing if self.is_clock => return Err(self.refuse(row, "is a gap in the clock")),
            Cell::Missing => return Ok(None),
            Cell::NotFinite => return Err(self.refuse(row, "is not a finite number")),
            Cell::Text => return Err(self.refuse(row, "is not a number")),
            Cell::Ambiguous => {
                let why = "is ambiguous: its mark may start decimals or group thousands";
                return Err(self.refuse(row, why).with_hint(
                    "Write the numbers with a decimal point and no thousands separator.",
                ));
            }
        };
        if value < 0.0 && self.metric == FRAME_MS && !self.is_clock {
            return Err(self.refuse(row, "is a negative frame time"));
        }
        Ok(Some(value))
    }
}

fn locate(sheet: &Sheet, place: &Column) -> Result<usize> {
    let refuse = |message: String| {
        Error::new(Code::Samples, message).with_hint("Correct the check's `columns`.")
    };
    let headings = &sheet.headings;
    match place {
        Column::Number(number) if number.get() <= headings.len() => Ok(number.get() - 1),
        Column::Number(number) => {
            Err(refuse(format!("there is no column {number}: the table has {}", headings.len())))
        }
        Column::Header(name) if sheet.header.is_none() => {
            Err(refuse(format!("there is no column `{}`: the table has no header", excerpt(name))))
        }
        Column::Header(name) => {
            let wanted = Heading::new(name);
            let exact = headings.iter().position(|it| it.text == *name);
            let unitless = |it: &Heading| wanted.scale.is_none() && it.key() == wanted.key();
            let found = (exact.or_else(|| sheet.column(name)))
                .or_else(|| headings.iter().position(unitless));
            found.ok_or_else(|| {
                let present = listed(headings.iter().map(|it| &it.text));
                refuse(format!("there is no column `{}`, only {present}", excerpt(name)))
            })
        }
        Column::Timed { .. } | Column::Clock { .. } => {
            Err(refuse("a column is named by a header or a number".to_owned()))
        }
    }
}

#[derive(Default)]
struct Values {
    values: Vec<f64>,
    clock: Option<f64>,
    failure: Option<Error>,
}

/// The values of some picks, over one stream of frames.
#[derive(Default)]
pub struct Collector {
    columns: Vec<Values>,
    pub rows: usize,
}

impl Collector {
    /// Returns how many cells were looked at.
    pub fn push(&mut self, picks: &[Pick], row: &Row) -> Result<usize> {
        self.columns.resize_with(picks.len(), Values::default);
        self.rows += 1;
        for (pick, column) in picks.iter().zip(&mut self.columns) {
            match pick.value(row) {
                Ok(None) => {}
                Ok(Some(now)) if pick.is_clock => match column.clock.replace(now) {
                    Some(before) if now < before => {
                        return Err(pick.refuse(row, "makes the clock run backwards"));
                    }
                    before => column.values.extend(before.map(|before| now - before)),
                },
                Ok(Some(value)) => column.values.push(value),
                Err(error) if pick.optional => drop(column.failure.get_or_insert(error)),
                Err(error) => return Err(error),
            }
        }
        Ok(picks.len())
    }

    /// Adds the run to `capture`.
    pub fn finish(self, picks: &[Pick], mut run: Run, capture: &mut Capture) -> Result<()> {
        let (mut empty, mut gaps) = (Vec::new(), Vec::new());
        for (pick, column) in picks.iter().zip(self.columns) {
            let header = &pick.heading.text;
            let absent = self.rows - column.values.len() - usize::from(pick.is_clock);
            if let Some(failure) = column.failure {
                capture.warnings.push(format!("passed over a column: {failure}"));
            } else if column.values.is_empty() && pick.metric == FRAME_MS {
                let message = format!("`{}` holds no frame times", excerpt(header));
                return Err(Error::new(Code::Samples, message));
            } else if column.values.is_empty() {
                empty.push(header);
            } else {
                gaps.extend((absent > 0).then(|| format!("{header} ({absent})")));
                let series = series(pick, column.values, capture)?;
                run.metrics.insert(pick.metric.clone(), series);
            }
        }
        capture.warn_of("no samples in", &empty);
        capture.warn_of("passed over empty cells in", &gaps);
        capture.runs.push(run);
        Ok(())
    }
}

fn series(pick: &Pick, mut values: Vec<f64>, capture: &mut Capture) -> Result<Series> {
    let mut scale = pick.heading.scale;
    if scale.is_none() && pick.metric == FRAME_MS {
        let guessed = frames::guess_scale(&pick.heading, &values)?;
        let unit = if guessed == Scale::MS { "milliseconds" } else { "seconds" };
        let header = excerpt(&pick.heading.text);
        capture.notes.push(format!("read `{header}` as {unit}, by the size of its values"));
        scale = Some(guessed);
    }
    if let Some(scale) = scale {
        values.iter_mut().for_each(|it| *it = scale.convert(*it));
    }
    let named = Heading::new(&pick.metric);
    Ok(Series {
        values,
        unit: scale.or(named.scale).map_or(Unit::None, Scale::unit),
        better: named.better(),
        column: pick.measures.clone(),
    })
}

/// Reads a table that holds one stream of frames.
pub fn collect(sheet: Sheet, picks: &[Pick], run: Run, capture: &mut Capture) -> Result<()> {
    let mut collector = Collector::default();
    let skipped = sheet.rows(|row| collector.push(picks, row))?;
    capture.warnings.extend(skipped);
    collector.finish(picks, run, capture)
}

/// The configured picks, and those of `found` that they do not replace.
pub fn merge(mut configured: Vec<Pick>, mut found: Vec<Pick>) -> Vec<Pick> {
    let replaces = |it: &Pick, pick: &Pick| {
        it.metric == pick.metric || (it.column == pick.column && pick.metric != FRAME_MS)
    };
    found.retain(|pick| !configured.iter().any(|it| replaces(it, pick)));
    for pick in &mut found {
        pick.optional = !configured.is_empty() && pick.metric != FRAME_MS;
    }
    configured.extend(found);
    configured
}
