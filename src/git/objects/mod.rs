//! Commits, trees and blobs, with no checkout. git2 reads them where it can, and the git program
//! where it cannot: reftable, SHA-256 and objects that a partial clone lacks.

mod library;
mod plumbing;
mod status;

use std::fmt;

pub use plumbing::diff;
pub use status::uncommitted;

use super::Git;
use crate::error::Result;
use library::Library;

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    File,
    Symlink,
    Submodule,
}

impl Kind {
    fn from_mode(mode: u32) -> Option<Self> {
        match mode & 0o170_000 {
            0o100_000 => Some(Self::File),
            0o120_000 => Some(Self::Symlink),
            0o160_000 => Some(Self::Submodule),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Object {
    pub id: ObjectId,
    pub kind: Kind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// From the repository's root. Bytes that are not UTF-8 are replaced.
    pub path: String,
    pub object: Object,
}

/// A path that differs between two commits. A move is a deletion and an addition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Delta {
    pub path: String,
    pub old: Option<Object>,
    pub new: Option<Object>,
}

/// Whether objects that a partial clone lacks may be fetched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Network {
    Allowed,
    Forbidden,
}

pub struct Objects {
    git: Git,
    library: Option<Library>,
    network: Network,
}

impl Objects {
    pub fn open(git: &Git, network: Network) -> Self {
        Self { git: git.clone(), library: Library::open(git.root()), network }
    }

    /// Every file of the commit with the full id `commit`, in git's order.
    pub fn files(&self, commit: &str) -> Result<Vec<Entry>> {
        let quick = self.library.as_ref().and_then(|library| library.files(commit));
        quick.map_or_else(|| plumbing::files(&self.git, self.network, commit), Ok)
    }

    /// Up to `count` commits from `head` along first parents, newest first, each with that parent.
    pub fn first_parents(&self, head: &str, count: usize) -> Result<Vec<(String, String)>> {
        plumbing::first_parents(&self.git, self.network, head, count)
    }

    /// Calls `scan(index, content)` for each blob, in parallel. `None` for a blob that cannot be had.
    pub fn scan<T: Send>(
        &self,
        ids: &[ObjectId],
        scan: impl Fn(usize, &[u8]) -> T + Sync,
    ) -> Result<Vec<Option<T>>> {
        let mut results = self.scan_present(ids, &scan)?;
        let absent: Vec<usize> = (0..ids.len()).filter(|&index| results[index].is_none()).collect();
        let absent_ids: Vec<ObjectId> = absent.iter().map(|&index| ids[index]).collect();
        if !absent.is_empty()
            && self.network == Network::Allowed
            && plumbing::fetch(&self.git, &absent_ids)?
        {
            let fetched = self
                .scan_present(&absent_ids, &|index, content: &[u8]| scan(absent[index], content))?;
            for (&index, result) in absent.iter().zip(fetched) {
                results[index] = result;
            }
        }
        Ok(results)
    }

    fn scan_present<T: Send>(
        &self,
        ids: &[ObjectId],
        scan: &(dyn Fn(usize, &[u8]) -> T + Sync),
    ) -> Result<Vec<Option<T>>> {
        match &self.library {
            Some(library) => Ok(library.scan(ids, scan)),
            None => plumbing::scan(&self.git, ids, scan),
        }
    }
}
