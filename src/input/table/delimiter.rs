//! Finds the character that separates a table's cells. Start at [`Delimiter::detect`].

use super::{Cell, DecimalMark, Row};

/// Titles stand at the start of a file, so only this many of the last lines given are looked at.
const LINES_COMPARED: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delimiter {
    Tab,
    Semicolon,
    Bar,
    Comma,
    /// Any run of spaces.
    Spaces,
    /// The table has one column.
    None,
}

impl Delimiter {
    /// The delimiter that splits `lines` into the most numbers.
    pub(super) fn detect(lines: &[&str]) -> Self {
        // Of delimiters that give equally many, the later in this list wins. The comma comes early
        // because it may be a decimal mark instead.
        let by_preference =
            [Self::Spaces, Self::None, Self::Comma, Self::Bar, Self::Semicolon, Self::Tab];
        let last_lines = &lines[lines.len().saturating_sub(LINES_COMPARED)..];
        let candidates = by_preference.into_iter().filter(|it| it.occurs_in(last_lines));
        match candidates.max_by_key(|it| it.numbers_in(last_lines)).unwrap_or(Self::None) {
            best @ (Self::Comma | Self::Spaces) if best.is_inside_numbers(lines) => Self::None,
            best => best,
        }
    }

    /// Where the comma is the decimal mark, spreadsheets separate their cells with semicolons.
    pub fn usual_decimal_mark(self) -> DecimalMark {
        if self == Self::Semicolon { DecimalMark::Comma } else { DecimalMark::Point }
    }

    pub(super) fn byte(self) -> u8 {
        match self {
            Self::Tab => b'\t',
            Self::Semicolon => b';',
            Self::Bar => b'|',
            Self::Comma => b',',
            Self::Spaces => b' ',
            Self::None => b'\n',
        }
    }

    fn occurs_in(self, lines: &[&str]) -> bool {
        self == Self::None || lines.iter().any(|line| Row::of(line, self).len() > 1)
    }

    fn numbers_in(self, lines: &[&str]) -> usize {
        let rows = lines.iter().map(|line| Row::of(line, self));
        rows.map(|row| row.cells().filter(|cell| Cell::is_number(cell)).count()).sum()
    }

    /// A line such as `16,7` or `1 024` can be one number or two cells. Returns true for the first.
    fn is_inside_numbers(self, lines: &[&str]) -> bool {
        let Some(first_data) = lines.iter().position(|line| starts_with_a_digit(line)) else {
            return false;
        };
        let data: Vec<&str> = lines.iter().copied().filter(|it| starts_with_a_digit(it)).collect();
        if !data.iter().all(|line| Cell::is_number(Row::of(line, Self::None).cell(0))) {
            return false;
        }
        let header_cells = first_data.checked_sub(1).map(|at| Row::of(lines[at], self).len());
        match header_cells {
            Some(1) => true,
            // `a,b` names two columns. `Frame time` may well name one, so spaces settle nothing.
            Some(_) if self == Self::Comma => false,
            _ => !self.starts_with_a_counter(&data),
        }
    }

    /// In `0,16` `1,17` `2,16` the first number counts the rows, so it is a column of its own.
    fn starts_with_a_counter(self, lines: &[&str]) -> bool {
        let firsts = lines.iter().map(|line| Row::of(line, self).cell(0).parse().ok());
        let firsts: Vec<Option<u64>> = firsts.collect();
        firsts.len() > 2 && firsts.is_sorted_by(|a, b| a.is_some() && a < b)
    }
}

fn starts_with_a_digit(line: &str) -> bool {
    line.trim_start_matches([' ', '"', '-', '+']).starts_with(|c: char| c.is_ascii_digit())
}
