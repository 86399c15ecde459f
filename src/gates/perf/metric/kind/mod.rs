//! The kinds of metric. Each kind has its own rule for turning a difference into a verdict.
//!
//! Start at [`decide`]. The rules for percentiles and rates are in [`percentile`] and [`rate`].

mod percentile;
mod rate;

use super::change::MetricChange;
use super::hitches::HitchLimit;
use super::reason::Reason;
use crate::input::samples::Direction;
use crate::stats::scale::Scale;

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    /// A percentile of each run's samples, such as the p95 of the frame times.
    Percentile,
    /// The typical frame of each run. It is judged by the same rule as a percentile.
    TypicalFrame,
    /// The percent of each run's frames that are longer than a limit.
    Rate(HitchLimit),
    /// A size or a count that is the same in every sample of every run of one build.
    Exact,
}

impl Kind {
    /// The scale on which runs with these `figures` are compared.
    pub fn scale(self, figures: &[f64], better: Direction) -> Scale {
        match self {
            Self::Rate(_) => Scale::linear(&[100.0], true),
            _ => Scale::fitting(figures, better == Direction::Lower),
        }
    }

    /// Whether the sample files hold the metric. The other kinds are computed from frame times.
    pub fn is_recorded(self) -> bool {
        matches!(self, Self::Percentile | Self::Exact)
    }
}

/// Judges a change by the rule of its metric's kind.
pub fn decide(change: &MetricChange) -> Reason {
    match change.rule.kind {
        Kind::Percentile | Kind::TypicalFrame => percentile::decide(change),
        Kind::Rate(limit) => rate::decide(change, limit),
        // With no noise, whatever does not pass is slower.
        Kind::Exact => change.clear_pass().unwrap_or(Reason::PastTolerance),
    }
}

/// The chance of a false alarm that is allowed for this one metric.
pub fn alpha(change: &MetricChange) -> f64 {
    match change.rule.kind {
        Kind::Rate(_) => rate::alpha(change.family),
        _ => change.family.alpha(),
    }
}
