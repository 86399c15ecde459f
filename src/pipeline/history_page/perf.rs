//! The history page's section for each performance check: its trends, steps and accepted slowdowns.

use std::collections::{BTreeMap, BTreeSet};

use super::chart::Timeline;
use super::{day, table};
use crate::config::{Accept, Check};
use crate::error::{Error, Result};
use crate::gates::perf::evidence::add_suspects;
use crate::gates::perf::{self, Settings, Shift, StepStatus, Trend, percent};
use crate::history::{Baseline, Baselines, Recorded};
use crate::input::samples::{FRAME_MS, Unit};
use crate::job::Context;
use crate::report::chart::Chart;
use crate::report::{Card, Cell, Overview, Section, Tone};
use crate::stats::quantile;
use crate::words::{count, short_commit};

/// For each device of a check, this many charts are open, and [`FOLDED_CHARTS`] more can be opened.
/// A check can have thousands of metrics. Its table lists them all.
const OPEN_CHARTS: usize = 6;
const FOLDED_CHARTS: usize = 42;
/// A metric's first and latest level are the medians of this many runs, at most.
const LEVEL_RUNS: usize = 3;

pub struct Checks {
    pub sections: Vec<Section>,
    /// One note for each regression that is neither fixed nor accepted.
    pub open_regressions: Overview,
}

pub fn sections(
    context: &Context,
    baselines: &Baselines,
    unreadable: &mut Vec<Error>,
) -> Result<Checks> {
    let open_regressions = Overview { title: "Open regressions", ..Overview::default() };
    let mut checks = Checks { sections: Vec::new(), open_regressions };
    for name in baselines.names()? {
        let check = context.config.perf.check_for_baseline(&name);
        match baselines.load(&check) {
            Ok(baseline) => {
                let history = CheckHistory::new(context, check, baseline.unwrap_or_default());
                let open = history.steps().filter(|(_, step)| step.status == StepStatus::Open);
                checks.open_regressions.notes.extend(open.map(|(trend, step)| {
                    format!("{}: {}", history.check.name, history.step_sentence(trend, step)).into()
                }));
                checks.sections.push(history.section());
            }
            Err(error) => unreadable.push(error),
        }
    }
    Ok(checks)
}

struct CheckHistory {
    check: Check,
    runs: usize,
    /// The days on which the first and the last run were saved.
    days: [String; 2],
    /// Those with an open regression first, then those with other steps.
    trends: Vec<Trend>,
    has_several_devices: bool,
}

impl CheckHistory {
    fn new(context: &Context, check: Check, baseline: Baseline) -> Self {
        let days = || baseline.entries.iter().map(|entry| day(&entry.saved_at));
        let days = [days().min(), days().max()].map(|day| day.unwrap_or_default().to_owned());
        let runs: Vec<Recorded> = baseline.entries.into_iter().map(|it| it.recorded).collect();
        let mut trends = perf::trends(&Settings::new(&context.config.perf, &check), &runs);
        trends.sort_by_key(|trend| {
            (!is_open(trend), trend.steps.is_empty(), trend.metric != FRAME_MS)
        });
        add_suspects(context, trends.iter_mut().flat_map(|trend| trend.steps.iter_mut().rev()));
        let has_several_devices = trends.windows(2).any(|pair| pair[0].key != pair[1].key);
        Self { check, runs: runs.len(), days, trends, has_several_devices }
    }

    /// Each metric's steps, newest first.
    fn steps(&self) -> impl Iterator<Item = (&Trend, &Shift)> {
        self.trends.iter().flat_map(|trend| trend.steps.iter().rev().map(move |step| (trend, step)))
    }

    fn section(&self) -> Section {
        let columns = ["Metric", "Runs", "First", "Latest", "Change", "Steps"];
        let rows = self.trends.iter().map(|trend| self.row(trend)).collect();
        let mut table = table(format!("Performance: {}", self.check.name), &columns, rows);
        let ([first, last], runs) = (&self.days, count(self.runs, "run"));
        table.notes.push(match first == last {
            true => format!("{runs}, saved on {first}."),
            false => format!("{runs}, saved from {first} to {last}."),
        });
        table.notes.extend(self.steps().map(|(trend, step)| self.step_sentence(trend, step)));
        table.notes.extend(self.trends.iter().filter_map(|trend| self.drift_sentence(trend)));
        Section { table, cards: self.cards(), ..Section::default() }
    }

    /// The metric's name, and its device if the check has several.
    fn title(&self, trend: &Trend) -> String {
        match trend.key.as_ref().filter(|_| self.has_several_devices) {
            Some(key) => format!("{} ({}) on {key}", trend.metric, trend.statistic.label()),
            None => format!("{} ({})", trend.metric, trend.statistic.label()),
        }
    }

    fn row(&self, trend: &Trend) -> Vec<Cell> {
        let values = trend.points.iter().map(|point| point.value);
        let runs = (trend.points.len() / 2).clamp(1, LEVEL_RUNS);
        let first = quantile::median(values.clone().take(runs));
        let latest = quantile::median(values.rev().take(runs));
        let steps = match (is_open(trend), trend.steps.len()) {
            (true, _) => Cell::verdict("open regression", Tone::Bad),
            (false, 0) if trend.drift.is_some() => Cell::verdict("drift", Tone::Doubtful),
            (false, 0) => "none".into(),
            (false, steps) => steps.to_string().into(),
        };
        let cells = [
            self.title(trend),
            trend.points.len().to_string(),
            amount(trend, first),
            amount(trend, latest),
            change(first, latest).unwrap_or_default(),
        ];
        cells.into_iter().map(Cell::from).chain([steps]).collect()
    }

