//! One check: which metrics there are to judge, and what they come to together.

use std::collections::{BTreeMap, BTreeSet};

use super::hitches::HITCH_RATE;
use super::measured::{Measured, Samples};
use super::report::{Accepted, CheckReport, CheckVerdict, MetricReport, Verdict};
use super::settings::Settings;
use super::verdict::Family;
use super::wording::list;
use crate::history::comparable::{self, Recorded};
use crate::input::samples::{FRAME_MS, Run, Series, Unit};
use crate::words::count;

/// Of each check's metrics, this many get pictures, and this many keep their history points.
const PICTURED_METRICS: usize = 6;
const METRICS_WITH_HISTORY: usize = 100;

pub enum Evidence<'a> {
    History {
        /// Oldest first, and none from after the change's base.
        past: &'a [Recorded],
        new: &'a [Run],
        /// Whether the change is yet to land on the branch that the history follows.
        is_proposed: bool,
    },
    /// `base[i]` and `head[i]` ran one after the other. With no `base`, only budgets are judged.
    Paired { base: &'a [Run], head: &'a [Run], max_pairs: usize },
}

/// Both sides' runs, once they are known to be comparable.
#[derive(Default)]
struct Sides<'a> {
    base: Vec<&'a Run>,
    records: Vec<&'a Recorded>,
    new: Vec<&'a Run>,
    max_pairs: Option<usize>,
    is_proposed: bool,
}

/// What a reader should know of a metric's two sides.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Remark {
    New,
    OtherUnit,
    OtherColumn { old: String, new: String },
}

pub fn judge(settings: &Settings, evidence: Evidence) -> CheckReport {
    let mut report =
        CheckReport { name: settings.check.name.to_string(), ..CheckReport::default() };
    let sides = match evidence {
        Evidence::History { past, new, is_proposed } => {
            Sides { is_proposed, ..comparable_sides(settings, past, new, &mut report) }
        }
        Evidence::Paired { base, head, max_pairs } => {
            report.pairs = Some(base.len().min(head.len()));
            Sides {
                base: base.iter().collect(),
                new: head.iter().collect(),
                max_pairs: Some(max_pairs),
                ..Sides::default()
            }
        }
    };
    let measured = sides.measure(settings, &mut report);
    let percentiles = measured.iter().filter(|metric| !metric.is_hitch_rate());
    let family =
        Family::new(percentiles.filter_map(|metric| metric.difference.as_ref()), settings.checks);
    let mut judged: Vec<(&Measured, MetricReport)> =
        measured.iter().map(|metric| (metric, metric.report(family, sides.is_proposed))).collect();
    share_acceptance(&mut judged);
    // A metric with nothing to compare it with is of interest only for its budget.
    judged.retain(|(_, metric)| metric.levels.base.is_some() || metric.budget.is_some());
    judged.sort_by_key(|(metric, report)| (report.rank(), metric.name != FRAME_MS));
    let pictured =
        judged.iter_mut().filter(|(metric, _)| settings.pictures && !metric.is_hitch_rate());
    for (metric, report) in pictured.take(PICTURED_METRICS) {
        report.pictures = metric.pictures(&report.levels);
    }
    judged.iter_mut().skip(METRICS_WITH_HISTORY).for_each(|(_, report)| report.history.clear());
    report.metrics =
        judged.into_iter().map(|(metric, report)| (metric.name.to_owned(), report)).collect();
    report.missing = sides.missing(settings);
    explain(&measured, settings, &mut report);
    conclude(settings, &mut report);
    report
}

/// A frame rate that is computed from the frame times has to fall when those are allowed to rise.
fn share_acceptance(judged: &mut [(&Measured, MetricReport)]) {
    let of_frames = judged.iter().find(|(metric, _)| metric.name == FRAME_MS);
    let Some(accepted) = of_frames.and_then(|(_, report)| report.accepted.clone()) else {
        return;
    };
    for (metric, report) in judged {
        let is_open = report.verdict <= Verdict::Inconclusive && report.accepted.is_none();
        if is_open && metric.derived_from() == Some(FRAME_MS) {
            report.why =
                format!("follows {FRAME_MS}, whose slowdown is accepted: {}", accepted.reason);
            report.accepted = Some(Accepted { up_to: report.levels.new, ..accepted.clone() });
            report.more_runs = None;
        }
    }
}

