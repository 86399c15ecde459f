//! Notices numbers that a decimal comma has split into two cells. Start at [`check`].
//!
//! A game that writes `$"{frame},{ms}"` on a German machine writes `7,16,667`. Usually such a row
//! is wider than the header, and is refused for that. But if the header has a column to spare, the
//! row fits: the frame time would be read as 16, and the spare column as 667.

use std::collections::BTreeSet;

use super::CsvFile;
use crate::error::{Code, Error, Result};
use crate::input::samples::Note;
use crate::input::samples::heading::Heading;
use crate::input::table::{Cell, Delimiter, Magnitude, Row, is_one_of};
use crate::input::text::excerpt;

/// Headers of columns that are meant for words, and are empty in most rows.
const REMARK_COLUMNS: &str = "note notes comment comments remark remarks event events label tag \
    tags marker message description info extra spare kommentar bemerkung notiz";
/// Tenths take all ten digits about equally often. A count seldom takes this many and stops at 9.
const DIGITS_THAT_SHOW_TENTHS: usize = 8;

/// Refuses a file that shows signs of split numbers. If it could be split but shows no sign, such as
/// one with frame times in whole milliseconds, it is read as it is, with a note.
pub fn check(file: &CsvFile) -> Result<Option<Note>> {
    let rows = &file.table.first_rows;
    let has_point = |cell: &str| cell.contains('.') && Cell::is_number(cell);
    if file.table.delimiter != Delimiter::Comma || rows.iter().flat_map(Row::cells).any(has_point) {
        return Ok(None);
    }
    let has_surplus = has_surplus_cells(file);
    let mut note = None;
    for column in 0..file.headings.len().saturating_sub(1) {
        let next = column + 1;
        let Some(row) =
            rows.iter().find(|it| is_digits(it.cell(column)) && is_digits(it.cell(next)))
        else {
            continue;
        };
        let header = file.column_name(column);
        let cells = format!("{},{}", row.cell(column), row.cell(next));
        let expects_decimals = file.headings[column].magnitude() == Magnitude::Small;
        if has_leading_zeros(file, next)
            || (expects_decimals && (has_surplus || holds_tenths(file, next)))
        {
            return Err(refusal(&cells, &header).at_line(row.line));
        }
        if expects_decimals {
            note.get_or_insert(Note::CommaTakenAsDelimiter { cells, header });
        }
    }
    Ok(note)
}

fn refusal(cells: &str, header: &str) -> Error {
    let (cells, header) = (excerpt(cells), excerpt(header));
    let message = format!(
        "`{cells}` in `{header}` looks like one number with a decimal comma, split into two cells"
    );
    Error::new(Code::Samples, message).with_hint(
        "Write the numbers with CultureInfo.InvariantCulture, or separate the columns with \
         semicolons. If these really are two whole numbers, write the first as in `16.0`.",
    )
}

/// Nobody writes a measurement as `067`, but one set of decimals in ten starts with a zero. Padded
/// frame numbers and the minutes of a clock do too, and those are told apart by their header.
fn has_leading_zeros(file: &CsvFile, column: usize) -> bool {
    let heading = &file.headings[column];
    let is_padded = || {
        (heading.measures_nothing(&file.first_values(column)) && !is_spare(heading))
            || is_one_of(&heading.bare_name(), "month day hour minute min")
    };
    let mut cells = file.table.first_rows.iter().map(|row| row.cell(column));
    cells.any(|cell| cell.len() > 1 && cell.starts_with('0') && is_digits(cell)) && !is_padded()
}

/// Whether the column has single digits only, nearly all of them, and does not just count up.
fn holds_tenths(file: &CsvFile, column: usize) -> bool {
    let cells: Vec<&str> = file.table.first_rows.iter().map(|row| row.cell(column)).collect();
    let distinct: BTreeSet<&str> = cells.iter().copied().filter(|cell| !cell.is_empty()).collect();
    distinct.len() >= DIGITS_THAT_SHOW_TENTHS
        && distinct.iter().all(|cell| cell.len() == 1 && is_digits(cell))
        && !cells.is_sorted()
}

/// Whether the rows have more cells than the header means them to have.
fn has_surplus_cells(file: &CsvFile) -> bool {
    if file.header.is_none() {
        return false;
    }
    let whole_rows = || file.table.first_rows.iter().filter(|row| row.has_line_ending);
    let mut spare_columns = (1..file.headings.len()).filter(|&it| is_spare(&file.headings[it]));
    // A value that happens to be whole has no comma, so its row is shorter than the others.
    let lengths = || whole_rows().filter(|row| is_digits(row.cell(0))).map(Row::len);
    spare_columns.any(|column| whole_rows().any(|row| is_digits(row.cell(column))))
        || lengths().min() != lengths().max()
}

fn is_spare(heading: &Heading) -> bool {
    heading.text.is_empty() || is_one_of(&heading.bare_name(), REMARK_COLUMNS)
}

fn is_digits(cell: &str) -> bool {
    !cell.is_empty() && cell.bytes().all(|byte| byte.is_ascii_digit())
}
