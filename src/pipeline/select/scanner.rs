//! Reads and scans the files that matter, in one parallel pass.

use std::path::Path;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use crate::error::{Code, Result};
use crate::files::{self, MIB, Workspace};
use crate::git::objects::{ObjectId, Objects, Scanned};
use crate::input::lfs::{self, MAX_POINTER_BYTES};
use crate::project::{Content, Size};
use crate::unity::facts::{Facts, Obstacle, Reader};

/// A larger file is not read, and so may refer to anything.
const MAX_FILE_BYTES: u64 = 256 * MIB;

pub struct Job<'a> {
    pub path: &'a str,
    pub content: &'a Content,
    pub reader: Reader,
}

pub struct Scanner<'a> {
    workspace: &'a Workspace,
    objects: Option<&'a Objects>,
    cache: Option<Cache>,
}

/// The facts of blobs, so that `replay` parses one only once.
#[derive(Default)]
struct Cache {
    /// Those that the last change used, which are nearly all that a neighbouring commit needs.
    earlier: FxHashMap<(ObjectId, Reader), Facts>,
    current: FxHashMap<(ObjectId, Reader), Facts>,
}

impl<'a> Scanner<'a> {
    pub fn new(workspace: &'a Workspace, objects: Option<&'a Objects>) -> Self {
        Self { workspace, objects, cache: None }
    }

    /// For more than one change.
    pub fn remembering(self) -> Self {
        Self { cache: Some(Cache::default()), ..self }
    }

    /// Ends a change. Blobs that it did not use are dropped, so that memory does not grow with history.
    pub fn forget_unused(&mut self) {
        if let Some(cache) = &mut self.cache {
            cache.earlier = std::mem::take(&mut cache.current);
        }
    }

    /// One small file, outside the pass.
    pub fn read<T: Send>(
        &self,
        content: &Content,
        parse: impl Fn(&[u8]) -> T + Sync,
    ) -> Result<Option<T>> {
        Ok(match (content, self.objects) {
            (Content::Blob(id), Some(objects)) => {
                objects.scan(&[*id], |_, bytes| parse(bytes))?.pop().flatten()
            }
            (Content::Disk(path), _) => read_file(path).ok().map(|bytes| parse(&bytes)),
            (Content::Blob(_), None) => None,
        })
    }

    /// How large each file is. `None` for one that the clone lacks.
    pub fn sizes(&self, contents: &[&Content]) -> Result<Vec<Option<Size>>> {
        let blob = |content: &&Content| match content {
            Content::Blob(id) => Some(*id),
            Content::Disk(_) => None,
        };
        let ids: Vec<ObjectId> = contents.iter().filter_map(blob).collect();
        let mut of_blobs = self.objects.map_or(Ok(Vec::new()), |it| it.sizes(&ids))?.into_iter();
        let mut sizes = Vec::new();
        for content in contents {
            let bytes = match content {
                Content::Blob(_) => of_blobs.next().flatten(),
                Content::Disk(path) => path.symlink_metadata().ok().map(|it| it.len()),
            };
            let stated = match bytes {
                Some(..=MAX_POINTER_BYTES) => self.read(content, lfs::content_size)?.flatten(),
                _ => None,
            };
            sizes.push(stated.or(bytes).map(|bytes| Size { bytes, is_in_lfs: stated.is_some() }));
        }
        Ok(sizes)
    }

    pub fn scan(&mut self, jobs: &[Job]) -> Result<Vec<Facts>> {
        let from_disk = |job: &Job| match job.content {
            Content::Disk(path) => Some(
                read_file(path).map_or_else(Facts::Unreadable, |bytes| job.reader.read(&bytes)),
            ),
            Content::Blob(id) => self.cache.as_ref()?.earlier.get(&(*id, job.reader)).cloned(),
        };
        let mut facts: Vec<Option<Facts>> =
            jobs.par_iter().with_min_len(64).map(from_disk).collect();
        let (wanted, ids): (Vec<usize>, Vec<ObjectId>) =
            blobs(jobs).filter(|&(index, _)| facts[index].is_none()).unzip();
        if let Some(objects) = self.objects {
            let workspace = self.workspace;
            let scan = |index: usize, bytes: &[u8]| {
                let job = &jobs[wanted[index]];
                match job.reader.read(bytes) {
                    Facts::Unreadable(Obstacle::LfsPointer)
                        if let Some(content) = lfs_content(workspace, job.path, bytes) =>
                    {
                        job.reader.read(&content)
                    }
                    facts => facts,
                }
            };
            for (&index, scanned) in
                wanted.iter().zip(objects.scan_up_to(&ids, MAX_FILE_BYTES, scan)?)
            {
                facts[index] = match scanned {
                    Scanned::Read(read) => Some(read),
                    Scanned::TooLarge => Some(Facts::Unreadable(Obstacle::TooLarge)),
                    Scanned::Missing => None,
                };
            }
        }
        let facts: Vec<Facts> = facts
            .into_iter()
            .map(|it| it.unwrap_or(Facts::Unreadable(Obstacle::Missing)))
            .collect();
        if let Some(cache) = &mut self.cache {
            let used =
                blobs(jobs).map(|(index, id)| ((id, jobs[index].reader), facts[index].clone()));
            cache.current.extend(used);
        }
        Ok(facts)
    }
}

fn blobs(jobs: &[Job]) -> impl Iterator<Item = (usize, ObjectId)> {
    jobs.iter().enumerate().filter_map(|(index, job)| match job.content {
        Content::Blob(id) => Some((index, *id)),
        Content::Disk(_) => None,
    })
}

fn read_file(path: &Path) -> Result<Vec<u8>, Obstacle> {
    // Opening a pipe would wait for ever, and a link may lead anywhere.
    if !path.symlink_metadata().is_ok_and(|it| it.is_file()) {
        return Err(Obstacle::Missing);
    }
    files::read(path, MAX_FILE_BYTES).map_err(|error| match error.code() {
        Code::Limit => Obstacle::TooLarge,
        _ => Obstacle::Missing,
    })
}

/// The working tree's file, if it is the very content that `pointer` stands for.
fn lfs_content(workspace: &Workspace, path: &str, pointer: &[u8]) -> Option<Vec<u8>> {
    let size = lfs::content_size(pointer)?;
    let path = workspace.confine(&workspace.root().join(path)).ok()?;
    path.metadata().ok().filter(|it| it.len() == size)?;
    let content = read_file(&path).ok()?;
    (Sha256::digest(&content)[..] == lfs::content_hash(pointer)?).then_some(content)
}
