//! Comparing two built commits: which question is asked, and for how long they are measured.

use std::time::{Duration, Instant};

use super::{Builds, Progress};
use crate::config::{Amount, Measure, Percent};
use crate::error::{Error, Result};
use crate::gates::perf::measure::turns::{Pairs, Role};
use crate::gates::perf::{CheckReport, MetricReport, Settings, Verdict};
use crate::input::samples::{Direction, FRAME_MS};
use crate::stats::paired::FIRST_LOOK;

/// A comparison may take this many times the check's `max_pairs` and `max_minutes`. More runs of a
/// build that exists cost far less than building a neighbouring commit instead.
const LIMIT_FACTOR: u32 = 3;

/// The first comparison sets the threshold for all others, so it gets at least this many pairs.
const FIRST_COMPARISON_PAIRS: usize = 5;

/// What a comparison asks: is a metric worse by more than the tolerance in `settings`?
#[derive(Clone)]
pub struct Question {
    settings: Settings,
    /// `None` until it is known which metric got worse.
    metric: Option<String>,
    /// The relative change half-way between the good and the bad commit, once that is known.
    half_way: Option<f64>,
    min_pairs: usize,
    max_pairs: usize,
    max_time: Duration,
}

/// The result of comparing two commits, on the metric that was asked about or else the worst one.
#[derive(Clone, Debug)]
pub struct CommitComparison {
    pub name: String,
    pub metric: MetricReport,
    pub report: CheckReport,
}

/// Why two commits could not be compared.
pub enum ComparisonFailure {
    /// A run of the later commit failed twice in a row.
    HeadRun(Error),
    NoMetricInCommon,
}

impl Question {
    /// The first question: is the bad commit worse than the good one at all? It uses half the
    /// check's tolerance, because the history reports steps of that size too.
    pub fn first(settings: &Settings, measure: &Measure, metric: Option<&str>) -> Self {
        let mut settings = Settings { pictures: false, ..settings.clone() };
        // An accepted slowdown still has a commit that caused it, and a budget has no part here.
        settings.check.accept.clear();
        settings.check.metrics.values_mut().for_each(|metric| metric.budget = None);
        settings.required.extend(metric.map(str::to_owned));
        let question = Self {
            settings,
            metric: metric.map(str::to_owned),
            half_way: None,
            min_pairs: FIRST_COMPARISON_PAIRS,
            max_pairs: measure.max_pairs * LIMIT_FACTOR as usize,
            max_time: measure.max_minutes.duration().saturating_mul(LIMIT_FACTOR),
        };
        question.at_half_tolerance()
    }

    /// The question for the commits in between, given the `slowdown` from good to bad.
    ///
    /// A commit is at the good level or at the bad one, and the threshold that tells those apart
    /// soonest is half-way between them. But it is never above the check's own tolerance. With two
    /// large slowdowns in the range, half-way could be just the level between the two.
    pub fn for_search(&self, slowdown: &CommitComparison, check_settings: &Settings) -> Self {
        let CommitComparison { name, metric, .. } = slowdown;
        // Half-way is the geometric middle, so half of +100% is +41%. It is taken from the middle
        // of the interval, because a burst of load in one run moves that less than `change`.
        let ratio = metric.ci95.map(|[low, high]| ((1.0 + low) * (1.0 + high)).max(0.0).sqrt());
        let half_way = ratio.map(|ratio| (ratio.sqrt() - 1.0).abs());
        let mut settings = self.settings.clone();
        settings.listed = [name.clone()].into();
        let own = settings.check.metrics.entry(name.clone()).or_default();
        if !metric.statistic.is_rate() {
            settings.check.hitches = Some(false);
            let configured = check_settings.check.metrics.get(name).and_then(|it| it.tolerance);
            let tolerance = configured.map_or(check_settings.tolerance, Percent::fraction);
            own.tolerance = Some(Percent(100.0 * tolerance.min(half_way.unwrap_or(tolerance))));
        }
        let half_the_rise = (metric.levels.new - metric.levels.base.unwrap_or(0.0)).abs() / 2.0;
        own.floor = own.floor.map(|floor| Amount(floor.0.min(half_the_rise)));
        Self { settings, metric: Some(name.clone()), half_way, min_pairs: FIRST_LOOK, ..*self }
    }

