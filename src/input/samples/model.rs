//! What every sample reader produces.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::input::text::listed;

/// The contents of one sample file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Capture {
    /// One, unless the format itself records separate runs.
    pub runs: Vec<Run>,
    /// Choices that the reader made, such as which swap chain it took.
    pub notes: Vec<String>,
    /// What the reader passed over.
    pub warnings: Vec<String>,
}

impl Capture {
    /// One warning that ends with `names`, if there are any.
    pub(super) fn warn_of(&mut self, what: &str, names: &[impl AsRef<str>]) {
        if !names.is_empty() {
            self.warnings.push(format!("{what} {}", listed(names)));
        }
    }

    pub(super) fn note_bookkeeping(&mut self, names: &[String]) {
        if !names.is_empty() {
            let note = format!("not metrics, but counters, clocks or ids: {}", listed(names));
            self.notes.push(note);
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Run {
    pub metrics: BTreeMap<String, Series>,
    pub environment: Environment,
}

/// Finite values in the order they were measured, never empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Series {
    pub values: Vec<f64>,
    pub unit: Unit,
    /// Set only when the format says which way is better.
    pub better: Option<Direction>,
    /// What was measured, where a format has several ways to measure one metric.
    pub column: Option<String>,
}

/// What the file says of the machine and the build.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Environment {
    pub device: Option<String>,
    pub platform: Option<String>,
    pub unity_version: Option<String>,
}

impl Environment {
    /// A device that is known by its parts, such as its processor and graphics card.
    pub(super) fn of_parts<'a>(parts: impl IntoIterator<Item = Option<&'a str>>) -> Self {
        let known = |part: &&str| !matches!(*part, "" | "-" | "NA" | "n/a");
        let parts: Vec<&str> = parts.into_iter().flatten().filter(known).collect();
        Self { device: (!parts.is_empty()).then(|| parts.join(", ")), ..Self::default() }
    }
}

/// Times are held in milliseconds and sizes in bytes.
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

/// Where a table holds a metric.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Column {
    Header(String),
    /// Counted from 1.
    Number(std::num::NonZeroUsize),
    /// Times in a unit that the header does not give.
    Timed {
        column: Box<Column>,
        unit: TimeUnit,
    },
    /// A running clock, whose steps are the metric.
    Clock {
        column: Box<Column>,
        unit: TimeUnit,
    },
}

impl Column {
    /// The header or the number.
    pub(super) fn place(&self) -> &Self {
        match self {
            Self::Timed { column, .. } | Self::Clock { column, .. } => column,
            place => place,
        }
    }

    pub(super) fn unit(&self) -> Option<TimeUnit> {
        match self {
            Self::Timed { unit, .. } | Self::Clock { unit, .. } => Some(*unit),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The process to take from a capture of several.
    pub process: Option<String>,
    /// By metric name.
    pub columns: BTreeMap<String, Column>,
}
