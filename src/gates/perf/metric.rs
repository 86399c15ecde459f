//! One metric of a check, from its samples to its row in the report.
//!
//! [`Metric::percentile`] and [`Metric::hitch_rate`] estimate the change. [`Metric::report`] then
//! gives the verdict, in these steps: the rule of the metric's [kind](super::kind), what the
//! default branch's latest job did, the `accept` entries, and the budget.

use super::change::MetricChange;
use super::difference::{Difference, tidy};
use super::family::Family;
use super::hitches::{self, HitchLimit};
use super::level::{Level, MetricHistory};
use super::reason::Reason;
use super::report::{
    Accepted, Budget, BudgetVerdict, HistoryPoint, Levels, MetricReport, Pictures, Verdict,
};
use super::runs::MetricRuns;
use super::settings::{Rule, Settings};
use super::{advice, budget, kind, pictures, wording};
use crate::config::Accept;
use crate::history::comparable::Recorded;
use crate::stats::compare::Observation;
use crate::stats::estimate::Estimate;
use crate::stats::quantile;

/// The report holds this many past runs of a metric.
const HISTORY_POINTS: usize = 40;
/// The hitch limit is derived from this many of the latest runs.
const HITCH_LIMIT_RUNS: usize = 5;
/// One job may just have had a fast machine. So a gain that only the latest job shows is believed
/// from this many times the tolerance.
const GAIN_TOLERANCES: f64 = 2.5;

pub struct Metric<'a> {
    pub name: &'a str,
    pub rule: Rule,
    /// `None` without a baseline.
    pub difference: Option<Difference>,
    runs: MetricRuns<'a>,
    /// The figure of each of `runs.base` and `runs.new`, in the metric's unit.
    base: Vec<Estimate>,
    new: Vec<Estimate>,
    level: Level,
}

impl<'a> Metric<'a> {
    pub fn percentile(name: &'a str, rule: Rule, runs: MetricRuns<'a>) -> Self {
        let share = rule.judged_percentile() / 100.0;
        let estimate =
            |side: &[&[f64]]| side.iter().map(|run| Estimate::quantile(run, share)).collect();
        let estimates = [estimate(&runs.base), estimate(&runs.new)];
        Self::new(name, rule, runs, estimates)
    }

    /// The hitch rate of this metric's frame times, unless a run is too short to have one.
    pub fn hitch_rate(&self, settings: &Settings) -> Option<Self> {
        let MetricRuns { base, new, .. } = &self.runs;
        let mut compared = base[self.level.current.clone()].iter().chain(new);
        if compared.any(|run| run.len() < hitches::MIN_FRAMES) {
            return None;
        }
        let latest = if base.is_empty() { new } else { base }.iter().rev().take(HITCH_LIMIT_RUNS);
        let limit = HitchLimit::new(settings.check.hitch_ms.map(|limit| limit.0), latest.copied());
        let rates = |side: &[&[f64]], percentiles: &[Estimate]| {
            let medians = percentiles.iter().filter_map(|run| run.median);
            side.iter().zip(medians).map(|(run, median)| limit.rate(run, median)).collect()
        };
        let estimates = [rates(base, &self.base), rates(new, &self.new)];
        Some(Self::new(
            hitches::HITCH_RATE,
            settings.hitch_rule(limit),
            self.runs.clone(),
            estimates,
        ))
    }

