//! Delimited text as spreadsheets and loggers save it, read as a stream of rows.

mod number;
mod row;

use std::collections::VecDeque;

pub use number::{Cell, Expect, Mark, marks};
pub use row::{Delimiter, Row};

use super::text::{Lines, MAX_LINE_BYTES, Stream};
use crate::error::{Code, Error, Result};

pub const MAX_COLUMNS: usize = 10_000;
/// A quoted cell that runs over more lines than this has lost its closing quote.
const MAX_CELL_LINES: usize = 20;
/// The start of a table decides its delimiter, its header and its decimal marks.
const HEAD_ROWS: usize = 500;
const HEAD_BYTES: usize = 4 * MAX_LINE_BYTES;

struct Ahead {
    text: String,
    number: usize,
    ended: bool,
}

pub struct Table<'a> {
    pub delimiter: Delimiter,
    /// The first rows that are not empty and were not taken yet.
    pub head: VecDeque<Row>,
    ahead: VecDeque<Ahead>,
    lines: Lines<'a>,
    /// The code of an error in the table.
    code: Code,
}

impl<'a> Table<'a> {
    pub fn open(stream: Stream<'a>, code: Code) -> Result<Self> {
        let mut lines = stream.lines();
        let (mut ahead, mut bytes) = (VecDeque::new(), 0);
        while ahead.len() < HEAD_ROWS && bytes < HEAD_BYTES {
            let Some(line) = lines.next()? else { break };
            if !line.text.trim().is_empty() {
                bytes += line.text.len();
                ahead.push_back(Ahead {
                    text: line.text.into_owned(),
                    number: line.number,
                    ended: line.ended,
                });
            }
        }
        // Excel's `sep=;` line says nothing that the rows do not.
        ahead.pop_front_if(|line| line.text.trim_start_matches('"').starts_with("sep="));
        let texts = ahead.iter().map(|line| line.text.as_str());
        let texts: Vec<&str> = texts.filter(|text| !row::is_comment(text)).collect();
        let mut table =
            Self { delimiter: delimiter(&texts), head: VecDeque::new(), ahead, lines, code };
        let mut row = Row::default();
        while !table.ahead.is_empty() && table.read(&mut row)? {
            table.head.push_back(row.clone());
        }
        Ok(table)
    }

    /// Puts the next row that is not empty into `row`. False at the end.
    pub fn next(&mut self, row: &mut Row) -> Result<bool> {
        match self.head.pop_front() {
            Some(first) => *row = first,
            None => return self.read(row),
        }
        Ok(true)
    }

    fn read(&mut self, row: &mut Row) -> Result<bool> {
        loop {
            if !self.push_line(row, true)? {
                return Ok(false);
            }
            let mut lines = 1;
            while row.is_open() {
                lines += 1;
                if lines > MAX_CELL_LINES
                    || row.size() > MAX_LINE_BYTES
                    || !self.push_line(row, false)?
                {
                    return Err(Error::new(self.code, "a quote is never closed").at_line(row.line));
                }
            }
            if row.len() > MAX_COLUMNS && row.width() > MAX_COLUMNS {
                let message = format!("the row has more than {MAX_COLUMNS} cells");
                return Err(Error::new(Code::Limit, message).at_line(row.line));
            }
            if row.filled().next().is_some() {
                return Ok(true);
            }
        }
    }

    fn push_line(&mut self, row: &mut Row, first: bool) -> Result<bool> {
        let delimiter = self.delimiter;
        let mut push = |text: &str, number: usize, ended: bool| {
            if first {
                row.start_at(number);
            }
            row.push_line(text, delimiter);
            row.ended = ended;
            true
        };
        Ok(match self.ahead.pop_front() {
            Some(line) => push(&line.text, line.number, line.ended),
            None => {
                (self.lines.next()?).is_some_and(|line| push(&line.text, line.number, line.ended))
            }
        })
    }
}

/// The delimiter that gives the most numbers. On a tie a comma loses, as it also marks decimals.
fn delimiter(lines: &[&str]) -> Delimiter {
    use Delimiter::{Bar, Comma, Semicolon, Spaces, Tab};
    // Titles stand at the start, so the last lines show the table best.
    let last = &lines[lines.len().saturating_sub(20)..];
    let numbers = |delimiter: &Delimiter| -> usize {
        let rows = last.iter().map(|line| Row::of(line, *delimiter));
        rows.map(|row| row.cells().filter(|cell| Cell::is_number(cell)).count()).sum()
    };
    let occurs = |delimiter: &Delimiter| {
        let splits = |line: &&str| Row::of(line, *delimiter).len() > 1;
        *delimiter == Delimiter::None || last.iter().any(splits)
    };
    // Of equals, the last wins.
    let best = [Spaces, Delimiter::None, Comma, Bar, Semicolon, Tab]
        .into_iter()
        .filter(occurs)
        .max_by_key(numbers);
    match best.unwrap_or(Delimiter::None) {
        inside @ (Comma | Spaces) if is_one_column(lines, inside) => Delimiter::None,
        delimiter => delimiter,
    }
}

