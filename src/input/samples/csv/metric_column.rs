//! A column that becomes a metric: how the check's `columns` finds one, and how its cells are read.

use super::CsvFile;
use crate::error::{Code, Error, Result};
use crate::input::samples::heading::Heading;
use crate::input::samples::scale::Scale;
use crate::input::samples::{Column, FRAME_MS, ReadOptions};
use crate::input::table::{Cell, DecimalMark, Row};
use crate::input::text::{excerpt, listed};

#[derive(Clone)]
pub struct MetricColumn {
    pub metric: String,
    /// Counted from 0.
    pub index: usize,
    /// The header, for messages.
    pub name: String,
    pub scale: Option<Scale>,
    /// The unit that the header names, which the config may have overridden.
    header_scale: Option<Scale>,
    /// Whether the metric's name was made from the header.
    is_named_after_header: bool,
    /// Becomes [`Series::column`](crate::input::samples::Series::column).
    pub measured_as: Option<String>,
    /// Whether a bad cell drops only this metric, instead of failing the file.
    pub is_optional: bool,
    /// Whether the cells are a running clock, and the metric is the time from row to row.
    pub is_clock: bool,
    decimal_mark: Option<DecimalMark>,
}

impl MetricColumn {
    pub fn new(file: &CsvFile, index: usize, metric: &str) -> Self {
        Self {
            metric: metric.to_owned(),
            index,
            name: file.column_name(index),
            scale: file.headings[index].scale,
            header_scale: Heading::new(&file.headings[index].text).scale,
            is_named_after_header: metric == file.headings[index].metric_name(),
            measured_as: None,
            is_optional: false,
            is_clock: false,
            decimal_mark: file.decimal_marks[index],
        }
    }

    /// Sets the unit, unless the file gives one.
    pub fn with_default_scale(mut self, scale: Scale) -> Self {
        self.scale.get_or_insert(scale);
        self
    }

    /// The columns that the check's `columns` names.
    pub fn configured(file: &CsvFile, options: &ReadOptions) -> Result<Vec<Self>> {
        let resolve = |(metric, setting): (&String, &Column)| {
            let mut column = Self::new(file, locate(file, setting.header_or_number())?, metric);
            column.scale = setting.unit().map(Scale::Time).or(column.scale);
            column.is_clock = setting.is_clock();
            Ok(column)
        };
        options.columns.iter().map(resolve).collect()
    }

    /// The name to guess the metric's direction from.
    pub fn name_for_direction(&self) -> &str {
        if self.is_named_after_header { &self.name } else { &self.metric }
    }

    /// The header and its unit, if that unit is what the values are converted from.
    pub fn conversion_by_header(&self) -> Option<(String, Scale)> {
        let scale = self.header_scale.filter(|scale| self.scale == Some(*scale))?;
        (!scale.needs_no_conversion()).then(|| (self.name.clone(), scale))
    }

    /// The error for this column's cell in `row`. `why` goes on from "`CELL` in `HEADER`".
    pub fn bad_cell(&self, row: &Row, why: &str) -> Error {
        let (cell, header) = (excerpt(row.cell(self.index)), excerpt(&self.name));
        Error::new(Code::Samples, format!("`{cell}` in `{header}` {why}"))
            .at_line(row.line)
            .with_hint("Correct the cell, or the recorder that wrote it.")
    }

    /// This column's number in `row`, still in the column's own unit. `None` for an empty cell.
    pub fn value(&self, row: &Row) -> Result<Option<f64>> {
        let value = match Cell::read(row.cell(self.index), self.decimal_mark) {
            Cell::Number(value, "") => value,
            Cell::Number(value, unit) => self
                .in_column_unit(value, Scale::parse(unit))
                .ok_or_else(|| self.bad_cell(row, "is in another unit than the column"))?,
            // Skipping a reading of a clock would turn two frames into one long one.
            Cell::Missing if self.is_clock => {
                return Err(self.bad_cell(row, "is a gap in the clock"));
            }
            Cell::Missing => return Ok(None),
            Cell::NotFinite => return Err(self.bad_cell(row, "is not a finite number")),
            Cell::Text => return Err(self.bad_cell(row, "is not a number")),
            Cell::Ambiguous => {
                let why = "is ambiguous: its mark may start decimals or group thousands";
                return Err(self.bad_cell(row, why).with_hint(
                    "Write the numbers with a decimal point and no thousands separator.",
                ));
            }
        };
        if value < 0.0 && self.metric == FRAME_MS && !self.is_clock {
            return Err(self.bad_cell(row, "is a negative frame time"));
        }
        Ok(Some(value))
    }

    /// Converts a cell that has a unit of its own, such as `1 KB` in a column of bytes.
    fn in_column_unit(&self, value: f64, cell_scale: Option<Scale>) -> Option<f64> {
        match (cell_scale, self.scale) {
            (cell, column) if cell == column => Some(value),
            (Some(cell), Some(column)) if cell.unit() == column.unit() => {
                Some(cell.convert(value) / column.convert(1.0))
            }
            _ => None,
        }
    }
}

/// Joins the columns that the config names with those that a reader `found` by itself.
///
/// A configured column replaces a found one for the same metric or at the same place. The frame
/// times stay, though, when the config merely reads their column as a second metric.
pub fn merge(mut configured: Vec<MetricColumn>, mut found: Vec<MetricColumn>) -> Vec<MetricColumn> {
    let replaces = |named: &MetricColumn, column: &MetricColumn| {
        named.metric == column.metric || (named.index == column.index && column.metric != FRAME_MS)
    };
    found.retain(|column| !configured.iter().any(|named| replaces(named, column)));
    // A user who names columns has said which ones matter. A bad cell elsewhere should not fail.
    for column in &mut found {
        column.is_optional = !configured.is_empty() && column.metric != FRAME_MS;
    }
    configured.extend(found);
    configured
}

/// The index of the column with this header or number.
fn locate(file: &CsvFile, header_or_number: &Column) -> Result<usize> {
    let columns = file.headings.len();
    let message = match header_or_number {
        Column::Number(number) if number.get() <= columns => return Ok(number.get() - 1),
        Column::Number(number) => format!("there is no column {number}: the table has {columns}"),
        Column::Header(name) if file.header.is_none() => {
            format!("there is no column `{}`: the table has no header", excerpt(name))
        }
        Column::Header(name) => match closest_header(file, name) {
            Some(index) => return Ok(index),
            None => {
                let present = listed(file.headings.iter().map(|heading| &heading.text));
                format!("there is no column `{}`, only {present}", excerpt(name))
            }
        },
        Column::Timed { .. } | Column::Clock { .. } => {
            "a column is named by a header or a number".to_owned()
        }
    };
    Err(Error::new(Code::Samples, message).with_hint("Correct the check's `columns`."))
}

/// Tries the exact header, then any letter case and punctuation, then `GPU` for `GPU (ms)`.
fn closest_header(file: &CsvFile, name: &str) -> Option<usize> {
    let wanted = Heading::new(name);
    let adds_a_unit = |it: &Heading| wanted.scale.is_none() && it.bare_name() == wanted.bare_name();
    let exact = file.headings.iter().position(|heading| heading.text == name);
    exact.or_else(|| file.column(name)).or_else(|| file.headings.iter().position(adds_a_unit))
}