    fn new(
        name: &'a str,
        rule: Rule,
        runs: MetricRuns<'a>,
        [base, new]: [Vec<Estimate>; 2],
    ) -> Self {
        let figures: Vec<f64> = base.iter().chain(&new).map(|run| run.value).collect();
        let scale = rule.kind.scale(&figures, rule.better);
        let observe = |estimate: &Estimate, job| Observation { estimate: estimate.on(scale), job };
        let job_of = |index: usize| runs.records.get(index).map_or(0, |record| record.job);
        let past: Vec<Observation> =
            base.iter().enumerate().map(|(index, run)| observe(run, job_of(index))).collect();
        let fresh: Vec<Observation> = new.iter().map(|run| observe(run, 0)).collect();
        let level = match runs.records.is_empty() {
            true => Level { current: 0..past.len(), ..Level::default() },
            false => MetricHistory { runs: &past, records: &runs.records, scale, rule: &rule }
                .level(name),
        };
        let difference = (!past.is_empty()).then(|| match runs.max_pairs {
            Some(max_pairs) => Difference::paired(&rule, scale, [&past, &fresh], max_pairs),
            None => {
                let (current, earlier) =
                    (&past[level.current.clone()], &past[level.earlier.clone()]);
                Difference::separate(&rule, scale, [current, &fresh, earlier])
            }
        });
        Self { name, rule, difference, runs, base, new, level }
    }

    /// `is_proposed` is true for a change that is not yet on the branch that the history follows.
    pub fn report(&self, family: Family, is_proposed: bool) -> MetricReport {
        let mut report = self.report_without_baseline();
        match &self.difference {
            Some(difference) => {
                self.add_figures(&mut report, difference);
                let change = MetricChange { rule: &self.rule, difference, family };
                self.add_verdict(&mut report, &change, is_proposed);
            }
            None => report.why = wording::without_baseline(&report),
        }
        let verdict = |limit| budget::judge(&self.rule, report.levels.new, &self.new, limit);
        report.budget = self.rule.budget.map(|limit| Budget { limit, verdict: verdict(limit) });
        report
    }

    fn report_without_baseline(&self) -> MetricReport {
        let rule = &self.rule;
        let new = tidy(quantile::median(self.new.iter().map(|run| run.value)));
        MetricReport {
            verdict: Verdict::Inconclusive,
            levels: Levels { percentile: rule.percentile, base: None, new },
            change: None,
            ci95: None,
            n: [0, self.new.iter().map(|run| run.samples).sum()],
            runs: [0, self.new.len()],
            statistic: rule.statistic(),
            unit: rule.unit,
            better: rule.better,
            tolerance: rule.tolerance,
            why: String::new(),
            more_runs: None,
            budget: None,
            accepted: None,
            step: self.level.step.clone(),
            drift: self.level.drift.clone(),
            history: self.history(),
            pictures: None,
        }
    }

    fn add_figures(&self, report: &mut MetricReport, difference: &Difference) {
        let base = difference.base_figure();
        let relative = |offset| tidy((difference.figure(offset) - base) / base.abs());
        // A figure that has never been negative cannot fall by more than all of it.
        let is_never_negative = self.base.iter().chain(&self.new).all(|run| run.value >= 0.0);
        let least = if is_never_negative { -1.0 } else { f64::MIN };
        let [low, high] = [difference.low, difference.high].map(|end| relative(end).max(least));
        report.levels.base = Some(base);
        report.levels.new = difference.figure(difference.change);
        report.change = (base != 0.0).then(|| relative(difference.change));
        report.ci95 = (base != 0.0).then(|| [low.min(high), low.max(high)]);
        (report.n, report.runs) = (difference.samples, difference.runs);
    }

    fn add_verdict(&self, report: &mut MetricReport, change: &MetricChange, is_proposed: bool) {
        let mut reason = kind::decide(change, &self.runs.with_base(self.level.current.clone()));
        if is_proposed {
            reason = self.in_light_of_latest_job(change, &reason).unwrap_or(reason);
        }
        let needs_accepting =
            reason.verdict() <= Verdict::Inconclusive && change.size() > change.allowed() / 2.0;
        let mut exceeded = None;
        if let Some(entry) = self.unused_accept().filter(|_| needs_accepting) {
            let up_to = entry.up_to.0;
            match budget::judge(&self.rule, report.levels.new, &self.new, up_to) {
                BudgetVerdict::Within => {
                    report.accepted = Some(Accepted { up_to, reason: entry.reason.clone() })
                }
                BudgetVerdict::Inconclusive => reason = Reason::NearAccepted(up_to),
                BudgetVerdict::Over => exceeded = Some(up_to),
            }
        }
        report.verdict = reason.verdict();
        if report.verdict == Verdict::Inconclusive && report.accepted.is_none() {
            report.more_runs = advice::more_runs(change, &reason);
        }
        report.why = wording::why(report, &reason, change, exceeded);
    }

