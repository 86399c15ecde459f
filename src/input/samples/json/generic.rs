//! JSON that a game writes by itself.
//!
//! The usual shape is `{"METRIC": [numbers], ...}`. A bare list of numbers is taken as frame times,
//! and a list of objects goes to [`records`].

use super::{Node, records};
use crate::error::{Code, Error, Result};
use crate::input::samples::heading::Heading;
use crate::input::samples::scale::Scale;
use crate::input::samples::{
    Capture, Column, FPS, FRAME_MS, Note, ReadOptions, Run, Series, Unit, Warning, frames,
};
use crate::input::table::normalized;
use crate::input::text::{excerpt, listed};

pub fn read(document: Node, options: &ReadOptions) -> Result<Capture> {
    let members = match document {
        Node::Object(members) => members,
        list if records::is_list_of_records(&list) => return records::read(list.items(), options),
        list => vec![(FRAME_MS.to_owned(), list)],
    };
    let Members { mut run, record_lists, empty_lists, nested_lists } = Members::sort(members)?;
    if let [only_list] = &record_lists[..]
        && run.metrics.is_empty()
    {
        return records::read(only_list.items(), options);
    }

    let mut capture = Capture::default();
    if let Some(frames) = frame_records(&record_lists)
        && !run.metrics.contains_key(FRAME_MS)
    {
        // The frames are records, and stand beside plain lists such as the screen's size.
        capture = records::read(frames.items(), options)?;
        run.metrics.extend(capture.runs.drain(..).flat_map(|run| run.metrics));
    } else {
        for (metric, column) in &options.columns {
            rename_list(&mut run, metric, column)?;
        }
    }
    let clocks = remove_counters_and_clocks(&mut run, options);
    if fps_repeats_the_frame_times(&run) {
        run.derive_fps();
    }

    capture.note_about(clocks, Note::CountersAndClocks);
    capture.warn_about(empty_lists, Warning::NoSamples);
    capture.warn_about(nested_lists, Warning::NestedLists);
    if !run.metrics.contains_key(FRAME_MS) {
        let likely = run.metrics.keys().find(|name| Heading::new(name).is_frame_time());
        capture.notes.extend(likely.cloned().map(Note::FrameTimesUnderOtherName));
    }
    capture.runs.push(run);
    Ok(capture)
}

/// The members of the top-level object, sorted by what they hold.
#[derive(Default)]
struct Members {
    /// Has a metric for each list of numbers.
    run: Run,
    record_lists: Vec<Node>,
    empty_lists: Vec<String>,
    /// Lists of numbers one level down, as `object.list`. They are not read.
    nested_lists: Vec<String>,
}

impl Members {
    fn sort(members: Vec<(String, Node)>) -> Result<Self> {
        let mut sorted = Self::default();
        for (name, node) in members {
            let name = if normalized(&name) == "framems" { FRAME_MS.to_owned() } else { name };
            if records::is_list_of_records(&node) {
                sorted.record_lists.push(node);
            } else if let Some(inner) = nested_list(&node) {
                sorted.add_nested_list(&name, inner)?;
            } else if holds_samples(&name, &node) {
                let values = node.into_numbers(&name)?;
                sorted.add_list(name, values)?;
            }
        }
        Ok(sorted)
    }

    fn add_list(&mut self, name: String, values: Vec<f64>) -> Result<()> {
        if values.is_empty() {
            self.empty_lists.push(name);
        } else if self.run.metrics.contains_key(&name) {
            return Err(Error::new(Code::Samples, format!("`{}` occurs twice", excerpt(&name))));
        } else {
            self.run.metrics.insert(name.clone(), series_as_written(&name, values));
        }
        Ok(())
    }

    /// Leaving out the frame times would leave the check judging only side metrics, so that is
    /// refused.
    fn add_nested_list(&mut self, object: &str, list: &str) -> Result<()> {
        let path = format!("{object}.{list}");
        if Heading::new(list).is_frame_time() {
            let message = format!("the frame times `{}` are inside an object", excerpt(&path));
            return Err(Error::new(Code::Samples, message)
                .with_hint("Write each list of samples at the top level."));
        }
        self.nested_lists.push(path);
        Ok(())
    }
}

