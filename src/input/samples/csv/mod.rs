//! Samples in delimited text: the CSV files of capture tools, and any other table with a header.
//!
//! [`read`] works in three steps:
//! 1. [`CsvFile::open`] finds the header among the first rows ([`header`]).
//! 2. The module for the tool that wrote the file chooses the columns that become metrics
//!    ([`MetricColumn`]). [`generic`] does so for an unknown table.
//! 3. Every row of data ([`rows`]) goes to a [`Collector`](collector::Collector).

mod afterburner;
mod collector;
mod frame_time_column;
mod fraps;
mod generic;
mod header;
mod mangohud;
mod metric_column;
mod ovr_metrics;
mod presentmon;
mod profile_analyzer;
mod rows;
mod split_decimals;
mod unity_export;

use self::metric_column::MetricColumn;
use super::heading::Heading;
use super::scale::Scale;
use super::{Capture, Environment, MAX_VALUES, ReadOptions};
use crate::error::{Code, Error, Result};
use crate::input::table::{
    self, Cell, DecimalMark, Delimiter, Magnitude, Row, Table, is_summary_label, normalized,
};
use crate::input::text::Stream;

pub fn read(stream: Stream, options: &ReadOptions) -> Result<Capture> {
    let table = Table::open(stream, Code::Samples)?;
    // These two have rows of several shapes, so the usual search for a header does not suit them.
    if afterburner::recognises(&table) {
        return afterburner::read(table, options);
    } else if unity_export::recognises(&table) {
        return unity_export::read(table, options);
    }
    let file = CsvFile::open(table, options)?;
    if presentmon::recognises(&file) {
        presentmon::read(file, options)
    } else if mangohud::recognises(&file) {
        mangohud::read(file, options)
    } else if ovr_metrics::recognises(&file) {
        ovr_metrics::read(file, options)
    } else if profile_analyzer::recognises(&file) {
        profile_analyzer::read(file, options)
    } else {
        generic::read(file, options)
    }
}

pub fn too_many_values() -> Error {
    Error::new(Code::Limit, format!("the file holds more than {MAX_VALUES} samples"))
}

/// A table whose header has been found, and whose rows of data are still to be read.
struct CsvFile<'a> {
    /// Its `first_rows` are the first rows of data.
    table: Table<'a>,
    /// The rows above the header: titles, comments, facts about the machine.
    preamble: Vec<Row>,
    header: Option<Row>,
    /// One for each column. They are blank in a file without a header.
    headings: Vec<Heading>,
    /// For each column. `None` where the file does not show it.
    decimal_marks: Vec<Option<DecimalMark>>,
    /// The indices of the columns that hold numbers, in rising order.
    numeric_columns: Vec<usize>,
}

impl<'a> CsvFile<'a> {
    fn open(mut table: Table<'a>, options: &ReadOptions) -> Result<Self> {
        let layout = header::find(table.first_rows.make_contiguous(), options);
        let mut preamble: Vec<Row> = table.first_rows.drain(..layout.first_data_row).collect();
        let units = preamble.pop_if(|_| layout.has_units_row).unwrap_or_default();
        let header = preamble.pop_if(|_| layout.has_header);
        Ok(Self { preamble, ..Self::with_header(table, header, &units)? })
    }

    /// For a `table` whose first rows are data. `units` is the row below the header, or is empty.
    fn with_header(mut table: Table<'a>, header: Option<Row>, units: &Row) -> Result<Self> {
        table.first_rows.retain(|row| !row.is_comment());
        let rows = table.first_rows.make_contiguous();

        // A column counts if it has a name, or if it has values below an empty header cell.
        let widest_row = rows.iter().map(Row::filled_len).max().unwrap_or(0);
        let column_count = match &header {
            Some(header) => header.filled_len().max(widest_row.min(header.len())),
            None => widest_row,
        };
        if table.delimiter == Delimiter::Spaces && widest_row != column_count {
            let message = "the columns are separated by spaces, and the header has more words";
            return Err(Error::new(Code::Samples, message)
                .with_hint("Separate the columns with commas or tabs."));
        }
        let headings: Vec<Heading> = (0..column_count)
            .map(|column| heading_with_unit(column, header.as_ref(), units, rows))
            .collect();
        let magnitudes: Vec<Magnitude> = match (&header, column_count) {
            // One number a line is read as frame times.
            (None, 1) => vec![Magnitude::Small],
            _ => headings.iter().map(Heading::magnitude).collect(),
        };
        Ok(Self {
            decimal_marks: table::decimal_marks(rows, &magnitudes, table.delimiter),
            numeric_columns: header::numeric_columns(rows),
            table,
            preamble: Vec::new(),
            header,
            headings,
        })
    }

