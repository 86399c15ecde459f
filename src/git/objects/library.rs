//! The fast way to read a whole commit: git2, in this process and on every core.
//!
//! A failure here is never an error. The caller gets `None`, and asks the git program.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use git2::{Oid, Repository};

use super::{Entry, Kind, Object, ObjectId, Scanned};

/// Fewer blobs than this are read sooner than a thread can open the repository.
const BLOBS_PER_THREAD: usize = 256;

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
        let next = AtomicUsize::new(0);
        let work = |repository: &Repository| -> Vec<(usize, Scanned<T>)> {
            let Ok(store) = repository.odb() else {
                return Vec::new();
            };
            std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
                .take_while(|&index| index < ids.len())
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
        let extra_threads = (ids.len() / BLOBS_PER_THREAD).min(cores - 1);
        let mut results: Vec<Scanned<T>> = ids.iter().map(|_| Scanned::Missing).collect();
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
            for (index, result) in own.into_iter().chain(others) {
                results[index] = result;
            }
        });
        results
    }
}
