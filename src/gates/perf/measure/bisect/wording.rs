//! What a bisection says while it runs, and when it is done.

use std::fmt;

use super::compare::CommitComparison;
use super::search::{CommitVerdict, Doubt, Step};
use crate::error::Error;
use crate::gates::perf::percent;
use crate::words::{count, short_commit};

/// One line of progress.
pub enum Progress<'a> {
    Building(&'a str),
    Pair {
        number: usize,
        so_far: &'a CommitComparison,
    },
    Judged(&'a Step),
    /// With the last good and the first slower commit, from which a stopped search can be resumed.
    Narrowed {
        suspects: usize,
        ends: [&'a str; 2],
    },
    Confirming {
        suspect: &'a str,
        base: &'a str,
    },
    Retrying(&'a Error),
    Failed(&'a Error),
}

impl fmt::Display for Progress<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Building(commit) => write!(f, "building {}", short_commit(commit)),
            Self::Pair { number, so_far } => {
                let change = so_far.metric.change.map(percent).unwrap_or_default();
                write!(f, "  pair {number}: {} {change}", so_far.name)
            }
            Self::Judged(step) => {
                write!(f, "{} is {}", short_commit(&step.commit), step.verdict.word())
            }
            Self::Narrowed { suspects, ends: [good, bad] } => write!(
                f,
                "{suspects} commits left, about {} to go (--good {} --bad {})",
                count(suspects.next_power_of_two().ilog2() as usize, "build"),
                short_commit(good),
                short_commit(bad)
            ),
            Self::Confirming { suspect, base } => {
                write!(f, "confirming {} against {}", short_commit(suspect), short_commit(base))
            }
            Self::Retrying(error) => write!(f, "{error}; trying once more"),
            Self::Failed(error) => write!(f, "{error}; skipping this commit"),
        }
    }
}

impl CommitVerdict {
    pub fn word(self) -> &'static str {
        match self {
            Self::Same => "not slower",
            Self::Slower => "slower",
            Self::Inconclusive => "inconclusive",
            Self::Broken => "broken",
        }
    }
}

/// Such as "frame_ms went from 10.0 ms to 13.0 ms, +30.0% (95% interval +28.1% to +31.9%)".
impl fmt::Display for CommitComparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, metric, .. } = self;
        let from = metric.amount(metric.levels.base.unwrap_or_default());
        let to = metric.amount(metric.levels.new);
        write!(f, "{name} ({}) went from {from} to {to}", metric.label())?;
        if let Some((change, [low, high])) = metric.change.zip(metric.ci95) {
            let [change, low, high] = [change, low, high].map(percent);
            write!(f, ", {change} (95% interval {low} to {high})")?;
        }
        Ok(())
    }
}

/// What the user should know besides the culprit or the range.
#[derive(Clone, Debug)]
pub enum Note {
    NotSlower,
    NoSingleCommit(Doubt),
    /// The culprit is on a branch that this commit merged.
    MergedBy(String),
    /// The culprit is a merge whose branch is not slower by itself, or could not be measured.
    BranchNotSlower,
    /// The culprit is a merge, and the search of its branch ended with these commits.
    SomewhereInBranch(Vec<String>),
    /// The culprit explains only a part of the slowdown.
    MoreAfter(String),
    /// Other metrics that are slower at the bad commit.
    OtherMetrics(Vec<String>),
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotSlower => f.write_str(
                "On this machine, the bad commit is not slower than the good one. Check the two \
                 revisions. The slowdown may also need the machine or device that first showed it.",
            ),
            Self::NoSingleCommit(Doubt::Noise) => f.write_str(
                "The runs are too noisy to narrow it further. Raise `max_pairs`, make each run \
                 longer, or use a quieter machine.",
            ),
            Self::NoSingleCommit(Doubt::BrokenCommits) => f.write_str(
                "Only the last of these commits builds and runs, so they cannot be told apart. \
                 Read their changes.",
            ),
            Self::NoSingleCommit(Doubt::Gradual) => f.write_str(
                "No single commit accounts for the slowdown: it builds up over several. The \
                 measured commits show where it grows.",
            ),
            Self::MergedBy(merge) => {
                write!(f, "It came in with the merge {}.", short_commit(merge))
            }
            Self::BranchNotSlower => f.write_str(
                "It is a merge, and the merged branch alone could not be shown to be slower. The \
                 slowdown may come from the two sides together.",
            ),
            Self::SomewhereInBranch(commits) => write!(
                f,
                "It is a merge. Within the merged branch, the cause is among {}.",
                crate::words::listed(commits.iter().map(|commit| short_commit(commit)), 10)
            ),
            Self::MoreAfter(culprit) => write!(
                f,
                "This commit explains only a part of the slowdown. To find the rest, run bisect \
                 again with --good {}.",
                short_commit(culprit)
            ),
            Self::OtherMetrics(names) => write!(
                f,
                "The bad commit is also slower in {}. To follow one of those, pass --metric.",
                crate::words::listed(names, 5)
            ),
        }
    }
}
