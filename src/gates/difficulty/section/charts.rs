//! The gate's charts in `report.html`: each level's interval against its band, and the fitted curve.

use super::{table, tone};
use crate::gates::difficulty::{Level, Report, percent};
use crate::report::Section;
use crate::report::chart::{Axis, Chart, Strip, Strips};
use crate::words::shortened;

const MAX_DOTS: usize = 500;
/// With more calibration levels than this, their names would overlap, so none is drawn.
const MAX_NAMED: usize = 20;

pub fn section(report: &Report) -> Section {
    Section {
        table: table(report),
        chart: Some(fit(report)),
        strips: bands(report),
        cards: Vec::new(),
    }
}

fn rates() -> Axis {
    Axis::linear(0.0, 1.0, 1.0)
}

fn whole_percent(rate: f64) -> String {
    format!("{:.0}%", rate * 100.0)
}

fn bands(report: &Report) -> Option<Strips> {
    let mut levels: Vec<&Level> = report.gated_levels().collect();
    levels.sort_by_key(|level| level.verdict);
    let strip = |level: &Level| {
        let (band, verdict) = level.target.zip(level.verdict)?;
        Some(Strip {
            name: format!("level {}", level.level),
            tone: tone(verdict),
            zone: band.map(|end| end / 100.0),
            interval: level.interval_ends(),
            estimate: level.predicted,
            text: verdict.words().to_owned(),
        })
    };
    let words = ["Predicted human pass rate and its 95% interval", "the level's band"];
    Strips::new(words, rates(), whole_percent, levels.into_iter().filter_map(strip))
}

fn fit(report: &Report) -> Chart {
    let mut chart = Chart::new("Human against bot pass rates", [480.0, 380.0], [rates(), rates()])
        .with_grid("bot pass rate", [&whole_percent, &whole_percent]);
    let edge = |end: usize| report.curve.iter().map(move |point| [point[0], point[end]]);
    chart.path("area zone", edge(3).chain(edge(2).rev()));
    chart.path("line base", edge(1));
    for level in report.gated_levels().take(MAX_DOTS) {
        let tip = format!("level {}: predicted {}", level.name(true), percent(level.predicted));
        chart.dot("dot hollow", [level.bot_pass_rate, level.predicted], 3.0, tip);
    }
    let calibrating = report.levels.iter().filter(|level| level.calibration);
    for level in calibrating.take(MAX_DOTS) {
        let human = level.human_pass_rate.unwrap_or_default();
        let (point, bots) = ([level.bot_pass_rate, human], percent(level.bot_pass_rate));
        let tip = format!("level {}: bots {bots}, humans {}", level.name(true), percent(human));
        chart.dot("dot new", point, 4.0, tip);
        if report.model.calibration_levels <= MAX_NAMED {
            // The name goes on the side of the dot that is away from the curve.
            let shift = if human > level.predicted { -8.0 } else { 16.0 };
            chart.label("middle", point, [0.0, shift], shortened(&level.level, 12));
        }
    }
    chart.key("new", "played by the panel");
    chart.key("hollow", "predicted");
    chart.key("base", "fit");
    chart.key("zone", "95% interval of the fit");
    chart
}
