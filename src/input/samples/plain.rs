//! JSON that a game writes by itself: `{METRIC: [numbers]}`, a bare list, or a list of records.

use std::fmt::Write;

use super::heading::{Heading, Scale};
use super::tree::Node;
use super::{Capture, Column, FPS, FRAME_MS, ReadOptions, Run, Series, Unit, frames, sheet};
use crate::error::{Code, Error, Result};
use crate::input::table::key;
use crate::input::text::{Stream, excerpt, listed};

/// Numbers in one record.
const MAX_FIELDS: usize = 200;

pub fn read(document: Node, options: &ReadOptions) -> Result<Capture> {
    let members = match document {
        Node::Object(members) => members,
        list if is_records(&list) => return read_records(list.items(), options),
        list => vec![(FRAME_MS.to_owned(), list)],
    };
    let mut capture = Capture::default();
    let mut run = Run::default();
    let (mut empty, mut bookkeeping, mut records) = (Vec::new(), Vec::new(), Vec::new());
    let mut nested = Vec::new();
    for (name, node) in members {
        let name = if key(&name) == "framems" { FRAME_MS.to_owned() } else { name };
        if is_records(&node) {
            records.push(node);
        } else if let Some(inner) = nested_list(&node) {
            let place = format!("{name}.{inner}");
            if Heading::new(inner).frame_time_rank().is_some() {
                let message = format!("the frame times `{}` are inside an object", excerpt(&place));
                return Err(Error::new(Code::Samples, message)
                    .with_hint("Write each list of samples at the top level."));
            }
            nested.push(place);
        } else if holds_samples(&name, &node) {
            let values = node.into_numbers(&name)?;
            if values.is_empty() {
                empty.push(name);
            } else if run.metrics.contains_key(&name) {
                let message = format!("`{}` occurs twice", excerpt(&name));
                return Err(Error::new(Code::Samples, message));
            } else {
                run.metrics.insert(name.clone(), series(&name, values));
            }
        }
    }
    if let ([list], true) = (&records[..], run.metrics.is_empty()) {
        return read_records(list.items(), options);
    }
    // Frames as records, beside lists such as the screen's size.
    let mut framed = records.iter().filter(|list| frame_time(list.items()).is_some());
    if let (Some(list), None, false) =
        (framed.next(), framed.next(), run.metrics.contains_key(FRAME_MS))
    {
        capture = read_records(list.items(), options)?;
        run.metrics.extend(capture.runs.drain(..).flat_map(|it| it.metrics));
    } else {
        for (metric, column) in &options.columns {
            rename(&mut run, metric, column)?;
        }
    }
    run.metrics.retain(|name, series| {
        let chosen = name == FRAME_MS || options.columns.contains_key(name);
        let drop = !chosen && Heading::new(name).is_named_clock(&series.values);
        bookkeeping.extend(drop.then(|| name.clone()));
        !drop
    });
    if is_each_frames_rate(&run) {
        run.derive_fps();
    }
    capture.note_bookkeeping(&bookkeeping);
    capture.warn_of("no samples in", &empty);
    capture.warn_of("passed over lists that are inside an object:", &nested);
    if !run.metrics.contains_key(FRAME_MS) {
        let likely = run.metrics.keys().filter(|it| Heading::new(it).frame_time_rank().is_some());
        let note = |name: &String| {
            format!(
                "`{0}` has no hitch rate; `columns: {{ frame_ms: {0} }}` gives it one",
                excerpt(name)
            )
        };
        capture.notes.extend(likely.take(1).map(note));
    }
    capture.runs.push(run);
    Ok(capture)
}

/// The name of a list of numbers in the object `node`: the frame times, if there are any.
fn nested_list(node: &Node) -> Option<&str> {
    let Node::Object(members) = node else {
        return None;
    };
    let lists =
        members.iter().filter(|it| matches!(&it.1, Node::Numbers(list) if !list.is_empty()));
    lists.map(|it| it.0.as_str()).min_by_key(|name| Heading::new(name).frame_time_rank().is_none())
}

/// The name of the records' frame time. The first few are asked, since the very first may lack it.
fn frame_time(records: &[Node]) -> Option<&str> {
    const ASKED: usize = 10;
    let members = records.iter().take(ASKED).flat_map(|record| match record {
        Node::Object(members) => &members[..],
        _ => &[],
    });
    let mut numeric = members.filter(|it| it.1.number().is_some()).map(|it| it.0.as_str());
    numeric.find(|name| Heading::new(name).frame_time_rank().is_some())
}

