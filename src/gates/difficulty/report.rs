//! The gate's result as data. It is `difficulty` in `report.json`, and all that `calibrate --json`
//! prints. The names of the fields are public.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// False when a band fails the run.
    pub ok: bool,
    pub model: Model,
    /// `None` with fewer than four calibration levels.
    pub leave_one_out: Option<LeaveOneOut>,
    /// Every level that the bots played, in natural order of version and level.
    pub levels: Vec<Level>,
    /// The build that `ci` judged. `calibrate` judges every build.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gated_version: Option<String>,
    /// Levels that have a band, and that no bot played.
    pub unplayed: Vec<String>,
    /// The number of event lines that could not be read.
    pub bad_lines: usize,
    pub warnings: Vec<String>,
    /// The fit for report.html: a bot rate, the predicted rate and the ends of its interval.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub curve: Vec<[f64; 4]>,
}

/// The fitted line: a level's human logit is `a + b * bot logit`. `tau` is the standard deviation
/// of levels about that line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Model {
    pub a: f64,
    pub b: f64,
    pub tau: f64,
    pub calibration_levels: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeaveOneOut {
    pub levels: usize,
    pub inside_interval: usize,
    pub median_abs_error: f64,
}

/// One level in one build. Rates are fractions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Level {
    pub game_version: String,
    pub level: String,
    pub bot_pass_rate: f64,
    pub bot_attempts: u64,
    /// Attempts by bots that started and never ended. They are not among `bot_attempts`.
    #[serde(default)]
    pub bot_unfinished: u64,
    /// The predicted human pass rate.
    pub predicted: f64,
    /// Its 95% interval if the bots' rate and `tau` were exact.
    pub ci: [f64; 2],
    /// The 95% interval that is judged and shown. A report of version 0.2.0 has only `ci`.
    #[serde(default)]
    pub interval: Option<[f64; 2]>,
    /// Whether the model was fitted to this level.
    pub calibration: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub human_pass_rate: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub human_attempts: Option<u64>,
    /// Whether the bots' rate lies outside those of the calibration levels.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub extrapolated: bool,
    /// The band in percent, on a level that was judged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<[f64; 2]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
}

/// The variants sort worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    TooHard,
    TooEasy,
    Inconclusive,
    OnTarget,
}

impl Verdict {
    pub fn words(self) -> &'static str {
        match self {
            Self::TooHard => "too hard",
            Self::TooEasy => "too easy",
            Self::Inconclusive => "inconclusive",
            Self::OnTarget => "on target",
        }
    }
}

impl Report {
    pub(super) fn warn(&mut self, warnings: impl IntoIterator<Item = impl ToString>) {
        self.warnings.extend(warnings.into_iter().map(|warning| warning.to_string()));
    }

    /// The levels of the build that was judged.
    pub fn gated_levels(&self) -> impl Iterator<Item = &Level> {
        let gated = self.gated_version.as_ref();
        let is_gated = move |level: &&Level| gated.is_none_or(|it| *it == level.game_version);
        self.levels.iter().filter(is_gated)
    }

    /// Whether the judged levels need their version beside their name.
    pub fn spans_builds(&self) -> bool {
        let mut versions = self.gated_levels().map(|level| &level.game_version);
        let first = versions.next();
        versions.any(|version| Some(version) != first)
    }
}

impl Level {
    pub fn name(&self, with_version: bool) -> String {
        match with_version && !self.game_version.is_empty() {
            true => format!("{} ({})", self.level, self.game_version),
            false => self.level.clone(),
        }
    }

    pub fn interval_ends(&self) -> [f64; 2] {
        self.interval.unwrap_or(self.ci)
    }

    pub fn interval_text(&self) -> String {
        let [low, high] = self.interval_ends().map(percent);
        format!("{low} to {high}")
    }

    pub fn band(&self) -> Option<String> {
        self.target.map(|[low, high]| format!("{low}% to {high}%"))
    }
}

pub fn percent(rate: f64) -> String {
    format!("{:.1}%", rate * 100.0)
}
