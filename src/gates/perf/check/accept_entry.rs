//! Writes the one `accept` entry that would accept what a check found, for the team to paste.

use crate::gates::perf::metric::difference::without_rounding_error;
use crate::gates::perf::metric::samples::Origin;
use crate::gates::perf::names;
use crate::gates::perf::report::{CheckReport, MetricReport, Verdict};
use crate::gates::perf::wording::yaml_string;
use crate::gates::placeholder;

/// The entry for the metrics that are slower. If none is, the entry for the open regressions.
///
/// A pull request's own entry leaves the open regressions out, since they are not its doing.
pub fn for_report(report: &CheckReport, origin: Origin) -> Option<String> {
    let has_failure = report.metrics.values().any(MetricReport::is_unaccepted_slowdown);
    let covers_open = !has_failure || origin == Origin::DefaultBranch;
    let level_to_accept = |row: &MetricReport| {
        // Beside a failing metric, another may be past its tolerance and still inconclusive. It
        // could fail in the next run, so the entry covers it too.
        let is_probably_slower = has_failure
            && row.verdict == Verdict::Inconclusive
            && row.accepted.is_none()
            && row.change.is_some_and(|change| change * row.sign() > row.tolerance);
        let own = (row.is_unaccepted_slowdown() || is_probably_slower).then_some(row.levels.new);
        let open = row.open_regressions.iter().filter(|_| covers_open).map(|step| step.to);
        own.into_iter().chain(open).max_by(|a, b| (a * row.sign()).total_cmp(&(b * row.sign())))
    };
    let mut rows: Vec<(&String, &MetricReport, f64)> = report
        .metrics
        .iter()
        .filter_map(|(name, row)| Some((name, row, level_to_accept(row)?)))
        .collect();
    let covered: Vec<&String> = rows.iter().map(|(name, ..)| *name).collect();
    rows.retain(|(_, row, _)| {
        !row.derived_from.as_ref().is_some_and(|frames| covered.contains(&frames))
    });
    rows.sort_by_key(|(name, row, _)| (row.rank(), !names::is_frame_time(name)));

    let ((metric, row, level), others) = rows.split_first()?;
    let mut entry = format!("- {{ metric: {}, up_to: {}", yaml_string(metric), up_to(row, *level));
    if !others.is_empty() {
        let limit = |(name, row, level): &(&String, &MetricReport, f64)| {
            format!("{}: {}", yaml_string(name), up_to(row, *level))
        };
        entry += &format!(
            ", also: {{ {} }}",
            others.iter().map(limit).collect::<Vec<String>>().join(", ")
        );
    }
    Some(format!("{entry}, reason: \"{}\" }}", placeholder::REASON))
}

/// The measured `level` with the tolerance added, so that the next run's noise does not exceed it,
/// rounded to three digits toward the worse.
fn up_to(row: &MetricReport, level: f64) -> f64 {
    let limit = (level + row.sign() * level.abs() * row.tolerance).clamp(0.0, 1e100);
    let last_digit = 10_f64.powf(limit.max(1e-9).log10().floor() - 2.0);
    let rounded = (limit / last_digit * row.sign()).ceil() * row.sign() * last_digit;
    without_rounding_error(rounded)
}
