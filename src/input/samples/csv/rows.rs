//! Tells the rows of data from the other rows below a header: comments, a footer, the header again,
//! and a last row that was cut off. Start at [`CsvFile::for_each_row`].

use super::CsvFile;
use crate::error::{Code, Error, Result};
use crate::input::samples::Warning;
use crate::input::table::{Cell, Delimiter, Row, is_summary_label};

/// More rows than this in succession are data, even if each looks like part of a footer.
const MAX_FOOTER_ROWS: usize = 30;

enum RowKind {
    Data,
    /// Looks like part of a footer, but could be data: `Max` may name a quality level, and text
    /// among numbers may be a damaged value. It is data if data follows it.
    DataOrFooter,
    /// The header again. Hardware monitors repeat it at the end, and when logging is resumed.
    RepeatedHeader,
    /// A row such as `min,max,avg`. The numbers below it are not more data.
    HeaderOfSummary,
    Comment,
    /// A summary, a remark, or a last row that was cut off.
    NotData,
}

/// What the rows so far mean for the next one.
#[derive(Default)]
struct Progress {
    /// The number of cells in the last row of data.
    previous_len: usize,
    /// Whether no data has come since the header was repeated.
    is_below_repeated_header: bool,
    /// Rows of the kind [`RowKind::DataOrFooter`] that no data has followed yet.
    undecided: Vec<Row>,
    /// Whether a row such as `min,max,avg` has started a second table, which sums up the first.
    is_in_summary_table: bool,
    /// The first cell of the last row of data. A row that starts the same way is data too.
    label_of_data: String,
    widest_row: usize,
}

impl Progress {
    fn note_data(&mut self, row: &Row) {
        self.previous_len = row.len();
        self.widest_row = self.widest_row.max(row.len());
        (self.is_below_repeated_header, self.is_in_summary_table) = (false, false);
        row.cell(0).clone_into(&mut self.label_of_data);
    }
}

