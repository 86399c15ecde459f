//! Reading a save by playcal 0.1.0, which holds files as `git add` stores them: with line ends
//! converted, LFS pointers for content, and no mode but the executable bit.

use std::io::Read;

use bstr::ByteSlice;

use super::compare::Target;
use crate::checkpoint::model::{Entry, Kind, Record, is_executable};
use crate::checkpoint::path::RelPath;
use crate::checkpoint::scan::Reason;
use crate::checkpoint::snapshot::Snapshot;
use crate::checkpoint::store::{self, Keep, Source, Store};
use crate::error::{Error, Result};
use crate::git::repository::lfs::Pointer;
use crate::git::repository::{Checkout, Repository};

/// Unity writes `folderAsset` in a `.meta` file's first lines.
const META_HEAD_BYTES: u64 = 512;

/// Makes `target` say which bytes and modes belong on the disk, as a save of ours does.
pub fn convert(
    repository: &Repository,
    store: &dyn Store,
    record: &Record,
    live: &Snapshot,
    keep: Keep,
    target: &mut Target,
) -> Result<()> {
    keep_live_modes(target, live);
    add_described_folders(store, target)?;
    let may_differ = |&(path, saved): &(&RelPath, &Entry)| {
        let now = live.files.get(path).map(|now| &now.id);
        saved.kind != Kind::Symlink && now.or(live.scan.sparse.get(path)) != Some(&saved.id)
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
            return Source::File(written);
        };
        let content = lfs.find(&pointer, path.on(repository.root()));
        if content.is_none() {
            target.without_content.push(path.clone());
        }
        Source::File(content.unwrap_or(written))
    };
    let sources: Vec<Source> = paths.iter().map(&mut source).collect();
    for (path, id) in paths.iter().zip(store.hash(&sources, keep)?) {
        let id = id.ok_or_else(|| store::lost(record, &format!("the content of {path}")))?;
        (target.files.entry(path.clone())).and_modify(|entry| entry.id = id);
    }
    for path in filtered.into_iter().filter_map(|it| RelPath::new(it).ok()) {
        target.files.remove(&path);
        target.left_alone.insert(path, Reason::Filtered);
    }
    Ok(())
}

/// The save does not know who may read a file, so that stays as it is.
fn keep_live_modes(target: &mut Target, live: &Snapshot) {
    for (path, saved) in &mut target.files {
        let now = live.files.get(path).map(|now| now.kind);
        if let (Kind::File(mode), Some(Kind::File(now))) = (&mut saved.kind, now) {
            *mode = match (is_executable(*mode) && cfg!(unix), is_executable(now)) {
                (true, false) => now | (now & 0o444) >> 2,
                (false, true) => now & !0o111,
                _ => now,
            };
        }
    }
}

/// Git holds no empty folder, but its `.meta` shows that there was one.
fn add_described_folders(store: &dyn Store, target: &mut Target) -> Result<()> {
    let unsaved = |(meta, entry): (&RelPath, &'_ Entry)| {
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
