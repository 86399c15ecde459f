//! Results of Unity's Performance Testing package: JSON of both shapes, and records in test results.

use std::collections::btree_map::Entry;

use super::heading::Scale;
use super::tree::{self, Node};
use super::{Capture, Column, Direction, Environment, ReadOptions, Run, Series, TimeUnit, Unit};
use crate::error::{Code, Error, Result};
use crate::input::results::{self, Outcome};
use crate::input::text::excerpt;

/// Of all metrics together: each repeats its test's name, so a small file can make many.
const MAX_NAME_BYTES: usize = 32 << 20;

/// In the order of the package's `SampleUnit`. Its kilobyte is 1000 bytes.
const UNITS: [(&str, Option<Scale>); 10] = [
    ("Nanosecond", Some(Scale::Time(TimeUnit::Ns))),
    ("Microsecond", Some(Scale::Time(TimeUnit::Us))),
    ("Millisecond", Some(Scale::MS)),
    ("Second", Some(Scale::Time(TimeUnit::S))),
    ("Byte", Some(Scale::Size(1.0))),
    ("Kilobyte", Some(Scale::Size(1e3))),
    ("Megabyte", Some(Scale::Size(1e6))),
    ("Gigabyte", Some(Scale::Size(1e9))),
    ("Undefined", None),
    ("None", None),
];

pub fn recognises(document: &Node) -> bool {
    let is_run = |run: &Node| {
        let mut tests = run.get("Results").items().iter();
        tests.any(|test| *test.get("SampleGroups") != Node::Null)
    };
    is_run(document) || document.items().iter().any(is_run)
}

pub fn read_json(document: Node) -> Result<Capture> {
    let mut reader = Reader::default();
    let recorded = match document {
        Node::List(runs) => runs,
        run => vec![run],
    };
    let mut runs = Vec::new();
    for mut recorded in recorded {
        let mut run = Run { environment: environment(&recorded), ..Run::default() };
        for mut test in recorded.take("Results").into_items() {
            let groups = test.take("SampleGroups");
            reader.add(&mut run, test.text("Name").or(test.text("TestName")), groups)?;
        }
        runs.push(run);
    }
    Ok(reader.finish(runs))
}

/// Suites repeat their cases' output, so only the cases' own is read.
pub fn read_xml(text: &str) -> Result<Capture> {
    let results = results::read(text)?
        .ok_or_else(|| Error::new(Code::Samples, "the file is XML, but not test results"))?;
    let (mut reader, mut run, mut failed) = (Reader::default(), Run::default(), Vec::new());
    for case in &results.cases {
        let within = |error: Error| {
            let message =
                format!("the performance record of {} is broken", excerpt(&case.full_name));
            Error::new(error.code(), message).caused_by(error.describe())
        };
        if let Some(record) = records(&case.output, "##performancetestruninfo").next() {
            run.environment = environment(&record.map_err(within)?);
        }
        for record in records(&case.output, "##performancetestresult") {
            let groups = record.map_err(within)?.take("SampleGroups");
            reader.add(&mut run, Some(&case.full_name), groups)?;
            failed.extend((case.outcome == Outcome::Failed).then_some(&case.full_name));
        }
    }
    if run.metrics.is_empty() && reader.empty.is_empty() {
        let message = "the test results hold no performance records";
        return Err(Error::new(Code::Samples, message)
            .with_hint("Check that the tests marked [Performance] ran."));
    }
    let mut capture = reader.finish(vec![run]);
    capture.warn_of("the samples may be incomplete, as the test failed:", &failed);
    Ok(capture)
}

/// `columns` names a sample group as it names a table's column. The file's own units stand.
pub fn renamed(mut capture: Capture, options: &ReadOptions) -> Capture {
    let mut unknown = Vec::new();
    for (metric, column) in &options.columns {
        let mut is_found = false;
        for run in &mut capture.runs {
            if let Column::Header(group) = column
                && let Some(series) = run.metrics.remove(group)
            {
                run.metrics.insert(metric.clone(), series);
                is_found = true;
            }
        }
        unknown.extend((!is_found).then_some(metric));
    }
    capture.warn_of("`columns` names no TEST/GROUP of this file for", &unknown);
    capture
}

/// The JSON after each `marker:` or `marker2:`. Other text may follow it on the same line.
fn records<'a>(output: &'a str, marker: &'a str) -> impl Iterator<Item = Result<Node>> + 'a {
    let after = output.split(marker).skip(1);
    after.filter_map(|text| {
        let json = text.trim_start_matches(|c: char| c.is_ascii_digit());
        json.strip_prefix(':').map(tree::parse_start)
    })
}