impl CsvFile<'_> {
    /// Calls `take` with each row of data, and returns warnings about what it skipped.
    pub fn for_each_row(
        mut self,
        mut take: impl FnMut(&Row) -> Result<()>,
    ) -> Result<Vec<Warning>> {
        let is_unreal = self.is_unreal_profile();
        let (mut row, mut progress) = (Row::default(), Progress::default());
        let mut skipped = SkippedRows::default();
        while self.table.next_row(&mut row)? {
            match self.kind_of(&row, &progress) {
                RowKind::RepeatedHeader if is_unreal => break,
                RowKind::RepeatedHeader => {
                    // The rows just above were the footer of the part that ends here.
                    progress.undecided.drain(..).for_each(|footer| skipped.add(&footer));
                    progress.is_below_repeated_header = true;
                    progress.is_in_summary_table = false;
                }
                RowKind::HeaderOfSummary => {
                    skipped.add(&row);
                    progress.is_in_summary_table = true;
                }
                RowKind::Comment => {}
                RowKind::NotData => skipped.add(&row),
                RowKind::DataOrFooter if progress.undecided.len() < MAX_FOOTER_ROWS => {
                    progress.undecided.push(row.clone());
                }
                _ if self.is_cut_off(&row, progress.previous_len) => skipped.add(&row),
                RowKind::DataOrFooter | RowKind::Data => {
                    for earlier in progress.undecided.drain(..) {
                        self.refuse_if_too_wide(&earlier)?;
                        take(&earlier)?;
                    }
                    self.refuse_if_too_wide(&row)?;
                    take(&row)?;
                    progress.note_data(&row);
                }
            }
        }
        progress.undecided.iter().for_each(|footer| skipped.add(footer));
        let late_columns = progress.widest_row.saturating_sub(self.headings.len());
        let late = (is_unreal && late_columns > 0).then_some(Warning::LateColumns(late_columns));
        Ok(skipped.into_warning().into_iter().chain(late).collect())
    }

    /// Unreal's CSV profiler adds columns as it runs, so its rows grow wider than its header. It
    /// ends the file with the full header and a row of metadata.
    fn is_unreal_profile(&self) -> bool {
        self.headings.first().is_some_and(|heading| heading.text == "EVENTS")
    }

    fn kind_of(&self, row: &Row, progress: &Progress) -> RowKind {
        let first_filled = (0..row.len()).find(|&it| !row.cell(it).is_empty()).unwrap_or(0);
        let label = row.cell(first_filled);
        // Nearly every row starts with a number, a date or the same scene, so that is tested first.
        let is_number =
            label.bytes().all(|byte| byte.is_ascii_digit() || b".,:-/ ".contains(&byte));
        if is_number || label == progress.label_of_data {
            return if progress.is_in_summary_table {
                RowKind::DataOrFooter
            } else {
                RowKind::Data
            };
        }
        if row.is_comment() {
            RowKind::Comment
        } else if self.repeats_header(row) {
            RowKind::RepeatedHeader
        } else if row.filled_len() > 1 && row.filled_cells().all(starts_like_a_summary) {
            RowKind::HeaderOfSummary
        } else if !self.is_numeric(first_filled) {
            self.kind_by_label(row, label, progress)
        } else if Cell::guess(label) != Cell::Text {
            RowKind::Data
        } else if is_summary_label(label) || self.is_remark(row, first_filled, progress) {
            RowKind::NotData
        } else if self.headings.len() > 1 || starts_like_a_summary(label) {
            RowKind::DataOrFooter
        } else {
            // Other text in a table of one column is a damaged value, and is refused as that.
            RowKind::Data
        }
    }

    /// For a row that starts in a column of text, such as that of the scene or the date.
    fn kind_by_label(&self, row: &Row, label: &str, progress: &Progress) -> RowKind {
        let is_lone_text = self.headings.len() > 1 && row.filled_len() == 1;
        if is_lone_text || (progress.is_below_repeated_header && self.has_only_text(row)) {
            RowKind::NotData
        } else if starts_like_a_summary(label) || self.has_only_text(row) {
            RowKind::DataOrFooter
        } else {
            RowKind::Data
        }
    }

    fn repeats_header(&self, row: &Row) -> bool {
        let is_same = |header: &Row| header.cells().zip(row.cells()).all(|(a, b)| a == b);
        self.header.as_ref().is_some_and(is_same)
    }

    /// For a row with text where a number belongs. It is a remark if that text stands alone
    /// (`Exported by Recorder`), if it replaces the frame's number (`Total frames,600`), or if it
    /// goes with a repeated header, as a row of units or of the sensors' sources does.
    fn is_remark(&self, row: &Row, first_filled: usize, progress: &Progress) -> bool {
        let replaces_frame_number =
            || first_filled == 0 && self.headings[0].names_a_frame_counter_or_clock();
        (self.headings.len() > 1 && (row.filled_len() == 1 || replaces_frame_number()))
            || (progress.is_below_repeated_header && self.has_only_text(row))
    }

    /// Whether the columns of numbers hold some text in this row, and not one number.
    fn has_only_text(&self, row: &Row) -> bool {
        let cells = || self.numeric_columns.iter().map(|&index| Cell::guess(row.cell(index)));
        cells().all(|cell| matches!(cell, Cell::Text | Cell::Missing))
            && cells().any(|cell| cell == Cell::Text)
    }

    /// A recorder that is killed leaves a last row with too few cells and no line ending. The last
    /// number in that row may lack digits.
    fn is_cut_off(&self, row: &Row, previous_len: usize) -> bool {
        !row.has_line_ending && row.len() < previous_len.min(self.headings.len())
    }

    pub fn refuse_if_too_wide(&self, row: &Row) -> Result<()> {
        // `len` is the cheaper test, and settles almost every row.
        let columns = self.headings.len();
        if row.len() <= columns || row.filled_len() <= columns || self.is_unreal_profile() {
            return Ok(());
        }
        let cells = row.filled_len();
        let message = format!("the row has {cells} cells, but the table has {columns} columns");
        let hint = match self.table.delimiter {
            Delimiter::Comma => {
                "If numbers have decimal commas, write them with CultureInfo.InvariantCulture or \
                 separate the columns with semicolons. Quote text that holds a comma."
            }
            _ => "Give every column a header, and quote text that holds the delimiter.",
        };
        Err(Error::new(Code::Samples, message).at_line(row.line).with_hint(hint))
    }
}

/// Whether a label is like `Average FPS`, `Max: 33`, `P99` or `1% low`.
fn starts_like_a_summary(label: &str) -> bool {
    let first_word = label.split([' ', ':', '_', '=']).next().unwrap_or_default();
    let is_number = |text: &str| text.parse::<f64>().is_ok();
    let is_percentile =
        first_word.strip_prefix(['p', 'P']).is_some_and(|it| it.len() > 1 && is_number(it))
            || ["%", "th"].iter().any(|end| first_word.strip_suffix(end).is_some_and(is_number));
    is_summary_label(label) || is_summary_label(first_word) || is_percentile
}

#[derive(Default)]
struct SkippedRows {
    count: usize,
    first: Option<Row>,
}

impl SkippedRows {
    fn add(&mut self, row: &Row) {
        self.count += 1;
        // A row that was undecided is added after the rows below it.
        if self.first.as_ref().is_none_or(|first| row.line < first.line) {
            self.first = Some(row.clone());
        }
    }

    fn into_warning(self) -> Option<Warning> {
        let first = self.first?;
        let first_cell = first.filled_cells().next().unwrap_or_default().to_owned();
        Some(Warning::SkippedRows { count: self.count, line: first.line, first_cell })
    }
}
