//! The marker table that Unity's Profile Analyzer exports. It has one row for each marker.
//!
//! Each marker becomes the metric `marker/NAME`, with its median time as the one value of the run.
//! The frame times that Profile Analyzer exports are an ordinary table, and need nothing from here.

use super::CsvFile;
use super::metric_column::MetricColumn;
use crate::error::{Code, Error, Result};
use crate::input::samples::{Capture, MARKER_PREFIX, Note, ReadOptions, Run, Series, Unit};
use crate::input::table::{DecimalMark, Row};
use crate::input::text::excerpt;

const MEDIAN: &str = "Median Time";
/// Profile Analyzer lists a few thousand markers for a large game.
const MAX_MARKERS: usize = 100_000;

pub fn recognises(file: &CsvFile) -> bool {
    file.has_column("Name") && file.has_column(MEDIAN)
}

pub fn read(mut file: CsvFile, options: &ReadOptions) -> Result<Capture> {
    let [name, index] = ["Name", MEDIAN].map(|header| file.column(header).unwrap_or_default());
    // The package writes decimal points even between semicolons. `1.250` is never a thousand.
    file.decimal_marks[index].get_or_insert(DecimalMark::Point);
    let median = MetricColumn::new(&file, index, MEDIAN);
    let (mut run, mut row) = (Run::default(), Row::default());
    while file.table.next_row(&mut row)? {
        file.refuse_if_too_wide(&row)?;
        let value = median.value(&row)?.ok_or_else(|| median.bad_cell(&row, "is empty"))?;
        let series = Series {
            values: vec![value],
            unit: Unit::Ms,
            column: Some(MEDIAN.to_owned()),
            ..Series::default()
        };
        if run.metrics.insert(format!("{MARKER_PREFIX}{}", row.cell(name)), series).is_some() {
            let message = format!("the marker `{}` has a second row", excerpt(row.cell(name)));
            return Err(Error::new(Code::Samples, message)
                .at_line(row.line)
                .with_hint("Give each export a file of its own."));
        }
        if run.metrics.len() > MAX_MARKERS {
            return Err(Error::new(Code::Limit, format!("there are over {MAX_MARKERS} markers")));
        }
    }
    let mut capture = Capture { runs: vec![run], ..Capture::default() };
    capture.notes.push(Note::MarkerMedians);
    capture.rename_metrics(options);
    Ok(capture)
}
