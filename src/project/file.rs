//! One file of one revision.

use std::path::PathBuf;
use std::sync::Arc;

use crate::git::objects::ObjectId;
use crate::unity::assemblies::AssemblyId;
use crate::unity::assets::{Asset, Guid, Meta};
use crate::unity::csharp::Script;
use crate::unity::facts::{Facts, Obstacle};
use crate::unity::kind::Kind;
use crate::unity::project::Location;

/// An index into [`ProjectIndex::files`](super::ProjectIndex::files).
pub type FileId = usize;

/// Where a file's bytes are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    Blob(ObjectId),
    Disk(PathBuf),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    Submodule,
    Symlink,
}

#[derive(Clone, Debug)]
pub struct File {
    /// From the repository's root.
    pub path: Arc<str>,
    pub location: Location,
    pub facts: Facts,
    /// `None` for a file that exists only in memory.
    pub content: Option<Content>,
    pub link: Option<Link>,
    /// The assembly that owns its folder.
    pub assembly: Option<AssemblyId>,
    /// From its `.meta`. A `.meta` keeps the GUID itself when it describes no file, as for a folder.
    pub guid: Option<Guid>,
    /// The `.meta` that describes this file.
    pub meta: Option<FileId>,
    /// For a `.meta`, the file that it describes.
    pub subject: Option<FileId>,
}

impl File {
    /// A file whose assembly, GUID and `.meta` are left for the index to fill in.
    pub fn new(path: Arc<str>, location: Location, facts: Facts) -> Self {
        Self {
            path,
            location,
            facts,
            content: None,
            link: None,
            assembly: None,
            guid: None,
            meta: None,
            subject: None,
        }
    }

    pub fn script(&self) -> Option<&Script> {
        match &self.facts {
            Facts::Script(script) => Some(script),
            _ => None,
        }
    }

    pub fn asset(&self) -> Option<&Asset> {
        match &self.facts {
            Facts::Asset(asset) => Some(asset),
            _ => None,
        }
    }

    /// What it says, if it is a `.meta`.
    pub fn as_meta(&self) -> Option<&Meta> {
        match &self.facts {
            Facts::Meta(meta) => Some(meta),
            _ => None,
        }
    }

    /// What kept it from being read.
    pub fn obstacle(&self) -> Option<Obstacle> {
        match self.facts {
            Facts::Unreadable(obstacle) => Some(obstacle),
            _ => None,
        }
    }

    /// The assembly that compiles it, if it is a script that Unity compiles.
    pub fn compiled_into(&self) -> Option<AssemblyId> {
        self.assembly.filter(|_| self.location.kind == Kind::Script && self.location.imported)
    }
}
