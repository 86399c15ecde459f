//! JSON that a game writes by itself.
//!
//! The usual shape is `{"METRIC": [numbers], ...}`. A bare list of numbers is taken as frame times,
//! and a list of objects goes to [`records`].

use std::num::NonZeroUsize;

use super::{Node, records};
use crate::error::{Code, Error, Result};
use crate::input::samples::heading::Heading;
use crate::input::samples::scale::Scale;
use crate::input::samples::{
    Capture, Column, Environment, FPS, FRAME_MS, MARKER_PREFIX, Note, ReadOptions, Run, Series,
    Unit, Warning, frames,
};
use crate::input::table::normalized;
use crate::input::text::{excerpt, listed};

pub fn read(document: Node, options: &ReadOptions) -> Result<Capture> {
    let environment = environment(&document);
    let mut capture = match document {
        Node::Object(members) => read_object(members, options)?,
        list if records::is_list_of_records(&list) => records::read(list.items(), options)?,
        list => read_bare_list(list, options)?,
    };
    capture.runs.iter_mut().for_each(|run| run.environment = environment.clone());
    capture.guess_directions();
    Ok(capture)
}

/// The facts at the top level, and in an `environment` object such as the recorder writes.
fn environment(document: &Node) -> Environment {
    let described = document.get("environment");
    let text = |key: &str| described.text(key).map(str::to_owned);
    let mut environment =
        Environment { device: text("device"), platform: text("platform"), ..Default::default() };
    super::add_facts(described, &mut environment);
    super::add_facts(document, &mut environment);
    environment
}

/// The list is frame times, unless the check's `columns` names it as column 1.
fn read_bare_list(list: Node, options: &ReadOptions) -> Result<Capture> {
    let first_column = Column::Number(NonZeroUsize::MIN);
    let mut settings = options.columns.iter();
    let Some((metric, column)) = settings.find(|(_, it)| *it.header_or_number() == first_column)
    else {
        let mut capture = read_object(vec![(FRAME_MS.to_owned(), list)], options)?;
        capture.notes.push(Note::BareNumbersTakenAsMilliseconds);
        return Ok(capture);
    };
    let (mut capture, mut run) = (Capture::default(), Run::default());
    let series =
        configured_series(metric, list.into_numbers(metric)?, metric, column, &mut capture)?;
    run.metrics.extend(series.map(|series| (metric.clone(), series)));
    capture.runs.push(run);
    Ok(capture)
}

fn read_object(members: Vec<(String, Node)>, options: &ReadOptions) -> Result<Capture> {
    let Members { mut run, mut record_lists, empty_lists, nested_lists } = Members::sort(members)?;
    let mut capture = Capture::default();
    if let Some(index) = records_to_read(&record_lists, &run) {
        capture = records::read(record_lists.remove(index).1.items(), options)?;
        run.metrics.extend(capture.runs.drain(..).flat_map(|run| run.metrics));
    } else {
        for (metric, column) in &options.columns {
            rename_list(&mut run, metric, column, &mut capture)?;
        }
    }
    let clocks = remove_counters_and_clocks(&mut run, options);
    if fps_repeats_the_frame_times(&run) {
        run.derive_fps();
    }

    capture.note_about(clocks, Note::CountersAndClocks);
    capture.warn_about(empty_lists, Warning::NoSamples);
    capture.warn_about(nested_lists, Warning::NestedLists);
    let unread_records = record_lists.into_iter().map(|(name, _)| name);
    capture.warn_about(unread_records.collect(), Warning::UnreadRecordLists);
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
    record_lists: Vec<(String, Node)>,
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
                sorted.record_lists.push((name, node));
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

/// The index of the list of records that holds the frames, if the `plain` lists do not.
/// That is the only list in the file, or else the only one whose records have a frame time.
fn records_to_read(record_lists: &[(String, Node)], plain: &Run) -> Option<usize> {
    if record_lists.len() == 1 && plain.metrics.is_empty() {
        return Some(0);
    }
    let has_frames =
        |index: &usize| records::frame_time_field(record_lists[*index].1.items()).is_some();
    let with_frames: Vec<usize> = (0..record_lists.len()).filter(has_frames).collect();
    match with_frames[..] {
        [only] if !plain.metrics.contains_key(FRAME_MS) => Some(only),
        _ => None,
    }
}

/// A JSON list keeps its name and its values. So it has a unit only where that needs no conversion.
fn series_as_written(name: &str, values: Vec<f64>) -> Series {
    let is_marker = name.starts_with(MARKER_PREFIX);
    let scale = if is_marker { Some(Scale::MS) } else { Heading::new(name).scale };
    let unit = scale.filter(|scale| scale.needs_no_conversion()).map_or(Unit::None, Scale::unit);
    Series { values, unit, ..Series::default() }
}

/// Applies one entry of the check's `columns`: the list that `column` names becomes `metric`.
fn rename_list(run: &mut Run, metric: &str, column: &Column, capture: &mut Capture) -> Result<()> {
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
    let series = configured_series(&name, list.values, metric, column, capture)?;
    run.metrics.extend(series.map(|series| (metric.to_owned(), series)));
    Ok(())
}

/// The list `name` as the check's `columns` describes it, converted to milliseconds or bytes.
fn configured_series(
    name: &str,
    values: Vec<f64>,
    metric: &str,
    column: &Column,
    capture: &mut Capture,
) -> Result<Option<Series>> {
    let values = if column.is_clock() { frames::steps(&values) } else { values };
    let scale = match (column.unit(), Heading::new(name).scale) {
        (Some(unit), _) => Some(Scale::Time(unit)),
        (None, Some(scale)) if !scale.needs_no_conversion() => {
            capture.notes.push(Note::UnitsFromNames(vec![(name.to_owned(), scale)]));
            Some(scale)
        }
        (None, None) if metric == FRAME_MS => {
            Some(frames::guess_scale(name, &values, &mut capture.notes)?)
        }
        (None, scale) => scale,
    };
    let mut series = series_as_written(metric, values);
    if let Some(scale) = scale {
        scale.convert_all(&mut series.values);
        series.unit = scale.unit();
    }
    Ok(Some(series).filter(|series| !series.values.is_empty()))
}

/// Removes rising lists with names such as `frame` and `time`, and returns their names.
fn remove_counters_and_clocks(run: &mut Run, options: &ReadOptions) -> Vec<String> {
    let clocks = run.metrics.extract_if(.., |name, series| {
        let is_wanted = name == FRAME_MS
            || name.starts_with(MARKER_PREFIX)
            || options.columns.contains_key(name);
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
