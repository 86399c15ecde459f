//! The three places that hold saves, behind one interface.

mod folder;
mod git;
mod ledger;

use std::collections::HashSet;
use std::io::Read;
use std::path::PathBuf;

pub use folder::FolderStore;
pub use git::{GitStore, contents};

use super::model::{Files, Record, Repositories};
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
pub enum Source {
    File(PathBuf),
    Bytes(Vec<u8>),
    Gone,
}

/// Whether content is stored, or only given its id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    Yes,
    No,
}

#[derive(Debug, Default)]
pub struct Contents {
    pub files: Files,
    /// The submodules in a git tree.
    pub repositories: Repositories,
}

pub type Consumer<'a> = dyn FnMut(usize, &mut dyn Read) -> Result<()> + 'a;

/// Whoever writes holds the tree's lock.
pub trait Store: Sync {
    fn kind(&self) -> StoreKind;

    /// Newest first.
    fn records(&self, limit: usize) -> Result<Vec<Record>>;

    /// Replaces all records at once, and gives an id to each that has none.
    fn replace(&self, old: &[Record], new: &mut [Record]) -> Result<()>;

    /// Whether `record` can be relied on in place of a new save of the same files.
    fn is_sound(&self, record: &Record) -> Result<bool>;

    /// The id of each source, or `None` for one that cannot be read.
    fn hash(&self, sources: &[Source], keep: Keep) -> Result<Vec<Option<String>>>;

    /// Those of `ids` that the store does not hold.
    fn missing(&self, ids: &[&str]) -> Result<HashSet<String>>;

    /// Gives `consume` each place in `ids` and its content. What it got before an error is void.
    fn read(&self, ids: &[&str], consume: &mut Consumer) -> Result<()>;

    /// Stores a list of files whose content is stored, and returns its id.
    fn write_tree(&self, files: &Files) -> Result<String>;

    fn read_tree(&self, record: &Record) -> Result<Contents>;
}

/// The error for a save whose store no longer holds `what`.
pub fn lost(record: &Record, what: &str) -> Error {
    let id = record.short_id();
    Error::new(Code::Checkpoint, format!("checkpoint {id} has lost {what}, so nothing was changed"))
        .with_hint("Use another save. git prunes the objects of hidden saves; `checkpoint.store: ref` keeps them.")
}
