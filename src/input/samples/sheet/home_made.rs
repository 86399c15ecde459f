//! Any table with a header, and one number a line.

use std::collections::BTreeSet;

use super::super::heading::Scale;
use super::super::{Capture, FPS, FRAME_MS, ReadOptions, Run, TimeUnit, frames};
use super::Sheet;
use super::pick::{self, Pick};
use crate::error::{Code, Error, Result};
use crate::input::table::{Cell, among};
use crate::input::text::{excerpt, listed};

pub fn read(sheet: Sheet, options: &ReadOptions) -> Result<Capture> {
    let mut capture = Capture::default();
    let configured = Pick::configured(&sheet, options)?;
    let found = match &sheet.header {
        _ if sheet.table.head.is_empty() => return Ok(capture),
        Some(_) => by_header(&sheet, &configured, &mut capture)?,
        None if configured.is_empty() => vec![only_column(&sheet, &mut capture)?],
        None => Vec::new(),
    };
    let mut picks = pick::merge(configured, found);
    if picks.is_empty() {
        return Err(no_metrics(&sheet));
    }
    let varies = |metric: &str| {
        let values = sheet.first_values(picks.iter().find(|pick| pick.metric == metric)?.column);
        Some(values.iter().any(|it| *it != values[0]))
    };
    let frames_vary = varies(FRAME_MS);
    // Frame times that never vary, beside a rate that does, are the fixed step of the physics.
    let derives_fps = !options.columns.contains_key(FPS)
        && matches!((frames_vary, varies(FPS)), (Some(true), Some(_)) | (Some(_), Some(false)));
    if frames_vary.is_none() {
        let note = "no column is known to hold frame times; `columns` can name one as frame_ms";
        capture.notes.push(note.to_owned());
    }
    picks.retain(|pick| !(derives_fps && pick.metric == FPS));
    pick::collect(sheet, &picks, Run::default(), &mut capture)?;
    if derives_fps {
        capture.runs.iter_mut().for_each(Run::derive_fps);
    }
    Ok(capture)
}

fn by_header(sheet: &Sheet, configured: &[Pick], capture: &mut Capture) -> Result<Vec<Pick>> {
    refuse_one_row_per_metric(sheet)?;
    let frame = match configured.iter().any(|pick| pick.metric == FRAME_MS) {
        true => None,
        false => frame_column(sheet)?,
    };
    let mut picks = Vec::from_iter(frame.map(|column| Pick::new(sheet, column, FRAME_MS)));
    let mut names = BTreeSet::from([FRAME_MS.to_owned()]);
    let mut bookkeeping = Vec::new();
    for (column, heading) in sheet.headings.iter().enumerate() {
        if Some(column) == frame || configured.iter().any(|pick| pick.column == column) {
            continue;
        }
        // Some timings start late, so a column with a unit may be empty at first.
        let is_empty = || {
            sheet.table.head.iter().all(|row| Cell::read(row.cell(column), None) == Cell::Missing)
        };
        if sheet.numeric.binary_search(&column).is_err() && !(heading.scale.is_some() && is_empty())
        {
            continue;
        }
        if heading.is_bookkeeping(&sheet.first_values(column)) {
            bookkeeping.push(Pick::new(sheet, column, "").heading.text);
            continue;
        }
        let mut name = heading.metric();
        if !names.insert(name.clone()) {
            name = format!("{name}_{}", column + 1);
            let header = excerpt(&heading.text);
            capture
                .warnings
                .push(format!("two columns are called `{header}`; the later is `{name}`"));
        }
        picks.push(Pick::new(sheet, column, &name));
    }
    capture.note_bookkeeping(&bookkeeping);
    Ok(picks)
}

