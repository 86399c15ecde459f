//! One metric: its runs' readings, their difference, and then its report.

use super::difference::{Difference, tidy};
use super::hitches::{self, Limit};
use super::level::{History, Level};
use super::report::{
    Accepted, Budget, BudgetVerdict, HistoryPoint, Levels, MetricReport, Pictures, Statistic,
    Verdict,
};
use super::settings::{Rule, Settings};
use super::verdict::{Family, Reason, Trial};
use super::{limit, pictures, wording};
use crate::config::Accept;
use crate::history::comparable::Recorded;
use crate::input::samples::Direction;
use crate::stats::compare::Observation;
use crate::stats::quantile;
use crate::stats::reading::{Reading, Scale};

const HISTORY_POINTS: usize = 40;
/// The hitch limit follows this many of the latest runs.
const LIMIT_RUNS: usize = 5;
/// One job may have had a quick machine, so its gain counts only from this size.
const GAIN_TOLERANCES: f64 = 2.5;

/// One metric's samples on both sides.
#[derive(Clone, Default)]
pub struct Samples<'a> {
    pub base: Vec<&'a [f64]>,
    pub new: Vec<&'a [f64]>,
    /// One for each of `base`, or none when the runs are pairs.
    pub records: Vec<&'a Recorded>,
    pub max_pairs: Option<usize>,
}

pub struct Measured<'a> {
    pub name: &'a str,
    rule: Rule,
    samples: Samples<'a>,
    base: Vec<Reading>,
    new: Vec<Reading>,
    level: Level,
    /// `None` without a baseline.
    pub difference: Option<Difference>,
    /// For the hitch rate: the limit, and each run's median frame.
    hitches: Option<(Limit, [Vec<f64>; 2])>,
}

impl<'a> Measured<'a> {
    pub fn percentile(name: &'a str, rule: Rule, samples: Samples<'a>) -> Self {
        let share = rule.judged_percentile() / 100.0;
        let read = |runs: &[&[f64]]| runs.iter().map(|run| Reading::quantile(run, share)).collect();
        let readings = [read(&samples.base), read(&samples.new)];
        Self::from_readings(name, rule, samples, readings)
    }

    /// The hitch rate of these frame times, unless a run is too short to have one.
    pub fn hitch_rate(&self, settings: &Settings) -> Option<Self> {
        let Samples { base, new, .. } = &self.samples;
        if base[self.level.current.clone()]
            .iter()
            .chain(new)
            .any(|run| run.len() < hitches::MIN_FRAMES)
        {
            return None;
        }
        let reference = if base.is_empty() { new } else { base };
        let configured = settings.check.hitch_ms.map(|limit| limit.0);
        let limit = Limit::new(configured, reference.iter().rev().take(LIMIT_RUNS).copied());
        let medians = [&self.base, &self.new]
            .map(|runs| runs.iter().filter_map(|run| run.median).collect::<Vec<f64>>());
        let read = |runs: &[&[f64]], medians: &[f64]| {
            runs.iter().zip(medians).map(|(run, &median)| limit.reading(run, median)).collect()
        };
        let readings = [read(base, &medians[0]), read(new, &medians[1])];
        let rule = settings.hitch_rule(limit.ms);
        let measured =
            Self::from_readings(hitches::HITCH_RATE, rule, self.samples.clone(), readings);
        Some(Self { hitches: Some((limit, medians)), ..measured })
    }

    pub fn from_readings(
        name: &'a str,
        rule: Rule,
        samples: Samples<'a>,
        [base, new]: [Vec<Reading>; 2],
    ) -> Self {
        let all = || base.iter().chain(&new);
        let scale = match rule.hitch_ms {
            Some(_) => Scale::linear(&[100.0], true),
            None => Scale::fitting(all(), rule.better == Direction::Lower),
        };
        let job = |index: usize| samples.records.get(index).map_or(0, |record| record.job);
        let observe = |reading: &Reading, job| Observation { reading: reading.on(scale), job };
        let past: Vec<Observation> =
            base.iter().enumerate().map(|(index, run)| observe(run, job(index))).collect();
        let fresh: Vec<Observation> = new.iter().map(|run| observe(run, 0)).collect();
        let level = match samples.records.is_empty() {
            true => Level { current: 0..past.len(), ..Level::default() },
            false => {
                History { runs: &past, records: &samples.records, scale, rule: &rule }.level(name)
            }
        };
        let difference = (!past.is_empty()).then(|| match samples.max_pairs {
            Some(max_pairs) => Difference::paired(&rule, scale, [&past, &fresh], max_pairs),
            None => Difference::separate(
                &rule,
                scale,
                [&past[level.current.clone()], &fresh, &past[level.earlier.clone()]],
            ),
        });
        Self { name, rule, samples, base, new, level, difference, hitches: None }
    }