fn environment(run: &Node) -> Environment {
    let either = |new: &str, old: &str| match run.get(new) {
        Node::Null => run.get(old),
        found => found,
    };
    let hardware = either("Hardware", "PlayerSystemInfo");
    let editor = either("Editor", "EditorVersion");
    let version = editor.text("Version").or(editor.text("FullVersion"));
    // Not `DeviceName`: every throw-away runner has a new one.
    let parts = ["DeviceModel", "ProcessorType", "GraphicsDeviceName"];
    Environment {
        platform: (either("Player", "BuildSettings").text("Platform")).map(str::to_owned),
        unity_version: version.and_then(|it| it.split(' ').next()).map(str::to_owned),
        ..Environment::of_parts(parts.map(|part| hardware.text(part)))
    }
}

/// Keeps what was passed over, for the warnings.
#[derive(Default)]
struct Reader {
    empty: Vec<String>,
    short: Vec<String>,
    unnamed: usize,
    name_bytes: usize,
}

impl Reader {
    fn add(&mut self, run: &mut Run, test: Option<&str>, groups: Node) -> Result<()> {
        for mut group in groups.into_items() {
            let samples = group.take("Samples");
            let definition = match group.get("Definition") {
                Node::Null => &group,
                old_shape => old_shape,
            };
            let Some((test, name)) = test.zip(definition.text("Name")) else {
                self.unnamed += 1;
                continue;
            };
            let metric = format!("{test}/{name}");
            self.name_bytes += metric.len();
            if self.name_bytes > MAX_NAME_BYTES {
                let message = format!("the metrics' names take more than {MAX_NAME_BYTES} bytes");
                return Err(Error::new(Code::Limit, message));
            }
            let series = series(&metric, definition, samples)?;
            let claimed = group.get("SampleCount").number().unwrap_or(0.0);
            if series.values.is_empty() {
                self.empty.push(metric);
                continue;
            } else if claimed > series.values.len() as f64 {
                self.short.push(metric.clone());
            }
            match run.metrics.entry(metric) {
                Entry::Vacant(free) => drop(free.insert(series)),
                Entry::Occupied(known) if *known.get() == series => {}
                Entry::Occupied(known) if known.get().unit != series.unit => {
                    let message = format!("`{}` occurs in two units", excerpt(known.key()));
                    return Err(Error::new(Code::Samples, message)
                        .with_hint("Give each sample group of a test its own name."));
                }
                // A test that was repeated.
                Entry::Occupied(known) => known.into_mut().values.extend(series.values),
            }
        }
        Ok(())
    }

    fn finish(self, runs: Vec<Run>) -> Capture {
        let mut capture = Capture { runs, ..Capture::default() };
        capture.warn_of("no samples in", &self.empty);
        capture.warn_of("fewer samples than `SampleCount` says in", &self.short);
        if self.unnamed > 0 {
            let warning = format!("passed over sample groups with no name: {}", self.unnamed);
            capture.warnings.push(warning);
        }
        capture
    }
}

fn series(metric: &str, definition: &Node, samples: Node) -> Result<Series> {
    let unit = match definition.get("Unit") {
        Node::Null => definition.get("SampleUnit"),
        unit => unit,
    };
    let is_unit = |(number, (name, _)): &(usize, (&str, _))| {
        (*number < 9 && unit.number() == Some(*number as f64))
            || matches!(unit, Node::Text(text) if text.eq_ignore_ascii_case(name))
    };
    let Some((_, (_, scale))) = UNITS.into_iter().enumerate().find(is_unit) else {
        let message = format!("`{}` has no known unit", excerpt(metric));
        return Err(Error::new(Code::Samples, message));
    };
    let mut values = samples.into_numbers(metric)?;
    if let Some(scale) = scale {
        values.iter_mut().for_each(|it| *it = scale.convert(*it));
    }
    let higher = match definition.get("IncreaseIsBetter") {
        Node::Flag(flag) => Some(*flag),
        Node::Text(text) => text.to_lowercase().parse().ok(),
        other => other.number().map(|number| number != 0.0),
    };
    Ok(Series {
        values,
        unit: scale.map_or(Unit::None, Scale::unit),
        better: higher.map(|higher| if higher { Direction::Higher } else { Direction::Lower }),
        column: None,
    })
}
