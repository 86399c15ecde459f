//! Finds the metrics of a check's new runs, each with its baseline. Start at [`metrics`].

use std::collections::{BTreeMap, BTreeSet};

use super::plausible::PlausibilityCheck;
use super::renames;
use super::runs::{CheckRuns, FoundMetric, Mismatch, metric_names};
use crate::gates::perf::metric::{Metric, hitches};
use crate::gates::perf::names::{self, HITCH_RATE, TYPICAL_FRAME};
use crate::gates::perf::not_judged::NotJudged;
use crate::gates::perf::remarks::{Note, Warning};
use crate::gates::perf::report::CheckReport;
use crate::gates::perf::settings::Settings;

/// The metrics that the settings want, and the further figures of those that are frame times.
///
/// With no new runs, as for a history's trend, they are the metrics of the baseline's latest job.
pub fn metrics<'a>(
    settings: &Settings,
    runs: &CheckRuns<'a>,
    report: &mut CheckReport,
) -> Vec<Metric<'a>> {
    let names = metric_names(if runs.new.is_empty() { runs.latest_base_job() } else { &runs.new });
    let guessed_renames = renames::guess(settings, runs);
    let mut plausibility = PlausibilityCheck::new(runs);
    let mut mismatches: BTreeMap<Mismatch, Vec<String>> = BTreeMap::new();
    let mut too_short_for_hitches = Vec::new();
    let mut metrics = Vec::new();
    for &name in &names {
        let wants_figure = |figure| wants_figure(settings, &names, name, figure);
        if !settings.wants(name) && !wants_figure(HITCH_RATE) && !wants_figure(TYPICAL_FRAME) {
            continue;
        }
        let guess = guessed_renames.get(name);
        let mut former_names = renames::configured_former_names(settings, name);
        former_names.extend(guess.cloned());
        let FoundMetric { mut runs, series, mismatch } = runs.of_metric(name, &former_names);
        if let Some(mismatch) = mismatch {
            mismatches.entry(mismatch).or_default().push(name.to_owned());
        }
        let rule = settings.rule(name, &series);
        runs.guessed_old_name = guess.cloned();
        plausibility.inspect(&rule, &mut runs);

        let metric = Metric::recorded(rule, runs);
        if wants_figure(TYPICAL_FRAME) {
            metrics.extend(metric.typical_frame(settings));
        }
        if wants_figure(HITCH_RATE) {
            match metric.hitch_rate(settings) {
                Some(hitch_rate) => metrics.push(hitch_rate),
                None => too_short_for_hitches.push(name.to_owned()),
            }
        }
        metrics.extend(settings.wants(name).then_some(metric));
    }

    plausibility.report_to(report);
    for (mismatch, names) in mismatches {
        report_mismatch(settings, mismatch, names, report);
    }
    if !guessed_renames.is_empty() {
        report.warn(Warning::MaybeRenamed(renames::as_config(&guessed_renames)));
    }
    if !too_short_for_hitches.is_empty() {
        report.note(Note::TooShortForHitches {
            metrics: too_short_for_hitches,
            least: hitches::MIN_FRAMES,
        });
    }
    metrics
}

/// A recorder may write a `hitch_rate` of its own, which is then an ordinary metric.
fn wants_figure(settings: &Settings, recorded: &BTreeSet<&str>, name: &str, figure: &str) -> bool {
    names::is_frame_time(name)
        && settings.wants_figure(name, figure)
        && !recorded.contains(names::figure_of(name, figure).as_str())
}

fn report_mismatch(
    settings: &Settings,
    mismatch: Mismatch,
    metrics: Vec<String>,
    report: &mut CheckReport,
) {
    let asked: Vec<String> =
        metrics.iter().filter(|name| settings.asks_for(name)).cloned().collect();
    if !asked.is_empty() && matches!(mismatch, Mismatch::NotInBaseline | Mismatch::OtherUnit) {
        report.partly_judged.push(NotJudged::NoBaselineFor(asked));
    }
    match mismatch {
        Mismatch::NotInBaseline => report.note(Note::NewMetrics(metrics)),
        Mismatch::OtherUnit => {
            report.partly_judged.push(NotJudged::OtherUnit(metrics.clone()));
            report.warn(Warning::OtherUnit(metrics));
        }
        Mismatch::NewVersion(version) => {
            report.partly_judged.push(NotJudged::NewVersion { metrics, version })
        }
        Mismatch::OtherColumn { old, new } => {
            report.warn(Warning::OtherColumn { metrics, old, new })
        }
    }
}