    /// A step takes a few jobs to become the baseline. Until then the default branch's latest job
    /// may be at another level than the baseline, and a pull request inherits that level. This
    /// gives the reason that then replaces `reason`.
    fn in_light_of_latest_job(&self, change: &MetricChange, reason: &Reason) -> Option<Reason> {
        let latest = self.runs.records.last().filter(|latest| latest.from_ci)?;
        let runs = self.base.iter().zip(&self.runs.records);
        let of_latest = runs.filter(|(_, record)| record.job == latest.job);
        let mut values: Vec<f64> =
            of_latest.map(|(run, _)| change.difference.scale.apply(run.value)).collect();
        values.sort_by(f64::total_cmp);
        match (reason, &values[..]) {
            (Reason::PastTolerance, _) => {
                // Not the median: a slow try and a quick retry have a median that neither had.
                let middle_run = values[(values.len() - 1) / 2];
                let is_inherited = change.is_like_new_runs(middle_run);
                is_inherited.then(|| Reason::AlreadyOnBase(latest.commit.clone()))
            }
            (Reason::WithinTolerance, &[_, .., worst]) if self.rule.kind.is_percentile() => {
                let lacks_gain = change.is_clearly_behind(worst, GAIN_TOLERANCES);
                lacks_gain.then(|| Reason::UndoesGain(latest.commit.clone()))
            }
            _ => None,
        }
    }

    /// The most generous `accept` entry that the default branch has not used yet. Once it has, the
    /// accepted level is the baseline, and the entry must not allow a further slowdown.
    fn unused_accept(&self) -> Option<&Accept> {
        let used = self.runs.records.last().map_or(&[][..], |latest| &latest.accepted);
        let is_unused = |entry: &&Accept| {
            !used.iter().any(|(metric, up_to)| *metric == entry.metric && *up_to == entry.up_to.0)
        };
        let generosity = |entry: &Accept| self.rule.worse_by(entry.up_to.0, 0.0);
        let unused = self.rule.accept.iter().filter(is_unused);
        unused.max_by(|a, b| generosity(a).total_cmp(&generosity(b)))
    }

    fn history(&self) -> Vec<HistoryPoint> {
        let runs = self.base.iter().zip(&self.runs.records).enumerate();
        let point = |(index, (run, record)): (usize, (&Estimate, &&Recorded))| HistoryPoint {
            commit: record.commit.clone(),
            value: run.value,
            in_baseline: self.level.current.contains(&index),
        };
        runs.skip(self.base.len().saturating_sub(HISTORY_POINTS)).map(point).collect()
    }

    /// How many baseline runs and how many new runs were left out as outliers.
    pub fn outliers(&self) -> [usize; 2] {
        let comparison = self.difference.as_ref().and_then(Difference::comparison);
        comparison.map_or([0, 0], |it| [it.base.outliers.len(), it.new.outliers.len()])
    }

    /// Pictures of the run of each side that is nearest to that side's level.
    pub fn pictures(&self, levels: &Levels) -> Option<Pictures> {
        let nearest = |runs: &[&[f64]], estimates: &[Estimate], level: f64| {
            let distance = |estimate: &Estimate| (estimate.value - level).abs();
            let runs = runs.iter().zip(estimates);
            runs.min_by(|a, b| distance(a.1).total_cmp(&distance(b.1)))
                .map(|(run, _)| pictures::of(run))
        };
        let current = self.level.current.clone();
        Some(Pictures {
            base: levels.base.and_then(|level| {
                nearest(&self.runs.base[current.clone()], &self.base[current], level)
            }),
            new: nearest(&self.runs.new, &self.new, levels.new)?,
        })
    }
}
