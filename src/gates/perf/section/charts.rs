//! The pictures of a performance check.

use super::markers;
use super::table::{table, tone};
use crate::gates::perf::{CheckReport, MetricReport, Picture, Pictures, Statistic, percent};
use crate::input::samples::{Direction, FRAME_MS, Unit};
use crate::report::chart::{Axis, Chart, Strip, Strips};
use crate::report::{Card, Section, Tone};
use crate::stats::extent;
use crate::words::short_commit;

const SIZE: [f64; 2] = [360.0, 210.0];
const MAX_CARDS: usize = 8;

pub fn section(check: &CheckReport) -> Option<Section> {
    let table = table(check)?;
    let mut metrics: Vec<(&String, &MetricReport)> = check.metrics.iter().collect();
    metrics.sort_by_key(|(name, metric)| (metric.rank(), *name != FRAME_MS));
    let cards = metrics.iter().filter_map(|(name, metric)| card(name, metric));
    let mut cards: Vec<Card> = cards.take(MAX_CARDS).collect();
    if let Some(markers) = markers::card(check) {
        cards.insert(if markers.is_open { 0 } else { cards.len() }, markers);
    }
    if let Some(first) = cards.first_mut() {
        first.is_open = true;
    }
    Some(Section { table, chart: None, strips: intervals(&metrics), cards })
}

fn intervals(metrics: &[(&String, &MetricReport)]) -> Option<Strips> {
    let strip = |(name, metric): &(&String, &MetricReport)| {
        let (change, interval) = metric.change.zip(metric.ci95)?;
        Some(Strip {
            name: format!("{name} ({})", metric.label()),
            tone: tone(metric),
            // Any improvement is within the tolerance.
            zone: match metric.better {
                Direction::Lower => [f64::MIN, metric.tolerance],
                Direction::Higher => [-metric.tolerance, f64::MAX],
            },
            interval,
            estimate: change,
            text: percent(change),
        })
    };
    let rows: Vec<Strip> = metrics.iter().filter_map(strip).collect();
    let (low, high) = extent(rows.iter().flat_map(|row| row.interval));
    let drawn = metrics.iter().filter(|(_, it)| it.ci95.is_some() && it.change.is_some());
    let room = 1.5 * drawn.map(|(_, it)| it.tolerance).fold(0.02, f64::max);
    // One metric that has grown tenfold must not squeeze the others into a dot.
    let (low, high) = ((low * 1.1).max(-1.0).min(-room), (high * 1.1).min(1.0).max(room));
    let tick = |it: f64| percent(it).replace(".0%", "%");
    let words = ["Change and its 95% interval", "within the tolerance"];
    Strips::new(words, Axis::linear(low, high, 1.0), tick, rows)
}

fn card(name: &str, metric: &MetricReport) -> Option<Card> {
    let mut charts = Vec::new();
    if let Some(pictures) = &metric.pictures {
        charts.extend([trace(name, metric, pictures), curves(metric, pictures)]);
    }
    charts.extend((metric.history.len() > 1).then(|| history(metric)));
    let tone = tone(metric);
    (!charts.is_empty()).then(|| Card {
        title: name.to_owned(),
        tone,
        why: metric.why.clone(),
        is_open: matches!(tone, Tone::Bad | Tone::Doubtful),
        charts,
    })
}

/// The baseline first, so that the new run is drawn over it.
fn sides(pictures: &Pictures) -> impl Iterator<Item = (usize, &Picture)> {
    let base = pictures.base.iter().map(|picture| (0, picture));
    base.chain([(1, &pictures.new)])
}

const SIDES: [&str; 2] = ["baseline", "new"];

/// A chart of a metric's values, with its budget.
fn chart(
    metric: &MetricReport,
    [title, x_title]: [&str; 2],
    (x_axis, x_name): (Axis, &dyn Fn(f64) -> String),
    values: impl Iterator<Item = f64>,
) -> Chart {
    let budget = metric.budget.map(|budget| budget.limit);
    let y_axis = Axis::of_values(values.chain(budget), metric.unit == Unit::Bytes);
    let title = &format!("{title}{}", if y_axis.is_log() { " (log scale)" } else { "" });
    let mut chart = Chart::new(title, SIZE, [x_axis, y_axis])
        .with_grid(x_title, [x_name, &|y| metric.amount(y)]);
    if let Some(limit) = budget {
        chart.level("line budget", limit);
        chart.key("budget", "budget");
    }
    chart
}

