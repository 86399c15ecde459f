//! The flags of `playcal-ci baseline`, which override the config's check of the same name.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::opened::LocationFlags;
use crate::config::{Amount, Check, Name, Percent, Percentile, Perf, Split};
use crate::files::Glob;
use crate::gates::perf::Settings;
use crate::input::samples::{Column, Direction, TimeUnit};

// Which baseline a command is about, and where it is stored.
#[derive(Debug, clap::Args)]
pub struct BaselineFlags {
    /// The baseline's name. If the config has a check of that name, its settings apply
    pub name: Name,
    #[command(flatten)]
    pub location: LocationFlags,
}

#[derive(Debug, clap::Args)]
pub struct ReadingFlags {
    /// Sample files, each one run; - or none is standard input
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Where a table holds a metric: a header or a number from 1, and perhaps :ns, :us, :ms or :s
    #[arg(long, value_name = "METRIC=COLUMN", value_parser = column, help_heading = "Reading")]
    column: Vec<(String, Column)>,
    /// A running clock whose steps are the metric, as in frame_ms=1:s
    #[arg(long, value_name = "METRIC=COLUMN:UNIT", value_parser = clock, help_heading = "Reading")]
    clock: Vec<(String, Column)>,
    /// The process to take from a capture of several
    #[arg(long, value_name = "NAME", help_heading = "Reading")]
    process: Option<String>,
    /// Frames to drop from the start of each run
    #[arg(long, value_name = "N", help_heading = "Reading")]
    warmup_frames: Option<usize>,
    /// Marks comparable runs [default: the device and platform in the files]
    #[arg(long, help_heading = "Reading")]
    key: Option<String>,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Judging")]
pub struct JudgingFlags {
    /// The percentile to compare [default: 95]
    #[arg(long, allow_negative_numbers = true)]
    percentile: Option<Percentile>,
    /// The slowdown that is allowed, in percent [default: 10]
    #[arg(long, allow_negative_numbers = true)]
    tolerance: Option<Percent>,
    /// The percent between runs that is assumed while there is one run a side [default: 5]
    #[arg(long, allow_negative_numbers = true)]
    noise: Option<Percent>,
    /// A change smaller than this, in the metric's unit, never fails
    #[arg(long, value_name = "METRIC=VALUE", value_parser = amount)]
    floor: Vec<(String, Amount)>,
    /// The worst value that is allowed, whatever the baseline
    #[arg(long, value_name = "METRIC=VALUE", value_parser = amount)]
    budget: Vec<(String, Amount)>,
    /// Which way is better [default: what the file says; higher for fps]
    #[arg(long, value_name = "METRIC=higher|lower", value_parser = better)]
    better: Vec<(String, Direction)>,
    /// Judge only these metrics [default: all that both sides have]
    #[arg(long, value_name = "METRIC")]
    metric: Vec<String>,
    /// A metric that no change can affect. The others are corrected for the machine by it
    #[arg(long, value_name = "METRIC")]
    control: Vec<String>,
    /// Metrics that are never judged, but ranked to explain a slowdown, as in 'marker/*'
    #[arg(long, value_name = "GLOB", value_parser = Glob::new)]
    marker: Vec<Glob>,
    /// Judge each file's name as a scenario of its own, instead of one more run
    #[arg(long, value_name = "BY")]
    split: Option<Split>,
    /// A frame longer than this is a hitch [default: derived from the baseline]
    #[arg(long, value_name = "MS")]
    hitch_ms: Option<Amount>,
    /// Do not judge the hitch rate
    #[arg(long, conflicts_with = "hitch_ms")]
    no_hitches: bool,
}

impl ReadingFlags {
    pub fn apply(&self, mut check: Check) -> Check {
        check.columns.extend(self.column.iter().chain(&self.clock).cloned());
        check.process = self.process.clone().or(check.process);
        check.warmup_frames = self.warmup_frames.unwrap_or(check.warmup_frames);
        check.key = self.key.clone().or(check.key);
        check
    }
}

impl JudgingFlags {
    pub fn settings(self, perf: &Perf, check: &Check) -> Settings {
        let mut settings = Settings { pictures: false, ..Settings::new(perf, check) };
        settings.percentile =
            self.percentile.map_or(settings.percentile, |percentile| percentile.0);
        settings.tolerance = self.tolerance.map_or(settings.tolerance, Percent::fraction);
        settings.noise = self.noise.map_or(settings.noise, Percent::fraction);
        let check = &mut settings.check;
        for metric in check.metrics.values_mut() {
            metric.percentile = metric.percentile.filter(|_| self.percentile.is_none());
            metric.tolerance = metric.tolerance.filter(|_| self.tolerance.is_none());
        }
        for (name, floor) in self.floor {
            check.metrics.entry(name).or_default().floor = Some(floor);
        }
        for (name, better) in self.better {
            check.metrics.entry(name).or_default().better = Some(better);
        }
        check.control.extend(self.control);
        check.markers.extend(self.marker);
        check.split = self.split.or(check.split);
        check.hitch_ms = self.hitch_ms.or(check.hitch_ms);
        check.hitches =
            self.no_hitches.then_some(false).or(self.hitch_ms.map(|_| true)).or(check.hitches);
        if !self.metric.is_empty() {
            settings.listed = self.metric.into_iter().collect();
        }
        for (name, budget) in self.budget {
            check.metrics.entry(name.clone()).or_default().budget = Some(budget);
            settings.required.insert(name);
        }
        settings
    }
}

/// A metric's own name may hold `=`, as a parameterised test's does.
fn setting(text: &str) -> Result<(String, &str), String> {
    let parts = text.rsplit_once('=').filter(|(name, value)| !name.is_empty() && !value.is_empty());
    parts
        .map(|(name, value)| (name.to_owned(), value))
        .ok_or_else(|| "expected a metric, `=` and a value".to_owned())
}

fn amount(text: &str) -> Result<(String, Amount), String> {
    let (name, value) = setting(text)?;
    Ok((name, value.parse()?))
}

fn better(text: &str) -> Result<(String, Direction), String> {
    match setting(text)? {
        (name, "higher") => Ok((name, Direction::Higher)),
        (name, "lower") => Ok((name, Direction::Lower)),
        _ => Err("expected `higher` or `lower`".to_owned()),
    }
}

fn column(text: &str) -> Result<(String, Column), String> {
    let (name, source) = setting(text)?;
    let plain = |source: &str| {
        source
            .parse::<NonZeroUsize>()
            .map_or_else(|_| Column::Header(source.to_owned()), Column::Number)
    };
    let units =
        [(":ns", TimeUnit::Ns), (":us", TimeUnit::Us), (":ms", TimeUnit::Ms), (":s", TimeUnit::S)];
    let timed = units.into_iter().find_map(|(suffix, unit)| {
        Some(Column::Timed { column: Box::new(plain(source.strip_suffix(suffix)?)), unit })
    });
    Ok((name, timed.unwrap_or_else(|| plain(source))))
}

fn clock(text: &str) -> Result<(String, Column), String> {
    match column(text)? {
        (name, Column::Timed { column, unit }) => Ok((name, Column::Clock { column, unit })),
        _ => Err("end with the clock's unit: `:ns`, `:us`, `:ms` or `:s`".to_owned()),
    }
}
