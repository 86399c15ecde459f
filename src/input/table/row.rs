//! One row of delimited text.
//!
//! The `csv` crate is not used: it lets a stray quote swallow the rest of a file, takes no quote
//! after a space, and miscounts lines after blank ones.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delimiter {
    Tab,
    Semicolon,
    Bar,
    Comma,
    /// Any run of spaces.
    Spaces,
    /// There is one column.
    None,
}

impl Delimiter {
    pub fn byte(self) -> u8 {
        match self {
            Self::Tab => b'\t',
            Self::Semicolon => b';',
            Self::Bar => b'|',
            Self::Comma => b',',
            Self::Spaces => b' ',
            Self::None => b'\n',
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Row {
    text: String,
    cells: Vec<Range<usize>>,
    /// Where a quoted cell starts in `text`, while its closing quote is still to come.
    open: Option<usize>,
    /// The row's first line, counted from 1.
    pub line: usize,
    /// False for a last row with no line ending, which may be cut short.
    pub ended: bool,
}

impl Row {
    pub fn of(line: &str, delimiter: Delimiter) -> Self {
        let mut row = Self::default();
        row.push_line(line, delimiter);
        row
    }

    pub(super) fn start_at(&mut self, line: usize) {
        self.text.clear();
        self.cells.clear();
        (self.open, self.line) = (None, line);
    }

    /// Whether a quoted cell goes on in the next line.
    pub(super) fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub(super) fn size(&self) -> usize {
        self.text.len() + self.cells.len()
    }

    pub(super) fn push_line(&mut self, line: &str, delimiter: Delimiter) {
        let plain = self.open.is_none() && delimiter != Delimiter::Spaces;
        if plain && (!line.contains('"') || is_comment(line)) {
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

    /// Takes one cell from `line`, and returns what follows its delimiter.
    fn push_cell<'a>(&mut self, line: &'a str, delimiter: Delimiter) -> Option<&'a str> {
        let mut rest = line;
        let start = self.open.unwrap_or(self.text.len());
        if self.open.is_none() {
            rest = rest.trim_start_matches(' ');
            // Excel's way to keep a cell as text is `="..."`.
            if let Some(quoted) = rest.strip_prefix('"').or_else(|| rest.strip_prefix("=\"")) {
                (self.open, rest) = (Some(start), quoted);
            }
        }
        while self.open.is_some() {
            let Some((inside, after)) = rest.split_once('"') else {
                self.text.extend([rest, " "]);
                return None;
            };
            self.text.push_str(inside);
            match after.strip_prefix('"') {
                Some(more) => {
                    self.text.push('"');
                    rest = more;
                }
                None => (self.open, rest) = (None, after),
            }
        }
        let split = rest.split_once(char::from(delimiter.byte()));
        self.text.push_str(split.map_or(rest, |(cell, _)| cell));
        self.cells.push(start..self.text.len());
        split.map(|(_, rest)| rest)
    }

    /// Without the white space around it. A cell past the row's end is empty.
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

    /// The length without the empty cells at the end.
    pub fn width(&self) -> usize {
        let last = (0..self.len()).rfind(|&index| !self.cell(index).is_empty());
        last.map_or(0, |index| index + 1)
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells().filter(|cell| !cell.is_empty())
    }

    pub fn is_comment(&self) -> bool {
        is_comment(self.cell(0))
    }
}

pub(super) fn is_comment(line: &str) -> bool {
    // A spreadsheet's errors, such as `#DIV/0!`, are values.
    let errors = ["#N/A", "#DIV/0", "#VALUE!", "#REF!", "#NUM!", "#NAME?"];
    line.starts_with("//")
        || (line.starts_with('#') && !errors.iter().any(|error| line.starts_with(error)))
}
