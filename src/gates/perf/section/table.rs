//! The performance gate's tables: one for each check, worst metric first.

use crate::gates::perf::{BudgetVerdict, CheckReport, MetricReport, Statistic, Verdict, percent};
use crate::report::{Cell, Table, Tone};
use crate::stats::extent;
use crate::words::count;

const SPARK_POINTS: usize = 16;
const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
/// Past this many, a check's steps are counted and not told.
const TOLD_STEPS: usize = 5;

/// `None` for a check that has nothing to show.
pub fn table(check: &CheckReport) -> Option<Table> {
    if check.metrics.is_empty() && check.notes.is_empty() {
        return None;
    }
    let mut metrics: Vec<(&String, &MetricReport)> = check.metrics.iter().collect();
    let size = |metric: &MetricReport| metric.change.map_or(0.0, f64::abs);
    let is_calm = |metric: &MetricReport| !metric.fails() && metric.verdict == Verdict::Same;
    metrics.sort_by(|(_, a), (_, b)| {
        let by_size =
            if is_calm(a) { std::cmp::Ordering::Equal } else { size(b).total_cmp(&size(a)) };
        a.rank().cmp(&b.rank()).then(by_size)
    });
    let has_history = metrics.iter().any(|(_, metric)| metric.history.len() > 1);
    let columns = ["Metric", "Baseline", "New", "Change", "95% interval", "Verdict"];
    let columns = columns.into_iter().chain(has_history.then_some("History"));
    let row = |(name, metric): &(&String, &MetricReport)| {
        let cells = cells(name, metric).into_iter();
        cells.chain(has_history.then(|| Cell::sparkline(sparkline(metric)))).collect()
    };
    let steps = metrics
        .iter()
        .filter_map(|(name, metric)| Some(format!("{name} {}.", metric.step_sentence()?)));
    let mut notes: Vec<String> = steps.collect();
    if notes.len() > TOLD_STEPS {
        let more = notes.drain(TOLD_STEPS..).count();
        notes.push(format!("{} stepped too; report.json has them.", count(more, "more metric")));
    }
    notes.extend(check.notes.iter().cloned());
    Some(Table {
        title: title(check),
        columns: columns.map(str::to_owned).collect(),
        rows: metrics.iter().map(row).collect(),
        notes,
    })
}

fn title(check: &CheckReport) -> String {
    let most =
        |side: usize| check.metrics.values().map(|metric| metric.runs[side]).max().unwrap_or(0);
    let runs = match check.pairs {
        _ if most(0) == 0 => None,
        Some(pairs) => Some(count(pairs, "pair")),
        None => Some(format!("{} against {}", count(most(1), "new run"), most(0))),
    };
    let details: Vec<String> = runs.into_iter().chain(check.key.clone()).collect();
    match details.is_empty() {
        true => format!("Performance: {}", check.name),
        false => format!("Performance: {} ({})", check.name, details.join("; ")),
    }
}

fn cells(name: &str, metric: &MetricReport) -> [Cell; 6] {
    let or_dash = |text: Option<String>| text.unwrap_or_else(|| "-".to_owned());
    let compared = metric.levels.base.map(|_| match metric.accepted {
        Some(_) => "accepted".to_owned(),
        None => metric.verdict.word().to_owned(),
    });
    let budget = metric.budget.map(|budget| {
        let word = match budget.verdict {
            BudgetVerdict::Over => "breaks",
            BudgetVerdict::Inconclusive => "may break",
            BudgetVerdict::Within => "within",
        };
        format!("{word} budget of {}", metric.amount(budget.limit))
    });
    // A rate near zero changes by huge fractions of itself, so its change is given in points.
    let (change, interval) = match (metric.statistic, metric.levels.base) {
        (Statistic::FramesOver(_), Some(base)) => {
            let ends = metric.ci95.map(|ends| ends.map(|end| points(end * base)));
            (Some(points(metric.levels.new - base)), ends)
        }
        _ => (metric.change.map(percent), metric.ci95.map(|ends| ends.map(percent))),
    };
    let verdict: Vec<String> = compared.into_iter().chain(budget).collect();
    [
        format!("{name} ({})", metric.label()).into(),
        or_dash(metric.levels.base.map(|base| metric.amount(base))).into(),
        metric.amount(metric.levels.new).into(),
        or_dash(change).into(),
        or_dash(interval.map(|ends| ends.join(" to "))).into(),
        Cell::verdict(verdict.join(", "), tone(metric)),
    ]
}

pub(super) fn tone(metric: &MetricReport) -> Tone {
    match metric.verdict {
        _ if metric.fails() => Tone::Bad,
        _ if metric.may_be_over_budget() => Tone::Doubtful,
        _ if metric.levels.base.is_none() && metric.budget.is_none() => Tone::Plain,
        Verdict::Slower | Verdict::Inconclusive if metric.levels.base.is_some() => Tone::Doubtful,
        _ => Tone::Good,
    }
}

fn points(change: f64) -> String {
    if change.abs() < 0.005 { "0 pt".to_owned() } else { format!("{change:+.2} pt") }
}

/// The latest runs, and then the new level.
fn sparkline(metric: &MetricReport) -> String {
    let past = metric.history.iter().skip(metric.history.len().saturating_sub(SPARK_POINTS - 1));
    let values: Vec<f64> = past.map(|point| point.value).chain([metric.levels.new]).collect();
    let (low, high) = extent(values.iter().copied());
    // The full height is at least twice the tolerance, so that noise does not look like news.
    let least = if metric.statistic.is_rate() { 1.0 } else { 0.0 };
    let height = (high - low).max(2.0 * metric.tolerance * low.abs()).max(least);
    let bar = |value: &f64| BARS[(((value - low) / height * 7.0).round() as usize).min(7)];
    if values.len() > 1 { values.iter().map(bar).collect() } else { String::new() }
}
