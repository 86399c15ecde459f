//! Remarks on a judged check: what was assumed, left out or set in vain, and what may lie behind
//! its verdicts. None of them changes a verdict. Start at [`add_remarks`].

use std::collections::BTreeSet;

use super::runs::CheckRuns;
use super::{JudgedMetric, scenes};
use crate::gates::perf::metric::difference::{Difference, without_rounding_error};
use crate::gates::perf::metric::samples::{Origin, RunSamples};
use crate::gates::perf::metric::{Metric, control};
use crate::gates::perf::names;
use crate::gates::perf::not_judged::NotJudged;
use crate::gates::perf::remarks::{Note, Warning};
use crate::gates::perf::report::{CheckReport, Verdict};
use crate::gates::perf::settings::Settings;
use crate::stats::compare::{Comparison, RunSet};
use crate::stats::quantile;

/// Times move together if each one's change is within this fraction of their median change.
const MAX_SPREAD_OF_TIMES: f64 = 0.35;
/// A count is flat if it changed by less than this share of what the times did.
const MAX_CHANGE_OF_COUNTS: f64 = 0.2;

pub fn add_remarks(
    settings: &Settings,
    runs: &CheckRuns,
    metrics: &[Metric],
    judged: &[JudgedMetric],
    report: &mut CheckReport,
) {
    let recorded: Vec<&Metric> = metrics.iter().filter(|it| it.rule.kind.is_recorded()).collect();
    if recorded.iter().filter_map(|it| it.difference.as_ref()).any(Difference::is_one_against_one) {
        report.note(Note::AssumedNoise { percent: without_rounding_error(settings.noise * 100.0) });
    }
    remark_on_outliers(&recorded, report);
    if settings.scene.is_none() && scenes::files_look_like_scenes(runs, &recorded) {
        report.warn(Warning::LooksLikeScenes(scenes::names_of(&runs.new)));
    }
    match runs.origin {
        // Both sides ran on one machine, so it explains nothing.
        Origin::Pairs(_) => {}
        _ if settings.check.control.is_empty() => {
            report.notes.extend(machine_hint(judged).map(|it| it.to_string()))
        }
        _ => remark_on_control(settings, runs, &recorded, report),
    }
    remark_on_unused_settings(settings, runs, metrics, report);
}

fn comparison<'a>(metric: &'a Metric) -> Option<&'a Comparison> {
    metric.difference.as_ref()?.comparison()
}

fn remark_on_outliers(metrics: &[&Metric], report: &mut CheckReport) {
    let left_out =
        |set: &RunSet| Vec::from_iter(set.other_speeds.iter().flat_map(|group| group.runs.clone()));
    let (mut base_metrics, mut most_base_runs) = (Vec::new(), 0);
    let (mut new_metrics, mut new_runs) = (Vec::new(), BTreeSet::new());
    for (metric, comparison) in
        metrics.iter().filter_map(|metric| Some((metric, comparison(metric)?)))
    {
        let (base, new) = (left_out(&comparison.base), left_out(&comparison.new));
        base_metrics.extend((!base.is_empty()).then(|| metric.rule.name.clone()));
        most_base_runs = most_base_runs.max(base.len());
        new_metrics.extend((!new.is_empty()).then(|| metric.rule.name.clone()));
        new_runs.extend(new.into_iter().map(|index| metric.compared.new[index].of.name()));
    }
    if most_base_runs > 0 {
        report.note(Note::BaselineOutliers { runs: most_base_runs, metrics: base_metrics });
    }
    if !new_runs.is_empty() {
        report.warn(Warning::NewOutliers { runs: Vec::from_iter(new_runs), metrics: new_metrics });
    }
}

/// Suggests a slow machine if all times rose by about the same factor, while counts such as draw
/// calls stayed the same. A change to the game seldom does that.
fn machine_hint(judged: &[JudgedMetric]) -> Option<Note> {
    let own = judged
        .iter()
        .filter(|(metric, row)| metric.rule.kind.is_recorded() && row.derived_from.is_none());
    let (mut times, mut counts, mut is_any_in_doubt) = (Vec::new(), Vec::new(), false);
    for (metric, row) in own {
        if names::is_time(&metric.rule.name, row.unit) {
            times.extend(row.change);
            is_any_in_doubt |=
                row.verdict <= Verdict::Inconclusive && row.change > Some(row.tolerance);
        } else if !metric.rule.depends_on_speed {
            counts.push(row.change.unwrap_or(row.levels.new));
        }
    }
    let usual = quantile::median(times.iter().copied());
    let move_together = times.len() >= 2
        && times.iter().all(|change| (change - usual).abs() <= MAX_SPREAD_OF_TIMES * usual);
    let is_same_work = counts.iter().all(|change| change.abs() < MAX_CHANGE_OF_COUNTS * usual);
    // Two times alone may be a frame and its main thread, which always move together. So it takes a
    // third time, or a count.
    let is_telling = !counts.is_empty() || times.len() >= 3;
    (is_any_in_doubt && move_together && is_same_work && is_telling).then_some(
        Note::LooksLikeTheMachine {
            times: times.len(),
            change: usual,
            has_counts: !counts.is_empty(),
        },
    )
}

fn remark_on_control(
    settings: &Settings,
    runs: &CheckRuns,
    metrics: &[&Metric],
    report: &mut CheckReport,
) {
    let controls = settings.check.control.clone();
    let has_baseline = |metric: &&&Metric| !metric.compared.base.is_empty();
    let lacks_control = |run: &RunSamples| run.of.control.is_none();
    if runs.new.iter().all(|run| run.control.is_none()) {
        report.warn(Warning::NoControl(controls));
    } else if let Some(change) =
        metrics.iter().find_map(|metric| control::machine_change(&metric.compared))
    {
        report.note(Note::Corrected { controls, change: change.exp_m1() });
    } else if metrics
        .iter()
        .filter(has_baseline)
        .any(|it| it.compared.base.iter().all(lacks_control))
    {
        report.note(Note::BaselineLacksControl(controls));
    }
}

/// Reports each `budget`, `accept` entry and `markers` pattern that had nothing to apply to.
fn remark_on_unused_settings(
    settings: &Settings,
    runs: &CheckRuns,
    metrics: &[Metric],
    report: &mut CheckReport,
) {
    let mut judged_names: BTreeSet<String> = BTreeSet::new();
    for Metric { rule, .. } in metrics {
        judged_names.extend(settings.spellings(&rule.name));
        judged_names
            .extend((!rule.kind.is_recorded()).then(|| names::last_part(&rule.name).to_owned()));
    }
    let is_unused = |name: &String| !judged_names.contains(name);

    let accepted = settings.check.accept_limits().into_iter().map(|(metric, _)| metric);
    let unknown: BTreeSet<String> = accepted.filter(is_unused).collect();
    if !unknown.is_empty() {
        report.warn(Warning::UnknownAccept(Vec::from_iter(unknown)));
    }

    // A metric that was asked for and is absent is an error already.
    let missing = runs.missing_metrics(settings);
    let budgeted = settings.check.metrics.iter().filter(|(_, own)| own.budget.is_some());
    for name in
        budgeted.map(|(name, _)| name).filter(|name| is_unused(name) && !missing.contains(name))
    {
        report
            .partly_judged
            .push(NotJudged::Budget { metric: name.clone(), cause: settings.why_unjudged(name) });
    }

    let has_marker = || {
        runs.new.iter().flat_map(|it| it.run.metrics.keys()).any(|name| settings.is_marker(name))
    };
    if !settings.check.markers.is_empty() && !has_marker() {
        report.warn(Warning::NoMarkers);
    }
}
