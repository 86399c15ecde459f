//! Samples in delimited text: the capture tools' CSV files, and any table with a header.

mod header;
mod home_made;
mod pick;
mod presentmon;
mod tools;

use super::heading::{Heading, Scale};
use super::{Capture, MAX_VALUES, ReadOptions};
use crate::error::{Code, Error, Result};
use crate::input::table::{self, Cell, Delimiter, Mark, Row, Table, is_summary_label, key};
use crate::input::text::{Stream, excerpt};

pub fn read(stream: Stream, options: &ReadOptions) -> Result<Capture> {
    let sheet = Sheet::open(stream, options)?;
    if presentmon::recognises(&sheet) {
        presentmon::read(sheet, options)
    } else if tools::is_mangohud(&sheet) {
        tools::read_mangohud(sheet, options)
    } else if tools::is_ovr_metrics(&sheet) {
        tools::read_ovr_metrics(sheet, options)
    } else {
        home_made::read(sheet, options)
    }
}

/// A table whose header has been found.
struct Sheet<'a> {
    /// Its head now holds the first rows of data.
    table: Table<'a>,
    /// The rows above the header.
    preamble: Vec<Row>,
    header: Option<Row>,
    /// One for each column, blank if there is no header.
    headings: Vec<Heading>,
    marks: Vec<Option<Mark>>,
    numeric: Vec<usize>,
}

impl<'a> Sheet<'a> {
    fn open(stream: Stream<'a>, options: &ReadOptions) -> Result<Self> {
        let mut table = Table::open(stream, Code::Samples)?;
        tools::refuse_sensor_logs(table.head.make_contiguous())?;
        let layout = header::find(table.head.make_contiguous(), options);
        let mut preamble: Vec<Row> = table.head.drain(..layout.data).collect();
        let units = preamble.pop_if(|_| layout.has_units).unwrap_or_default();
        let header = preamble.pop_if(|_| layout.header.is_some());
        table.head.retain(|row| !row.is_comment());
        let rows = table.head.make_contiguous();
        let widest = rows.iter().map(Row::width).max().unwrap_or(0);
        let heading = |column: usize| {
            let mut heading = Heading::new(header.as_ref().map_or("", |row| row.cell(column)));
            // A number may carry its own unit, as in `16.7 ms`.
            let in_cell =
                rows.iter().find_map(|row| match Cell::read(row.cell(column), Some(Mark::Point)) {
                    Cell::Number(_, unit) => Some(Scale::parse(unit)),
                    _ => None,
                });
            let below = Scale::parse(&key(units.cell(column)));
            heading.scale = heading.scale.or(below).or(in_cell.flatten());
            heading
        };
        // An unnamed last column counts, but the empty cells that pad a header do not.
        let width = header.as_ref().map_or(widest, |row| row.width().max(widest.min(row.len())));
        let headings: Vec<Heading> = (0..width).map(heading).collect();
        let mut expected: Vec<_> = headings.iter().map(Heading::expects).collect();
        if header.is_none() && width == 1 {
            expected[0] = table::Expect::Small;
        }
        if table.delimiter == Delimiter::Spaces && widest != width {
            let message = "the columns are separated by spaces, and the header has more words";
            return Err(Error::new(Code::Samples, message)
                .with_hint("Separate the columns with commas or tabs."));
        }
        Ok(Self {
            marks: table::marks(rows, &expected, table.delimiter),
            numeric: header::numeric_columns(rows),
            table,
            preamble,
            header,
            headings,
        })
    }

    /// The column whose header is `name`, but for letter case and punctuation.
    fn column(&self, name: &str) -> Option<usize> {
        let wanted = key(name);
        self.headings.iter().position(|it| key(&it.text) == wanted)
    }

    /// The numbers in a column's first rows.
    fn first_values(&self, column: usize) -> Vec<f64> {
        let mark = self.marks[column].or(Some(Mark::Point));
        let rows = self.table.head.iter();
        let rows = rows.filter(|row| !row.filled().next().is_some_and(is_summary_label));
        let number = |row: &Row| match Cell::read(row.cell(column), mark) {
            Cell::Number(number, _) => Some(number),
            _ => None,
        };
        rows.filter_map(number).collect()
    }

