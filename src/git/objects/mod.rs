//! Reading and writing commits, trees and blobs, byte for byte and with no checkout.
//!
//! Start with [`Objects::open`]. Its methods are in `read.rs`, `write.rs` and `commit.rs`. They
//! use git's plumbing commands, which run no filter or hook and work in every kind of repository.
//!
//! Test selection reads every file of a commit, so [`Objects::files`] and [`Objects::scan`] try the
//! much faster libraries first (`library.rs`). git2 cannot open a repository that uses reftable or
//! SHA-256, and those fall back to the git program.

mod attributes;
mod commit;
mod delta;
mod library;
mod packs;
mod pipe;
mod read;
mod status;
mod write;

use std::cell::OnceCell;
use std::fmt;

pub use commit::Commit;
pub use read::diff;
pub use status::uncommitted;

pub use super::Network;
use super::{Git, Invocation};
use library::Library;

/// The objects of one repository. Opening is cheap, and each thread opens its own.
pub struct Objects {
    git: Git,
    network: Network,
    library: OnceCell<Option<Library>>,
}

impl Objects {
    pub fn open(git: &Git, network: Network) -> Self {
        Self { git: git.clone(), network, library: OnceCell::new() }
    }

    /// git2's view of the repository, if git2 can open it.
    fn library(&self) -> Option<&Library> {
        self.library.get_or_init(|| Library::open(self.git.root())).as_ref()
    }

    /// A git command that sees objects as they are stored, whatever `git replace` says, and that
    /// answers each line of its input at once.
    fn command(&self, args: &[&str]) -> Invocation {
        let command = self.git.command(args).network(self.network);
        command.env("GIT_NO_REPLACE_OBJECTS", "1").env("GIT_FLUSH", "1")
    }
}

/// Whether `text` is a whole SHA-1 or SHA-256 id.
pub fn is_full_id(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|digit| digit.is_ascii_hexdigit())
}

/// A SHA-1 or SHA-256 id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId {
    bytes: [u8; 32],
    length: u8,
}

impl ObjectId {
    fn from_bytes(raw: &[u8]) -> Option<Self> {
        let mut bytes = [0; 32];
        bytes.get_mut(..raw.len())?.copy_from_slice(raw);
        Some(Self { bytes, length: u8::try_from(raw.len()).ok()? })
    }

    fn from_hex(text: &[u8]) -> Option<Self> {
        Self::from_bytes(&hex::decode(text).ok()?)
    }

    fn as_bytes(&self) -> &[u8] {
        &self.bytes[..usize::from(self.length)]
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.as_bytes()))
    }
}

/// The modes that git gives to the files of a tree.
pub mod mode {
    pub const FILE: u32 = 0o100_644;
    pub const EXECUTABLE: u32 = 0o100_755;
    pub const SYMLINK: u32 = 0o120_000;
    pub const SUBMODULE: u32 = 0o160_000;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    File,
    Symlink,
    Submodule,
}

impl Kind {
    /// `None` for a folder, and for the mode 0 that stands for an absent file in a diff.
    fn from_mode(mode: u32) -> Option<Self> {
        match mode & 0o170_000 {
            0o100_000 => Some(Self::File),
            mode::SYMLINK => Some(Self::Symlink),
            mode::SUBMODULE => Some(Self::Submodule),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Object {
    pub id: ObjectId,
    pub kind: Kind,
}

/// A file of a commit, for code that analyses it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// From the repository's root. Bytes that are not UTF-8 are replaced.
    pub path: String,
    pub object: Object,
}

/// A file of a tree exactly as git stores it, for code that has to write it back.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TreeEntry {
    pub path: Vec<u8>,
    /// One of the constants in [`mode`].
    pub mode: u32,
    pub id: String,
}

/// What became of one blob in [`Objects::scan_up_to`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scanned<T> {
    Read(T),
    TooLarge,
    Missing,
}

/// A path that differs between two commits. A move is a deletion and an addition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Delta {
    pub path: String,
    pub old: Option<Object>,
    pub new: Option<Object>,
}
