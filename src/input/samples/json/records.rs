//! A JSON list with one object for each frame: `[{"frame": 0, "frame_ms": 16.4}, ...]`.
//!
//! Such a list is a table in all but syntax. [`read`] writes it out as one and hands it to the
//! table reader, so that units, counters and the check's `columns` work the same way in both.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::Node;
use crate::error::{Code, Error, Result};
use crate::input::samples::heading::Heading;
use crate::input::samples::{Capture, Note, ReadOptions, csv};
use crate::input::text::{Stream, excerpt};

/// The most numbers in one record.
const MAX_FIELDS: usize = 200;
/// The very first frame may have no frame time yet, so this many records are searched for one.
const RECORDS_SEARCHED: usize = 10;

pub fn is_list_of_records(node: &Node) -> bool {
    matches!(node.items().first(), Some(Node::Object(_)))
}

/// The name of the field that holds the records' frame time.
pub fn frame_time_field(records: &[Node]) -> Option<&str> {
    let mut fields = records.iter().take(RECORDS_SEARCHED).flat_map(numeric_fields);
    fields.find(|name| Heading::new(name).is_frame_time())
}

fn numeric_fields(record: &Node) -> impl Iterator<Item = &str> {
    let numeric = record.members().iter().filter(|(_, node)| node.number().is_some());
    numeric.map(|(name, _)| name.as_str())
}

/// The numeric fields of the first record are the columns.
pub fn read(records: &[Node], options: &ReadOptions) -> Result<Capture> {
    let mut fields: Vec<&str> = records.iter().take(1).flat_map(numeric_fields).collect();
    let frame_time = frame_time_field(records);
    fields.extend(frame_time.filter(|name| !fields.contains(name)));
    if fields.len() > MAX_FIELDS {
        let message = format!("a record has more than {MAX_FIELDS} numbers");
        return Err(Error::new(Code::Limit, message));
    }
    // Records without a frame time may each describe something else, such as one test. Reading a
    // field of those as one metric would pool unrelated values.
    if options.columns.is_empty() && frame_time.is_none() {
        return Ok(Capture::default());
    }
    let table = as_table(records, &fields)?;
    // A line of that table would mean nothing to the user.
    let mut capture =
        csv::read(Stream::open(table.as_bytes())?, options).map_err(|error| error.at_line(None))?;
    capture.note_about(other_fields(records, &fields), Note::FieldsNotInFirstRecord);
    Ok(capture)
}

/// The numeric fields of later records that are not among the `columns`.
fn other_fields(records: &[Node], columns: &[&str]) -> Vec<String> {
    let is_other = |field: &&str| !columns.iter().any(|it| it.eq_ignore_ascii_case(field));
    let others: BTreeSet<&str> = records.iter().flat_map(numeric_fields).filter(is_other).collect();
    others.into_iter().map(str::to_owned).collect()
}

fn as_table(records: &[Node], fields: &[&str]) -> Result<String> {
    let quoted = |name: &&str| format!("\"{}\"", name.replace(['"', '\r', '\n'], " "));
    let mut table = fields.iter().map(quoted).collect::<Vec<_>>().join("\t");
    for (index, record) in records.iter().enumerate() {
        table.push('\n');
        for field in fields {
            let Some(number) = record.get(field).number().filter(|it| it.is_finite()) else {
                let (position, field) = (index + 1, excerpt(field));
                let message = format!("`{field}` of record {position} is not a finite number");
                return Err(Error::new(Code::Samples, message));
            };
            // With an exponent, the table reader cannot take the point for a thousands separator.
            let _ = write!(table, "{number:e}\t");
        }
    }
    Ok(table)
}
