//! What the results gate tells the reader besides its verdicts.

use std::fmt;
use std::time::Duration;

use super::history::Miss;
use crate::affected::Mode;
use crate::affected::shards::Saving;
use crate::error::Error;
use crate::input::log::Diagnosis;
use crate::job::freshness::StaleWarning;
use crate::words::{count, listed, short_commit, spoken};

/// Trouble that changes no verdict.
#[derive(Debug)]
pub enum Warning {
    /// A file that `tests.results` matches is XML of another kind.
    NotResults {
        file: String,
    },
    Stale(StaleWarning),
    /// These fixtures have no results, although their assemblies were meant to run whole.
    AbsentFixtures(Vec<String>),
    LogNotRead(Error),
    /// All results are there, and yet a log shows that a start of Unity failed.
    LogShowsFailure {
        log: String,
        diagnosis: Diagnosis,
    },
    /// These entries of `tests.quarantine` match no test.
    UnusedQuarantine(Vec<String>),
    /// Recent runs of the default branch had failures that selection would have missed.
    EarlierMisses(Vec<Miss>),
    /// A test flipped on the default branch, and the commits since `base` could not be analysed.
    NotAudited {
        base: String,
        error: Error,
    },
    HistoryNotRead(Error),
    HistoryNotUpdated(Error),
    /// A warning of the checkpoint around `tests.command`, in the checkpoint's words.
    Checkpoint(String),
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotResults { file } => {
                write!(f, "{file} is XML but holds no test results, so it was ignored.")
            }
            Self::Stale(warning) => warning.fmt(f),
            Self::AbsentFixtures(names) => write!(
                f,
                "{} should have run and left no results: {}. Look for a -testFilter or -testCategory in Unity's command line, and put categories that you leave out in `tests.categories`.",
                count(names.len(), "fixture"),
                listed(names, 20)
            ),
            Self::LogNotRead(error) => write!(f, "A log could not be read: {}.", error.describe()),
            Self::LogShowsFailure { log, diagnosis } => {
                write!(f, "No test result is missing, but {log} shows that {diagnosis}.")
            }
            Self::UnusedQuarantine(names) => write!(
                f,
                "`tests.quarantine` lists tests that did not run: {}. Correct the names, or remove the entries.",
                listed(names, 5)
            ),
            Self::EarlierMisses(misses) => write!(
                f,
                "On the default branch, selection recently missed a test that then failed: {}. Unless it is flaky, name what it depends on in `affected.rules`.",
                listed(
                    misses.iter().map(|it| format!(
                        "{} (at {})",
                        it.test,
                        short_commit(&it.commit)
                    )),
                    3
                )
            ),
            Self::NotAudited { base, error } => write!(
                f,
                "A test's result has changed since {}, and it is not known whether the commits since then affect it: {}.",
                short_commit(base),
                error.describe()
            ),
            Self::HistoryNotRead(error) => write_history_error(f, "was not read", error),
            Self::HistoryNotUpdated(error) => write_history_error(f, "was not updated", error),
            Self::Checkpoint(text) => f.write_str(text),
        }
    }
}

fn write_history_error(f: &mut fmt::Formatter<'_>, what: &str, error: &Error) -> fmt::Result {
    let code = error.code().name();
    write!(f, "The test history {what} ({code}): {}. {}", error.describe(), error.hint())
}

/// A sentence that follows the counts of tests.
#[derive(Debug)]
pub enum Note {
    /// A dry run outside CI judges the files that happen to be there, so it shows how old they are.
    FileAge {
        file: String,
        age: Duration,
    },
    /// `what` went wrong in a start of the command, which was then repeated.
    StartedAgain {
        mode: Mode,
        what: String,
    },
    /// `what` went wrong in a retry of failed tests.
    RetryBroke {
        mode: Mode,
        what: String,
    },
    RanOnlyToCompile,
    TimeSaved(Saving),
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FileAge { file, age } => write!(f, "{file} is {} old.", spoken(*age)),
            Self::StartedAgain { mode, what } => write!(f, "{mode} was started again, because {what}."),
            Self::RetryBroke { mode, what } => {
                write!(f, "The retry of the failed {mode} tests gave no verdict, because {what}.")
            }
            Self::RanOnlyToCompile => f.write_str(
                "The change affects no test; Unity ran its smallest test assembly only to compile the scripts.",
            ),
            Self::TimeSaved(saving) => {
                let time = spoken(Duration::try_from_secs_f64(saving.seconds).unwrap_or_default());
                write!(f, "Selection saved about {time} of Unity time, by leaving out {}", count(saving.tests, "test method"))?;
                match saving.starts {
                    0 => f.write_str("."),
                    starts => write!(f, " and {} of Unity.", count(starts, "start")),
                }
            }
        }
    }
}
