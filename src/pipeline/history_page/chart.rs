//! The chart of one value over the runs of the default branch.

use crate::report::chart::{Axis, Chart};
use crate::words::short_commit;

const SIZE: [f64; 2] = [360.0, 210.0];

/// A value's history, oldest first.
pub struct Timeline<'a> {
    pub title: String,
    /// What the x axis counts, such as "run".
    pub x_title: &'a str,
    /// Each value with its commit.
    pub points: Vec<(Option<&'a str>, f64)>,
    pub budget: Option<f64>,
    /// Whether the y axis has its ticks at round numbers of KiB or MiB.
    pub is_bytes: bool,
    pub amount: &'a dyn Fn(f64) -> String,
}

impl Timeline<'_> {
    /// Point `index` is drawn at x = `index + 1`.
    pub fn chart(&self) -> Chart {
        let values = self.points.iter().map(|&(_, value)| value);
        let y_axis = Axis::of_values(values.clone().chain(self.budget), self.is_bytes);
        let mut x_axis = Axis::linear(0.5, self.points.len() as f64 + 0.5, 1.0);
        x_axis.ticks.retain(|tick| (tick - tick.round()).abs() < 1e-6);
        let title = format!("{}{}", self.title, if y_axis.is_log() { " (log scale)" } else { "" });
        let mut chart = Chart::new(&title, SIZE, [x_axis, y_axis])
            .with_grid(self.x_title, [&|x| format!("{x:.0}"), self.amount]);
        if let Some(budget) = self.budget {
            chart.level("line budget", budget);
            chart.key("budget", "budget");
        }
        let placed = (1..).map(f64::from).zip(values).map(|(x, y)| [x, y]);
        chart.path("line faint", placed.clone());
        for (position, &(commit, value)) in placed.zip(&self.points) {
            let commit = commit.map_or("saved outside git", short_commit);
            chart.dot("dot base", position, 2.2, format!("{commit}: {}", (self.amount)(value)));
        }
        chart
    }
}