/// Other members, such as a scene's name or a list of tags, are passed over.
fn holds_samples(name: &str, node: &Node) -> bool {
    let items = node.items();
    let is_number = |item: &Node| matches!(item, Node::Number(_));
    matches!(node, Node::Numbers(_))
        || name == FRAME_MS
        || items.iter().any(is_number)
        || (!items.is_empty() && items.iter().all(|item| item.number().is_some()))
}

/// Names and values stay as they are written.
fn series(name: &str, values: Vec<f64>) -> Series {
    let heading = Heading::new(name);
    let unit = match heading.scale {
        Some(Scale::MS) => Unit::Ms,
        Some(Scale::Size(1.0)) => Unit::Bytes,
        _ => Unit::None,
    };
    Series { values, unit, better: heading.better(), column: None }
}

/// `columns` names the lists of a JSON file as it names the columns of a table.
fn rename(run: &mut Run, metric: &str, column: &Column) -> Result<()> {
    let Column::Header(wanted) = column.place() else {
        return Ok(());
    };
    let found = run.metrics.keys().find(|name| key(name) == key(wanted));
    let Some((name, mut list)) = found.cloned().and_then(|it| run.metrics.remove_entry(&it)) else {
        if run.metrics.contains_key(metric) {
            return Ok(());
        }
        let (wanted, lists) = (excerpt(wanted), listed(run.metrics.keys()));
        let message = format!("there is no list `{wanted}`, only {lists}");
        return Err(Error::new(Code::Samples, message).with_hint("Correct the check's `columns`."));
    };
    if let Column::Clock { .. } = column {
        list.values = list.values.windows(2).map(|it| it[1] - it[0]).collect();
    }
    let heading = Heading::new(&name);
    let scale = match column.unit().map(Scale::Time).or(heading.scale) {
        None if metric == FRAME_MS => Some(frames::guess_scale(&heading, &list.values)?),
        scale => scale,
    };
    if let Some(scale) = scale {
        list.values.iter_mut().for_each(|it| *it = scale.convert(*it));
    }
    if !list.values.is_empty() {
        let mut renamed = series(metric, list.values);
        renamed.unit = scale.map_or(renamed.unit, Scale::unit);
        run.metrics.insert(metric.to_owned(), renamed);
    }
    Ok(())
}

/// Whether `fps` only repeats the frame times, each as its own rate.
fn is_each_frames_rate(run: &Run) -> bool {
    let (Some(frames), Some(rates)) = (run.metrics.get(FRAME_MS), run.metrics.get(FPS)) else {
        return false;
    };
    let mut pairs = frames.values.iter().zip(&rates.values);
    frames.values.len() == rates.values.len()
        && pairs.all(|(ms, fps)| (ms * fps / 1000.0 - 1.0).abs() < 0.03)
}

fn is_records(node: &Node) -> bool {
    matches!(node.items().first(), Some(Node::Object(_)))
}

/// Records are a table, so they are read as one: the first record's numbers are the columns.
fn read_records(records: &[Node], options: &ReadOptions) -> Result<Capture> {
    let Some(Node::Object(first)) = records.first() else {
        return Ok(Capture::default());
    };
    let numeric = first.iter().filter(|(_, node)| node.number().is_some());
    let mut names: Vec<&str> = numeric.map(|(name, _)| name.as_str()).collect();
    names.extend(frame_time(records).filter(|name| !names.contains(name)));
    if names.len() > MAX_FIELDS {
        let message = format!("a record has more than {MAX_FIELDS} numbers");
        return Err(Error::new(Code::Limit, message));
    }
    // Only frames are records of one thing; others would pool unlike values.
    if options.columns.is_empty() && frame_time(records).is_none() {
        return Ok(Capture::default());
    }
    let quote = |name: &&str| format!("\"{}\"", name.replace(['"', '\r', '\n'], " "));
    let mut text = names.iter().map(quote).collect::<Vec<_>>().join("\t");
    for (index, record) in records.iter().enumerate() {
        text.push('\n');
        for name in &names {
            let number = record.get(name).number().filter(|it| it.is_finite());
            let number = number.ok_or_else(|| {
                let (position, name) = (index + 1, excerpt(name));
                let message = format!("`{name}` of record {position} is not a finite number");
                Error::new(Code::Samples, message)
            })?;
            // An exponent leaves no doubt about the decimal mark.
            let _ = write!(text, "{number:e}\t");
        }
    }
    let table = sheet::read(Stream::open(text.as_bytes())?, options);
    table.map_err(|error| error.at_line(None))
}