    /// The index of the column whose header is `name`, apart from letter case and punctuation.
    fn column(&self, name: &str) -> Option<usize> {
        let wanted = normalized(name);
        self.headings.iter().position(|heading| normalized(&heading.text) == wanted)
    }

    fn has_column(&self, name: &str) -> bool {
        self.column(name).is_some()
    }

    fn is_numeric(&self, column: usize) -> bool {
        self.numeric_columns.binary_search(&column).is_ok()
    }

    /// The header of a column for a message, or its number if it has none.
    fn column_name(&self, column: usize) -> String {
        match self.headings[column].text.as_str() {
            "" => format!("column {}", column + 1),
            text => text.to_owned(),
        }
    }

    /// The names of the columns of numbers that are not among those that are `read`.
    fn unread_columns(&self, read: &[MetricColumn]) -> Vec<String> {
        // Afterburner can log one sensor twice. The copy of a column that is read is not missed.
        let is_unread = |index: &usize| {
            !read.iter().any(|it| {
                it.index == *index
                    || self.headings.get(*index).is_some_and(|heading| heading.text == it.name)
            })
        };
        // Below a header, a column without a name holds a row's number or its type.
        let is_named = |index: &usize| match self.headings.get(*index) {
            Some(heading) => self.header.is_none() || !heading.text.is_empty(),
            None => false,
        };
        let unread = self.numeric_columns.iter().copied().filter(is_unread).filter(is_named);
        unread.map(|index| self.column_name(index)).collect()
    }

    /// Adds the facts that the file has above its header, as `KEY: VALUE`, `KEY=VALUE` or
    /// `KEY,VALUE`, and those that it has as columns of text.
    fn add_facts_to(&self, environment: &mut Environment) {
        for row in &self.preamble {
            let first = row.cell(0).trim_start_matches(['#', '/']);
            match first.split_once([':', '=']) {
                Some((key, value)) if !value.is_empty() => environment.learn(key, value),
                _ => environment.learn(first, row.cell(1)),
            }
        }
        if let Some(row) = self.table.first_rows.front() {
            let headings = self.headings.iter().enumerate();
            for (index, heading) in headings.filter(|(index, _)| !self.is_numeric(*index)) {
                environment.learn(&heading.text, row.cell(index));
            }
        }
    }

    /// The numbers in the first rows of a column, which show what kind of column it is.
    fn first_values(&self, column: usize) -> Vec<f64> {
        let mark = self.decimal_marks[column].or(Some(DecimalMark::Point));
        let is_summary = |row: &&Row| row.filled_cells().next().is_some_and(is_summary_label);
        let number = |row: &Row| match Cell::read(row.cell(column), mark) {
            Cell::Number(number, _) => Some(number),
            _ => None,
        };
        self.table.first_rows.iter().filter(|row| !is_summary(row)).filter_map(number).collect()
    }
}

/// A column's unit is in its header, or else in the row of `units` below the header, or else in its
/// cells, as in `16.7 ms`.
fn heading_with_unit(column: usize, header: Option<&Row>, units: &Row, rows: &[Row]) -> Heading {
    let mut heading = Heading::new(header.map_or("", |row| row.cell(column)));
    let unit_in_first_number = rows.iter().find_map(|row| match Cell::guess(row.cell(column)) {
        Cell::Number(_, unit) => Some(unit),
        _ => None,
    });
    heading.scale = (heading.scale)
        .or_else(|| Scale::parse(&normalized(units.cell(column))))
        .or_else(|| Scale::parse(unit_in_first_number?));
    heading
}