fn frame_column(sheet: &Sheet) -> Result<Option<usize>> {
    let headings = &sheet.headings;
    // Beside a frame counter and nothing else, a time with another name is the frame's.
    let is_pair = headings.len() == 2 && headings[0].key().contains("frame");
    let rank = |column: usize| {
        let heading = &headings[column];
        let alias =
            is_pair && heading.scale.is_some() && among(&heading.key(), "latency time duration");
        let rank = heading.frame_time_rank().or(alias.then_some(usize::MAX))?;
        let is_clock = || heading.is_named_clock(&sheet.first_values(column));
        (rank < usize::MAX || !is_clock()).then_some((rank, column))
    };
    let mut ranked: Vec<(usize, usize)> = (0..headings.len()).filter_map(rank).collect();
    ranked.sort_unstable();
    let Some(&(best, column)) = ranked.first() else {
        return Ok(None);
    };
    let (values, header) = (sheet.first_values(column), excerpt(&headings[column].text));
    let number = column + 1;
    let differs =
        |&&(rank, other): &&(usize, usize)| rank == best && sheet.first_values(other) != values;
    if let Some((_, other)) = ranked.iter().find(differs) {
        let message = format!("columns {number} and {} both name the frame time", other + 1);
        return Err(Error::new(Code::Samples, message)
            .with_hint(format!("Choose one in the check: `columns: {{ frame_ms: {number} }}`.")));
    }
    if header != FRAME_MS && frames::run_like_a_clock(&values) {
        let message = format!("`{header}` only rises, like a running clock");
        return Err(Error::new(Code::Samples, message).with_hint(clock_hint(sheet, number)));
    }
    Ok(Some(column))
}

/// With no header, only a single column can be read without guessing.
fn only_column(sheet: &Sheet, capture: &mut Capture) -> Result<Pick> {
    let is_clock = |column: &&usize| frames::run_like_a_clock(&sheet.first_values(**column));
    let clock = sheet.numeric.iter().find(is_clock).map(|column| column + 1);
    let (message, hint) = match (sheet.headings.len(), clock) {
        _ if sheet.numeric.is_empty() => return Err(no_metrics(sheet)),
        (_, Some(number)) => (
            format!("the table has no header, and column {number} looks like a running clock"),
            clock_hint(sheet, number),
        ),
        (1, None) => {
            let first = sheet.table.head.iter().find(|row| row.cell(0).contains(','));
            if let Some(cell) = first.map(|row| excerpt(row.cell(0))) {
                capture.notes.push(format!("read `{cell}` as one number, not as two columns"));
            }
            return Ok(Pick::new(sheet, 0, FRAME_MS).or_in(Scale::MS));
        }
        (columns, None) => (
            format!("the table has {columns} columns and no header"),
            "Add a header row, or name the columns by number in the check: \
             `columns: { frame_ms: 2 }`, or `columns: { frame_ms: { clock: 1, unit: s } }` \
             for a running clock. `baseline` has the flags --column and --clock."
                .to_owned(),
        ),
    };
    Err(Error::new(Code::Samples, message).with_hint(hint))
}

fn clock_hint(sheet: &Sheet, number: usize) -> String {
    let unit = match sheet.headings.get(number - 1).and_then(|it| it.scale) {
        Some(Scale::Time(TimeUnit::Ns)) => "ns",
        Some(Scale::Time(TimeUnit::Us)) => "us",
        Some(Scale::MS) => "ms",
        _ => "s",
    };
    format!(
        "Name the columns in the check: `columns: {{ frame_ms: {{ clock: {number}, unit: {unit} }} }}` \
         takes the clock's steps as frame times, and `columns: {{ frame_ms: {number} }}` takes \
         the values as they are. `baseline` has the flags --clock frame_ms={number}:{unit} and \
         --column frame_ms={number}."
    )
}

fn no_metrics(sheet: &Sheet) -> Error {
    if sheet.numeric.is_empty() {
        return Error::new(Code::Samples, "the file holds no column of numbers");
    }
    let names = sheet.numeric.iter().filter_map(|&it| sheet.headings.get(it));
    let names = listed(names.map(|heading| &heading.text));
    let is_clock = |column: &usize| sheet.first_values(*column).iter().any(|it| it.fract() != 0.0);
    let clock = (0..sheet.headings.len()).find(is_clock).unwrap_or(0);
    let message = format!("the table holds only counters, clocks and ids: {names}");
    Error::new(Code::Samples, message).with_hint(clock_hint(sheet, clock + 1))
}

/// Pooling the rows of a `metric,value` table would mix unlike things.
fn refuse_one_row_per_metric(sheet: &Sheet) -> Result<()> {
    let names = ["metric", "name", "counter", "marker", "stat"];
    match (sheet.column("value"), names.iter().find_map(|it| sheet.column(it))) {
        (Some(_), Some(column)) => {
            let header = excerpt(&sheet.headings[column].text);
            let message = format!("the table has a row for each `{header}`, not a column");
            Err(Error::new(Code::Samples, message)
                .with_hint("Write one row a frame, and one column a metric."))
        }
        _ => Ok(()),
    }
}
