//! Notices numbers that a decimal comma has split into two cells.
//!
//! A game that writes `$"{frame},{ms}"` on a German machine writes `7,16,667`. Usually such a row
//! is wider than the header, and is refused for that. But if the header has a column to spare, the
//! row fits: the frame time would be read as 16, and the spare column as 667.

use super::CsvFile;
use crate::error::{Code, Error, Result};
use crate::input::samples::heading::Heading;
use crate::input::table::{Cell, Delimiter, Magnitude, Row, is_one_of};
use crate::input::text::excerpt;

/// Headers of columns that are meant for words, and are empty in most rows.
const REMARK_COLUMNS: &str = "note notes comment comments remark remarks event events label tag \
    tags marker message description info extra spare kommentar bemerkung notiz";

pub fn refuse(file: &CsvFile) -> Result<()> {
    let rows = &file.table.first_rows;
    let has_point = |cell: &str| cell.contains('.') && Cell::is_number(cell);
    if file.table.delimiter != Delimiter::Comma || rows.iter().flat_map(Row::cells).any(has_point) {
        return Ok(());
    }
    let has_surplus = has_surplus_cells(file);
    let is_split = |column: &usize| {
        let expects_decimals = file.headings[*column].magnitude() == Magnitude::Small;
        has_leading_zeros(file, column + 1) || (expects_decimals && has_surplus)
    };
    let columns = (0..file.headings.len().saturating_sub(1)).filter(is_split);
    let Some((column, row)) = columns.into_iter().find_map(|it| Some((it, example(file, it)?)))
    else {
        return Ok(());
    };
    let message = format!(
        "`{},{}` in `{}` looks like one number with a decimal comma, split into two cells",
        excerpt(row.cell(column)),
        excerpt(row.cell(column + 1)),
        excerpt(&file.column_name(column))
    );
    Err(Error::new(Code::Samples, message).at_line(row.line).with_hint(
        "Write the numbers with CultureInfo.InvariantCulture, or separate the columns with \
         semicolons. If these really are two whole numbers, write the first as in `16.0`.",
    ))
}

/// A row in which this column and the next both hold only digits.
fn example<'a>(file: &'a CsvFile, column: usize) -> Option<&'a Row> {
    let mut rows = file.table.first_rows.iter();
    rows.find(|row| is_digits(row.cell(column)) && is_digits(row.cell(column + 1)))
}

/// Nobody writes a measurement as `067`, but one set of decimals in ten starts with a zero. Padded
/// frame numbers and the minutes of a clock do too, and those are told apart by their header.
fn has_leading_zeros(file: &CsvFile, column: usize) -> bool {
    let heading = &file.headings[column];
    let is_padded = heading.measures_nothing(&file.first_values(column)) && !is_spare(heading)
        || is_one_of(&heading.bare_name(), "month day hour minute min");
    let mut cells = file.table.first_rows.iter().map(|row| row.cell(column));
    !is_padded && cells.any(|cell| cell.len() > 1 && cell.starts_with('0') && is_digits(cell))
}

/// Whether the rows have more cells than the header means them to have.
fn has_surplus_cells(file: &CsvFile) -> bool {
    let Some(header) = &file.header else {
        return false;
    };
    let fills_a_spare_column = |row: &Row| {
        let mut headings = file.headings.iter().enumerate().skip(1);
        headings.any(|(index, heading)| is_spare(heading) && is_digits(row.cell(index)))
    };
    // A last column that is always empty is pushed out past the header's end.
    let is_one_cell_longer = |row: &Row| row.len() == header.len() + 1;
    let whole_rows = || file.table.first_rows.iter().filter(|row| row.has_line_ending);
    // A value that happens to be whole has no comma, so its row is shorter than the others.
    let lengths = || whole_rows().filter(|row| is_digits(row.cell(0))).map(Row::len);
    whole_rows().any(|row| fills_a_spare_column(row) || is_one_cell_longer(row))
        || lengths().min() != lengths().max()
}

fn is_spare(heading: &Heading) -> bool {
    heading.text.is_empty() || is_one_of(&heading.bare_name(), REMARK_COLUMNS)
}

fn is_digits(cell: &str) -> bool {
    !cell.is_empty() && cell.bytes().all(|byte| byte.is_ascii_digit())
}
