//! One piece of damage, as a rule reports it. `judge` decides which are new and groups them.

use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use super::problem::Problem;
use crate::project::{File, FileId};
use crate::unity::assets::Guid;

#[derive(Clone, Debug)]
pub struct Damage {
    pub problem: Problem,
    /// The damaged file or folder, from the repository's root.
    pub path: Arc<str>,
    pub line: Option<u32>,
    /// The other files that are involved.
    pub related: Vec<Arc<str>>,
    pub age: Age,
    pub cause: Cause,
    pub fix: Option<Fix>,
}

/// Whether the change did the damage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Age {
    New,
    Old,
    /// Old if the base has damage of the same kind with the same identity.
    OldIfInBase(Identity),
}

/// Recognises the same damage in two revisions. It holds no line, and no path of the head, so that
/// damage stays old when its file is edited or moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Identity {
    /// The damaged file as the base has it, unless the damage belongs to no single file.
    base_file: Option<FileId>,
    /// A hash of what tells this damage from other damage of its kind in that file.
    detail: u64,
}

impl Age {
    pub fn by_identity(base_file: Option<FileId>, detail: impl Hash) -> Self {
        Self::OldIfInBase(Identity {
            base_file,
            detail: rustc_hash::FxBuildHasher.hash_one(detail),
        })
    }
}

/// Damage with the same cause becomes one finding.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    /// Something happened to the asset with this GUID. That can cause damage of several kinds.
    Asset(Guid),
    /// A path or a name. It joins only damage of one kind.
    Named(Arc<str>),
}

/// A repair that `--fix` can make in the working tree.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Fix {
    /// Give the file `head` the GUID that it had as the file `base`.
    RestoreGuid {
        base: FileId,
        head: FileId,
    },
    /// Write a `.meta` with a new GUID for this file or folder.
    WriteMeta {
        path: Arc<str>,
        is_folder: bool,
    },
    RenameMeta {
        from: Arc<str>,
        to: String,
    },
    RemoveMeta(Arc<str>),
}

impl Damage {
    /// Damage whose cause is `path` itself, until [`Self::caused_by`] says otherwise.
    pub fn new(problem: Problem, path: &Arc<str>, age: Age) -> Self {
        let cause = Cause::Named(Arc::clone(path));
        let path = Arc::clone(path);
        Self { problem, path, line: None, related: Vec::new(), age, cause, fix: None }
    }

    pub fn at_line(self, line: u32) -> Self {
        Self { line: Some(line), ..self }
    }

    pub fn caused_by(self, cause: Cause) -> Self {
        Self { cause, ..self }
    }

    pub fn with_fix(self, fix: Option<Fix>) -> Self {
        Self { fix, ..self }
    }

    pub fn involving<'a>(mut self, files: impl IntoIterator<Item = &'a File>) -> Self {
        self.related.extend(files.into_iter().map(|file| Arc::clone(&file.path)));
        self
    }
}
