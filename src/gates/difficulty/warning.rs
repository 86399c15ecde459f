//! Reasons to trust the gate's predictions less. None of them changes a verdict.

use std::fmt;

use crate::input::playtest::Players;
use crate::input::text::{excerpt, listed};
use crate::job::freshness::StaleFile;
use crate::stats::Interval;

#[derive(Clone, Debug)]
pub enum Warning {
    /// Of the `total` levels that the panel played, no bot played `count` in the same build.
    PanelLevelsWithoutBots {
        count: usize,
        total: usize,
    },
    /// One of the `others` may be what this job's bots played.
    OtherBuildsNotJudged {
        judged: String,
        others: Vec<String>,
    },
    /// These patterns all have runs of the judged build, and the panel played that build too.
    PooledRuns {
        patterns: Vec<String>,
    },
    /// `levels` has the attempts that never ended at each level, the most first.
    UnfinishedAttempts {
        players: Players,
        finished: u64,
        levels: Vec<(String, u64)>,
    },
    /// Every file of the judged build is older than this job.
    NotFromThisJob(Vec<StaleFile>),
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
                 so the panel's results for those are not used"
            ),
            Self::OtherBuildsNotJudged { judged, others } => write!(
                f,
                "build {} was judged, and the bots' runs of {} were not; give this job's runs a \
                 pattern of their own at the end of `difficulty.bot`, and leave out builds that \
                 the panel never played",
                excerpt(or_unnamed(judged)),
                listed(others.iter().map(|version| or_unnamed(version)))
            ),
            Self::PooledRuns { patterns } => write!(
                f,
                "the bot runs of {} are pooled, because all have the `game_version` that the panel \
                 played; the old runs can hide a change, so give each build a version of its own",
                listed(patterns)
            ),
            Self::UnfinishedAttempts { players, finished, levels } => {
                let unfinished: u64 = levels.iter().map(|(_, attempts)| attempts).sum();
                let at_level = |(level, n): &(String, u64)| format!("{n} at level {level}");
                write!(
                    f,
                    "{unfinished} of {} {players} attempts started and never ended, and are not in \
                     the pass rates: {}",
                    finished.saturating_add(unfinished),
                    listed(levels.iter().map(at_level))
                )
            }
            Self::NotFromThisJob(files) => write!(
                f,
                "the bot runs that were judged are not from this job, so they say nothing about this \
                 change: {}",
                crate::words::listed(files, 3)
            ),
            Self::SlopeNotPositive(Interval { estimate, low, high }) => write!(
                f,
                "the levels that bots find harder are not clearly harder for people, so the \
                 predictions may mean little: the slope is not clearly positive ({estimate:.2}, \
                 95% interval {low:.2} to {high:.2})"
            ),
            Self::Extrapolated { levels } => write!(
                f,
                "at {} {}, the bots pass more or less often than at any level that the panel \
                 played, so the prediction is an extrapolation",
                if levels.len() == 1 { "level" } else { "levels" },
                listed(levels)
            ),
        }
    }
}

fn or_unnamed(version: &str) -> &str {
    if version.is_empty() { "(no version)" } else { version }
}
