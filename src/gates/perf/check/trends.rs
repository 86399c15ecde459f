//! A check's whole history as trends, for `baseline report`. Start at [`trends`].

use super::runs::CheckRuns;
use super::{Evidence, comparable, find, scenes};
use crate::gates::perf::metric::Metric;
use crate::gates::perf::metric::kind::Kind;
use crate::gates::perf::metric::samples::SourcedRun;
use crate::gates::perf::report::{CheckReport, HistoryPoint, Shift, Statistic, StepStatus};
use crate::gates::perf::settings::Settings;
use crate::history::comparable::Recorded;
use crate::input::samples::{Direction, Unit};

/// One metric's history on one device.
#[derive(Clone, Debug, PartialEq)]
pub struct Trend {
    pub metric: String,
    /// The device or the `key` of its runs, if they name one.
    pub key: Option<String>,
    pub statistic: Statistic,
    pub unit: Unit,
    pub better: Direction,
    /// One for each run, oldest first.
    pub points: Vec<HistoryPoint>,
    /// Oldest first. These are the steps that `ci` finds.
    pub steps: Vec<Shift>,
    pub drift: Option<Shift>,
}

/// The trend of each metric that a device's latest job has. `past` is oldest first.
pub fn trends(settings: &Settings, past: &[Recorded]) -> Vec<Trend> {
    let all = CheckRuns::new(
        settings,
        Evidence::History { past, new: &[], sources: &[], is_proposed: true },
    );
    if settings.check.split.is_none() {
        return of_scenario(settings, all);
    }
    let of_scene = |scene: scenes::Scene| {
        let mut trends = of_scenario(&scene.settings, scene.runs);
        trends
            .iter_mut()
            .for_each(|trend| trend.metric = format!("{}/{}", scene.name, trend.metric));
        trends
    };
    scenes::split(settings, &all).into_iter().flat_map(of_scene).collect()
}

/// Takes the latest run and its baseline, then the latest of the remaining runs, and so on.
fn of_scenario(settings: &Settings, all: CheckRuns) -> Vec<Trend> {
    let (mut trends, mut remaining) = (Vec::new(), all.base.clone());
    while let Some(latest) = remaining.last().and_then(|run| run.record) {
        let base =
            comparable::baseline_for(latest.key.as_deref(), &remaining, &latest.run.environment);
        remaining.pop();
        remaining.retain(|run| !base.iter().any(|taken: &SourcedRun| taken.number == run.number));
        let runs = CheckRuns { base, new: Vec::new(), origin: all.origin };
        let metrics = find::metrics(settings, &runs, &mut CheckReport::default());
        let is_open = |metric: &Metric| metric.unfixed_steps().next().is_some();
        // As in a check's report, the typical frame is shown only if it regressed by itself.
        let is_news = |metric: &&Metric| {
            let is_its_frames =
                |other: &&Metric| Some(&other.rule.name) == metric.rule.derived_from.as_ref();
            !matches!(metric.rule.kind, Kind::TypicalFrame)
                || (is_open(metric) && !metrics.iter().find(is_its_frames).is_some_and(is_open))
        };
        trends
            .extend(metrics.iter().filter(is_news).map(|metric| trend(metric, latest.describe())));
    }
    trends
}

fn trend(metric: &Metric, key: Option<String>) -> Trend {
    let mut steps = metric.steps().to_vec();
    let open = metric.open_regressions();
    for step in
        steps.iter_mut().filter(|step| step.status == StepStatus::Open && !open.contains(step))
    {
        step.status = StepStatus::Accepted;
    }
    Trend {
        metric: metric.rule.name.clone(),
        key,
        statistic: metric.rule.statistic(),
        unit: metric.rule.unit,
        better: metric.rule.better,
        points: metric.history(usize::MAX),
        steps,
        drift: metric.drift().cloned(),
    }
}
