//! The places that hold saves, behind the [`Store`] trait.
//!
//! - `ref`: git commits on a private ref. This is the default.
//! - `hidden`: git commits that no ref points to, so that `git push --mirror` cannot export them.
//! - `folder`: plain files in `.playcal/checkpoints`, for a tree outside git or when git fails.

mod folder;
mod git;
mod saves_file;

use std::collections::HashSet;
use std::io::Read;
use std::path::PathBuf;

pub use folder::FolderStore;
pub use git::{GitStore, contents};

use super::model::{Files, Repositories, SaveRecord};
use crate::error::{Code, Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum StoreKind {
    Ref,
    Hidden,
    Folder,
}

impl StoreKind {
    /// Stores that give the same content the same id share a cache.
    pub fn cache_name(self) -> &'static str {
        match self {
            Self::Ref | Self::Hidden => "git.cache",
            Self::Folder => "folder.cache",
        }
    }
}

/// Content on its way into a store.
#[derive(Debug)]
pub enum Content {
    File(PathBuf),
    Bytes(Vec<u8>),
    /// A file that vanished after the scan.
    Gone,
}

/// Whether content is stored, or only given its id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hashing {
    AndStore,
    Only,
}

#[derive(Debug, Default)]
pub struct SavedTree {
    pub files: Files,
    /// The submodules in a git tree.
    pub repositories: Repositories,
}

pub type Consumer<'a> = dyn FnMut(usize, &mut dyn Read) -> Result<()> + 'a;

/// A store of content and of the list of saves. A caller that writes must hold the tree's lock.
pub trait Store: Sync {
    fn kind(&self) -> StoreKind;

    /// Newest first.
    fn records(&self, limit: usize) -> Result<Vec<SaveRecord>>;

    /// Replaces all records at once, and gives an id to each that has none.
    fn replace(&self, old: &[SaveRecord], new: &mut [SaveRecord]) -> Result<()>;

    /// Whether the store still has all of `record`, and will keep it as long as a new save.
    fn is_intact(&self, record: &SaveRecord) -> Result<bool>;

    /// The id of each source, or `None` for one that cannot be read.
    fn hash(&self, sources: &[Content], hashing: Hashing) -> Result<Vec<Option<String>>>;

    /// Those of `ids` that the store does not hold.
    fn missing(&self, ids: &[&str]) -> Result<HashSet<String>>;

    /// Calls `consume(index, content)` for each of `ids`. Damage may show only after the content
    /// has been consumed, so on an error the caller must discard what it got.
    fn read(&self, ids: &[&str], consume: &mut Consumer) -> Result<()>;

    /// Stores a list of files whose content is stored, and returns its id.
    fn write_tree(&self, files: &Files) -> Result<String>;

    fn read_tree(&self, record: &SaveRecord) -> Result<SavedTree>;
}

/// The error for a save whose store no longer holds `what`.
pub fn lost(record: &SaveRecord, what: &str) -> Error {
    let id = record.short_id();
    Error::new(Code::Checkpoint, format!("checkpoint {id} has lost {what}, so nothing was changed"))
        .with_hint("Use another save. git prunes the objects of hidden saves; `checkpoint.store: ref` keeps them.")
}
