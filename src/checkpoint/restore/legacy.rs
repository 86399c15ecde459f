//! Reading a save by playcal 0.1.0, which holds files as `git add` stores them: with line ends
//! converted, LFS pointers for content, and no mode but the executable bit.

use std::io::Read;

use bstr::ByteSlice;

use super::target::RestoreTarget;
use crate::checkpoint::model::{FileKind, SaveRecord, SavedFile, is_executable};
use crate::checkpoint::path::RelPath;
use crate::checkpoint::scan::LeftOutReason;
use crate::checkpoint::snapshot::Snapshot;
use crate::checkpoint::store::{self, Content, Hashing, Store};
use crate::error::{Error, Result};
use crate::git::repository::lfs::Pointer;
use crate::git::repository::{Checkout, Repository};

/// Unity writes `folderAsset` in a `.meta` file's first lines.
const META_HEAD_BYTES: u64 = 512;

/// Rewrites `target` to hold the exact bytes and modes that belong on the disk, as newer saves do.
/// Files that may differ are checked out into a temporary folder, which converts their line ends.
pub fn convert(
    repository: &Repository,
    store: &dyn Store,
    record: &SaveRecord,
    live: &Snapshot,
    hashing: Hashing,
    target: &mut RestoreTarget,
) -> Result<()> {
    keep_live_modes(target, live);
    add_described_folders(store, target)?;
    let may_differ = |&(path, saved): &(&RelPath, &SavedFile)| {
        let now = live.files.get(path).map(|now| &now.id);
        saved.kind != FileKind::Symlink && now.or(live.scan.sparse.get(path)) != Some(&saved.id)
    };
    let stale = target.files.iter().filter(may_differ);
    let paths: Vec<RelPath> = stale.map(|(path, _)| path.clone()).collect();
    if paths.is_empty() {
        return Ok(());
    }
    let folder = tempfile::tempdir().map_err(|it| Error::write(&std::env::temp_dir(), it))?;
    let commit = record.commit.as_ref().unwrap_or(&record.id);
    let names: Vec<&[u8]> = paths.iter().map(RelPath::bytes).collect();
    let filtered = Checkout::new(repository, commit, folder.path())?.write_files(&names)?;
    let lfs = repository.lfs_storage()?;
    let mut source = |path: &RelPath| {
        let written = path.on(folder.path());
        let Some(pointer) = Pointer::read(&written) else {
            return Content::File(written);
        };
        let content = lfs.find(&pointer, path.on(repository.root()));
        if content.is_none() {
            target.without_content.push(path.clone());
        }
        Content::File(content.unwrap_or(written))
    };
    let sources: Vec<Content> = paths.iter().map(&mut source).collect();
    for (path, id) in paths.iter().zip(store.hash(&sources, hashing)?) {
        let id = id.ok_or_else(|| store::lost(record, &format!("the content of {path}")))?;
        (target.files.entry(path.clone())).and_modify(|entry| entry.id = id);
    }
    for path in filtered.into_iter().filter_map(|it| RelPath::new(it).ok()) {
        target.files.remove(&path);
        target.left_alone.insert(path, LeftOutReason::Filtered);
    }
    Ok(())
}

/// The old save has only the executable bit, so all other permissions stay as the live file has them.
fn keep_live_modes(target: &mut RestoreTarget, live: &Snapshot) {
    for (path, saved) in &mut target.files {
        let now = live.files.get(path).map(|now| now.kind);
        if let (FileKind::File(mode), Some(FileKind::File(now))) = (&mut saved.kind, now) {
            *mode = match (is_executable(*mode) && cfg!(unix), is_executable(now)) {
                (true, false) => now | (now & 0o444) >> 2,
                (false, true) => now & !0o111,
                _ => now,
            };
        }
    }
}

/// Git holds no empty folder, but its `.meta` shows that there was one.
fn add_described_folders(store: &dyn Store, target: &mut RestoreTarget) -> Result<()> {
    let unsaved = |(meta, entry): (&RelPath, &'_ SavedFile)| {
        let asset = meta.asset().filter(|it| !target.files.contains_key(it))?;
        Some((asset, entry.id.clone()))
    };
    let (assets, ids): (Vec<RelPath>, Vec<String>) =
        target.files.iter().filter_map(unsaved).unzip();
    let ids: Vec<&str> = ids.iter().map(String::as_str).collect();
    store.read(&ids, &mut |at, meta| {
        let mut head = Vec::new();
        if meta.take(META_HEAD_BYTES).read_to_end(&mut head).is_ok()
            && head.contains_str("folderAsset: yes")
        {
            target.details.folders.insert(assets[at].clone());
        }
        Ok(())
    })
}
