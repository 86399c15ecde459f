//! What every sample reader is given ([`ReadOptions`]) and what it returns ([`Capture`]).
//!
//! A capture is one file. It holds runs, a run holds metrics, and a metric is a [`Series`].

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Note, Warning};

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
}

/// What the file says about the machine and the build. A field is `None` where it says nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Environment {
    pub device: Option<String>,
    pub platform: Option<String>,
    pub unity_version: Option<String>,
}

impl Environment {
    /// Names the device by its parts, such as its processor and its graphics card.
    pub(super) fn of_device_parts<'a>(parts: impl IntoIterator<Item = Option<&'a str>>) -> Self {
        let is_known = |part: &&str| !matches!(*part, "" | "-" | "NA" | "n/a");
        let parts: Vec<&str> = parts.into_iter().flatten().filter(is_known).collect();
        Self { device: (!parts.is_empty()).then(|| parts.join(", ")), ..Self::default() }
    }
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