/// An axis with ticks at whole numbers only.
fn counting(low: f64, high: f64) -> Axis {
    let mut axis = Axis::linear(low, high, 1.0);
    axis.ticks.retain(|tick| (tick - tick.round()).abs() < 1e-6);
    axis
}

fn trace(name: &str, metric: &MetricReport, pictures: &Pictures) -> Chart {
    let longest = sides(pictures).map(|(_, it)| it.samples).max().unwrap_or(0);
    let titles = ["Trace of a typical run", if name == FRAME_MS { "frame" } else { "sample" }];
    let x_name = |x: f64| match x {
        1e6.. => format!("{}M", x / 1e6),
        1e4.. => format!("{}k", x / 1e3),
        _ => format!("{x:.0}"),
    };
    let values = sides(pictures).flat_map(|(_, it)| it.trace.iter().flatten().copied());
    let mut chart = chart(metric, titles, (counting(0.0, longest as f64), &x_name), values);
    for (side, picture) in sides(pictures) {
        let stretch = picture.samples as f64 / picture.trace.len() as f64;
        let edge = |end: usize| {
            let stretches = picture.trace.iter().enumerate();
            stretches.map(move |(index, ends)| [(index as f64 + 0.5) * stretch, ends[end]])
        };
        chart.path(["area base", "area new"][side], edge(1).chain(edge(0).rev()));
        chart.key(["base", "new"][side], SIDES[side]);
    }
    chart
}

fn curves(metric: &MetricReport, pictures: &Pictures) -> Chart {
    let values = sides(pictures).flat_map(|(_, it)| it.curve.iter().map(|point| point[1]));
    let x_axis = (Axis::percentiles(), &(|x: f64| x.to_string()) as &dyn Fn(f64) -> String);
    let mut chart = chart(metric, ["Percentiles", "percentile"], x_axis, values);
    if let Statistic::Percentile(judged) = metric.statistic {
        chart.upright("line guide", judged);
        chart.label("end", [judged, f64::MAX], [-4.0, 10.0], metric.label());
    }
    for (side, picture) in sides(pictures) {
        chart.path(["line base", "line new"][side], picture.curve.iter().copied());
        chart.key(["base", "new"][side], SIDES[side]);
    }
    chart
}

fn history(metric: &MetricReport) -> Chart {
    let (past, new) = (&metric.history, metric.levels.new);
    let limit = metric.levels.base.map(|base| base + metric.sign() * base.abs() * metric.tolerance);
    let values = past.iter().map(|point| point.value).chain([new]).chain(limit);
    // The axis runs backwards from the new runs, which stand at zero.
    let x_axis = counting(-(past.len() as f64) - 0.4, 0.4);
    let x_name = |x: f64| {
        if x > -0.5 { "now".to_owned() } else { format!("{:.0}", -x) }
    };
    let title = format!("History of {}", metric.label());
    let mut chart = chart(metric, [&title, "runs ago"], (x_axis, &x_name), values);
    if let Some(limit) = limit {
        chart.level("line guide", limit);
        chart.key("guide", "tolerance");
    }
    let at = |index: usize| index as f64 - past.len() as f64;
    if let Some(step) = &metric.step {
        let x = -(step.runs as f64) - 0.5;
        let commit = step.commit.as_deref().map_or("step", short_commit);
        chart.upright("line guide", x);
        chart.label("end", [x, f64::MIN], [-4.0, -6.0], commit.to_owned());
    }
    let points = past.iter().enumerate().map(|(index, it)| [at(index), it.value]);
    chart.path("line faint", points.chain([[0.0, new]]));
    for (index, point) in past.iter().enumerate() {
        let commit = point.commit.as_deref().map_or("saved run", short_commit);
        let tip = format!("{commit}: {}", metric.amount(point.value));
        let class = if point.in_baseline { "dot base" } else { "dot faint" };
        chart.dot(class, [at(index), point.value], 2.5, tip);
    }
    chart.dot("dot new", [0.0, new], 4.0, format!("new: {}", metric.amount(new)));
    chart.key("base", SIDES[0]);
    chart.key("new", SIDES[1]);
    chart
}
