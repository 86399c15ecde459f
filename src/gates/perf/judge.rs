//! Judges one check: finds its metrics, gives each a verdict, and sums them up. Start at [`judge`].

use std::collections::{BTreeMap, BTreeSet};

use super::difference::{Difference, tidy};
use super::family::Family;
use super::hitches::HITCH_RATE;
use super::metric::Metric;
use super::remarks::{NotJudged, Note, Warning};
use super::report::{Accepted, CheckReport, CheckVerdict, MetricReport, Verdict};
use super::runs::{CheckRuns, FoundMetric, Mismatch, metric_names};
use super::settings::Settings;
use crate::history::comparable::{self, Recorded};
use crate::input::samples::{FRAME_MS, Run};

/// To bound the size of report.json, only a check's worst metrics get pictures and history points.
const PICTURED_METRICS: usize = 6;
const METRICS_WITH_HISTORY: usize = 100;

/// The runs to judge.
pub enum Evidence<'a> {
    History {
        /// Oldest first, and none from after the change's base.
        past: &'a [Recorded],
        new: &'a [Run],
        /// True for a pull request: a change that is not yet on the branch that the history follows.
        is_proposed: bool,
    },
    /// `base[i]` and `head[i]` ran one after the other. With no `base`, only budgets are judged.
    Paired { base: &'a [Run], head: &'a [Run], max_pairs: usize },
}

pub fn judge(settings: &Settings, evidence: Evidence) -> CheckReport {
    let mut report =
        CheckReport { name: settings.check.name.to_string(), ..CheckReport::default() };
    let is_proposed = matches!(evidence, Evidence::History { is_proposed: true, .. });

    // 1. Choose the runs that may be compared.
    let runs = match evidence {
        Evidence::History { past, new, .. } => comparable_runs(settings, past, new, &mut report),
        Evidence::Paired { base, head, max_pairs } => {
            report.pairs = Some(base.len().min(head.len()));
            let (base, new) = (base.iter().collect(), head.iter().collect());
            CheckRuns { base, new, max_pairs: Some(max_pairs), records: Vec::new() }
        }
    };

    // 2. Estimate each metric's change.
    let metrics = find_metrics(settings, &runs, &mut report);

    // 3. Give each its verdict, which depends on how many there are.
    let percentiles = metrics.iter().filter(|metric| metric.rule.kind.is_percentile());
    let family = Family::new(percentiles.filter_map(|it| it.difference.as_ref()), settings.checks);
    let mut judged: Vec<(&Metric, MetricReport)> =
        metrics.iter().map(|metric| (metric, metric.report(family, is_proposed))).collect();
    accept_derived_metrics(&mut judged);

    // 4. Put the report together.
    report.metrics = metric_reports(settings, judged);
    report.missing = runs.missing_metrics(settings);
    note_assumptions(settings, &metrics, &mut report);
    warn_of_unknown_accepts(settings, &metrics, &mut report);
    conclude(settings, &mut report);
    report
}

fn comparable_runs<'a>(
    settings: &Settings,
    past: &'a [Recorded],
    new: &'a [Run],
    report: &mut CheckReport,
) -> CheckRuns<'a> {
    let chosen = comparable::choose(settings.check.key.as_deref(), past, new);
    let key = chosen.key.clone().unwrap_or_else(|| "an unnamed device".to_owned());
    if past.is_empty() {
        report.not_judged = Some(NotJudged::NothingRecorded);
    } else if chosen.past.is_empty() {
        let keys: BTreeSet<String> = past.iter().filter_map(Recorded::describe).collect();
        let why =
            NotJudged::NotComparable { key: key.clone(), baseline_keys: Vec::from_iter(keys) };
        report.not_judged = Some(why);
    }
    if chosen.new.len() < new.len() {
        let runs = new.len() - chosen.new.len();
        report.partly_judged.push(NotJudged::OtherDevice { runs });
        report.warn(Warning::OtherDevice { runs, key });
    }
    report.key = chosen.key;
    let base = chosen.past.iter().map(|record| &record.run).collect();
    CheckRuns { base, records: chosen.past, new: chosen.new, max_pairs: None }
}

