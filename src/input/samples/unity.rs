//! Results of Unity's Performance Testing package.
//!
//! A test has sample groups, and each group becomes the metric `TEST/GROUP`. The package writes
//! them as a JSON file ([`read_json`]), and also into each test's output in the test results
//! ([`read_xml`]). Version 1 of the package has other member names than later ones; both are read.

use std::collections::btree_map::Entry;

use super::json::{Node, parse};
use super::scale::Scale;
use super::{Capture, Direction, Environment, ReadOptions, Run, Series, TimeUnit, Unit, Warning};
use crate::error::{Code, Error, Result};
use crate::input::results::{self, TestStatus};
use crate::input::text::excerpt;

/// The most bytes in all metric names together. Each name repeats that of its test, so a small
/// file with one long test name could otherwise fill the memory.
const MAX_NAME_BYTES: usize = 32 << 20;

/// The package's `SampleUnit`, in the order of its values. Its kilobyte is 1000 bytes.
const UNITS: [(&str, Option<Scale>); 9] = [
    ("Nanosecond", Some(Scale::Time(TimeUnit::Ns))),
    ("Microsecond", Some(Scale::Time(TimeUnit::Us))),
    ("Millisecond", Some(Scale::MS)),
    ("Second", Some(Scale::Time(TimeUnit::S))),
    ("Byte", Some(Scale::BYTES)),
    ("Kilobyte", Some(Scale::Size(1e3))),
    ("Megabyte", Some(Scale::Size(1e6))),
    ("Gigabyte", Some(Scale::Size(1e9))),
    ("Undefined", None),
];

/// Whether `document` is one of the package's runs, or a list of them.
pub fn recognises(document: &Node) -> bool {
    let is_run = |run: &Node| {
        let mut tests = run.get("Results").items().iter();
        tests.any(|test| *test.get("SampleGroups") != Node::Null)
    };
    is_run(document) || document.items().iter().any(is_run)
}

pub fn read_json(document: Node, options: &ReadOptions) -> Result<Capture> {
    let recorded_runs = match document {
        Node::List(runs) => runs,
        run => vec![run],
    };
    let (mut reader, mut runs) = (GroupReader::default(), Vec::new());
    for mut recorded in recorded_runs {
        let mut run = Run { environment: environment(&recorded), ..Run::default() };
        for test in recorded.take("Results").into_items() {
            let name = test.text("Name").or(test.text("TestName")).map(str::to_owned);
            reader.add_test(&mut run, name.as_deref(), test)?;
        }
        runs.push(run);
    }
    Ok(reader.finish(runs, options))
}

/// Reads the records in each test case's own output. A suite repeats the output of its cases, so
/// reading that too would count samples several times.
pub fn read_xml(text: &str, options: &ReadOptions) -> Result<Capture> {
    let results = results::read(text)?
        .ok_or_else(|| Error::new(Code::Samples, "the file is XML, but not test results"))?;
    let (mut reader, mut run) = (GroupReader::default(), Run::default());
    for case in &results.cases {
        let broken = |error: Error| {
            let message =
                format!("the performance record of {} is broken", excerpt(&case.full_name));
            Error::new(error.code(), message).caused_by(error.describe())
        };
        if let Some(record) = records(&case.output, "##performancetestruninfo").next() {
            run.environment = environment(&record.map_err(broken)?);
        }
        for record in records(&case.output, "##performancetestresult") {
            reader.add_test(&mut run, Some(&case.full_name), record.map_err(broken)?)?;
            if case.outcome == TestStatus::Failed {
                reader.failed_tests.push(case.full_name.clone());
            }
        }
    }
    if run.metrics.is_empty() && reader.empty_groups.is_empty() {
        let message = "the test results hold no performance records";
        return Err(Error::new(Code::Samples, message)
            .with_hint("Check that the tests marked [Performance] ran."));
    }
    Ok(reader.finish(vec![run], options))
}

/// The JSON value after each `prefix:` or `prefix2:` in a test's output. Other text may follow the
/// value on the same line.
fn records<'a>(output: &'a str, prefix: &'a str) -> impl Iterator<Item = Result<Node>> + 'a {
    output.split(prefix).skip(1).filter_map(|after_prefix| {
        let after_version = after_prefix.trim_start_matches(|c: char| c.is_ascii_digit());
        after_version.strip_prefix(':').map(parse::leading_value)
    })
}

/// The member that current versions of the package call `name`, and version 1 calls `old_name`.
fn member<'a>(node: &'a Node, name: &str, old_name: &str) -> &'a Node {
    match node.get(name) {
        Node::Null => node.get(old_name),
        found => found,
    }
}

fn environment(run: &Node) -> Environment {
    let hardware = member(run, "Hardware", "PlayerSystemInfo");
    let editor = member(run, "Editor", "EditorVersion");
    let version = editor.text("Version").or(editor.text("FullVersion"));
    // `DeviceName` is left out. It is the host's name, and each hosted runner has a new one.
    let parts = ["DeviceModel", "ProcessorType", "GraphicsDeviceName"];
    let setting = |name| member(run, "Player", "PlayerSettings").text(name).map(str::to_owned);
    let screen = member(run, "Player", "ScreenSettings");
    let pixels = |name| screen.get(name).number().filter(|&pixels| pixels > 0.0);
    let size = pixels("ScreenWidth").zip(pixels("ScreenHeight"));
    Environment {
        processor: hardware.text("ProcessorType").map(str::to_owned),
        scripting_backend: setting("ScriptingBackend"),
        graphics_api: setting("GraphicsApi"),
        resolution: size.map(|(width, height)| format!("{width}x{height}")),
        platform: member(run, "Player", "BuildSettings").text("Platform").map(str::to_owned),
        // `FullVersion` has the changeset after a space.
        unity_version: version.and_then(|it| it.split(' ').next()).map(str::to_owned),
        ..Environment::of_device_parts(parts.map(|part| hardware.text(part)))
    }
}

