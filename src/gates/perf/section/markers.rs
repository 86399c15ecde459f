//! The bar chart of the profiler markers that added the most time.

use crate::gates::perf::wording::marker_label;
use crate::gates::perf::{CheckReport, MarkerChange, amount};
use crate::input::samples::Unit;
use crate::report::chart::{Axis, Chart};
use crate::report::{Card, Tone};
use crate::words::shortened;

const MAX_BARS: usize = 8;
/// A marker is drawn if it added at least this share of what the first one did.
const LEAST_SHARE: f64 = 0.02;
/// In pixels. Each row holds a line of text, and a bar below it.
const WIDTH: f64 = 360.0;
const ROW_HEIGHT: f64 = 34.0;
const AXIS_HEIGHT: f64 = 48.0;
/// A longer name would run out of the chart. The pointer shows the whole of it.
const NAME_CHARACTERS: usize = 26;

/// `None` if no marker took longer than in the baseline.
pub fn card(check: &CheckReport) -> Option<Card> {
    let largest = check.markers.first().map(MarkerChange::rise).filter(|rise| *rise > 0.0)?;
    let matters = |marker: &&MarkerChange| marker.rise() >= LEAST_SHARE * largest;
    let drawn: Vec<&MarkerChange> =
        check.markers.iter().take(MAX_BARS).take_while(matters).collect();
    let explained = check
        .metrics
        .iter()
        .find_map(|(name, row)| Some(format!("{name}: {}", row.markers_sentence()?)));
    Some(Card {
        title: "Markers".to_owned(),
        tone: if explained.is_some() { Tone::Bad } else { Tone::Plain },
        is_open: explained.is_some(),
        why: explained
            .unwrap_or_else(|| "Markers explain a slowdown, and are never judged.".to_owned()),
        charts: vec![bars(&drawn, largest)],
    })
}

fn bars(markers: &[&MarkerChange], largest: f64) -> Chart {
    let ms = |value: f64| amount(value, Unit::Ms);
    let rows = markers.len() as f64;
    // The rows count downwards from zero, and have no ticks.
    let mut row_axis = Axis::linear(-rows, 0.0, 1.0);
    row_axis.ticks.clear();
    let axes = [Axis::linear(0.0, largest, 1.0), row_axis];
    let mut chart =
        Chart::new("Time added by each marker", [WIDTH, rows * ROW_HEIGHT + AXIS_HEIGHT], axes)
            .with_grid("ms added to the mean sample", [&|x| amount(x, Unit::None), &ms]);
    for (index, marker) in markers.iter().enumerate() {
        let (top, rise, name) = (-(index as f64), marker.rise(), marker_label(&marker.name));
        let (bar_top, bar_bottom) = (top - 0.5, top - 0.9);
        chart.path(
            "area new",
            [
                [0.0, bar_top],
                [rise, bar_top],
                [rise, bar_bottom],
                [0.0, bar_bottom],
                [0.0, bar_top],
            ],
        );
        let text = format!("{} +{}", shortened(&name, NAME_CHARACTERS), ms(rise));
        chart.label("start", [0.0, bar_top], [2.0, -4.0], text);
        let tip = format!("{name}: from {} to {}", ms(marker.base), ms(marker.new));
        chart.dot("dot new", [rise, bar_top.midpoint(bar_bottom)], 3.0, tip);
    }
    chart
}
