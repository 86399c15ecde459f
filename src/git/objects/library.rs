//! The fast way to read a whole commit: in this process and on every core. git2 lists the files,
//! and reads the blobs that `packs.rs` does not.
//!
//! A failure here is never an error. The caller gets `None`, and asks the git program.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use git2::{ObjectType, Oid, Repository};

use super::{Entry, Kind, Object, ObjectId, Scanned, is_full_id, packs};

/// Fewer blobs than this are read sooner than the repository or its packs can be opened once more.
const MANY_BLOBS: usize = 256;

pub struct Library {
    repository: Repository,
    root: PathBuf,
}

impl Library {
    pub fn open(root: &Path) -> Option<Self> {
        // Hashing every blob again would cost a third of the reading time.
        git2::opts::strict_hash_verification(false);
        Some(Self { repository: Repository::open(root).ok()?, root: root.to_owned() })
    }

    /// The commit with the full id `commit`, as git stores it.
    pub fn commit_text(&self, commit: &str) -> Option<String> {
        let store = self.repository.odb().ok().filter(|_| is_full_id(commit))?;
        let object = store.read(Oid::from_str(commit).ok()?).ok()?;
        let is_commit = object.kind() == ObjectType::Commit;
        is_commit.then(|| String::from_utf8_lossy(object.data()).into_owned())
    }

    pub fn files(&self, commit: &str) -> Option<Vec<Entry>> {
        let root = self.repository.find_commit(Oid::from_str(commit).ok()?).ok()?.tree().ok()?;
        let mut entries = Vec::new();
        // The trees that are being listed, outermost first: each with its path and its next index.
        let mut open = vec![(String::new(), root, 0)];
        while let Some((folder, tree, next)) = open.last_mut() {
            let Some(item) = tree.get(*next) else {
                open.pop();
                continue;
            };
            *next += 1;
            let path = [folder.as_str(), &String::from_utf8_lossy(item.name_bytes())].concat();
            let (id, mode) = (item.id(), item.filemode().cast_unsigned());
            drop(item);
            match Kind::from_mode(mode) {
                Some(kind) => entries.push(Entry {
                    path,
                    object: Object { id: ObjectId::from_bytes(id.as_bytes())?, kind },
                }),
                None => open.push((path + "/", self.repository.find_tree(id).ok()?, 0)),
            }
        }
        Some(entries)
    }

    pub fn scan<T: Send>(
        &self,
        ids: &[ObjectId],
        max_bytes: u64,
        scan: &(dyn Fn(usize, &[u8]) -> T + Sync),
    ) -> Vec<Scanned<T>> {
        let mut results: Vec<Scanned<T>> = ids.iter().map(|_| Scanned::Missing).collect();
        if ids.len() >= MANY_BLOBS {
            let folder = self.repository.commondir().join("objects");
            for (index, read) in packs::scan(&folder, ids, max_bytes, scan) {
                results[index] = Scanned::Read(read);
            }
        }
        let is_left = |&index: &usize| matches!(results[index], Scanned::Missing);
        let left: Vec<usize> = (0..ids.len()).filter(is_left).collect();
        for (index, result) in self.scan_one_by_one(ids, &left, max_bytes, scan) {
            results[index] = result;
        }
        results
    }

    /// Reads those of `ids` that have the `wanted` indexes. One that is missing is left out.
    fn scan_one_by_one<T: Send>(
        &self,
        ids: &[ObjectId],
        wanted: &[usize],
        max_bytes: u64,
        scan: &(dyn Fn(usize, &[u8]) -> T + Sync),
    ) -> Vec<(usize, Scanned<T>)> {
        let next = AtomicUsize::new(0);
        let work = |repository: &Repository| -> Vec<(usize, Scanned<T>)> {
            let Ok(store) = repository.odb() else {
                return Vec::new();
            };
            std::iter::from_fn(|| wanted.get(next.fetch_add(1, Ordering::Relaxed)).copied())
                .filter_map(|index| {
                    let id = Oid::from_bytes(ids[index].as_bytes()).ok()?;
                    if max_bytes < u64::MAX && store.read_header(id).ok()?.0 as u64 > max_bytes {
                        return Some((index, Scanned::TooLarge));
                    }
                    Some((index, Scanned::Read(scan(index, store.read(id).ok()?.data()))))
                })
                .collect()
        };
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let extra_threads = (wanted.len() / MANY_BLOBS).min(cores - 1);
        let root = &self.root;
        std::thread::scope(|scope| {
            // A repository handle cannot be shared between threads.
            let spawn = |_| {
                scope.spawn(|| Repository::open(root).map(|own| work(&own)).unwrap_or_default())
            };
            let threads: Vec<_> = (0..extra_threads).map(spawn).collect();
            let own = work(&self.repository);
            let others = threads.into_iter().flat_map(|thread| {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            });
            own.into_iter().chain(others).collect()
        })
    }
}