/// The metrics of the new runs that the settings want, and the hitch rate of their frame times.
fn find_metrics<'a>(
    settings: &Settings,
    runs: &CheckRuns<'a>,
    report: &mut CheckReport,
) -> Vec<Metric<'a>> {
    let names = metric_names(&runs.new);
    // A recorder may write a `hitch_rate` of its own, which is then an ordinary metric.
    let wants_hitches = settings.wants_hitch_rate() && !names.contains(HITCH_RATE);
    let mut metrics = Vec::new();
    let mut mismatches: BTreeMap<Mismatch, Vec<String>> = BTreeMap::new();
    for name in names {
        let gives_hitches = wants_hitches && name == FRAME_MS;
        if !settings.wants(name) && !gives_hitches {
            continue;
        }
        let FoundMetric { runs, series, mismatch } = runs.of_metric(name);
        if let Some(mismatch) = mismatch {
            mismatches.entry(mismatch).or_default().push(name.to_owned());
        }
        let metric = Metric::percentile(name, settings.rule(name, &series), runs);
        if gives_hitches {
            metrics.extend(metric.hitch_rate(settings));
        }
        if settings.wants(name) {
            metrics.push(metric);
        }
    }
    for (mismatch, names) in mismatches {
        report_mismatch(settings, mismatch, names, report);
    }
    metrics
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
        Mismatch::OtherUnit => report.warn(Warning::OtherUnit(metrics)),
        Mismatch::OtherColumn { old, new } => {
            report.warn(Warning::OtherColumn { metrics, old, new })
        }
    }
}

/// When longer frame times are accepted, a frame rate that is computed from them has to fall. So
/// it needs no `accept` entry of its own.
fn accept_derived_metrics(judged: &mut [(&Metric, MetricReport)]) {
    let of_frames = judged.iter().find(|(metric, _)| metric.name == FRAME_MS);
    let Some(accepted) = of_frames.and_then(|(_, report)| report.accepted.clone()) else {
        return;
    };
    for (metric, report) in judged {
        let would_not_pass = report.verdict <= Verdict::Inconclusive && report.accepted.is_none();
        if would_not_pass && metric.rule.derived_from == Some(FRAME_MS) {
            report.why =
                format!("follows {FRAME_MS}, whose slowdown is accepted: {}", accepted.reason);
            report.accepted = Some(Accepted { up_to: report.levels.new, ..accepted.clone() });
            report.more_runs = None;
        }
    }
}

fn metric_reports(
    settings: &Settings,
    mut judged: Vec<(&Metric, MetricReport)>,
) -> BTreeMap<String, MetricReport> {
    // A metric with no baseline is worth a row only for its budget.
    judged.retain(|(_, report)| report.levels.base.is_some() || report.budget.is_some());
    judged.sort_by_key(|(metric, report)| (report.rank(), metric.name != FRAME_MS));
    if settings.pictures {
        let percentiles = judged.iter_mut().filter(|(metric, _)| metric.rule.kind.is_percentile());
        for (metric, report) in percentiles.take(PICTURED_METRICS) {
            report.pictures = metric.pictures(&report.levels);
        }
    }
    judged.iter_mut().skip(METRICS_WITH_HISTORY).for_each(|(_, report)| report.history.clear());
    judged.into_iter().map(|(metric, report)| (metric.name.to_owned(), report)).collect()
}

/// Says when the noise was assumed, and when outlying runs were left out.
fn note_assumptions(settings: &Settings, metrics: &[Metric], report: &mut CheckReport) {
    let percentiles = || metrics.iter().filter(|metric| metric.rule.kind.is_percentile());
    if percentiles().filter_map(|it| it.difference.as_ref()).any(Difference::is_one_against_one) {
        report.note(Note::AssumedNoise { percent: tidy(settings.noise * 100.0) });
    }
    for (index, side) in ["baseline", "new"].into_iter().enumerate() {
        let affected = || percentiles().filter(|metric| metric.outliers()[index] > 0);
        if let Some(runs) = affected().map(|metric| metric.outliers()[index]).max() {
            let metrics = affected().map(|metric| metric.name.to_owned()).collect();
            report.note(Note::Outliers { side, runs, metrics });
        }
    }
}

fn warn_of_unknown_accepts(settings: &Settings, metrics: &[Metric], report: &mut CheckReport) {
    let accepted = settings.check.accept.iter().map(|entry| entry.metric.clone());
    let unknown: BTreeSet<String> =
        accepted.filter(|name| !metrics.iter().any(|metric| metric.name == name)).collect();
    if !unknown.is_empty() {
        report.warn(Warning::UnknownAccept(Vec::from_iter(unknown)));
    }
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
    if worst.is_none() {
        report.not_judged.get_or_insert(NotJudged::NoMetricInCommon);
    }
    let lacks_listed = report.missing.iter().any(|name| settings.asks_for(name));
    report.ok = !lacks_listed && !report.metrics.values().any(MetricReport::fails);
}
