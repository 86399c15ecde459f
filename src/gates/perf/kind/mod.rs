//! The kinds of metric. Each kind has its own rule for turning a difference into a verdict.
//!
//! Start at [`decide`]. The rules themselves are in [`percentile`] and [`rate`].

mod percentile;
mod rate;

use super::change::MetricChange;
use super::hitches::HitchLimit;
use super::reason::Reason;
use super::runs::MetricRuns;
use crate::input::samples::Direction;
use crate::stats::scale::Scale;

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    /// A percentile of each run's samples, such as the p95 of the frame times.
    Percentile,
    /// The percent of each run's frames that are longer than a limit.
    Rate(HitchLimit),
}

impl Kind {
    /// The scale on which runs with these `figures` are compared.
    pub fn scale(self, figures: &[f64], better: Direction) -> Scale {
        match self {
            Self::Percentile => Scale::fitting(figures, better == Direction::Lower),
            Self::Rate(_) => Scale::linear(&[100.0], true),
        }
    }

    pub fn is_percentile(self) -> bool {
        matches!(self, Self::Percentile)
    }
}

/// Judges a change by the rule of its metric's kind. `runs` are the runs that were compared.
pub fn decide(change: &MetricChange, runs: &MetricRuns) -> Reason {
    match change.rule.kind {
        Kind::Percentile => percentile::decide(change),
        Kind::Rate(limit) => rate::decide(change, limit, runs),
    }
}

/// The chance of a false alarm that is allowed for this one metric.
pub fn alpha(change: &MetricChange) -> f64 {
    match change.rule.kind {
        Kind::Percentile => percentile::alpha(change.family),
        Kind::Rate(_) => rate::alpha(change.family),
    }
}