    pub fn derived_from(&self) -> Option<&'static str> {
        self.rule.derived_from
    }

    pub fn is_hitch_rate(&self) -> bool {
        self.rule.hitch_ms.is_some()
    }

    /// `inherits` says that the change is not yet on the branch that the history follows.
    pub fn report(&self, family: Family, inherits: bool) -> MetricReport {
        let rule = &self.rule;
        let new = tidy(quantile::median(self.new.iter().map(|run| run.value)));
        let mut report = MetricReport {
            verdict: Verdict::Inconclusive,
            levels: Levels { percentile: rule.percentile, base: None, new },
            change: None,
            ci95: None,
            n: [0, self.new.iter().map(|run| run.samples).sum()],
            runs: [0, self.new.len()],
            statistic: rule
                .hitch_ms
                .map_or(Statistic::Percentile(rule.judged_percentile()), Statistic::FramesOver),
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
        };
        match &self.difference {
            Some(difference) => {
                self.compare(&mut report, &Trial { rule, difference, family }, inherits)
            }
            None => report.why = wording::without_baseline(&report),
        }
        let within = |limit| limit::judge(rule, report.levels.new, &self.new, limit);
        report.budget = rule.budget.map(|limit| Budget { limit, verdict: within(limit) });
        report
    }

    fn compare(&self, report: &mut MetricReport, trial: &Trial, inherits: bool) {
        let difference = trial.difference;
        let base = difference.figure(0.0);
        let change = |offset| tidy((difference.figure(offset) - base) / base.abs());
        let mut ends = [difference.low, difference.high].map(change);
        // A figure that has never been negative cannot fall by more than all of it.
        if self.base.iter().chain(&self.new).all(|run| run.value >= 0.0) {
            ends = ends.map(|end| end.max(-1.0));
        }
        let [low, high] = ends;
        report.levels.base = Some(base);
        report.levels.new = difference.figure(difference.estimate);
        report.change = (base != 0.0).then(|| change(difference.estimate));
        report.ci95 = (base != 0.0).then(|| [low.min(high), low.max(high)]);
        (report.n, report.runs) = (difference.samples, difference.runs);
        let mut reason = trial.decide();
        if reason == Reason::PastTolerance {
            reason = self.excuse(trial, inherits).unwrap_or(reason);
        } else if reason == Reason::WithinTolerance && !self.is_hitch_rate() {
            reason = self.lost_gain(trial, inherits).unwrap_or(reason);
        }
        let is_worse = self.rule.excess(report.levels.new, base) > trial.allowed() / 2.0;
        let entry =
            self.open_accept().filter(|_| is_worse && reason.verdict() <= Verdict::Inconclusive);
        let mut exceeded = None;
        if let Some(Accept { up_to, reason: why, .. }) = entry {
            match limit::judge(&self.rule, report.levels.new, &self.new, up_to.0) {
                BudgetVerdict::Within => {
                    report.accepted = Some(Accepted { up_to: up_to.0, reason: why.clone() })
                }
                BudgetVerdict::Inconclusive => reason = Reason::NearAccepted(up_to.0),
                BudgetVerdict::Over => exceeded = Some(up_to.0),
            }
        }
        report.verdict = reason.verdict();
        if report.verdict == Verdict::Inconclusive && report.accepted.is_none() {
            report.more_runs = trial.more_runs(&reason);
        }
        report.why = wording::why(report, &reason, trial, exceeded);
    }

    /// Why a slowdown may not be this change's doing.
    fn excuse(&self, trial: &Trial, inherits: bool) -> Option<Reason> {
        if let Some((limit, [base_medians, new_medians])) = &self.hitches {
            let runs = |frames: &[&'a [f64]], medians: &[f64]| -> Vec<(&[f64], f64)> {
                frames.iter().copied().zip(medians.iter().copied()).collect()
            };
            let (base, new) =
                (runs(&self.samples.base, base_medians), runs(&self.samples.new, new_medians));
            let is_worse =
                |new: f64, base: f64| new - base > self.rule.floor.max(base * self.rule.tolerance);
            if limit.is_borderline(&base[self.level.current.clone()], &new, is_worse) {
                return Some(Reason::Borderline);
            }
        }
        let (commit, values) = self.latest_job(trial, inherits)?;
        // One of its own runs, since a slow try and a quick retry have a median that neither had.
        let middle = values[(values.len() - 1) / 2];
        trial.is_like_new(middle).then(|| Reason::AlreadyOnBase(commit.clone()))
    }

    /// A gain that is too fresh to be the level yet, and that this change lacks.
    fn lost_gain(&self, trial: &Trial, inherits: bool) -> Option<Reason> {
        let (commit, values) = self.latest_job(trial, inherits)?;
        let [_, .., worst] = values[..] else {
            return None;
        };
        trial.is_clearly_behind(worst, GAIN_TOLERANCES).then(|| Reason::UndoesGain(commit.clone()))
    }

    /// The commit and the scaled values, best first, of the default branch's latest job.
    fn latest_job(&self, trial: &Trial, inherits: bool) -> Option<(&Option<String>, Vec<f64>)> {
        let latest = self.samples.records.last().filter(|latest| inherits && latest.from_ci)?;
        let runs = self.base.iter().zip(&self.samples.records);
        let own = runs.filter(|(_, record)| record.job == latest.job);
        let mut values: Vec<f64> =
            own.map(|(run, _)| trial.difference.scale.apply(run.value)).collect();
        values.sort_by(f64::total_cmp);
        (!values.is_empty()).then_some((&latest.commit, values))
    }

    /// The most generous entry that has not yet become the level. One that has is no licence to
    /// slow down further.
    fn open_accept(&self) -> Option<&Accept> {
        let spent = self.samples.records.last().map_or(&[][..], |latest| &latest.accepted);
        let is_open = |entry: &&Accept| {
            !spent.iter().any(|(metric, up_to)| *metric == entry.metric && *up_to == entry.up_to.0)
        };
        let generosity = |entry: &Accept| self.rule.excess(entry.up_to.0, 0.0);
        self.rule
            .accept
            .iter()
            .filter(is_open)
            .max_by(|a, b| generosity(a).total_cmp(&generosity(b)))
    }

    fn history(&self) -> Vec<HistoryPoint> {
        let runs = self.base.iter().zip(&self.samples.records).enumerate();
        let point = |(index, (run, record)): (usize, (&Reading, &&Recorded))| HistoryPoint {
            commit: record.commit.clone(),
            value: run.value,
            in_baseline: self.level.current.contains(&index),
        };
        runs.skip(self.base.len().saturating_sub(HISTORY_POINTS)).map(point).collect()
    }

    /// How many runs of each side were so far from the rest that they were left out.
    pub fn outliers(&self) -> [usize; 2] {
        let comparison = self.difference.as_ref().and_then(Difference::comparison);
        comparison.map_or([0, 0], |comparison| {
            [&comparison.base, &comparison.new].map(|side| side.outliers.len())
        })
    }

    pub fn pictures(&self, levels: &Levels) -> Option<Pictures> {
        let typical = |runs: &[&[f64]], readings: &[Reading], level: f64| {
            let distance = |reading: &Reading| (reading.value - level).abs();
            let nearest =
                runs.iter().zip(readings).min_by(|a, b| distance(a.1).total_cmp(&distance(b.1)));
            nearest.map(|(run, _)| pictures::of(run))
        };
        let current = self.level.current.clone();
        Some(Pictures {
            base: levels.base.and_then(|level| {
                typical(&self.samples.base[current.clone()], &self.base[current], level)
            }),
            new: typical(&self.samples.new, &self.new, levels.new)?,
        })
    }
}
