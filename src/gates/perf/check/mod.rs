//! Judges one check: finds its metrics, gives each a verdict, and sums them up. Start at [`judge`].
//!
//! Nothing here reads a file or a clock, so the same runs always give the same report.

mod accept_entry;
mod comparable;
mod derived;
mod explain;
mod find;
mod markers;
mod plausible;
mod renames;
mod runs;
mod scenes;
mod trends;

use std::collections::BTreeMap;

use self::runs::CheckRuns;
pub use self::trends::{Trend, trends};
use super::metric::Metric;
use super::metric::family::Family;
use super::metric::samples::Origin;
use super::names;
use super::not_judged::NotJudged;
use super::report::{CheckReport, CheckVerdict, MetricReport, Verdict};
use super::settings::Settings;
use crate::gates::placeholder::UneditedReason;
use crate::history::comparable::Recorded;
use crate::input::samples::Run;

/// To bound the size of report.json, only a check's worst metrics get pictures and history points.
const PICTURED_METRICS: usize = 6;
const METRICS_WITH_HISTORY: usize = 100;

/// The runs to judge.
pub enum Evidence<'a> {
    History {
        /// Oldest first, and none from after the change's base.
        past: &'a [Recorded],
        new: &'a [Run],
        /// The file of each of `new`.
        sources: &'a [String],
        /// True for a pull request: a change that is not yet on the branch that the history follows.
        is_proposed: bool,
    },
    /// `base[i]` and `head[i]` ran one after the other. With no `base`, only budgets are judged.
    Paired { base: &'a [Run], head: &'a [Run], max_pairs: usize },
}

/// A metric, and its row in the report.
type JudgedMetric<'a> = (&'a Metric<'a>, MetricReport);

pub fn judge(settings: &Settings, evidence: Evidence) -> CheckReport {
    let runs = CheckRuns::new(settings, evidence);
    let origin = runs.origin;
    let mut report = match (settings.check.split, origin) {
        (None, _) | (_, Origin::Pairs(_)) => judge_scenario(settings, runs),
        (Some(_), _) => scenes::judge_each(settings, runs),
    };
    report.accept_entry = accept_entry::for_report(&report, origin);
    let mut used = report.metrics.values().filter_map(|row| row.accepted.as_ref());
    let unedited = used.find_map(|entry| UneditedReason::of(&entry.reason));
    report.warnings.extend(unedited.map(|warning| warning.to_string()));
    report
}

/// Judges runs that are all of the same scenario: a whole check, or one scene of a split one.
fn judge_scenario(settings: &Settings, all_runs: CheckRuns) -> CheckReport {
    let mut report =
        CheckReport { name: settings.check.name.to_string(), ..CheckReport::default() };

    // 1. Choose the runs that may be compared.
    let runs = comparable::choose(settings, all_runs, &mut report);

    // 2. Estimate each metric's change.
    let metrics = find::metrics(settings, &runs, &mut report);

    // 3. Give each its verdict, which depends on how many there are.
    let family = Family::new(&metrics, settings.checks);
    let mut judged: Vec<JudgedMetric> =
        metrics.iter().map(|metric| (metric, metric.report(family))).collect();
    derived::follow_frame_times(settings, &mut judged);
    // A metric with no baseline is worth a row only for its budget.
    judged.retain(|(_, row)| row.levels.base.is_some() || row.budget.is_some());
    judged.sort_by_key(|(metric, row)| (row.rank(), !names::is_frame_time(&metric.rule.name)));

    // 4. Say what may be behind the verdicts.
    report.markers = markers::rank(settings, &runs, &mut judged);
    explain::add_remarks(settings, &runs, &metrics, &judged, &mut report);

    // 5. Put the report together.
    report.metrics = rows(settings, judged);
    report.missing = runs.missing_metrics(settings);
    conclude(settings, &mut report);
    report
}

/// `judged` has the worst metrics first.
fn rows(settings: &Settings, mut judged: Vec<JudgedMetric>) -> BTreeMap<String, MetricReport> {
    if settings.pictures {
        let recorded = judged.iter_mut().filter(|(metric, _)| metric.rule.kind.is_recorded());
        for (metric, row) in recorded.take(PICTURED_METRICS) {
            row.pictures = metric.pictures(&row.levels);
        }
    }
    judged.iter_mut().skip(METRICS_WITH_HISTORY).for_each(|(_, row)| row.history.clear());
    judged.into_iter().map(|(metric, row)| (metric.rule.name.clone(), row)).collect()
}

/// Sets the check's own verdict from those of its metrics.
fn conclude(settings: &Settings, report: &mut CheckReport) {
    let compared = report.metrics.values().filter(|metric| metric.levels.base.is_some());
    let worst =
        compared.map(|it| if it.accepted.is_some() { Verdict::Same } else { it.verdict }).min();
    report.verdict = match worst {
        Some(Verdict::Slower) => CheckVerdict::Slower,
        Some(Verdict::Inconclusive) | None => CheckVerdict::Inconclusive,
        Some(Verdict::Faster | Verdict::Same) => CheckVerdict::SameOrFaster,
    };
    if worst.is_none() && report.not_judged.is_none() {
        let afresh =
            report.partly_judged.iter().position(|why| matches!(why, NotJudged::NewVersion { .. }));
        report.not_judged =
            Some(afresh.map_or(NotJudged::NoMetricInCommon, |at| report.partly_judged.remove(at)));
    }
    let fails = |row: &MetricReport| {
        row.fails() || (settings.fails_open_regressions() && !row.open_regressions.is_empty())
    };
    report.ok = !report.missing.iter().any(|name| settings.requires(name))
        && !report.metrics.values().any(fails);
}