    /// Calls `take` with every row of data, and returns warnings of the other rows.
    /// `take` returns how many values it kept.
    fn rows(mut self, mut take: impl FnMut(&Row) -> Result<usize>) -> Result<Vec<String>> {
        // Unreal's profiler adds columns as it goes, and repeats its header at the end.
        let grows = self.headings.first().is_some_and(|it| it.text == "EVENTS");
        let (mut row, mut previous_len, mut kept) = (Row::default(), 0, 0);
        let (mut labelled, mut skipped) = (Vec::<Row>::new(), Skipped::default());
        while self.table.next(&mut row)? {
            match self.kind(&row) {
                Kind::Header if grows => break,
                Kind::Header | Kind::Comment => {}
                Kind::Other => skipped.add(&row),
                Kind::Labelled if labelled.len() < SUMMARY_ROWS => labelled.push(row.clone()),
                _ if !row.ended && row.len() < previous_len.min(self.headings.len()) => {
                    skipped.add(&row);
                }
                _ if !grows
                    && row.len() > self.headings.len()
                    && row.width() > self.headings.len() =>
                {
                    return Err(self.too_wide(&row));
                }
                Kind::Labelled | Kind::Data => {
                    for row in labelled.drain(..) {
                        kept += take(&row)?;
                    }
                    kept += take(&row)?;
                    previous_len = row.len();
                }
            }
            if kept > MAX_VALUES {
                let message = format!("the file holds more than {MAX_VALUES} samples");
                return Err(Error::new(Code::Limit, message));
            }
        }
        labelled.iter().for_each(|row| skipped.add(row));
        Ok(skipped.warning().into_iter().collect())
    }

    fn kind(&self, row: &Row) -> Kind {
        let first = (0..row.len()).find(|&it| !row.cell(it).is_empty()).unwrap_or(0);
        let label = row.cell(first);
        if label.starts_with(|c: char| c.is_ascii_digit()) {
            return Kind::Data;
        }
        let repeats = |header: &Row| header.cells().zip(row.cells()).all(|(a, b)| a == b);
        let is_text = || Cell::read(label, Some(Mark::Point)) == Cell::Text;
        // Words in place of a frame's number make a footer, such as `Total frames,600`.
        let is_counter =
            || first == 0 && self.numeric.contains(&0) && self.headings[0].counts_frames_or_time();
        if row.is_comment() {
            Kind::Comment
        } else if self.header.as_ref().is_some_and(repeats) {
            Kind::Header
        } else if is_summary_label(label) {
            if self.numeric.contains(&first) { Kind::Other } else { Kind::Labelled }
        } else if self.headings.len() > 1 && (row.width() == 1 || is_counter()) && is_text() {
            Kind::Other
        } else {
            Kind::Data
        }
    }

    fn too_wide(&self, row: &Row) -> Error {
        let (cells, columns) = (row.width(), self.headings.len());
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

/// More rows than this in a row are data, whatever their label.
const SUMMARY_ROWS: usize = 10;

enum Kind {
    Data,
    /// Starts with a word such as `Max` in a column of text: a summary if no data follows.
    Labelled,
    /// The header again, where files were joined.
    Header,
    Comment,
    /// A summary or a remark.
    Other,
}

#[derive(Default)]
struct Skipped {
    count: usize,
    first: Option<(usize, String)>,
}

impl Skipped {
    fn add(&mut self, row: &Row) {
        self.count += 1;
        let start = || (row.line, excerpt(row.filled().next().unwrap_or_default()));
        self.first.get_or_insert_with(start);
    }

    fn warning(self) -> Option<String> {
        let (line, start) = self.first?;
        let more = match self.count - 1 {
            0 => String::new(),
            more => format!(", and {more} more"),
        };
        Some(format!("passed over line {line} (`{start}`), which is not a whole row of data{more}"))
    }
}