fn comparable_sides<'a>(
    settings: &Settings,
    past: &'a [Recorded],
    new: &'a [Run],
    report: &mut CheckReport,
) -> Sides<'a> {
    let chosen = comparable::choose(settings.check.key.as_deref(), past, new);
    let key = chosen.key.as_deref().unwrap_or("an unnamed device");
    if past.is_empty() {
        report.not_judged =
            Some("no baseline: no run of this check has been recorded yet".to_owned());
    } else if chosen.past.is_empty() {
        let others: BTreeSet<String> = past.iter().filter_map(Recorded::describe).collect();
        report.not_judged = Some(format!(
            "not comparable: these runs are from `{key}`, and the baseline is from {}",
            list(&others)
        ));
    }
    if chosen.new.len() < new.len() {
        let others = count(new.len() - chosen.new.len(), "new run");
        report
            .partly_judged
            .push(format!("runs of another device: {others} had no part in the verdict"));
        report.warnings.push(format!("left out {others} from another device or version than `{key}`; give each its own check, or set `key`"));
    }
    report.key = chosen.key;
    let base = chosen.past.iter().map(|record| &record.run).collect();
    Sides { base, records: chosen.past, new: chosen.new, ..Sides::default() }
}

impl<'a> Sides<'a> {
    fn measure(&self, settings: &Settings, report: &mut CheckReport) -> Vec<Measured<'a>> {
        let names = names(&self.new);
        let judges_hitches = settings.check.hitches != Some(false) && !names.contains(HITCH_RATE);
        let mut measured = Vec::new();
        let mut remarks: BTreeMap<Remark, Vec<&str>> = BTreeMap::new();
        for name in names {
            let for_hitches = name == FRAME_MS
                && judges_hitches
                && (settings.wants(name)
                    || settings.wants(HITCH_RATE)
                    || settings.check.metrics.contains_key(HITCH_RATE));
            if !settings.wants(name) && !for_hitches {
                continue;
            }
            let (samples, series, remark) = self.samples(name);
            remark.into_iter().for_each(|remark| remarks.entry(remark).or_default().push(name));
            let metric =
                Measured::percentile(name, settings.rule(name, series.into_iter()), samples);
            measured.extend(for_hitches.then(|| metric.hitch_rate(settings)).flatten());
            measured.extend(settings.wants(name).then_some(metric));
        }
        for (remark, names) in remarks {
            let asked: Vec<&&str> = names.iter().filter(|name| settings.asks_for(name)).collect();
            if !asked.is_empty() && matches!(remark, Remark::New | Remark::OtherUnit) {
                report.partly_judged.push(format!("no baseline for {}", list(asked)));
            }
            let names = list(names);
            match remark {
                Remark::New => report.notes.push(format!("New, with no baseline yet: {names}.")),
                Remark::OtherUnit => report.warnings.push(format!("not comparable, since the baseline has another unit: {names}")),
                Remark::OtherColumn { old, new } => report.warnings.push(format!(
                    "the baseline measures {names} in the column `{old}` and the new runs in `{new}`, which may explain some of the change"
                )),
            }
        }
        measured
    }

    /// The metric's samples, its series with the newest first, and what a reader should know.
    fn samples(&self, name: &str) -> (Samples<'a>, Vec<&'a Series>, Option<Remark>) {
        let mut new: Vec<(usize, &Series)> = series_of(&self.new, name).collect();
        let mut base: Vec<(usize, &Series)> = series_of(&self.base, name).collect();
        let had_baseline = !base.is_empty();
        let fresh = new[0].1;
        let in_unit = |series: &Series| {
            series.unit == fresh.unit || [series.unit, fresh.unit].contains(&Unit::None)
        };
        base.retain(|(_, series)| in_unit(series));
        // Once the history has the new column, the old one's runs are only noise.
        let same_column =
            |series: &Series| series.column.is_none() || series.column == fresh.column;
        if base.last().is_some_and(|(_, latest)| fresh.column.is_some() && same_column(latest)) {
            base.retain(|(_, series)| same_column(series));
        }
        if self.max_pairs.is_some() && !base.is_empty() {
            let has = |side: &[(usize, &Series)], pair: usize| {
                side.iter().any(|(index, _)| *index == pair)
            };
            base.retain(|(pair, _)| has(&new, *pair));
            new.retain(|(pair, _)| base.is_empty() || has(&base, *pair));
        }
        let remark = match (base.last().map(|(_, series)| &series.column), &fresh.column) {
            (None, _) if had_baseline => Some(Remark::OtherUnit),
            (None, _) if !self.base.is_empty() => Some(Remark::New),
            (Some(Some(old)), Some(column)) if !old.eq_ignore_ascii_case(column) => {
                Some(Remark::OtherColumn { old: old.clone(), new: column.clone() })
            }
            _ => None,
        };
        let values = |side: &[(usize, &'a Series)]| {
            side.iter().map(|(_, series)| &series.values[..]).collect()
        };
        let samples = Samples {
            base: values(&base),
            new: values(&new),
            records: base
                .iter()
                .filter_map(|(index, _)| self.records.get(*index).copied())
                .collect(),
            max_pairs: self.max_pairs,
        };
        (samples, new.iter().chain(base.iter().rev()).map(|(_, series)| *series).collect(), remark)
    }

    /// What was asked for, or the baseline's latest job had, and the new runs lack.
    fn missing(&self, settings: &Settings) -> Vec<String> {
        let latest = self.records.last().map(|latest| latest.job);
        let is_latest = |index: usize| self.records.get(index).map(|record| record.job) == latest;
        let runs: Vec<&Run> = self
            .base
            .iter()
            .enumerate()
            .filter(|(index, _)| is_latest(*index))
            .map(|(_, run)| *run)
            .collect();
        let mut expected = names(&runs);
        expected.retain(|name| settings.wants(name));
        expected.extend(settings.listed.union(&settings.required).map(String::as_str));
        let mut present = names(&self.new);
        present.extend(present.contains(FRAME_MS).then_some(HITCH_RATE));
        expected.difference(&present).map(|&name| name.to_owned()).collect()
    }
}