    fn step_sentence(&self, trend: &Trend, step: &Shift) -> String {
        let status = match (step.status, self.accept_entry(trend, step)) {
            (StepStatus::Accepted, Some(entry)) => format!(" Accepted: {}", entry.reason),
            (StepStatus::Accepted, None) => " Accepted.".to_owned(),
            (StepStatus::Open, _) => " It is neither fixed nor accepted.".to_owned(),
            (StepStatus::Fixed, _) => " It has been fixed since.".to_owned(),
            (StepStatus::Gain | StepStatus::Minor, _) => String::new(),
        };
        format!("{} went {} {}.{status}", self.title(trend), levels(trend, step), step.place())
    }

    fn drift_sentence(&self, trend: &Trend) -> Option<String> {
        let drift = trend.drift.as_ref()?;
        let (levels, runs) = (levels(trend, drift), count(drift.runs, "run"));
        Some(format!("{} has drifted {levels} over the last {runs}.", self.title(trend)))
    }

    /// The config's `accept` entry for a step, so that its reason can be shown. The history does not
    /// say which entry that was, so an entry goes with the accepted step whose new level is nearest
    /// to its `up_to`. A team may delete an entry once it is merged, so there may be none.
    fn accept_entry(&self, trend: &Trend, step: &Shift) -> Option<Accept> {
        let entries = self.check.accept.iter().flat_map(Accept::one_for_each_metric);
        let distance = |entry: &Accept| (entry.up_to.0 - step.to).abs();
        let is_nearest_step = |entry: &Accept| {
            let mut accepted = trend.steps.iter().filter(|it| it.status == StepStatus::Accepted);
            accepted.all(|other| (entry.up_to.0 - other.to).abs() >= distance(entry))
        };
        let own = entries.filter(|entry| entry.metric == trend.metric).filter(is_nearest_step);
        own.min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    /// For each device, an open card with its first charts and a folded one with the others.
    fn cards(&self) -> Vec<Card> {
        let mut by_key: BTreeMap<Option<&String>, Vec<&Trend>> = BTreeMap::new();
        for trend in &self.trends {
            by_key.entry(trend.key.as_ref()).or_default().push(trend);
        }
        let mut cards = Vec::new();
        for (key, trends) in by_key {
            let card = |title: String, why: String, is_open, trends: &[&Trend]| Card {
                title,
                tone: Tone::Plain,
                why,
                is_open,
                charts: trends.iter().map(|trend| self.chart(trend)).collect(),
            };
            let (open, others) = trends.split_at(trends.len().min(OPEN_CHARTS));
            let (folded, undrawn) = others.split_at(others.len().min(FOLDED_CHARTS));
            cards.push(card("Trends".to_owned(), key.cloned().unwrap_or_default(), true, open));
            if !folded.is_empty() {
                let why = match undrawn.len() {
                    0 => String::new(),
                    more => format!("{more} further ones are only in the table"),
                };
                cards.push(card(count(folded.len(), "more trend"), why, false, folded));
            }
        }
        cards
    }

    fn chart(&self, trend: &Trend) -> Chart {
        let timeline = Timeline {
            title: format!("{} ({})", trend.metric, trend.statistic.label()),
            x_title: "run",
            points: trend.points.iter().map(|it| (it.commit.as_deref(), it.value)).collect(),
            budget: self.check.metrics.get(&trend.metric).and_then(|it| Some(it.budget?.0)),
            is_bytes: trend.unit == Unit::Bytes,
            amount: &|value| amount(trend, value),
        };
        let mut chart = timeline.chart();
        let mut legend = BTreeSet::new();
        for step in &trend.steps {
            let first_run = (trend.points.len() + 1).saturating_sub(step.runs) as f64;
            let (dot, class, meaning) = step_style(step.status);
            chart.upright("line guide", first_run - 0.5);
            chart.dot(dot, [first_run, step.to], 5.0, self.step_sentence(trend, step));
            legend.insert((class, meaning));
        }
        // Labels of several steps would overlap, so only the latest has one.
        if let Some((step, commit)) =
            trend.steps.last().and_then(|it| Some((it, it.commit.as_ref()?)))
        {
            let x = trend.points.len().saturating_sub(step.runs) as f64 + 0.5;
            let is_left = step.runs > trend.points.len() / 2;
            let (anchor, shift) = if is_left { ("start", 4.0) } else { ("end", -4.0) };
            chart.label(anchor, [x, f64::MIN], [shift, -6.0], short_commit(commit).to_owned());
        }
        legend.into_iter().for_each(|(class, meaning)| chart.key(class, meaning));
        chart
    }
}

/// The style sheet's classes for a step's dot and for its entry in the legend, and that entry's text.
fn step_style(status: StepStatus) -> (&'static str, &'static str, &'static str) {
    match status {
        StepStatus::Open => ("dot bad", "bad", "open regression"),
        StepStatus::Accepted => ("dot open", "open", "accepted"),
        StepStatus::Gain => ("dot good", "good", "gain"),
        StepStatus::Fixed | StepStatus::Minor => ("dot plain", "plain", "fixed or small step"),
    }
}

fn is_open(trend: &Trend) -> bool {
    trend.steps.iter().any(|step| step.status == StepStatus::Open)
}

fn amount(trend: &Trend, value: f64) -> String {
    trend.statistic.amount(value, trend.unit)
}

fn change(from: f64, to: f64) -> Option<String> {
    (from != 0.0).then(|| percent((to - from) / from.abs()))
}

/// Such as "from 10 ms to 13 ms (+30.0%)".
fn levels(trend: &Trend, shift: &Shift) -> String {
    let change = change(shift.from, shift.to).map(|it| format!(" ({it})")).unwrap_or_default();
    format!("from {} to {}{change}", amount(trend, shift.from), amount(trend, shift.to))
}
