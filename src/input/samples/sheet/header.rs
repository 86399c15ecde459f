//! Finding a table's header among its titles, comments and system fields.

use super::super::heading::{Heading, Scale};
use super::super::{Column, ReadOptions};
use crate::input::table::{Cell, Mark, Row, among, key};

/// A recognised header counts even after this many rows that look like data, such as `Runs,3`.
const PREAMBLE_ROWS: usize = 30;

pub struct Layout {
    /// The index of the header row.
    pub header: Option<usize>,
    /// Whether a row of units follows the header.
    pub has_units: bool,
    /// The index of the first row of data.
    pub data: usize,
}

fn cell(row: &Row, column: usize) -> Cell<'_> {
    Cell::read(row.cell(column), Some(Mark::Point))
}

/// The columns that hold more numbers than text.
pub fn numeric_columns(rows: &[Row]) -> Vec<usize> {
    let mut tally: Vec<(usize, usize)> = Vec::new();
    for row in rows.iter().filter(|row| !row.is_comment()) {
        let width = row.width();
        tally.resize(tally.len().max(width), (0, 0));
        for (column, (numbers, texts)) in tally[..width].iter_mut().enumerate() {
            match cell(row, column) {
                Cell::Text => *texts += 1,
                Cell::Missing => {}
                _ => *numbers += 1,
            }
        }
    }
    let numeric = |column: &usize| tally[*column].0 >= tally[*column].1.max(1);
    (0..tally.len()).filter(numeric).collect()
}

pub fn find(rows: &[Row], options: &ReadOptions) -> Layout {
    let numeric = numeric_columns(&rows[rows.len() / 2..]);
    let is_value = |row: &Row, column| !matches!(cell(row, column), Cell::Text | Cell::Missing);
    let values = |row: &Row| numeric.iter().filter(|&&it| is_value(row, it)).count();
    let names = |row: &Row| {
        let is_name = |column: &&usize| {
            cell(row, **column) == Cell::Text && !row.cell(**column).starts_with(char::is_numeric)
        };
        numeric.iter().filter(is_name).count()
    };
    let is_data = |row: &Row| !row.is_comment() && values(row) > names(row);
    let first_data = rows.iter().position(is_data).unwrap_or(rows.len());
    let last_data = rows.iter().rposition(is_data).unwrap_or(rows.len());
    let is_header = |row: &Row| values(row) == 0 && names(row) * 2 >= numeric.len();
    let has_units =
        |at: usize| rows.get(at + 1).is_some_and(|next| is_header(&rows[at]) && is_units(next));
    // Past the middle of the data, a header is a repeat and not the end of a preamble.
    let end = (first_data + PREAMBLE_ROWS).min(first_data.midpoint(last_data) + 1);
    let candidates = rows.iter().enumerate().take(end);
    let ranked = candidates.filter_map(|(at, row)| {
        if !is_header(row) || (at > 0 && has_units(at - 1)) {
            return None;
        }
        let (known, early) = (is_known(row, options), at < first_data);
        let plausible = early && (!row.is_comment() || names(row) == numeric.len().max(2));
        // Of equals, the one nearest to the first data wins.
        let nearness = usize::MAX - at.abs_diff(first_data);
        (known || plausible).then_some(((known, names(row), early, nearness), at))
    });
    let mut header = ranked.max().map(|(_, at)| at);
    let has_units = header.is_some_and(has_units);
    let mut data = header.map_or(0, |at| at + 1 + usize::from(has_units));
    // Above one number a line, unknown words may be a title or a damaged value.
    if let Some(row) = header.map(|at| &rows[at])
        && rows.iter().all(|row| row.width() == 1)
        && !is_known(row, options)
        && Heading::new(row.cell(0)).scale.is_none()
    {
        if rows.get(data).is_some_and(|next| next.line > row.line + 1) {
            header = None;
        } else if row.cell(0).split(' ').any(Cell::is_number) {
            (header, data) = (None, 0);
        }
    }
    Layout { header, has_units, data }
}

fn is_units(row: &Row) -> bool {
    let is_unit = |cell: &str| Scale::parse(&key(cell)).is_some();
    let is_other = |cell: &str| key(cell).is_empty() || among(&key(cell), "fps hz count c w mhz");
    row.filled().any(is_unit) && row.filled().all(|cell| is_unit(cell) || is_other(cell))
}

fn is_known(row: &Row, options: &ReadOptions) -> bool {
    row.filled().any(|cell| {
        let (heading, text) = (Heading::new(cell), key(cell));
        let names_it =
            |it: &Column| matches!(it.place(), Column::Header(name) if key(name) == text);
        heading.frame_time_rank().is_some()
            || heading.is_fps()
            || among(&text, "swapchainaddress averageframerate")
            || options.columns.values().any(names_it)
    })
}
