//! A table of attempts and passes for each level.

use super::{Count, Reader};
use crate::error::{Code, Error, Result};
use crate::input::table::{Cell, Mark, Row, Table, is_summary_label, key};
use crate::input::text::{Stream, excerpt};

const MAX_WARNINGS: usize = 10;
const MAX_COUNT: f64 = 1e12;

struct Columns {
    level: usize,
    attempts: usize,
    passed: usize,
    version: Option<usize>,
    width: usize,
}

impl Columns {
    fn of(header: &Row) -> Result<Option<Self>> {
        // `Attempts (count)` is a count, but `Passed (%)` is not.
        let name = |cell: &str| {
            key(cell.split(['(', '[']).next().filter(|_| !cell.contains('%')).unwrap_or(""))
        };
        let names: Vec<String> = header.cells().map(name).collect();
        let find = |wanted: &str| {
            let column = wanted.split(' ').find_map(|it| names.iter().position(|name| name == it));
            match column {
                Some(at) if names[at + 1..].contains(&names[at]) => {
                    Err(refuse(header, format!("two columns are called `{}`", names[at])))
                }
                column => Ok(column),
            }
        };
        let (Some(level), Some(attempts), Some(passed)) =
            (find("level")?, find("attempts")?, find("passed passes")?)
        else {
            return Ok(None);
        };
        Ok(Some(Self {
            level,
            attempts,
            passed,
            version: find("gameversion version build")?,
            width: header.len(),
        }))
    }
}

fn refuse(row: &Row, message: impl Into<String>) -> Error {
    Error::new(Code::Events, message).at_line(row.line)
}

pub fn read(name: &str, stream: Stream, reader: &mut Reader) -> Result<()> {
    let mut table = Table::open(stream, Code::Events)?;
    let columns = loop {
        let Some(row) = table.head.pop_front() else {
            let message = "the file is neither event lines nor a table with the columns \
                           `level`, `attempts` and `passed`";
            return Err(Error::new(Code::Events, message));
        };
        if let Some(columns) = Columns::of(&row)? {
            break columns;
        }
    };
    refuse_three_decimals(&table, &columns)?;
    // Where `1.0` stands beside `1.1` it is a name, and not a number format's way to write 1.
    let mut levels = table.head.iter().map(|row| number(row.cell(columns.level)));
    let are_whole = levels.all(|level| level.is_none_or(|it| it.fract() == 0.0));
    let mut row = Row::default();
    while table.next(&mut row)? {
        let (level, attempts) = (row.cell(columns.level), row.cell(columns.attempts));
        let is_blank = |column| Cell::read(row.cell(column), None) == Cell::Missing;
        // A level may be called `#1`, so a comment is known by having no counts.
        let is_remark = is_blank(columns.attempts) && is_blank(columns.passed);
        let is_total = row.filled().next().is_some_and(is_summary_label);
        let is_comment = row.is_comment() && !Cell::is_number(attempts);
        if is_total && !is_remark {
            let label = row.filled().next().unwrap_or_default();
            let warning =
                format!("{name}:{}: passed over the row `{label}` as a summary", row.line);
            reader.warnings.extend((reader.warnings.len() < MAX_WARNINGS).then_some(warning));
        }
        if is_remark || is_total || is_comment || key(attempts) == "attempts" {
            continue;
        }
        if row.width() > columns.width {
            return Err(refuse(&row, "the row has more cells than the header"));
        }
        let count = Count {
            attempts: whole(&row, columns.attempts, "attempts")?,
            passed: whole(&row, columns.passed, "passed")?,
        };
        let version = columns.version.map(|column| row.cell(column));
        if count.passed > count.attempts {
            let message = format!("{} of {} attempts cannot pass", count.passed, count.attempts);
            return Err(refuse(&row, message));
        } else if level.is_empty() || version == Some("") {
            let message = "the row has counts, but no level or no version";
            return Err(refuse(&row, message).with_hint("Fill in every row, and merge no cells."));
        }
        let level = match number(level) {
            Some(whole) if are_whole && level.contains(['.', ',']) => whole.to_string(),
            _ => with_decimal_point(level),
        };
        let added = reader.add_count(&with_decimal_point(version.unwrap_or("")), &level, count);
        added.map_err(|error| error.at_line(row.line))?;
    }
    Ok(())
}

/// A spreadsheet takes the version `1.2` for a number, and may save it as `1,2`.
fn with_decimal_point(cell: &str) -> String {
    match cell.matches(',').count() {
        1 if Cell::is_number(cell) => cell.replace(',', "."),
        _ => cell.to_owned(),
    }
}

fn number(cell: &str) -> Option<f64> {
    cell.replace(',', ".").parse().ok()
}

/// Counts are whole, so the mark in `1,200` and in `1.200` groups thousands.
fn whole(row: &Row, column: usize, name: &str) -> Result<u64> {
    let cell = row.cell(column);
    let mark = if cell.contains(',') { Mark::Point } else { Mark::Comma };
    match Cell::read(cell, Some(mark)) {
        Cell::Number(number, "")
            if number.fract() == 0.0 && (0.0..=MAX_COUNT).contains(&number) =>
        {
            Ok(number as u64)
        }
        _ => Err(refuse(row, format!("`{}` in `{name}` is not a count", excerpt(cell)))),
    }
}

/// Unless every count is written like `60.000`, which may be a format with three decimals.
fn refuse_three_decimals(table: &Table, columns: &Columns) -> Result<()> {
    let counted = |row: &&Row| Cell::is_number(row.cell(columns.attempts));
    let mut rows = table.head.iter().filter(counted).peekable();
    let first = rows.peek().copied();
    let is_round = |cell: &str| cell.ends_with(".000") || cell.ends_with(",000");
    match first {
        Some(first)
            if rows.all(|row| {
                is_round(row.cell(columns.attempts)) && is_round(row.cell(columns.passed))
            }) =>
        {
            let cell = excerpt(first.cell(columns.attempts));
            let message =
                format!("`{cell}` is ambiguous: its mark may start decimals or group thousands");
            Err(refuse(first, message).with_hint("Format the counts as plain whole numbers."))
        }
        _ => Ok(()),
    }
}
