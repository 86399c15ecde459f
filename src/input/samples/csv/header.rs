//! Finds a table's header among the titles, comments and facts about the machine that may stand
//! above it. Start at [`find`].
//!
//! The later rows show which columns hold numbers. A header is a row that has text in those columns.

use std::cmp::Reverse;

use crate::input::samples::heading::Heading;
use crate::input::samples::scale::Scale;
use crate::input::samples::{Column, ReadOptions};
use crate::input::table::{Cell, Row, is_one_of, normalized};

/// A line of the preamble, such as `Runs,3`, can look like data. So a header with a known column
/// name is still taken up to this many rows below the first such line.
const MAX_PREAMBLE_ROWS: usize = 30;

/// Where the data starts, and what stands directly above it.
pub struct Layout {
    pub has_header: bool,
    /// Whether a row of units stands between the header and the data.
    pub has_units_row: bool,
    pub first_data_row: usize,
}

/// How likely a row is to be the header. Fields are compared in order, and the greatest wins.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Likelihood {
    has_known_name: bool,
    named_columns: usize,
    is_above_data: bool,
    distance_to_data: Reverse<usize>,
}

pub fn find(rows: &[Row], options: &ReadOptions) -> Layout {
    let search = Search { rows, numeric: numeric_columns(&rows[rows.len() / 2..]), options };
    let Some(header) = search.likeliest_header() else {
        return Layout { has_header: false, has_units_row: false, first_data_row: 0 };
    };
    let has_units_row = search.has_units_below(header);
    let first_data_row = header + 1 + usize::from(has_units_row);
    let layout = Layout { has_header: true, has_units_row, first_data_row };
    if !search.is_unknown_text_above_a_list(header) {
        return layout;
    }
    let text = &rows[header];
    if rows.get(first_data_row).is_some_and(|next| next.line > text.line + 1) {
        // An empty line follows, so the text is a title.
        Layout { has_header: false, ..layout }
    } else if text.cell(0).split(' ').any(Cell::is_number) {
        // Text such as `about 16` is a damaged value. It stays in the data, to be refused there.
        Layout { has_header: false, first_data_row: 0, ..layout }
    } else {
        layout
    }
}

/// The indices of the columns that hold numbers, at least as often as they hold text.
pub fn numeric_columns(rows: &[Row]) -> Vec<usize> {
    let mut counts: Vec<(usize, usize)> = Vec::new();
    // A row without any number is a header or a remark, and says nothing about the columns.
    let has_number =
        |row: &&Row| row.cells().any(|it| !matches!(Cell::guess(it), Cell::Text | Cell::Missing));
    for row in rows.iter().filter(|row| !row.is_comment()).filter(has_number) {
        let width = row.filled_len();
        counts.resize(counts.len().max(width), (0, 0));
        for (column, (numbers, texts)) in counts[..width].iter_mut().enumerate() {
            match Cell::guess(row.cell(column)) {
                Cell::Text => *texts += 1,
                Cell::Missing => {}
                _ => *numbers += 1,
            }
        }
    }
    let numeric =
        counts.iter().enumerate().filter(|(_, (numbers, texts))| numbers >= texts.max(&1));
    numeric.map(|(column, _)| column).collect()
}

struct Search<'a> {
    rows: &'a [Row],
    /// The columns that hold numbers in the second half of `rows`, where no preamble reaches.
    numeric: Vec<usize>,
    options: &'a ReadOptions,
}

impl Search<'_> {
    fn likeliest_header(&self) -> Option<usize> {
        let rows = self.rows;
        let first_data = rows.iter().position(|row| self.is_data(row)).unwrap_or(rows.len());
        let last_data = rows.iter().rposition(|row| self.is_data(row)).unwrap_or(rows.len());
        // A header below the middle of the data is a repeat, and not the end of a preamble.
        let end = (first_data + MAX_PREAMBLE_ROWS).min(first_data.midpoint(last_data) + 1);
        let candidates = (0..end.min(rows.len()))
            .filter_map(|index| Some((self.likelihood(index, first_data)?, index)));
        candidates.max().map(|(_, index)| index)
    }

    /// `None` for a row that cannot be the header.
    fn likelihood(&self, index: usize, first_data: usize) -> Option<Likelihood> {
        let row = &self.rows[index];
        let is_units_row = index > 0 && self.has_units_below(index - 1);
        if !self.has_shape_of_header(row) || is_units_row {
            return None;
        }
        let likelihood = Likelihood {
            has_known_name: self.has_known_name(row),
            named_columns: self.names_in(row),
            is_above_data: index < first_data,
            distance_to_data: Reverse(index.abs_diff(first_data)),
        };
        // NumPy writes its header as a comment. Unlike a remark, that names every column.
        let is_remark = row.is_comment() && likelihood.named_columns != self.numeric.len().max(2);
        let is_plausible = likelihood.is_above_data && !is_remark;
        (likelihood.has_known_name || is_plausible).then_some(likelihood)
    }

    /// How many of the numeric columns have a number in this row.
    fn values_in(&self, row: &Row) -> usize {
        let cells = self.numeric.iter().map(|&column| Cell::guess(row.cell(column)));
        cells.filter(|cell| !matches!(cell, Cell::Text | Cell::Missing)).count()
    }

    /// How many of the numeric columns have a name in this row. A date is text too, but no name.
    fn names_in(&self, row: &Row) -> usize {
        let is_name =
            |cell: &&str| Cell::guess(cell) == Cell::Text && !cell.starts_with(char::is_numeric);
        self.numeric.iter().map(|&column| row.cell(column)).filter(is_name).count()
    }

    fn is_data(&self, row: &Row) -> bool {
        !row.is_comment() && self.values_in(row) > self.names_in(row)
    }

    fn has_shape_of_header(&self, row: &Row) -> bool {
        self.values_in(row) == 0 && self.names_in(row) * 2 >= self.numeric.len()
    }

    fn has_units_below(&self, index: usize) -> bool {
        self.rows.get(index + 1).is_some_and(is_units_row)
            && self.has_shape_of_header(&self.rows[index])
    }

    /// Whether the row names the frame time, a column of a known tool, or one in the config.
    fn has_known_name(&self, row: &Row) -> bool {
        row.filled_cells().any(|cell| {
            let (heading, name) = (Heading::new(cell), normalized(cell));
            let is_this = |column: &Column| match column.header_or_number() {
                Column::Header(header) => normalized(header) == name,
                _ => false,
            };
            heading.is_frame_time()
                || heading.is_frame_rate()
                || is_one_of(&name, "swapchainaddress averageframerate")
                || self.options.columns.values().any(is_this)
        })
    }

    /// In a file of one number a line, any first line of text has the shape of a header.
    fn is_unknown_text_above_a_list(&self, index: usize) -> bool {
        let row = &self.rows[index];
        self.rows.iter().all(|row| row.filled_len() == 1)
            && !self.has_known_name(row)
            && Heading::new(row.cell(0)).scale.is_none()
    }
}

fn is_units_row(row: &Row) -> bool {
    let is_convertible = |cell: &str| Scale::parse(&normalized(cell)).is_some();
    let is_other_unit = |cell: &str| {
        let unit = normalized(cell);
        // Nothing is left of `%`.
        unit.is_empty() || is_one_of(&unit, "fps hz count c w mhz")
    };
    row.filled_cells().any(is_convertible)
        && row.filled_cells().all(|cell| is_convertible(cell) || is_other_unit(cell))
}
