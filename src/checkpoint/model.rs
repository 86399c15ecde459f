//! What a save consists of.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, FixedOffset};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::path::RelPath;
use crate::error::{Code, Error, Result};
use crate::files::VersionedJson;

pub const VERSION: u32 = 1;
const SHORT_ID: usize = 10;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// The id of the content, or of a symlink's target, in the store that holds it.
    pub id: String,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// With its permission bits.
    File(u32),
    Symlink,
}

pub type Files = BTreeMap<RelPath, Entry>;

/// Other repositories inside the tree, each with the commit that it stands on.
pub type Repositories = BTreeMap<RelPath, Option<String>>;

/// One save.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    /// Never changes. Empty until a store has given it one.
    pub id: String,
    /// The commit that holds it now. It differs from `id` once the chain has been rewritten.
    #[serde(skip)]
    pub commit: Option<String>,
    pub tree: String,
    pub time: DateTime<FixedOffset>,
    pub message: String,
    /// The commit that was checked out.
    pub base: Option<String>,
    /// `None` for a save by playcal 0.1.0.
    pub details: Option<Details>,
}

impl Record {
    pub fn short_id(&self) -> &str {
        short(&self.id)
    }

    pub fn subject(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }

    pub fn names(&self) -> &[String] {
        self.details.as_ref().map_or(&[], |details| &details.names)
    }
}

pub fn short(id: &str) -> &str {
    id.get(..SHORT_ID).unwrap_or(id)
}

/// What a git tree cannot say.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Details {
    pub version: u32,
    /// Orders the saves of one second that are in different stores.
    pub sequence: u64,
    /// Equal for equal trees, so that an unchanged one is seen without reading the save.
    pub digest: String,
    pub names: Vec<String>,
    pub modes: Modes,
    /// Folders that hold no saved file and belong to the save all the same.
    pub folders: BTreeSet<RelPath>,
    /// What existed or was tracked, and was not saved. That it is not in the save says nothing.
    pub uncovered: BTreeSet<RelPath>,
    pub repositories: Repositories,
    /// Set when this is the undo of a restore: the files and folders that the restore created.
    pub absent: Option<BTreeSet<RelPath>>,
    pub around: Option<Effect>,
}

/// What a command changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Effect {
    pub command: String,
    /// Each file as the command left it, or `None` if it deleted it.
    pub after: BTreeMap<RelPath, Option<Entry>>,
}

/// Permission bits: the usual ones of each class, and the exceptions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Modes {
    file: u32,
    executable: u32,
    folder: u32,
    other: BTreeMap<RelPath, u32>,
}

impl Default for Modes {
    fn default() -> Self {
        Self { file: 0o644, executable: 0o755, folder: 0o755, other: BTreeMap::new() }
    }
}

pub fn is_executable(mode: u32) -> bool {
    mode & 0o100 != 0
}

impl Modes {
    pub fn of(files: &Files, folders: &BTreeMap<RelPath, u32>) -> Self {
        let files = files.iter().filter_map(|(path, entry)| match entry.kind {
            Kind::File(mode) => Some((path, mode)),
            Kind::Symlink => None,
        });
        let (executables, files) = files.partition(|&(_, mode)| is_executable(mode));
        let folders = folders.iter().map(|(path, &mode)| (path, mode)).collect();
        let mut modes = Self::default();
        for (usual, class) in [
            (&mut modes.file, files),
            (&mut modes.executable, executables),
            (&mut modes.folder, folders),
        ] {
            let class: Vec<(&RelPath, u32)> = class;
            let mut counts = BTreeMap::<u32, usize>::new();
            for &(_, mode) in &class {
                *counts.entry(mode).or_default() += 1;
            }
            let commonest = counts.into_iter().max_by_key(|&(_, count)| count);
            *usual = commonest.map_or(*usual, |(mode, _)| mode);
            let exceptions = class.into_iter().filter(|(_, mode)| mode != usual);
            (modes.other).extend(exceptions.map(|(path, mode)| (path.clone(), mode)));
        }
        modes
    }

    pub fn file(&self, path: &RelPath, executable: bool) -> u32 {
        let usual = if executable { self.executable } else { self.file };
        self.other.get(path).copied().unwrap_or(usual)
    }

    pub fn folder(&self, path: &RelPath) -> u32 {
        self.other.get(path).copied().unwrap_or(self.folder)
    }
}

/// Reads any of the checkpoints' JSON documents.
pub fn decode<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    const FORMAT: VersionedJson = VersionedJson {
        name: "checkpoint data",
        version: VERSION,
        damaged: (Code::Checkpoint, "the checkpoint data is damaged"),
    };
    FORMAT.parse(json).map_err(|error| match error.code() {
        Code::Checkpoint => {
            error.with_hint("Bring it back from a copy, or move it away to start afresh.")
        }
        _ => error,
    })
}

/// One line of JSON.
pub fn encode(document: &impl Serialize) -> Result<String> {
    serde_json::to_string(document)
        .map_err(|cause| Error::new(Code::Bug, "cannot encode a checkpoint").caused_by(cause))
}
