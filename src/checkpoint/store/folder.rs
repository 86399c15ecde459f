//! Saves in a folder, each content once, in a file named by its SHA-256.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use super::saves_file::{MAX_BYTES, SavesFile};
use super::{Consumer, Content, Hashing, SavedTree, Store, StoreKind};
use crate::checkpoint::disk::{Folders, Node};
use crate::checkpoint::model::{self, Files, SaveRecord};
use crate::checkpoint::own_folder;
use crate::checkpoint::path::RelPath;
use crate::error::{Code, Error, Result};

const NAME: &str = "checkpoints";

#[derive(Debug)]
pub struct FolderStore {
    root: PathBuf,
    folder: PathBuf,
}

impl FolderStore {
    pub fn new(root: &Path) -> Self {
        Self { root: root.to_owned(), folder: own_folder::path(root, NAME) }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Makes the store's folder, hidden from git.
    pub fn make(&self) -> Result<()> {
        own_folder::make(&self.root, NAME).map(drop)
    }

    fn saves_file(&self) -> SavesFile {
        SavesFile(self.folder.join("saves.json"))
    }

    /// The path of the object `id`. The id may come from a damaged file, so it is checked first.
    fn object(id: &str) -> Option<RelPath> {
        let is_hash = id.len() == 64 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_hash.then(|| RelPath::new(format!("objects/{}/{}", &id[..2], &id[2..])).ok())?
    }

    fn existing_object(&self, id: &str) -> Option<PathBuf> {
        let place = Self::object(id)?.on(&self.folder);
        matches!(Node::at(&place), Node::Saveable(model::FileKind::File(_), _)).then_some(place)
    }

    /// Stores `content` and returns its id. It is hashed while it is copied, so the id fits the
    /// copy even if another program changes the source meanwhile.
    fn put(&self, content: &mut dyn Read) -> io::Result<String> {
        let mut copy = tempfile::Builder::new().suffix(".tmp").tempfile_in(&self.folder)?;
        let mut content = HashingReader::new(content);
        io::copy(&mut content, &mut copy)?;
        let id = content.finish()?;
        let object = Self::object(&id).ok_or(io::ErrorKind::InvalidData)?;
        // An existing object is overwritten, which repairs it if it was damaged.
        copy.persist(Folders::new(&self.folder).above(&object)?)?;
        Ok(id)
    }

    fn hash_one(&self, source: &Content, hashing: Hashing) -> Result<Option<String>> {
        let mut content: Box<dyn Read> = match source {
            Content::File(path) => match File::open(path) {
                Ok(file) => Box::new(file),
                Err(_) => return Ok(None),
            },
            Content::Bytes(bytes) => Box::new(bytes.as_slice()),
            Content::Gone => return Ok(None),
        };
        if hashing == Hashing::Only {
            return Ok(HashingReader::new(content).finish().ok());
        }
        let id = self.put(&mut content);
        Ok(Some(id.map_err(|cause| Error::write(&self.folder, cause))?))
    }

    /// Removes what none of `records` needs, and what a killed save left.
    fn remove_unused(&self, records: &[SaveRecord]) -> Result<()> {
        let mut needed = HashSet::new();
        for record in records {
            needed.insert(record.tree.clone());
            needed.extend(self.read_tree(record)?.files.into_values().map(|it| it.id));
        }
        let entries = WalkDir::new(&self.folder).into_iter().flatten();
        for entry in entries.filter(|entry| entry.file_type().is_file()) {
            let path = RelPath::below(&self.folder, entry.path());
            let path = path.map(String::from).unwrap_or_default();
            let is_unused = match path.strip_prefix("objects/") {
                Some(id) => !needed.contains(&id.replace('/', "")),
                None => entry.depth() == 1 && path.ends_with(".tmp"),
            };
            if is_unused {
                // What stays is removed next time.
                let _ = fs::remove_file(entry.path());
            }
        }
        Ok(())
    }
}

impl Store for FolderStore {
    fn kind(&self) -> StoreKind {
        StoreKind::Folder
    }

    fn records(&self, limit: usize) -> Result<Vec<SaveRecord>> {
        self.saves_file().read(limit)
    }

    fn replace(&self, old: &[SaveRecord], new: &mut [SaveRecord]) -> Result<()> {
        self.make()?;
        for record in new.iter_mut().filter(|record| record.id.is_empty()) {
            record.id = hex::encode(Sha256::digest(model::encode(record)?));
        }
        self.saves_file().write(new)?;
        let kept: HashSet<&str> = new.iter().map(|record| record.id.as_str()).collect();
        if old.iter().any(|record| !kept.contains(record.id.as_str())) {
            // If a save cannot be read, nobody knows what it needs, and everything stays.
            let _ = self.remove_unused(new);
        }
        Ok(())
    }

    fn is_intact(&self, record: &SaveRecord) -> Result<bool> {
        let is_whole = |SavedTree { files, .. }| {
            files.values().all(|it| self.existing_object(&it.id).is_some())
        };
        Ok(self.read_tree(record).is_ok_and(is_whole))
    }

    fn hash(&self, sources: &[Content], hashing: Hashing) -> Result<Vec<Option<String>>> {
        if hashing == Hashing::AndStore {
            self.make()?;
        }
        (sources.par_iter().map(|source| self.hash_one(source, hashing))).collect()
    }

    fn missing(&self, ids: &[&str]) -> Result<HashSet<String>> {
        let missing = ids.par_iter().filter(|id| self.existing_object(id).is_none());
        Ok(missing.map(|&id| id.to_owned()).collect())
    }

    fn read(&self, ids: &[&str], consume: &mut Consumer) -> Result<()> {
        for (at, &id) in ids.iter().enumerate() {
            let damaged = || {
                let message = format!("the stored content {id} is missing or damaged");
                Error::new(Code::Checkpoint, message).in_file(self.folder.display())
            };
            let place = self.existing_object(id).ok_or_else(damaged)?;
            let unreadable = |cause| Error::read(&place, cause);
            let mut content = HashingReader::new(File::open(&place).map_err(unreadable)?);
            consume(at, &mut content)?;
            if content.finish().map_err(unreadable)? != id {
                return Err(damaged());
            }
        }
        Ok(())
    }

    fn write_tree(&self, files: &Files) -> Result<String> {
        (self.put(&mut model::encode(files)?.as_bytes()))
            .map_err(|cause| Error::write(&self.folder, cause))
    }

    fn read_tree(&self, record: &SaveRecord) -> Result<SavedTree> {
        let lost = || super::lost(record, "its list of files");
        let mut json = Vec::new();
        self.read(&[&record.tree], &mut |_, content| {
            let read = content.take(MAX_BYTES).read_to_end(&mut json);
            read.map(drop).map_err(|cause| Error::read(&self.folder, cause))
        })
        .map_err(|error| lost().caused_by(error))?;
        Ok(SavedTree {
            files: serde_json::from_slice(&json).map_err(|cause| lost().caused_by(cause))?,
            ..SavedTree::default()
        })
    }
}

/// Hashes what is read through it.
struct HashingReader<R> {
    source: R,
    hash: Sha256,
}

impl<R: Read> HashingReader<R> {
    fn new(source: R) -> Self {
        let hash = Sha256::new();
        Self { source, hash }
    }

    /// The id of everything, also of what was not read yet.
    fn finish(mut self) -> io::Result<String> {
        io::copy(&mut self, &mut io::sink())?;
        Ok(hex::encode(self.hash.finalize()))
    }
}

impl<R: Read> Read for HashingReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.source.read(buffer)?;
        self.hash.update(&buffer[..length]);
        Ok(length)
    }
}
