//! The result of a check, as `integrity --json` and `report.json` give it.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::config::DamageKind;
use crate::unity::facts::Obstacle;
use crate::words::{count, listed};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    /// Whether no finding is an error.
    pub ok: bool,
    /// Errors first.
    pub findings: Vec<DamageFinding>,
    /// How many findings the base has too. They are not listed.
    pub standing: usize,
    /// The files that could not be read.
    pub not_checked: Vec<String>,
    /// Sentences on why those were not read, and on anything else that limits the check.
    pub notes: Vec<String>,
    /// Those of `notes` whose files have no bearing on the change. The comment leaves them out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unrelated_notes: Vec<String>,
}

/// One cause of damage, however many files it breaks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DamageFinding {
    pub kind: DamageKind,
    pub level: Level,
    /// The damaged file, from the repository's root. Of several, the first.
    pub path: String,
    pub line: Option<u32>,
    pub message: String,
    pub repair: String,
    /// The other damaged files, and the files that the damage comes from.
    pub related: Vec<String>,
    /// Those of `related` that the head no longer has, so that a reader cannot open them.
    #[serde(skip)]
    pub gone: Vec<String>,
}

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Error,
    Warning,
}

impl Report {
    pub fn count(&self, level: Level) -> usize {
        self.findings.iter().filter(|finding| finding.level == level).count()
    }
}

/// Why a file was not checked, or not in full.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unchecked {
    LfsPointer,
    Binary,
    Missing,
    TooLarge,
    AbsentSubmodule,
    EncodedGuid,
    /// The base's copy could not be read, so the file's damage counts as old.
    BaseUnreadable,
    NestedTooDeeply,
}

impl From<Obstacle> for Unchecked {
    fn from(obstacle: Obstacle) -> Self {
        match obstacle {
            Obstacle::LfsPointer => Self::LfsPointer,
            Obstacle::Binary => Self::Binary,
            Obstacle::Missing => Self::Missing,
            Obstacle::TooLarge => Self::TooLarge,
        }
    }
}

/// Something that limits what the check can say.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Note {
    Files(Unchecked, Vec<String>),
    NoMetas,
    ProjectMoved,
    /// `Library/PackageCache` lacks these packages, or has other versions of them.
    StalePackageCache(Vec<String>),
    /// Why there is no base to compare with.
    NoBase(String),
    /// The error that stopped the check.
    CheckFailed(String),
}

impl Note {
    /// One note for each reason.
    pub fn of_files(files: impl IntoIterator<Item = (Unchecked, String)>) -> Vec<Self> {
        let mut by_reason: BTreeMap<Unchecked, Vec<String>> = BTreeMap::new();
        for (reason, path) in files {
            by_reason.entry(reason).or_default().push(path);
        }
        by_reason.into_iter().map(|(reason, paths)| Self::Files(reason, paths)).collect()
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MAX_NAMED: usize = 3;
        match self {
            Self::Files(reason, paths) => {
                let (files, names) = (count(paths.len(), "file"), listed(paths, MAX_NAMED));
                let why = match reason {
                    Unchecked::LfsPointer => "stored in Git LFS and not fetched",
                    Unchecked::Binary => "in a binary format",
                    Unchecked::Missing => "missing from this clone",
                    Unchecked::TooLarge => "too large to read",
                    Unchecked::EncodedGuid => "with an encoded GUID",
                    Unchecked::NestedTooDeeply => "with prefabs nested too deeply to follow",
                    Unchecked::AbsentSubmodule => {
                        return write!(f, "Not checked for damage: the absent submodule {names}.");
                    }
                    Unchecked::BaseUnreadable => {
                        return write!(f, "Damage in {names} counts as old, because the base's copy could not be read.");
                    }
                };
                write!(f, "Not checked for damage: {files} {why} ({names}).")
            }
            Self::ProjectMoved => f.write_str("The change moves the whole project, so all damage counts as old."),
            Self::NoMetas => f.write_str(
                "The project has no .meta files in git, so its references were not checked. Commit them, or each machine invents its own GUIDs.",
            ),
            Self::StalePackageCache(packages) => write!(
                f,
                "Library/PackageCache lacks the project's version of {}, so GUIDs that were never committed were not looked for.",
                listed(packages, MAX_NAMED)
            ),
            Self::NoBase(why) => write!(f, "New damage cannot be told from old, because there is no base to compare with: {why}."),
            Self::CheckFailed(why) => write!(f, "The project was not checked for damage: {why}."),
        }
    }
}
