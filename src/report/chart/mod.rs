//! The pictures of `report.html`: a [`Chart`] with two axes, and [`Strips`] of intervals.
//!
//! Both turn values into positions and plain text. The HTML template writes the SVG, and its style
//! sheet defines each `class`, such as "line base" or "dot new". Points are `[x, y]` in the axes'
//! units; `f64::MIN` and `f64::MAX` stand for the two ends of an axis.

mod axis;

use std::fmt::Write;

use serde::Serialize;

pub use self::axis::Axis;
use super::Tone;

/// The margins around the plot, in pixels, which hold the labels.
const LEFT: f64 = 58.0;
const RIGHT: f64 = 14.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = 38.0;

/// Rounds a position, to keep the file small.
fn tenths(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}

#[derive(Debug, Serialize)]
struct Shape {
    class: &'static str,
    path: String,
    /// Shown under the pointer.
    tip: String,
}

#[derive(Debug, Serialize)]
struct Label {
    class: &'static str,
    x: f64,
    y: f64,
    text: String,
}

/// Lines, areas and dots between two axes.
#[derive(Debug, Serialize)]
pub struct Chart {
    title: String,
    size: [f64; 2],
    shapes: Vec<Shape>,
    labels: Vec<Label>,
    /// A class, and what it stands for.
    legend: Vec<[&'static str; 2]>,
    #[serde(skip)]
    axes: [Axis; 2],
}

impl Chart {
    pub fn new(title: &str, size: [f64; 2], axes: [Axis; 2]) -> Self {
        Self {
            title: title.to_owned(),
            size,
            shapes: Vec::new(),
            labels: Vec::new(),
            legend: Vec::new(),
            axes,
        }
    }

    /// The position of a point, in pixels.
    fn at(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let [width, height] = self.size;
        [
            tenths(LEFT + self.axes[0].place(x) * (width - LEFT - RIGHT)),
            tenths(height - BOTTOM - self.axes[1].place(y) * (height - TOP - BOTTOM)),
        ]
    }

    /// Draws the grid, and names the ticks of both axes and the x axis itself.
    pub fn with_grid(
        mut self,
        x_title: &str,
        [x_name, y_name]: [&dyn Fn(f64) -> String; 2],
    ) -> Self {
        for x in self.axes[0].ticks.clone() {
            self.upright("grid", x);
            self.label("middle", [x, f64::MIN], [0.0, 15.0], x_name(x));
        }
        for y in self.axes[1].ticks.clone() {
            self.level("grid", y);
            self.label("end", [f64::MIN, y], [-6.0, 4.0], y_name(y));
        }
        let centre = (self.size[0] - LEFT - RIGHT) / 2.0;
        self.label("middle", [f64::MIN; 2], [centre, 32.0], x_title.to_owned());
        self
    }

    /// A line through `points`. The classes for areas fill it.
    pub fn path(&mut self, class: &'static str, points: impl IntoIterator<Item = [f64; 2]>) {
        let mut path = String::new();
        for (index, point) in points.into_iter().enumerate() {
            let [x, y] = self.at(point);
            let _ = write!(path, "{}{x} {y}", if index == 0 { 'M' } else { 'L' });
        }
        let tip = String::new();
        self.shapes.push(Shape { class, path, tip });
    }

    /// A horizontal line across the plot.
    pub fn level(&mut self, class: &'static str, y: f64) {
        self.path(class, [[f64::MIN, y], [f64::MAX, y]]);
    }

    /// A vertical line across the plot.
    pub fn upright(&mut self, class: &'static str, x: f64) {
        self.path(class, [[x, f64::MIN], [x, f64::MAX]]);
    }

    pub fn dot(&mut self, class: &'static str, point: [f64; 2], radius: f64, tip: String) {
        let ([x, y], r) = (self.at(point), radius);
        let path = format!("M{x} {y}m-{r} 0a{r} {r} 0 1 0 {0} 0a{r} {r} 0 1 0 -{0} 0", 2.0 * r);
        self.shapes.push(Shape { class, path, tip });
    }

    /// `class` is where the text is anchored, and `shift` is in pixels.
    pub fn label(&mut self, class: &'static str, point: [f64; 2], shift: [f64; 2], text: String) {
        let [x, y] = self.at(point);
        let (x, y) = (tenths(x + shift[0]), tenths(y + shift[1]));
        self.labels.push(Label { class, x, y, text });
    }

    /// Adds an entry to the legend.
    pub fn key(&mut self, class: &'static str, meaning: &'static str) {
        self.legend.push([class, meaning]);
    }
}

/// One row for each estimate: its interval, drawn over the zone in which it should lie.
/// Positions are in percent of the width.
#[derive(Debug, Serialize)]
pub struct Strips {
    title: &'static str,
    /// What the shaded zone is.
    zone: &'static str,
    ticks: Vec<(f64, String)>,
    rows: Vec<Strip>,
}

#[derive(Debug, Serialize)]
pub struct Strip {
    pub name: String,
    pub tone: Tone,
    pub zone: [f64; 2],
    pub interval: [f64; 2],
    pub estimate: f64,
    pub text: String,
}

impl Strips {
    /// The tables have the rest.
    const MAX_ROWS: usize = 30;

    /// `None` if there are no rows.
    pub fn new(
        [title, zone]: [&'static str; 2],
        axis: Axis,
        tick_name: fn(f64) -> String,
        rows: impl IntoIterator<Item = Strip>,
    ) -> Option<Self> {
        let place = |value: f64| tenths(axis.place(value) * 100.0);
        let placed = |row: Strip| Strip {
            zone: row.zone.map(place),
            interval: row.interval.map(place),
            estimate: place(row.estimate),
            ..row
        };
        let rows: Vec<Strip> = rows.into_iter().take(Self::MAX_ROWS).map(placed).collect();
        let ticks = axis.ticks.iter().map(|&it| (place(it), tick_name(it))).collect();
        (!rows.is_empty()).then_some(Self { title, zone, ticks, rows })
    }
}
