//! The live tree at one moment: a [`Scan`], plus the id of each file's content.
//!
//! A save stores a snapshot, and a restore compares one with the save.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::time::SystemTime;

use sha2::{Digest, Sha256};

use super::WorkingTree;
use super::cache::Cache;
use super::disk::{self, Node};
use super::exclude::Excluded;
use super::model::{FileKind, Files, SavedFile};
use super::path::RelPath;
use super::scan::{LeftOutReason, Scan, ScannedFile};
use super::store::{Content, Hashing, Store};
use crate::error::Result;

pub struct Snapshot {
    pub files: Files,
    pub scan: Scan,
}

impl WorkingTree {
    /// Gives an id to each file of a scan that began at `scanned`. The cache supplies most ids.
    /// The files in `always_read` are read anyway, because a restore is about to overwrite them.
    pub(super) fn snapshot(
        &self,
        store: &dyn Store,
        hashing: Hashing,
        (scanned, mut scan): (SystemTime, Scan),
        always_read: &BTreeSet<&RelPath>,
    ) -> Result<Snapshot> {
        let cache_file = self.state.join(store.kind().cache_name());
        let cache = Cache::load(&cache_file);
        let mut known = cache.reader();
        let cached = |found: &ScannedFile| {
            let id = known(&found.path, found.stamp)?;
            (!always_read.contains(&found.path)).then(|| id.to_owned())
        };
        let mut ids: Vec<Option<String>> = scan.files.iter().map(cached).collect();
        let unknown: Vec<usize> = (0..ids.len()).filter(|&at| ids[at].is_none()).collect();
        let sources = unknown.iter().map(|&at| &scan.files[at]);
        let sources: Vec<Content> =
            (sources.map(|it| self.content_of(&it.path, it.kind))).collect();
        for (&at, id) in unknown.iter().zip(store.hash(&sources, hashing)?) {
            ids[at] = id;
        }
        if hashing == Hashing::AndStore && !unknown.is_empty() {
            let entries = scan.files.iter().zip(&ids);
            let entries = entries.filter_map(|(it, id)| Some((&it.path, it.stamp, id.as_deref()?)));
            Cache::store(&cache_file, scanned, entries);
        }
        let mut files = Vec::with_capacity(ids.len());
        for (ScannedFile { path, kind, .. }, id) in scan.files.iter().cloned().zip(ids) {
            match id {
                Some(id) => files.push((path, SavedFile { id, kind })),
                None if Node::at(&path.on(&self.root)) == Node::Absent => {}
                None => drop(scan.left_out.insert(path, LeftOutReason::Unreadable)),
            }
        }
        let files = Files::from_iter(files);
        Ok(Snapshot { files, scan })
    }

    /// The paths that exist and are not in `snapshot`. An ignored folder is one path.
    ///
    /// This walks the disk, because git's list of ignored files misses one that has taken the
    /// place of a tracked file or folder.
    pub(super) fn uncovered(&self, snapshot: &Snapshot) -> Result<BTreeSet<RelPath>> {
        let ignored = match &self.repository {
            Some(repository) => repository.ignored()?,
            None => super::walk::list(&self.root)?.1,
        };
        let ignored: HashSet<Vec<u8>> = ignored.into_iter().collect();
        let mut uncovered: BTreeSet<RelPath> = snapshot.scan.left_out.keys().cloned().collect();
        let mut folders = vec![self.root.clone()];
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                let Some(path) = RelPath::below(&self.root, &entry.path()) else {
                    continue;
                };
                if snapshot.files.contains_key(&path)
                    || uncovered.contains(&path)
                    || self.exclusions.of(&path) == Some(Excluded::OwnState)
                {
                    continue;
                }
                match entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    true if !ignored.contains(path.bytes()) => folders.push(entry.path()),
                    _ => drop(uncovered.insert(path)),
                }
            }
        }
        Ok(uncovered)
    }

    pub(super) fn content_of(&self, path: &RelPath, kind: FileKind) -> Content {
        let place = path.on(&self.root);
        match kind {
            FileKind::File(_) => Content::File(place),
            FileKind::Symlink => disk::link_target(&place).map_or(Content::Gone, Content::Bytes),
        }
    }
}

impl Snapshot {
    pub fn scanned_file(&self, path: &RelPath) -> Option<&ScannedFile> {
        let files = &self.scan.files;
        files.get(files.binary_search_by(|it| it.path.cmp(path)).ok()?)
    }

    /// A hash of everything that a restore would act on. Equal trees have equal digests.
    pub fn digest(&self) -> String {
        let mut hash = Sha256::new();
        let mut add = |tag: u8, path: &RelPath, mode: u32, id: &str| {
            hash.update([tag]);
            hash.update(mode.to_le_bytes());
            for text in [path.bytes(), id.as_bytes()] {
                hash.update(text);
                hash.update([0]);
            }
        };
        for (path, SavedFile { id, kind }) in &self.files {
            match *kind {
                FileKind::File(mode) => add(b'f', path, mode, id),
                FileKind::Symlink => add(b'l', path, 0, id),
            }
        }
        for (path, &mode) in &self.scan.folders {
            add(b'd', path, mode, "");
        }
        for (path, commit) in &self.scan.repositories {
            add(b'r', path, 0, commit.as_deref().unwrap_or_default());
        }
        // Secrets are not hashed. A restore never touches them, so a new one needs no new save.
        for (path, _) in
            (self.scan.left_out.iter()).filter(|&(_, &why)| why != LeftOutReason::Secret)
        {
            add(b'x', path, 0, "");
        }
        hex::encode(hash.finalize())
    }

    /// The folders that hold no saved file but have a saved `.meta`, with their modes.
    pub fn empty_folders(&self, tree: &WorkingTree) -> BTreeMap<RelPath, u32> {
        let assets = self.files.keys().filter_map(RelPath::asset);
        let unsaved = assets.filter(|asset| {
            !self.files.contains_key(asset) && !self.scan.folders.contains_key(asset)
        });
        let with_mode = |asset: RelPath| match Node::at(&asset.on(&tree.root)) {
            Node::Folder(mode) => Some((asset, mode)),
            _ => None,
        };
        unsaved.filter_map(with_mode).collect()
    }
}