/// The name of a list of numbers inside the object `node`. Of several, frame times come first.
fn nested_list(node: &Node) -> Option<&str> {
    let is_filled = |node: &Node| matches!(node, Node::Numbers(list) if !list.is_empty());
    let lists = node.members().iter().filter(|(_, member)| is_filled(member));
    lists.map(|(name, _)| name.as_str()).min_by_key(|name| !Heading::new(name).is_frame_time())
}

/// Whether a member is meant as a list of samples, even if some of its items are broken.
/// A scene's name or a list of tags is not.
fn holds_samples(name: &str, node: &Node) -> bool {
    let items = node.items();
    let has_a_number = items.iter().any(|item| matches!(item, Node::Number(_)));
    let all_quoted_numbers = !items.is_empty() && items.iter().all(|item| item.number().is_some());
    matches!(node, Node::Numbers(_)) || name == FRAME_MS || has_a_number || all_quoted_numbers
}

/// The list of records that has frame times, if exactly one has.
fn frame_records(record_lists: &[Node]) -> Option<&Node> {
    let has_frames = |list: &&Node| records::frame_time_field(list.items()).is_some();
    let mut with_frames = record_lists.iter().filter(has_frames);
    with_frames.next().filter(|_| with_frames.next().is_none())
}

/// A JSON list keeps its name and its values. So it has a unit only where that needs no conversion.
fn series_as_written(name: &str, values: Vec<f64>) -> Series {
    let heading = Heading::new(name);
    let unit = match heading.scale {
        Some(Scale::MS) => Unit::Ms,
        Some(Scale::BYTES) => Unit::Bytes,
        _ => Unit::None,
    };
    Series { values, unit, better: heading.better(), ..Series::default() }
}

/// Applies one entry of the check's `columns`: the list that `column` names becomes `metric`.
fn rename_list(run: &mut Run, metric: &str, column: &Column) -> Result<()> {
    let Column::Header(wanted) = column.header_or_number() else {
        return Ok(());
    };
    let found = run.metrics.keys().find(|name| normalized(name) == normalized(wanted)).cloned();
    let Some((name, list)) = found.and_then(|name| run.metrics.remove_entry(&name)) else {
        // One check may read tables and JSON. Then `columns` is for the tables.
        if run.metrics.contains_key(metric) {
            return Ok(());
        }
        let (wanted, lists) = (excerpt(wanted), listed(run.metrics.keys()));
        let message = format!("there is no list `{wanted}`, only {lists}");
        return Err(Error::new(Code::Samples, message).with_hint("Correct the check's `columns`."));
    };
    let mut values = if column.is_clock() { frames::steps(&list.values) } else { list.values };
    let scale = match column.unit().map(Scale::Time).or(Heading::new(&name).scale) {
        None if metric == FRAME_MS => Some(Scale::Time(frames::guess_unit(&name, &values)?)),
        scale => scale,
    };
    if let Some(scale) = scale {
        scale.convert_all(&mut values);
    }
    if !values.is_empty() {
        let mut series = series_as_written(metric, values);
        series.unit = scale.map_or(series.unit, Scale::unit);
        run.metrics.insert(metric.to_owned(), series);
    }
    Ok(())
}

/// Removes rising lists with names such as `frame` and `time`, and returns their names.
fn remove_counters_and_clocks(run: &mut Run, options: &ReadOptions) -> Vec<String> {
    let clocks = run.metrics.extract_if(.., |name, series| {
        let is_wanted = name == FRAME_MS || options.columns.contains_key(name);
        !is_wanted && Heading::new(name).is_counter_or_clock(&series.values)
    });
    clocks.map(|(name, _)| name).collect()
}

/// Whether each value of `fps` is just `1000 / frame_ms`, within rounding.
fn fps_repeats_the_frame_times(run: &Run) -> bool {
    let (Some(frames), Some(rates)) = (run.metrics.get(FRAME_MS), run.metrics.get(FPS)) else {
        return false;
    };
    let mut pairs = frames.values.iter().zip(&rates.values);
    frames.values.len() == rates.values.len()
        && pairs.all(|(ms, fps)| (ms * fps / 1000.0 - 1.0).abs() < 0.03)
}
