//! Tells the rows of data from the other rows below a header: comments, summaries, remarks, the
//! header again, and a last row that was cut off.

use super::CsvFile;
use crate::error::{Code, Error, Result};
use crate::input::samples::{MAX_VALUES, Warning};
use crate::input::table::{Cell, Delimiter, Row, is_summary_label};

/// More rows than this in succession are data, even if each starts with a word such as `Max`.
const MAX_SUMMARY_ROWS: usize = 10;

enum RowKind {
    Data,
    /// Starts with a word such as `Max` in a column of text. That could be the name of a quality
    /// level, so the row is a summary only if no data follows it.
    DataOrSummary,
    /// The header again, as where two files were joined.
    RepeatedHeader,
    Comment,
    /// A summary, a remark, or a last row that was cut off.
    NotData,
}

impl CsvFile<'_> {
    /// Calls `take` with each row of data, and returns a warning about the rows that it skipped.
    /// `take` returns the number of values that it kept, which count towards [`MAX_VALUES`].
    pub fn for_each_row(
        mut self,
        mut take: impl FnMut(&Row) -> Result<usize>,
    ) -> Result<Option<Warning>> {
        let is_unreal = self.is_unreal_profile();
        let (mut row, mut previous_len, mut values) = (Row::default(), 0, 0);
        let (mut undecided, mut skipped) = (Vec::<Row>::new(), SkippedRows::default());
        while self.table.next_row(&mut row)? {
            match self.kind_of(&row) {
                RowKind::RepeatedHeader if is_unreal => break,
                RowKind::RepeatedHeader | RowKind::Comment => {}
                RowKind::NotData => skipped.add(&row),
                RowKind::DataOrSummary if undecided.len() < MAX_SUMMARY_ROWS => {
                    undecided.push(row.clone());
                }
                _ if self.is_cut_off(&row, previous_len) => skipped.add(&row),
                _ if !is_unreal && self.is_too_wide(&row) => return Err(self.too_wide(&row)),
                RowKind::DataOrSummary | RowKind::Data => {
                    for earlier in undecided.drain(..) {
                        values += take(&earlier)?;
                    }
                    values += take(&row)?;
                    previous_len = row.len();
                }
            }
            if values > MAX_VALUES {
                let message = format!("the file holds more than {MAX_VALUES} samples");
                return Err(Error::new(Code::Limit, message));
            }
        }
        undecided.iter().for_each(|row| skipped.add(row));
        Ok(skipped.into_warning())
    }

    /// Unreal's CSV profiler adds columns as it runs, so its rows grow wider than its header. It
    /// ends the file with the full header and a row of metadata.
    fn is_unreal_profile(&self) -> bool {
        self.headings.first().is_some_and(|heading| heading.text == "EVENTS")
    }

    fn kind_of(&self, row: &Row) -> RowKind {
        let first_filled = (0..row.len()).find(|&it| !row.cell(it).is_empty()).unwrap_or(0);
        let label = row.cell(first_filled);
        // Nearly every row starts with a digit, so that is tested first.
        if label.starts_with(|c: char| c.is_ascii_digit()) {
            RowKind::Data
        } else if row.is_comment() {
            RowKind::Comment
        } else if self.repeats_header(row) {
            RowKind::RepeatedHeader
        } else if is_summary_label(label) {
            if self.is_numeric(first_filled) { RowKind::NotData } else { RowKind::DataOrSummary }
        } else if self.is_remark(row, first_filled) {
            RowKind::NotData
        } else {
            RowKind::Data
        }
    }

    fn repeats_header(&self, row: &Row) -> bool {
        let is_same = |header: &Row| header.cells().zip(row.cells()).all(|(a, b)| a == b);
        self.header.as_ref().is_some_and(is_same)
    }

    /// A remark is a lone cell of text (`Exported by Recorder`), or has text where the frame's
    /// number belongs (`Total frames,600`). In a table of one column, text is a damaged value.
    fn is_remark(&self, row: &Row, first_filled: usize) -> bool {
        let replaces_frame_number = || {
            first_filled == 0
                && self.is_numeric(0)
                && self.headings[0].names_a_frame_counter_or_clock()
        };
        self.headings.len() > 1
            && (row.filled_len() == 1 || replaces_frame_number())
            && Cell::guess(row.cell(first_filled)) == Cell::Text
    }

    /// A recorder that is killed leaves a last row with too few cells and no line ending. The last
    /// number in that row may lack digits.
    fn is_cut_off(&self, row: &Row, previous_len: usize) -> bool {
        !row.has_line_ending && row.len() < previous_len.min(self.headings.len())
    }

    fn is_too_wide(&self, row: &Row) -> bool {
        // `len` is the cheaper test, and settles almost every row.
        row.len() > self.headings.len() && row.filled_len() > self.headings.len()
    }

    fn too_wide(&self, row: &Row) -> Error {
        let (cells, columns) = (row.filled_len(), self.headings.len());
        let message = format!("the row has {cells} cells, but the table has {columns} columns");
        let hint = match self.table.delimiter {
            Delimiter::Comma => {
                "If numbers have decimal commas, write them with CultureInfo.InvariantCulture or \
                 separate the columns with semicolons. Quote text that holds a comma."
            }
            _ => "Give every column a header, and quote text that holds the delimiter.",
        };
        Error::new(Code::Samples, message).at_line(row.line).with_hint(hint)
    }
}

#[derive(Default)]
struct SkippedRows {
    count: usize,
    first: Option<Row>,
}

impl SkippedRows {
    fn add(&mut self, row: &Row) {
        self.count += 1;
        self.first.get_or_insert_with(|| row.clone());
    }

    fn into_warning(self) -> Option<Warning> {
        let first = self.first?;
        let first_cell = first.filled_cells().next().unwrap_or_default().to_owned();
        Some(Warning::SkippedRows { count: self.count, line: first.line, first_cell })
    }
}
