//! What a check tells the reader besides its verdicts, and the words for it.

use std::fmt;

use super::report::CheckReport;
use super::wording::{list, percent, yaml_string};
use crate::words::{count, listed};

/// A warning spells out at most this many renames.
const LISTED_RENAMES: usize = 10;

/// Something that was assumed or left out, or that may explain a verdict. It is shown below the
/// check's table.
pub enum Note {
    NewMetrics(Vec<String>),
    AssumedNoise {
        percent: f64,
    },
    BaselineOutliers {
        runs: usize,
        metrics: Vec<String>,
    },
    ImplausibleBaseline {
        runs: usize,
    },
    TooShortForHitches {
        metrics: Vec<String>,
        least: usize,
    },
    OtherBuild(Vec<BuildDifference>),
    /// So many times all rose by about the fraction `change`.
    LooksLikeTheMachine {
        times: usize,
        change: f64,
        has_counts: bool,
    },
    /// The controls took longer than in the baseline by the fraction `change`.
    Corrected {
        controls: Vec<String>,
        change: f64,
    },
    BaselineLacksControl(Vec<String>),
}

/// One way in which the new runs' build differs from the baseline's.
pub struct BuildDifference {
    pub what: &'static str,
    pub old: String,
    pub new: String,
}

/// Something that the team should put right.
pub enum Warning {
    OtherDevice {
        runs: usize,
        key: String,
    },
    OtherUnit(Vec<String>),
    OtherColumn {
        metrics: Vec<String>,
        old: String,
        new: String,
    },
    Implausible {
        run: String,
        flaw: Flaw,
        metrics: Vec<String>,
    },
    /// `ci` added these broken runs to the history.
    RecordedImplausible(Vec<String>),
    MostRunsLack(Vec<String>),
    NewOutliers {
        runs: Vec<String>,
        metrics: Vec<String>,
    },
    LooksLikeScenes(Vec<String>),
    /// Old and new names.
    MaybeRenamed(Vec<(String, String)>),
    NoControl(Vec<String>),
    NoMarkers,
    UnknownAccept(Vec<String>),
}

/// What is wrong with one metric's samples in one run.
#[derive(Clone, Copy, Debug)]
pub enum Flaw {
    CutShort {
        samples: usize,
        usual: usize,
    },
    TimerStopped,
    /// The times are smaller than usual by this factor.
    OtherUnit {
        factor: f64,
    },
}

impl CheckReport {
    pub(super) fn note(&mut self, note: Note) {
        self.notes.push(note.to_string());
    }

    pub(super) fn warn(&mut self, warning: Warning) {
        self.warnings.push(warning.to_string());
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NewMetrics(names) => write!(f, "New, with no baseline yet: {}.", list(names)),
            Self::AssumedNoise { percent } => write!(
                f,
                "One run of each build cannot show the noise between runs, so {percent}% was assumed."
            ),
            Self::BaselineOutliers { runs, metrics } => write!(
                f,
                "The baseline of {} leaves out {}, far from the rest: perhaps a cold start or another kind of machine.",
                list(metrics),
                count(*runs, "outlying baseline run")
            ),
            Self::ImplausibleBaseline { runs } => write!(
                f,
                "The baseline leaves out {} that looked broken: cut short, or with a timer that did not work.",
                count(*runs, "recent run")
            ),
            Self::TooShortForHitches { metrics, least } => write!(
                f,
                "Hitches are not judged for {}: that takes runs of at least {least} frames.",
                list(metrics)
            ),
            Self::OtherBuild(differences) => {
                let each = differences
                    .iter()
                    .map(|it| format!("the {} changed from {} to {}", it.what, it.old, it.new));
                write!(
                    f,
                    "Since the baseline, {}. The runs are compared all the same.",
                    listed(each, usize::MAX)
                )
            }
            Self::LooksLikeTheMachine { times, change, has_counts } => write!(
                f,
                "This looks like a slower machine rather than a slower game: all {times} times moved by about {}{}. Run the job again, give the check a `control`, or use `measure`.",
                percent(*change),
                if *has_counts { ", while the counts stayed the same" } else { "" }
            ),
            Self::Corrected { controls, change } => write!(
                f,
                "The control, {}, shows a change of {} in this machine's times. The baseline is corrected for that, as far as its own runs follow the control.",
                list(controls),
                percent(*change)
            ),
            Self::BaselineLacksControl(controls) => write!(
                f,
                "The baseline does not have the control {} yet, so nothing is corrected for the machine.",
                list(controls)
            ),
        }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::OtherDevice { runs, key } => write!(
                f,
                "left out {} from another device or build than `{key}`; give each its own check, or set `key`",
                count(*runs, "new run")
            ),
            Self::OtherUnit(names) => write!(
                f,
                "the baseline has {} in another unit; correct the recorder, or start a new baseline by changing the check's `key`",
                list(names)
            ),
            Self::OtherColumn { metrics, old, new } => write!(
                f,
                "the baseline measures {} in the column `{old}` and the new runs in `{new}`, which may explain some of the change",
                list(metrics)
            ),
            Self::Implausible { run, flaw, metrics } => {
                let metrics = list(metrics);
                match flaw {
                    Flaw::CutShort { samples, usual } => write!(
                        f,
                        "{run} is much shorter than usual, with {} of {metrics} instead of {usual}; check whether the game crashed or quit early",
                        count(*samples, "sample")
                    ),
                    Flaw::TimerStopped => write!(
                        f,
                        "in {run}, most samples of {metrics} are zero or less, unlike the baseline's; check whether the timer still works in this build"
                    ),
                    Flaw::OtherUnit { factor } => write!(
                        f,
                        "in {run}, the times of {metrics} are about {factor:.0} times smaller than the baseline's; check whether they are seconds instead of milliseconds"
                    ),
                }
            }
            Self::RecordedImplausible(runs) => write!(
                f,
                "{} went into the history, but will stay out of the baseline unless most of the next jobs look the same",
                list(runs)
            ),
            Self::MostRunsLack(names) => write!(
                f,
                "most of the new runs lack {}, which the baseline's runs have; check why it was not recorded",
                list(names)
            ),
            Self::NewOutliers { runs, metrics } => write!(
                f,
                "the verdict on {} leaves out {}, far from the other new runs",
                list(metrics),
                list(runs)
            ),
            Self::LooksLikeScenes(names) => write!(
                f,
                "the files {} look like different scenes, but are judged as runs of one; set `split: file` to judge each by itself",
                list(names)
            ),
            Self::MaybeRenamed(renames) => {
                let entry = |(old, new): &(String, String)| {
                    format!("{}: {}", yaml_string(old), yaml_string(new))
                };
                write!(
                    f,
                    "a metric appeared just as a similar one vanished, so the two were compared; if it was renamed, keep its history by adding `renamed: {{ {} }}` to the check",
                    listed(renames.iter().map(entry), LISTED_RENAMES)
                )
            }
            Self::NoControl(controls) => write!(
                f,
                "nothing is corrected for the machine, because the new runs have no positive samples of the control {}",
                list(controls)
            ),
            Self::NoMarkers => f.write_str("no metric of the new runs matches `markers`"),
            Self::UnknownAccept(names) => {
                write!(f, "`accept` names {}, which this check does not judge", list(names))
            }
        }
    }
}