/// Turns sample groups into metrics, and remembers what the user should be warned about.
#[derive(Default)]
struct GroupReader {
    empty_groups: Vec<String>,
    /// Groups with fewer samples than their `SampleCount`.
    short_groups: Vec<String>,
    unnamed_groups: usize,
    failed_tests: Vec<String>,
    name_bytes: usize,
}

impl GroupReader {
    fn add_test(&mut self, run: &mut Run, test_name: Option<&str>, mut test: Node) -> Result<()> {
        let version = match member(&test, "Version", "TestVersion") {
            Node::Number(number) => Some(number.to_string()),
            Node::Text(text) if !text.trim().is_empty() => Some(excerpt(text.trim())),
            _ => None,
        };
        for mut group in test.take("SampleGroups").into_items() {
            let samples = group.take("Samples");
            // Version 1 keeps a group's name, unit and direction in an object of their own.
            let definition = match group.get("Definition") {
                Node::Null => &group,
                definition => definition,
            };
            let Some((test_name, name)) = test_name.zip(definition.text("Name")) else {
                self.unnamed_groups += 1;
                continue;
            };
            let metric = self.metric_name(test_name, name)?;
            let series =
                Series { version: version.clone(), ..series(&metric, definition, samples)? };
            if series.values.is_empty() {
                self.empty_groups.push(metric);
                continue;
            }
            if group.get("SampleCount").number().unwrap_or(0.0) > series.values.len() as f64 {
                self.short_groups.push(metric.clone());
            }
            add_series(run, metric, series)?;
        }
        Ok(())
    }

    fn metric_name(&mut self, test: &str, group: &str) -> Result<String> {
        let metric = format!("{test}/{group}");
        self.name_bytes += metric.len();
        if self.name_bytes > MAX_NAME_BYTES {
            let message = format!("the metrics' names take more than {MAX_NAME_BYTES} bytes");
            return Err(Error::new(Code::Limit, message));
        }
        Ok(metric)
    }

    fn finish(self, runs: Vec<Run>, options: &ReadOptions) -> Capture {
        let mut capture = Capture { runs, ..Capture::default() };
        capture.warn_about(self.empty_groups, Warning::NoSamples);
        capture.warn_about(self.short_groups, Warning::FewerSamplesThanCounted);
        if self.unnamed_groups > 0 {
            capture.warnings.push(Warning::UnnamedSampleGroups(self.unnamed_groups));
        }
        capture.warn_about(self.failed_tests, Warning::FailedTests);
        capture.rename_metrics(options);
        capture.guess_directions();
        capture
    }
}

/// A metric can occur twice in a run. Equal samples are one record that was printed twice. Other
/// samples are from a test that was repeated, and are appended.
fn add_series(run: &mut Run, metric: String, series: Series) -> Result<()> {
    match run.metrics.entry(metric) {
        Entry::Vacant(free) => drop(free.insert(series)),
        Entry::Occupied(known) if *known.get() == series => {}
        Entry::Occupied(known) if known.get().unit != series.unit => {
            let message = format!("`{}` occurs in two units", excerpt(known.key()));
            return Err(Error::new(Code::Samples, message)
                .with_hint("Give each sample group of a test its own name."));
        }
        Entry::Occupied(known) => known.into_mut().values.extend(series.values),
    }
    Ok(())
}

fn series(metric: &str, definition: &Node, samples: Node) -> Result<Series> {
    let scale = scale(metric, member(definition, "Unit", "SampleUnit"))?;
    let mut values = samples.into_numbers(metric)?;
    if let Some(scale) = scale {
        scale.convert_all(&mut values);
    }
    let increase_is_better = match definition.get("IncreaseIsBetter") {
        Node::Bool(flag) => Some(*flag),
        Node::Text(text) => text.to_lowercase().parse().ok(),
        other => other.number().map(|number| number != 0.0),
    };
    let direction = |higher| if higher { Direction::Higher } else { Direction::Lower };
    Ok(Series {
        values,
        unit: scale.map_or(Unit::None, Scale::unit),
        better: increase_is_better.map(direction),
        ..Series::default()
    })
}

/// Reads a `SampleUnit` that is written as its number or as its name. `None` is a plain count.
fn scale(metric: &str, unit: &Node) -> Result<Option<Scale>> {
    let is_named = |name: &str| matches!(unit, Node::Text(text) if text.eq_ignore_ascii_case(name));
    for (number, (name, scale)) in UNITS.into_iter().enumerate() {
        if unit.number() == Some(number as f64) || is_named(name) {
            return Ok(scale);
        }
    }
    // Version 1's name for `Undefined`.
    if is_named("None") {
        return Ok(None);
    }
    Err(Error::new(Code::Samples, format!("`{}` has no known unit", excerpt(metric))))
}
