//! Gives a metric its verdict and its row in the report. Start at [`Metric::report`].
//!
//! The rule of the metric's [kind](super::kind) decides first. What that rule cannot see may then
//! overrule it: a broken capture, a slow run that was left out, the default branch's latest job,
//! and last the `accept` entries. A budget is judged apart from all of these.

use super::change::MetricChange;
use super::difference::{Difference, without_rounding_error};
use super::family::Family;
use super::reason::Reason;
use super::samples::Origin;
use super::{Metric, advice, budget, kind, level, why};
use crate::gates::perf::report::{
    Accepted, Budget, BudgetVerdict, Levels, MetricReport, Shift, StepStatus, Verdict,
};
use crate::stats::compare::Observation;
use crate::stats::estimate::Estimate;
use crate::stats::quantile;

/// The report holds this many past runs of a metric.
const HISTORY_POINTS: usize = 40;
/// Suppose only the default branch's latest job is much faster than the baseline. It may just have
/// had a fast machine, so the gain is believed only if it exceeds this many tolerances.
const GAIN_TOLERANCES: f64 = 2.5;

impl Metric<'_> {
    pub fn report(&self, family: Family) -> MetricReport {
        let mut report = self.report_without_baseline();
        match &self.difference {
            Some(difference) => {
                self.add_figures(&mut report, difference);
                let change =
                    MetricChange { rule: &self.rule, difference, family, runs: &self.compared };
                self.add_verdict(&mut report, &change);
            }
            None => report.why = why::without_baseline(&report),
        }
        let verdict = |limit| budget::judge(&self.rule, report.levels.new, &self.new, limit);
        report.budget = self.rule.budget.map(|limit| Budget { limit, verdict: verdict(limit) });
        report
    }

    fn report_without_baseline(&self) -> MetricReport {
        let rule = &self.rule;
        let new = without_rounding_error(quantile::median(self.new.iter().map(|run| run.value)));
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
            derived_from: rule.derived_from.clone(),
            why: String::new(),
            more_runs: None,
            budget: None,
            accepted: None,
            onset: None,
            step: self.steps().last().cloned(),
            open_regressions: self.open_regressions(),
            drift: self.drift().cloned(),
            explained_by: Vec::new(),
            history: self.history(HISTORY_POINTS),
            pictures: None,
        }
    }

    fn add_figures(&self, report: &mut MetricReport, difference: &Difference) {
        let base = difference.base_figure();
        let relative =
            |offset| without_rounding_error((difference.figure(offset) - base) / base.abs());
        // A figure that has never been negative cannot fall by more than all of it.
        let is_never_negative = self.past.iter().chain(&self.new).all(|run| run.value >= 0.0);
        let least = if is_never_negative { -1.0 } else { f64::MIN };
        let [low, high] = [difference.low, difference.high].map(|end| relative(end).max(least));
        report.levels.base = Some(base);
        report.levels.new = difference.figure(difference.change);
        report.change = (base != 0.0).then(|| relative(difference.change));
        report.ci95 = (base != 0.0).then(|| [low.min(high), low.max(high)]);
        (report.n, report.runs) = (difference.samples, difference.runs);
    }

    fn add_verdict(&self, report: &mut MetricReport, change: &MetricChange) {
        let mut reason = kind::decide(change);
        reason = self.overrule_by_new_runs(change, &reason).unwrap_or(reason);
        reason = self.overrule_by_latest_job(change, &reason).unwrap_or(reason);
        let exceeded = self.apply_accept(report, change, &mut reason);
        report.verdict = reason.verdict();
        let is_unsettled = report.verdict == Verdict::Inconclusive && report.accepted.is_none();
        let advice = is_unsettled.then(|| advice::advise(change, &reason)).flatten();
        report.more_runs = advice.and_then(advice::Advice::more_runs);
        report.why = why::sentences(report, &reason, change, exceeded, advice);
        if report.fails() && self.runs.origin == Origin::DefaultBranch {
            report.onset = Some(self.onset(change));
        }
    }

    /// The reason that replaces `reason` if the new runs cannot be taken at face value. A slowdown
    /// against a guessed baseline must not fail. A broken capture, or a slow run that was left out,
    /// must not pass.
    fn overrule_by_new_runs(&self, change: &MetricChange, reason: &Reason) -> Option<Reason> {
        match reason.verdict() {
            Verdict::Slower => self.runs.guessed_old_name.clone().map(Reason::MaybeRenamed),
            _ if self.runs.is_implausible => Some(Reason::Implausible),
            _ if self.rule.kind.is_recorded() => change.slow_outlier(),
            _ => None,
        }
    }

    /// Suppose the default branch has just become slower or faster. It takes a few jobs for that to
    /// become the baseline, and a pull request already has the new speed.
    ///
    /// So a pull request that is as slow as the latest job is probably not the cause. One that
    /// lacks the latest job's large gain may have undone it. Both are inconclusive, and this gives
    /// the reason that then replaces `reason`.
    fn overrule_by_latest_job(&self, change: &MetricChange, reason: &Reason) -> Option<Reason> {
        let latest = self.runs.base.last()?.of.record?;
        // If the baseline was narrowed to the new runs' processor, the latest job may not be in it.
        // Its speed then says nothing about the new runs.
        let is_in_baseline = self.baseline.last() == Some(&(self.past.len() - 1));
        if self.runs.origin != Origin::PullRequest || !latest.from_ci || !is_in_baseline {
            return None;
        }
        let job = self.past_jobs().next_back()?;
        match (reason, &best_first(job)[..]) {
            (Reason::PastTolerance, _) => {
                let is_inherited = change.is_like_new_runs(middle_run(job));
                is_inherited.then(|| Reason::AlreadyOnBase(latest.commit.clone()))
            }
            (Reason::WithinTolerance, &[_, .., worst]) if self.rule.kind.is_recorded() => {
                let lacks_gain = change.is_clearly_worse_than(worst.value, GAIN_TOLERANCES);
                lacks_gain.then(|| Reason::UndoesGain(latest.commit.clone()))
            }
            _ => None,
        }
    }

    /// Lets an `accept` entry pass the change, or close an open regression. Returns the entry's
    /// `up_to` if the new runs are past it.
    fn apply_accept(
        &self,
        report: &mut MetricReport,
        change: &MetricChange,
        reason: &mut Reason,
    ) -> Option<f64> {
        let entry = self.unused_accept()?;
        let is_slowdown = reason.verdict() <= Verdict::Inconclusive
            && *reason != Reason::Implausible
            && change.size() > change.allowed() / 2.0;
        let closes_regression = self.unfixed_steps().count() > report.open_regressions.len();
        match budget::judge(&self.rule, report.levels.new, &self.new, entry.up_to) {
            BudgetVerdict::Within
                if is_slowdown || (closes_regression && *reason != Reason::Implausible) =>
            {
                report.accepted = Some(entry.clone());
            }
            BudgetVerdict::Inconclusive if is_slowdown => {
                *reason = Reason::NearAccepted(entry.up_to)
            }
            BudgetVerdict::Over if is_slowdown => return Some(entry.up_to),
            _ => {}
        }
        None
    }

    /// The most generous `accept` entry that the default branch has not used yet. Once it has, the
    /// accepted level is the baseline, and the entry must not allow a further slowdown.
    fn unused_accept(&self) -> Option<&Accepted> {
        let latest = self.runs.base.last().and_then(|run| run.of.record);
        let used = latest.map_or(&[][..], |latest| &latest.accepted);
        let is_unused =
            |entry: &&Accepted| !used.iter().any(|it| it.0 == entry.metric && it.1 == entry.up_to);
        let generosity = |entry: &Accepted| self.rule.worse_by(entry.up_to, 0.0);
        let unused = self.rule.accept.iter().filter(is_unused);
        unused.max_by(|a, b| generosity(a).total_cmp(&generosity(b)))
    }

    /// The steps for the worse that the history shows neither fixed nor accepted.
    pub fn unfixed_steps(&self) -> impl Iterator<Item = &Shift> {
        self.steps().iter().filter(|step| step.status == StepStatus::Open)
    }

    /// The [unfixed steps](Self::unfixed_steps) that no `accept` entry of the config covers either.
    pub fn open_regressions(&self) -> Vec<Shift> {
        let is_covered = |step: &&Shift| {
            self.unused_accept()
                .is_some_and(|entry| self.rule.worse_by(step.to, entry.up_to) <= 0.0)
        };
        self.unfixed_steps().filter(|step| !is_covered(step)).cloned().collect()
    }

    /// Where a slowdown of the default branch began: with the new runs, or with the latest jobs
    /// if those were as slow already.
    fn onset(&self, change: &MetricChange) -> Shift {
        let is_slow = |job: &&[Observation]| change.is_like_new_runs(middle_run(job));
        let slow_runs: usize =
            self.past_jobs().rev().take_while(is_slow).map(<[Observation]>::len).sum();
        let levels = [0.0, change.difference.change].map(|offset| change.difference.figure(offset));
        level::shift_at(&self.runs.base, self.runs.base.len() - slow_runs, levels)
    }

    fn past_jobs(&self) -> impl DoubleEndedIterator<Item = &[Observation]> {
        self.corrected_past.chunk_by(|a, b| a.job == b.job)
    }
}

fn best_first(job: &[Observation]) -> Vec<&Estimate> {
    let mut runs: Vec<&Estimate> = job.iter().map(|run| &run.estimate).collect();
    runs.sort_by(|a, b| a.value.total_cmp(&b.value));
    runs
}

/// The middle run of a job, or the better of the two middle ones. A job with one slow try and one
/// quick retry has a median that neither run had, so the median is not used.
fn middle_run(job: &[Observation]) -> &Estimate {
    best_first(job)[(job.len() - 1) / 2]
}
