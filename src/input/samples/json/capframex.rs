//! CapFrameX's JSON: `Info` about the machine, and `Runs` whose `CaptureData` has a list for each
//! of PresentMon's columns. CapFrameX's CSV is read as PresentMon's.

use std::collections::BTreeSet;

use super::Node;
use crate::error::{Code, Error, Result};
use crate::input::samples::scale::Scale;
use crate::input::samples::{
    Capture, Column, Environment, FRAME_MS, Note, ReadOptions, Run, Series, Unit, process,
};
use crate::input::text::excerpt;

/// A list in `CaptureData` that becomes a metric.
struct MetricList<'a> {
    metric: &'a str,
    list: &'a str,
    /// The unit that the check's `columns` gives.
    scale: Option<Scale>,
}

pub fn recognises(document: &Node) -> bool {
    let mut runs = document.get("Runs").items().iter();
    runs.any(|run| matches!(run.get("CaptureData"), Node::Object(_)))
}

pub fn read(mut document: Node, options: &ReadOptions) -> Result<Capture> {
    let info = document.take("Info");
    let mut capture = Capture::default();
    if let Some(recorded) = info.text("ProcessName") {
        if let Some(wanted) = &options.process
            && !process::matches(recorded, wanted)
        {
            return Err(process::not_found(wanted, [recorded]));
        }
        capture.notes.push(Note::ProcessTaken(recorded.to_owned()));
    }
    let mut environment = Environment::of_device_parts([info.text("Processor"), info.text("GPU")]);
    super::add_facts(&info, &mut environment);
    let mut unread = BTreeSet::new();
    let wanted = metric_lists(options)?;
    for (index, mut recorded) in document.take("Runs").into_items().into_iter().enumerate() {
        let mut data = recorded.take("CaptureData");
        let mut run = Run { environment: environment.clone(), ..Run::default() };
        for source in &wanted {
            let series = source.take_from(&mut data)?;
            if series.values.is_empty() {
                let message = format!("run {} has no `{}`", index + 1, excerpt(source.list));
                return Err(Error::new(Code::Samples, message));
            }
            run.metrics.insert(source.metric.to_owned(), series);
        }
        // The lists that were read have been taken out of `data`.
        let lists = data.members().iter().filter(|(_, list)| matches!(list, Node::Numbers(_)));
        unread.extend(lists.map(|(name, _)| name.clone()));
        capture.runs.push(run);
    }
    capture.note_about(Vec::from_iter(unread), Note::ColumnsNotRead);
    capture.guess_directions();
    Ok(capture)
}

/// The frame times, and the lists that the check's `columns` names.
fn metric_lists(options: &ReadOptions) -> Result<Vec<MetricList<'_>>> {
    let mut lists = vec![MetricList { metric: FRAME_MS, list: "MsBetweenPresents", scale: None }];
    for (metric, column) in &options.columns {
        let list = match column.header_or_number() {
            Column::Header(list) if !column.is_clock() => list,
            _ => {
                let message = format!(
                    "`{}` is set to a number or a clock, but this format has named lists",
                    excerpt(metric)
                );
                return Err(
                    Error::new(Code::Samples, message).with_hint("Correct the check's `columns`.")
                );
            }
        };
        lists.retain(|other| other.metric != metric);
        lists.push(MetricList { metric, list, scale: column.unit().map(Scale::Time) });
    }
    Ok(lists)
}

impl MetricList<'_> {
    fn take_from(&self, capture_data: &mut Node) -> Result<Series> {
        let mut values = capture_data.take(self.list).into_numbers(self.list)?;
        if let Some(scale) = self.scale {
            scale.convert_all(&mut values);
        }
        let is_time = self.scale.is_some() || self.metric.ends_with("_ms");
        Ok(Series {
            values,
            unit: if is_time { Unit::Ms } else { Unit::None },
            column: Some(self.list.to_owned()),
            ..Series::default()
        })
    }
}
