//! What every sample reader is given ([`ReadOptions`]) and what it returns ([`Capture`]).
//!
//! A capture is one file. It holds runs, a run holds metrics, and a metric is a [`Series`].

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Environment, Note, Warning};

/// The contents of one sample file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Capture {
    /// Most formats hold one run. Unity's and CapFrameX's JSON can hold several.
    pub runs: Vec<Run>,
    pub notes: Vec<Note>,
    pub warnings: Vec<Warning>,
}

impl Capture {
    /// Adds one warning that lists `items`, unless there are none.
    pub(super) fn warn_about<T>(&mut self, items: Vec<T>, warning: fn(Vec<T>) -> Warning) {
        if !items.is_empty() {
            self.warnings.push(warning(items));
        }
    }

    /// Adds one note that lists `items`, unless there are none.
    pub(super) fn note_about<T>(&mut self, items: Vec<T>, note: fn(Vec<T>) -> Note) {
        if !items.is_empty() {
            self.notes.push(note(items));
        }
    }

    /// Applies the check's `columns` to a format that names its metrics itself. There,
    /// `frame_ms: TEST/GROUP` gives a metric another name.
    pub(super) fn rename_metrics(&mut self, options: &ReadOptions) {
        let mut not_found = Vec::new();
        for (new_name, column) in &options.columns {
            let mut is_found = false;
            for run in &mut self.runs {
                if let Column::Header(name) = column
                    && let Some(series) = run.metrics.remove(name)
                {
                    run.metrics.insert(new_name.clone(), series);
                    is_found = true;
                }
            }
            if !is_found {
                not_found.push(new_name.clone());
            }
        }
        self.warn_about(not_found, Warning::UnusedColumnSettings);
    }
}

/// One start of the game or of its performance tests.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Run {
    pub metrics: BTreeMap<String, Series>,
    pub environment: Environment,
}

/// The samples of one metric in one run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Series {
    /// Finite, in the order in which they were measured, and never empty.
    pub values: Vec<f64>,
    pub unit: Unit,
    /// `None` unless the file, or the metric's name, says which way is better.
    pub better: Option<Direction>,
    /// The column that the values came from, where a tool has several ways to measure one metric.
    /// PresentMon's `MsBetweenPresents` and `FrameTime` are both `frame_ms`, and differ slightly.
    pub column: Option<String>,
    /// The `[Version]` of the Unity performance test. Its author raises it when the test changes,
    /// to say that older results are not comparable.
    pub version: Option<String>,
}

/// The unit of a series. Readers convert every time to milliseconds and every size to bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    Ms,
    Bytes,
    #[default]
    None,
}

/// Which way is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Lower,
    Higher,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum TimeUnit {
    Ns,
    Us,
    Ms,
    S,
}

impl TimeUnit {
    /// As the config spells it.
    pub(super) fn symbol(self) -> &'static str {
        match self {
            Self::Ns => "ns",
            Self::Us => "us",
            Self::Ms => "ms",
            Self::S => "s",
        }
    }

    pub(super) fn plural(self) -> &'static str {
        match self {
            Self::Ns => "nanoseconds",
            Self::Us => "microseconds",
            Self::Ms => "milliseconds",
            Self::S => "seconds",
        }
    }
}

/// One entry of a check's `columns`: where the user says that a metric is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Column {
    Header(String),
    /// Counted from 1.
    Number(std::num::NonZeroUsize),
    /// A column of durations, with the unit that its header lacks.
    Timed {
        column: Box<Column>,
        unit: TimeUnit,
    },
    /// A column that holds a running clock. The metric is the time from each row to the next.
    Clock {
        column: Box<Column>,
        unit: TimeUnit,
    },
}

impl Column {
    /// The [`Column::Header`] or [`Column::Number`], without the unit around it.
    pub(super) fn header_or_number(&self) -> &Self {
        match self {
            Self::Timed { column, .. } | Self::Clock { column, .. } => column,
            plain => plain,
        }
    }

    pub(super) fn unit(&self) -> Option<TimeUnit> {
        match self {
            Self::Timed { unit, .. } | Self::Clock { unit, .. } => Some(*unit),
            _ => None,
        }
    }

    pub(super) fn is_clock(&self) -> bool {
        matches!(self, Self::Clock { .. })
    }
}

/// The settings of a check that change how its files are read.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The process to take from a capture of several.
    pub process: Option<String>,
    /// By metric name.
    pub columns: BTreeMap<String, Column>,
}