    pub fn at_half_tolerance(&self) -> Self {
        let mut halved = Self { half_way: None, ..self.clone() };
        halved.settings.tolerance /= 2.0;
        for metric in halved.settings.check.metrics.values_mut() {
            metric.tolerance = metric.tolerance.map(|tolerance| Percent(tolerance.0 / 2.0));
        }
        halved
    }

    /// Runs the two commits in turns, until the answer is clear or the limits are reached.
    pub fn ask(
        &self,
        builds: &mut impl Builds,
        [base, head]: [&str; 2],
    ) -> Result<Result<CommitComparison, ComparisonFailure>> {
        let (started, mut pairs) = (Instant::now(), Pairs::default());
        loop {
            let mut running = Role::Base;
            let added = pairs.add(|role, _| {
                running = role;
                builds.run(if role == Role::Base { base } else { head })
            });
            match added {
                Err(error) if running == Role::Head && super::is_fault_of_commit(&error) => {
                    return Ok(Err(ComparisonFailure::HeadRun(error)));
                }
                added => added?,
            }
            let Some(mut comparison) =
                self.pick_metric(pairs.judge(&self.settings, self.max_pairs))
            else {
                return Ok(Err(ComparisonFailure::NoMetricInCommon));
            };
            if self.is_at_good_level(&comparison.metric) {
                comparison.metric.verdict = Verdict::Same;
            }
            builds.show(Progress::Pair { number: pairs.count(), so_far: &comparison });
            let is_clear = comparison.metric.verdict != Verdict::Inconclusive;
            let is_out_of_time = started.elapsed() >= self.max_time && pairs.count() >= FIRST_LOOK;
            if is_clear && pairs.count() >= self.min_pairs
                || pairs.count() >= self.max_pairs
                || is_out_of_time
            {
                return Ok(Ok(comparison));
            }
        }
    }

    /// Suppose the bad commit is twice as slow, and the machine is noisy. Showing that a commit is
    /// within the tolerance could take dozens of pairs. But it is enough that it looks unchanged,
    /// and is clearly nearer to the good level than to the bad one.
    fn is_at_good_level(&self, metric: &MetricReport) -> bool {
        let (Some(half_way), Some(change), Some([low, high])) =
            (self.half_way, metric.change, metric.ci95)
        else {
            return false;
        };
        let (worse_by, at_most) = match metric.better {
            Direction::Lower => (change, high),
            Direction::Higher => (-change, -low),
        };
        metric.verdict == Verdict::Inconclusive
            && worse_by < metric.tolerance / 2.0
            && at_most < half_way
    }

    /// The metric that was asked about. If none was, the one with the worst verdict, and among
    /// several of those `frame_ms`, or else the one that changed most.
    fn pick_metric(&self, report: CheckReport) -> Option<CommitComparison> {
        let is_wanted = |(name, metric): &(&String, &MetricReport)| {
            metric.levels.base.is_some() && self.metric.as_ref().is_none_or(|it| it == *name)
        };
        let order = |(name, metric): &(&String, &MetricReport)| {
            let is_rate = metric.statistic.is_rate();
            let size = metric.change.map_or(f64::MAX, f64::abs);
            ((metric.verdict.min(Verdict::Faster), *name != FRAME_MS, is_rate), -size)
        };
        let (name, metric) = report.metrics.iter().filter(is_wanted).min_by(|a, b| {
            let (a, b) = (order(a), order(b));
            a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))
        })?;
        Some(CommitComparison {
            name: name.clone(),
            metric: metric.clone(),
            report: report.clone(),
        })
    }
}