fn names<'a>(runs: &[&'a Run]) -> BTreeSet<&'a str> {
    runs.iter().flat_map(|run| run.metrics.keys()).map(String::as_str).collect()
}

fn series_of<'a>(runs: &[&'a Run], name: &str) -> impl Iterator<Item = (usize, &'a Series)> {
    runs.iter().enumerate().filter_map(move |(index, run)| Some((index, run.metrics.get(name)?)))
}

/// Notes on what was assumed, left out or set in vain.
fn explain(measured: &[Measured], settings: &Settings, report: &mut CheckReport) {
    let percentiles = || measured.iter().filter(|metric| !metric.is_hitch_rate());
    if percentiles()
        .any(|metric| metric.difference.as_ref().is_some_and(|difference| difference.is_lone()))
    {
        let noise = super::difference::tidy(settings.noise * 100.0);
        report.notes.push(format!(
            "One run a side cannot show the noise between runs, so {noise}% was assumed."
        ));
    }
    for (side, whose) in ["baseline", "new"].into_iter().enumerate() {
        let affected = || percentiles().filter(|metric| metric.outliers()[side] > 0);
        if let Some(most) = affected().map(|metric| metric.outliers()[side]).max() {
            let names: Vec<&str> = affected().map(|metric| metric.name).collect();
            report.notes.push(format!(
                "Left out {} for {}.",
                count(most, &format!("outlying {whose} run")),
                list(&names)
            ));
        }
    }
    let is_unknown = |name: &&String| !measured.iter().any(|metric| metric.name == *name);
    let unknown: BTreeSet<&String> =
        settings.check.accept.iter().map(|entry| &entry.metric).filter(is_unknown).collect();
    if !unknown.is_empty() {
        report
            .warnings
            .push(format!("`accept` names {}, which this check does not judge", list(&unknown)));
    }
}

fn conclude(settings: &Settings, report: &mut CheckReport) {
    let compared = || report.metrics.values().filter(|metric| metric.levels.base.is_some());
    let worst = compared()
        .map(|metric| if metric.accepted.is_some() { Verdict::Same } else { metric.verdict })
        .min();
    report.verdict = match worst {
        Some(Verdict::Slower) => CheckVerdict::Slower,
        Some(Verdict::Inconclusive) | None => CheckVerdict::Inconclusive,
        Some(Verdict::Faster | Verdict::Same) => CheckVerdict::SameOrFaster,
    };
    if worst.is_none() {
        report
            .not_judged
            .get_or_insert_with(|| "no baseline: it has none of the new runs' metrics".to_owned());
    }
    let lacks_listed = report.missing.iter().any(|name| settings.asks_for(name));
    report.ok = !lacks_listed && !report.metrics.values().any(MetricReport::fails);
}
