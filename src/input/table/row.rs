//! One row of delimited text, split into its cells.
//!
//! The `csv` crate is not used, for three reasons. It lets one stray quote swallow the rest of a
//! file, it does not accept a quote after `, `, and its line numbers are off after blank lines.

use std::ops::Range;

use super::Delimiter;
use crate::input::text::Line;

#[derive(Clone, Debug, Default)]
pub struct Row {
    text: String,
    /// Where each cell is in `text`.
    cells: Vec<Range<usize>>,
    /// While the closing quote of a cell is still to come: where that cell starts in `text`.
    quoted_cell_start: Option<usize>,
    /// The row's first line, counted from 1.
    pub line: usize,
    /// False only for the last row of a file, which may then have been cut off.
    pub has_line_ending: bool,
}

impl Row {
    /// Splits a single line.
    pub fn of(line: &str, delimiter: Delimiter) -> Self {
        let mut row = Self::default();
        row.split(line, delimiter);
        row
    }

    /// Empties the row, and keeps its memory for the next one.
    pub(super) fn clear(&mut self) {
        self.text.clear();
        self.cells.clear();
        self.quoted_cell_start = None;
    }

    /// Whether a quoted cell goes on in the next line.
    pub(super) fn is_inside_quotes(&self) -> bool {
        self.quoted_cell_start.is_some()
    }

    pub(super) fn bytes(&self) -> usize {
        self.text.len() + self.cells.len()
    }

    /// Adds the row's first line or, while it [is inside quotes](Self::is_inside_quotes), the next.
    pub(super) fn append_line(&mut self, line: &Line, delimiter: Delimiter) {
        if !self.is_inside_quotes() {
            self.line = line.number;
        }
        self.has_line_ending = line.has_line_ending;
        self.split(&line.text, delimiter);
    }

    fn split(&mut self, line: &str, delimiter: Delimiter) {
        // Most lines have no quotes, and are split in one pass. A comment's quotes mean nothing.
        let is_simple = !self.is_inside_quotes() && delimiter != Delimiter::Spaces;
        if is_simple && (!line.contains('"') || is_comment(line)) {
            self.text.push_str(line);
            let mut start = 0;
            for end in memchr::memchr_iter(delimiter.byte(), line.as_bytes()) {
                self.cells.push(start..end);
                start = end + 1;
            }
            self.cells.push(start..line.len());
            return;
        }
        let mut rest = Some(line);
        while let Some(line) = rest {
            rest = self.push_cell(line, delimiter);
        }
    }

    /// Takes one cell from the start of `line`. Returns the text after the cell's delimiter, or
    /// `None` if the line ends first.
    fn push_cell<'a>(&mut self, line: &'a str, delimiter: Delimiter) -> Option<&'a str> {
        let mut rest = line;
        let start = self.quoted_cell_start.unwrap_or(self.text.len());
        if !self.is_inside_quotes() {
            rest = rest.trim_start_matches(' ');
            // Excel's way to keep a cell as text is `="..."`.
            if let Some(quoted) = rest.strip_prefix('"').or_else(|| rest.strip_prefix("=\"")) {
                (self.quoted_cell_start, rest) = (Some(start), quoted);
            }
        }
        while self.is_inside_quotes() {
            let Some((inside, after)) = rest.split_once('"') else {
                // The cell goes on in the next line. Its line break becomes a space.
                self.text.extend([rest, " "]);
                return None;
            };
            self.text.push_str(inside);
            // Two quotes in a row stand for one quote in the cell.
            match after.strip_prefix('"') {
                Some(more) => {
                    self.text.push('"');
                    rest = more;
                }
                None => (self.quoted_cell_start, rest) = (None, after),
            }
        }
        let split = rest.split_once(char::from(delimiter.byte()));
        self.text.push_str(split.map_or(rest, |(cell, _)| cell));
        self.cells.push(start..self.text.len());
        split.map(|(_, rest)| rest)
    }

    /// The cell at `index`, without the white space around it. A cell past the row's end is empty.
    pub fn cell(&self, index: usize) -> &str {
        let range = self.cells.get(index);
        range.map_or("", |range| self.text[range.clone()].trim())
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|index| self.cell(index))
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// The number of cells, not counting the empty cells at the end.
    pub fn filled_len(&self) -> usize {
        let last = (0..self.len()).rfind(|&index| !self.cell(index).is_empty());
        last.map_or(0, |index| index + 1)
    }

    pub fn filled_cells(&self) -> impl Iterator<Item = &str> {
        self.cells().filter(|cell| !cell.is_empty())
    }

    pub fn is_comment(&self) -> bool {
        is_comment(self.cell(0))
    }
}

pub(super) fn is_comment(line: &str) -> bool {
    // A spreadsheet's error, such as `#DIV/0!`, starts with `#` too, but is a broken value.
    let errors = ["#N/A", "#DIV/0", "#VALUE!", "#REF!", "#NUM!", "#NAME?"];
    line.starts_with("//")
        || (line.starts_with('#') && !errors.iter().any(|error| line.starts_with(error)))
}
