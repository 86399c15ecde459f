//! Reasons to trust the gate's predictions less. None of them changes a verdict.

use std::fmt;

use crate::input::text::listed;
use crate::stats::calibration::Interval;

#[derive(Clone, Debug)]
pub enum Warning {
    /// Of the `total` levels that the panel played, no bot played `count` in the same build.
    PanelLevelsWithoutBots {
        count: usize,
        total: usize,
    },
    /// The bots played another build after the one that was judged.
    OtherBuildPlayedLater {
        judged: String,
        later: String,
    },
    /// These patterns all have runs of the judged build, and the panel played that build too.
    PooledRuns {
        patterns: Vec<String>,
    },
    SlopeNotPositive(Interval),
    /// The bots' pass rate at these levels is outside the range that the line was fitted on.
    Extrapolated {
        levels: Vec<String>,
    },
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::PanelLevelsWithoutBots { count, total } => write!(
                f,
                "no bot played {count} of the panel's {total} levels in the same game version, \
                 so those calibrate nothing"
            ),
            Self::OtherBuildPlayedLater { judged, later } => write!(
                f,
                "build {judged} was judged for its higher version, although the bots played \
                 {later} later"
            ),
            Self::PooledRuns { patterns } => write!(
                f,
                "the bot runs of {} are pooled, since all have the `game_version` that the panel \
                 played, and that hides a change; give each build a version of its own",
                listed(patterns)
            ),
            Self::SlopeNotPositive(Interval { estimate, low, high }) => write!(
                f,
                "the slope is not clearly positive ({estimate:.2}, 95% interval {low:.2} to \
                 {high:.2}), so the bots may say little about humans"
            ),
            Self::Extrapolated { levels } => write!(
                f,
                "the bots' pass rate is outside the calibrated range in {} {}, where the \
                 prediction is an extrapolation",
                if levels.len() == 1 { "level" } else { "levels" },
                listed(levels)
            ),
        }
    }
}
