//! Metrics that are computed from frame times: the typical frame, and a frame rate.
//!
//! They move when the frame times do. So they share the frame times' `accept` entry, and they do
//! not say again what the frame times' own row says.

use std::collections::BTreeMap;

use super::JudgedMetric;
use crate::gates::perf::metric::kind::Kind;
use crate::gates::perf::names::{self, HITCH_RATE, TYPICAL_FRAME};
use crate::gates::perf::report::{Accepted, MetricReport, Verdict};
use crate::gates::perf::settings::Settings;

/// What a derived metric needs to know of its frame times.
struct Frames {
    verdict: Verdict,
    accepted: Option<Accepted>,
    has_regressed_before: bool,
    /// Whether their percentile, their typical frame or their hitch rate is slower.
    is_any_figure_slower: bool,
}

pub fn follow_frame_times(settings: &Settings, judged: &mut Vec<JudgedMetric>) {
    let all_frames = frame_times(judged);
    judged.retain_mut(|(metric, row)| {
        let Some((name, frames)) =
            row.derived_from.as_ref().and_then(|name| all_frames.get_key_value(name))
        else {
            return true;
        };
        if frames.has_regressed_before {
            row.open_regressions.clear();
        }
        let needs_accepting = row.verdict <= Verdict::Inconclusive && row.accepted.is_none();
        let is_covered = needs_accepting && frames.accepted.is_some();
        if let Some(accepted) = frames.accepted.as_ref().filter(|_| is_covered) {
            row.why = format!("follows {name}, whose slowdown is accepted: {}", accepted.reason);
            row.accepted = Some(Accepted { up_to: row.levels.new, ..accepted.clone() });
            (row.more_runs, row.onset) = (None, None);
        }
        if matches!(metric.rule.kind, Kind::TypicalFrame) {
            let is_asked_for = row.budget.is_some() || settings.asks_for(&metric.rule.name);
            return is_asked_for || (!is_covered && says_more_than(row, frames));
        }
        // The metric is a frame rate. Under vsync its low percentile jumps, as from 60 to 30,
        // when a few more frames are late. So it fails only if its frame times are slower too.
        if row.is_unaccepted_slowdown() && !frames.is_any_figure_slower {
            row.why += &format!(" But it is computed from {name}, which is not clearly slower.");
            (row.verdict, row.onset) = (Verdict::Inconclusive, None);
        }
        true
    });
}

fn frame_times(judged: &[JudgedMetric]) -> BTreeMap<String, Frames> {
    let slower: Vec<&String> = judged
        .iter()
        .filter(|(_, row)| row.verdict == Verdict::Slower)
        .map(|(it, _)| &it.rule.name)
        .collect();
    let of_frames = judged.iter().filter(|(metric, _)| names::is_frame_time(&metric.rule.name));
    let summary = |(metric, row): &JudgedMetric| {
        let name = &metric.rule.name;
        let figures = [
            name.clone(),
            names::figure_of(name, TYPICAL_FRAME),
            names::figure_of(name, HITCH_RATE),
        ];
        let frames = Frames {
            verdict: row.verdict,
            accepted: row.accepted.clone(),
            has_regressed_before: metric.unfixed_steps().next().is_some(),
            is_any_figure_slower: figures.iter().any(|figure| slower.contains(&figure)),
        };
        (name.clone(), frames)
    };
    of_frames.map(summary).collect()
}

/// Whether the `typical` frame shows something that the percentile of the same `frames` does not,
/// and so deserves a row of its own.
fn says_more_than(typical: &MetricReport, frames: &Frames) -> bool {
    let is_past_tolerance = typical.change.is_some_and(|change| change > typical.tolerance);
    let is_worse = typical.verdict <= Verdict::Inconclusive && typical.verdict < frames.verdict;
    (is_past_tolerance && is_worse)
        || typical.accepted.is_some()
        || !typical.open_regressions.is_empty()
}
