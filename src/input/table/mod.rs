//! Delimited text, as spreadsheets and loggers save it, read as a stream of rows.
//!
//! Start at [`Table::open`]. It reads the first rows ahead, so that a reader can look for a header
//! and for decimal marks in them before it takes the rows one by one. [`Row`] splits a line into
//! cells, and [`Cell`] reads a number from a cell. What the columns mean is for the caller to know.

mod decimal_mark;
mod delimiter;
mod number;
mod row;

use std::collections::VecDeque;

pub use decimal_mark::{Magnitude, decimal_marks};
pub use delimiter::Delimiter;
pub use number::{Cell, DecimalMark};
pub use row::Row;

use super::text::{Line, Lines, MAX_LINE_BYTES, Stream};
use crate::error::{Code, Error, Result};

pub const MAX_COLUMNS: usize = 10_000;
/// A quoted cell that runs over more lines than this has lost its closing quote.
const MAX_CELL_LINES: usize = 20;
/// How much is read ahead. These rows decide the delimiter, the header and the decimal marks.
const FIRST_ROWS: usize = 500;
const FIRST_BYTES: usize = 4 * MAX_LINE_BYTES;

pub struct Table<'a> {
    pub delimiter: Delimiter,
    /// The rows that were read ahead and that [`Table::next_row`] has not yet returned.
    pub first_rows: VecDeque<Row>,
    /// Lines that were read to find the delimiter, and are not yet split into rows.
    unsplit_lines: VecDeque<Line<'static>>,
    lines: Lines<'a>,
    /// The code that an error in this table gets.
    code: Code,
}

impl<'a> Table<'a> {
    pub fn open(stream: Stream<'a>, code: Code) -> Result<Self> {
        let mut lines = stream.lines();
        let mut unsplit_lines = read_ahead(&mut lines)?;
        // Excel may name the delimiter in a first line such as `sep=;`. The rows show it as well.
        unsplit_lines.pop_front_if(|line| line.text.trim_start_matches('"').starts_with("sep="));
        let texts = unsplit_lines.iter().map(|line| &*line.text);
        let texts: Vec<&str> = texts.filter(|text| !row::is_comment(text)).collect();
        let delimiter = Delimiter::detect(&texts);

        let mut table = Self { delimiter, first_rows: VecDeque::new(), unsplit_lines, lines, code };
        let mut row = Row::default();
        while !table.unsplit_lines.is_empty() && table.read_row(&mut row)? {
            table.first_rows.push_back(row.clone());
        }
        Ok(table)
    }

    /// Puts the next row that is not empty into `row`, and returns false at the end of the file.
    /// The caller passes the same `row` each time, so that reading allocates nothing.
    pub fn next_row(&mut self, row: &mut Row) -> Result<bool> {
        match self.first_rows.pop_front() {
            Some(first) => *row = first,
            None => return self.read_row(row),
        }
        Ok(true)
    }

    fn read_row(&mut self, row: &mut Row) -> Result<bool> {
        loop {
            row.clear();
            if !self.append_line(row)? {
                return Ok(false);
            }
            self.finish_quoted_cell(row)?;
            if row.len() > MAX_COLUMNS && row.filled_len() > MAX_COLUMNS {
                let message = format!("the row has more than {MAX_COLUMNS} cells");
                return Err(Error::new(Code::Limit, message).at_line(row.line));
            }
            if row.filled_cells().next().is_some() {
                return Ok(true);
            }
        }
    }

    /// A quoted cell may hold line breaks. Appends lines to `row` until its quote is closed.
    fn finish_quoted_cell(&mut self, row: &mut Row) -> Result<()> {
        let mut lines = 1;
        while row.is_inside_quotes() {
            lines += 1;
            if lines > MAX_CELL_LINES || row.bytes() > MAX_LINE_BYTES || !self.append_line(row)? {
                return Err(Error::new(self.code, "a quote is never closed").at_line(row.line));
            }
        }
        Ok(())
    }

    /// Returns false at the end of the file.
    fn append_line(&mut self, row: &mut Row) -> Result<bool> {
        if let Some(line) = self.unsplit_lines.pop_front() {
            row.append_line(&line, self.delimiter);
        } else if let Some(line) = self.lines.next()? {
            row.append_line(&line, self.delimiter);
        } else {
            return Ok(false);
        }
        Ok(true)
    }
}

/// The first lines that are not blank.
fn read_ahead(lines: &mut Lines) -> Result<VecDeque<Line<'static>>> {
    let (mut buffered, mut bytes) = (VecDeque::new(), 0);
    while buffered.len() < FIRST_ROWS && bytes < FIRST_BYTES {
        let Some(line) = lines.next()? else { break };
        if !line.text.trim().is_empty() {
            bytes += line.text.len();
            buffered.push_back(Line { text: line.text.into_owned().into(), ..line });
        }
    }
    Ok(buffered)
}

/// A name in lower case and without spaces or punctuation, so that `Frame Time` equals `frame_time`.
pub fn normalized(text: &str) -> String {
    let letters = text.chars().filter(|c| c.is_alphanumeric());
    letters.flat_map(char::to_lowercase).collect()
}

/// Whether a row that starts with this cell is a sum or an average of the other rows.
pub fn is_summary_label(cell: &str) -> bool {
    const LABELS: &str = "total totals grandtotal subtotal sum average avg mean median min minimum \
        max maximum stddev stdev count summe gesamt mittelwert durchschnitt moyenne promedio";
    cell.starts_with(char::is_alphabetic)
        && cell.len() <= 16
        && is_one_of(&normalized(cell), LABELS)
}

/// Whether `word` is one of `words`, which are separated by spaces.
pub fn is_one_of(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(text: &str) -> Result<Vec<String>> {
        let mut table = Table::open(Stream::open(text.as_bytes())?, Code::Samples)?;
        let (mut row, mut all) = (Row::default(), Vec::new());
        while table.next_row(&mut row)? {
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
