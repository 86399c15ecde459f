//! What a save consists of. These types are also its stored format, version 1.
//!
//! A [`SaveRecord`] names a tree of [`Files`] in its store. [`Details`] has what such a tree cannot hold.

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
pub struct SavedFile {
    /// The id of the content, or of a symlink's target, in the store that holds it.
    pub id: String,
    pub kind: FileKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FileKind {
    /// With its permission bits.
    File(u32),
    Symlink,
}

pub type Files = BTreeMap<RelPath, SavedFile>;

/// Other repositories inside the tree, each with the commit that it stands on.
pub type Repositories = BTreeMap<RelPath, Option<String>>;

/// One save.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SaveRecord {
    /// Never changes. Empty until a store has given it one.
    pub id: String,
    /// The commit that holds the save. At first it equals `id`. Dropping an older save rewrites
    /// the commits after it, and then the two differ.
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

impl SaveRecord {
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

/// What a restore needs to know, and a git tree cannot hold.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Details {
    pub version: u32,
    /// Orders the saves of one second that are in different stores.
    pub sequence: u64,
    /// A hash of the whole snapshot. It shows that a tree is unchanged without reading the save.
    pub digest: String,
    pub names: Vec<String>,
    pub modes: Modes,
    /// Folders with no saved file in them. Git has no empty folders, but Unity needs those that
    /// have a `.meta`.
    pub folders: BTreeSet<RelPath>,
    /// Paths that existed but were not saved, such as ignored files. A restore leaves them alone,
    /// although the save does not hold them.
    pub uncovered: BTreeSet<RelPath>,
    pub repositories: Repositories,
    /// Set only when this save is the undo of a restore. It lists the files and folders that the
    /// restore created, which the undo removes even if git ignores them.
    pub absent: Option<BTreeSet<RelPath>>,
    /// With `absent`: the id of the save that was restored. playcal-ci 0.2.0 did not store it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undoes: Option<String>,
    /// For a save that was made before a command, as by `save --around`: what that command changed.
    #[serde(rename = "around")]
    pub command_effect: Option<CommandEffect>,
}

/// What a command changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CommandEffect {
    pub command: String,
    /// Each file as the command left it, or `None` if it deleted it.
    pub after: BTreeMap<RelPath, Option<SavedFile>>,
}

/// Permission bits. Nearly all files share one mode, so the commonest mode of plain files, of
/// executables and of folders is stored once, and only the exceptions are listed by path.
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
            FileKind::File(mode) => Some((path, mode)),
            FileKind::Symlink => None,
        });
        let (executables, files) = files.partition(|&(_, mode)| is_executable(mode));
        let folders = folders.iter().map(|(path, &mode)| (path, mode)).collect();
        let mut modes = Self::default();
        modes.file = modes.list_exceptions(files).unwrap_or(modes.file);
        modes.executable = modes.list_exceptions(executables).unwrap_or(modes.executable);
        modes.folder = modes.list_exceptions(folders).unwrap_or(modes.folder);
        modes
    }

    /// Returns the commonest mode of `paths`, and lists those that have another one.
    fn list_exceptions(&mut self, paths: Vec<(&RelPath, u32)>) -> Option<u32> {
        let mut counts = BTreeMap::<u32, usize>::new();
        for &(_, mode) in &paths {
            *counts.entry(mode).or_default() += 1;
        }
        let (commonest, _) = counts.into_iter().max_by_key(|&(_, count)| count)?;
        let exceptions = paths.into_iter().filter(|&(_, mode)| mode != commonest);
        self.other.extend(exceptions.map(|(path, mode)| (path.clone(), mode)));
        Some(commonest)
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
