//! CapFrameX's JSON. Its CSV is PresentMon's.

use super::heading::Scale;
use super::tree::Node;
use super::{Capture, Column, Environment, FRAME_MS, ReadOptions, Run, Series, Unit};
use crate::error::{Code, Error, Result};
use crate::input::text::excerpt;

const FRAME_TIMES: &str = "MsBetweenPresents";

pub fn recognises(document: &Node) -> bool {
    let mut runs = document.get("Runs").items().iter();
    runs.any(|run| matches!(run.get("CaptureData"), Node::Object(_)))
}

pub fn read(mut document: Node, options: &ReadOptions) -> Result<Capture> {
    let info = document.take("Info");
    let mut capture = Capture::default();
    if let Some(process) = info.text("ProcessName") {
        if let Some(wanted) = &options.process
            && !super::is_process(process, wanted)
        {
            return Err(super::no_such_process(wanted, [process]));
        }
        capture.notes.push(format!("took {}", excerpt(process)));
    }
    let mut lists = vec![(FRAME_MS, FRAME_TIMES, None)];
    for (metric, column) in &options.columns {
        let (Column::Header(list), false) =
            (column.place(), matches!(column, Column::Clock { .. }))
        else {
            let message = format!(
                "`{}` is set to a number or a clock, but this format has named lists",
                excerpt(metric)
            );
            return Err(
                Error::new(Code::Samples, message).with_hint("Correct the check's `columns`.")
            );
        };
        lists.retain(|(other, ..)| other != metric);
        lists.push((metric, list, column.unit().map(Scale::Time)));
    }
    for (index, mut recorded) in document.take("Runs").into_items().into_iter().enumerate() {
        let mut data = recorded.take("CaptureData");
        let mut run = Run {
            environment: Environment::of_parts([info.text("Processor"), info.text("GPU")]),
            ..Run::default()
        };
        for &(metric, list, scale) in &lists {
            let values = data.take(list).into_numbers(list)?.into_iter();
            let series = Series {
                values: values.map(|it| scale.map_or(it, |scale| scale.convert(it))).collect(),
                unit: if scale.is_some() || metric.ends_with("_ms") {
                    Unit::Ms
                } else {
                    Unit::None
                },
                better: None,
                column: Some(list.to_owned()),
            };
            if series.values.is_empty() {
                let message = format!("run {} has no `{}`", index + 1, excerpt(list));
                return Err(Error::new(Code::Samples, message));
            }
            run.metrics.insert(metric.to_owned(), series);
        }
        capture.runs.push(run);
    }
    Ok(capture)
}
