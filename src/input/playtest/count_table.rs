//! A table with the columns `level`, `attempts` and `passed`, and optionally `game_version`.
//!
//! Such tables are kept in spreadsheets, which reformat whatever looks like a number. Much of this
//! module undoes that.

use super::tally::Tally;
use super::{Count, Warning};
use crate::error::{Code, Error, Result};
use crate::input::table::{Cell, DecimalMark, Row, Table, is_summary_label, normalized};
use crate::input::text::{Stream, excerpt};

const MAX_WARNINGS: usize = 10;
const MAX_COUNT: f64 = 1e12;

/// Adds the table's rows to `tally`. `file` is the table's name in a warning.
pub fn read(
    file: &str,
    stream: Stream,
    tally: &mut Tally,
    warnings: &mut Vec<Warning>,
) -> Result<()> {
    let mut table = Table::open(stream, Code::Events)?;
    let columns = take_header(&mut table)?;
    refuse_three_decimals(&table, &columns)?;
    let mut row = Row::default();
    while table.next_row(&mut row)? {
        match columns.kind_of(&row) {
            RowKind::NoCounts => {}
            RowKind::Summary { .. } if warnings.len() >= MAX_WARNINGS => {}
            RowKind::Summary { label } => {
                warnings.push(Warning::SummaryRow { file: file.to_owned(), line: row.line, label });
            }
            RowKind::Counts => {
                let count = columns.count(&row)?;
                let version = with_decimal_point(columns.version.map_or("", |it| row.cell(it)));
                let level = with_decimal_point(row.cell(columns.level));
                tally.add_count(&version, &level, count).map_err(|it| it.at_line(row.line))?;
            }
        }
    }
    Ok(())
}

/// Removes the header, and any titles above it, from the table's first rows.
fn take_header(table: &mut Table) -> Result<Columns> {
    while let Some(row) = table.first_rows.pop_front() {
        if let Some(columns) = Columns::from_header(&row)? {
            return Ok(columns);
        }
    }
    let message = "the file is neither event lines nor a table with the columns \
                   `level`, `attempts` and `passed`";
    Err(Error::new(Code::Events, message))
}

/// The index of each column.
struct Columns {
    level: usize,
    attempts: usize,
    passed: usize,
    version: Option<usize>,
    header_cells: usize,
}

enum RowKind {
    Counts,
    /// A sum or an average of the other rows.
    Summary {
        label: String,
    },
    /// A remark, a comment, or the header again.
    NoCounts,
}

impl Columns {
    /// `None` if `row` is not the header.
    fn from_header(row: &Row) -> Result<Option<Self>> {
        let names: Vec<String> = row.cells().map(column_name).collect();
        let find = |spellings: &[&str]| {
            let index = spellings.iter().find_map(|it| names.iter().position(|name| name == it));
            match index {
                Some(at) if names[at + 1..].contains(&names[at]) => {
                    Err(bad_row(row, format!("two columns are called `{}`", names[at])))
                }
                index => Ok(index),
            }
        };
        let (Some(level), Some(attempts), Some(passed)) =
            (find(&["level"])?, find(&["attempts"])?, find(&["passed", "passes"])?)
        else {
            return Ok(None);
        };
        let version = find(&["gameversion", "version", "build"])?;
        Ok(Some(Self { level, attempts, passed, version, header_cells: row.len() }))
    }

    fn kind_of(&self, row: &Row) -> RowKind {
        let is_blank = |column| Cell::read(row.cell(column), None) == Cell::Missing;
        let attempts = row.cell(self.attempts);
        let label = row.filled_cells().next().unwrap_or_default();
        // A level may be called `#1`, so a `#` starts a comment only in a row without a count.
        let is_comment = row.is_comment() && !Cell::is_number(attempts);
        if is_blank(self.attempts) && is_blank(self.passed) {
            RowKind::NoCounts
        } else if is_summary_label(label) {
            RowKind::Summary { label: label.to_owned() }
        } else if is_comment || normalized(attempts) == "attempts" {
            RowKind::NoCounts
        } else {
            RowKind::Counts
        }
    }

    /// The counts of a row, or an error if anything in the row is wrong.
    fn count(&self, row: &Row) -> Result<Count> {
        if row.filled_len() > self.header_cells {
            return Err(bad_row(row, "the row has more cells than the header"));
        }
        let attempts = whole_number(row, self.attempts, "attempts")?;
        let passed = whole_number(row, self.passed, "passed")?;
        if passed > attempts {
            return Err(bad_row(row, format!("{passed} of {attempts} attempts cannot pass")));
        }
        let lacks_version = self.version.is_some_and(|column| row.cell(column).is_empty());
        if row.cell(self.level).is_empty() || lacks_version {
            let message = "the row has counts, but no level or no version";
            return Err(bad_row(row, message).with_hint("Fill in every row, and merge no cells."));
        }
        Ok(Count { attempts, passed })
    }
}

/// `Attempts (count)` is the column `attempts`. `Passed (%)` holds no counts, and gets no name.
fn column_name(header: &str) -> String {
    if header.contains('%') {
        return String::new();
    }
    normalized(header.split(['(', '[']).next().unwrap_or_default())
}

fn bad_row(row: &Row, message: impl Into<String>) -> Error {
    Error::new(Code::Events, message).at_line(row.line)
}

/// A spreadsheet takes the version `1.2` for a number, and may save it as `1,2`.
fn with_decimal_point(cell: &str) -> String {
    match cell.matches(',').count() {
        1 if Cell::is_number(cell) => cell.replace(',', "."),
        _ => cell.to_owned(),
    }
}

/// Counts are whole, so both `1,200` and `1.200` are twelve hundred.
fn whole_number(row: &Row, column: usize, name: &str) -> Result<u64> {
    let cell = row.cell(column);
    let mark = if cell.contains(',') { DecimalMark::Point } else { DecimalMark::Comma };
    match Cell::read(cell, Some(mark)) {
        Cell::Number(number, "")
            if number.fract() == 0.0 && (0.0..=MAX_COUNT).contains(&number) =>
        {
            Ok(number as u64)
        }
        _ => Err(bad_row(row, format!("`{}` in `{name}` is not a count", excerpt(cell)))),
    }
}

/// If every count is written like `60.000`, the sheet may simply show three decimals. Reading that
/// as sixty thousand attempts would make the intervals far too narrow.
fn refuse_three_decimals(table: &Table, columns: &Columns) -> Result<()> {
    let has_count = |row: &&Row| Cell::is_number(row.cell(columns.attempts));
    let rows: Vec<&Row> = table.first_rows.iter().filter(has_count).collect();
    let mut counts =
        rows.iter().flat_map(|it| [it.cell(columns.attempts), it.cell(columns.passed)]);
    match rows.first() {
        Some(first) if counts.all(|cell| cell.ends_with(".000") || cell.ends_with(",000")) => {
            let cell = excerpt(first.cell(columns.attempts));
            let message =
                format!("`{cell}` is ambiguous: its mark may start decimals or group thousands");
            Err(bad_row(first, message).with_hint("Format the counts as plain whole numbers."))
        }
        _ => Ok(()),
    }
}