/// Whether lines such as `16,7` are one number each rather than two.
fn is_one_column(lines: &[&str], delimiter: Delimiter) -> bool {
    let is_data = |line: &&str| {
        let line = line.trim_start_matches([' ', '"', '-', '+']);
        line.starts_with(|c: char| c.is_ascii_digit())
    };
    let Some(first) = lines.iter().position(is_data) else {
        return false;
    };
    let data = lines.iter().copied().filter(is_data);
    let whole = |line: &str| Cell::is_number(Row::of(line, Delimiter::None).cell(0));
    let header = first.checked_sub(1).map(|at| Row::of(lines[at], delimiter));
    // In `0,16` `1,17` `2,16` the first number is a counter.
    let firsts = data.clone().map(|line| Row::of(line, delimiter).cell(0).parse().ok());
    let firsts: Vec<Option<u64>> = firsts.collect();
    let counts = firsts.len() > 2 && firsts.is_sorted_by(|a, b| a.is_some() && a < b);
    data.clone().all(whole)
        && match header {
            Some(header) if header.len() == 1 => true,
            Some(_) if delimiter == Delimiter::Comma => false,
            _ => !counts,
        }
}

/// A header or a name with letter case, spaces and punctuation taken out, for comparing.
pub fn key(text: &str) -> String {
    let letters = text.chars().filter(|c| c.is_alphanumeric());
    letters.flat_map(char::to_lowercase).collect()
}

/// Whether a row's first cell marks it as a sum or an average of the other rows.
pub fn is_summary_label(cell: &str) -> bool {
    const LABELS: &str = "total totals grandtotal subtotal sum average avg mean median min minimum \
        max maximum stddev stdev count summe gesamt mittelwert durchschnitt moyenne promedio";
    cell.starts_with(char::is_alphabetic) && cell.len() <= 16 && among(&key(cell), LABELS)
}

/// Whether `word` is one of `words`, which are separated by spaces.
pub fn among(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(text: &str) -> Result<Vec<String>> {
        let mut table = Table::open(Stream::open(text.as_bytes())?, Code::Samples)?;
        let (mut row, mut all) = (Row::default(), Vec::new());
        while table.next(&mut row)? {
            let cells: Vec<&str> = row.cells().collect();
            all.push(format!("{}:{}", row.line, cells.join("¦")));
        }
        Ok(all)
    }

    #[test]
    fn the_delimiter_is_found() {
        for (text, last) in [
            ("a,b\n1,2", "2:1¦2"),
            ("a;b\n1,5;2,5", "2:1,5¦2,5"),
            ("sep=;\na;b\n1;2", "3:1¦2"),
            ("a\tb\n1,5\t2", "2:1,5¦2"),
            ("tags,a,b\nx;y,1,2", "2:x;y¦1¦2"),
            ("a  b\n 1.5   2", "2:1.5¦2"),
            ("Frame time\n16,5", "2:16,5"),
            ("16,5\n17,25\n16,1", "3:16,1"),
            ("0,16\n1,17\n2,16", "3:2¦16"),
        ] {
            assert_eq!(rows(text).unwrap().last().unwrap(), last, "{text}");
        }
    }

    #[test]
    fn quotes_hold_delimiters_quotes_and_lines() {
        let text =
            "a,b,c\r\n\r\n1, \"x, \"\"y\"\"\",2\r\n,,\r\n3,\"two\r\nlines\",4\r\n5,24\" wide,6";
        let expected = ["1:a¦b¦c", "3:1¦x, \"y\"¦2", "5:3¦two lines¦4", "7:5¦24\" wide¦6"];
        assert_eq!(rows(text).unwrap(), expected);
    }

    #[test]
    fn a_stray_quote_does_not_swallow_the_file() {
        let error = rows("a,b\n1,2\n3,\"4\n5,6\n").unwrap_err();
        assert_eq!(error.to_string(), "line 3: a quote is never closed");
    }

    #[test]
    fn too_many_columns_are_refused() {
        let error = rows(&"1,".repeat(MAX_COLUMNS + 1)).unwrap_err();
        assert_eq!(error.code(), Code::Limit);
    }
}
