//! `integrity --fix`: makes the repairs that are certain, in the working tree.
//!
//! The rules propose repairs. [`plan`] keeps those that the disk confirms, and [`Repair::apply`]
//! makes one. The caller saves a checkpoint in between.

use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::damage::Fix;
use super::evidence::{FileReader, MAX_COMPARED_BYTES, MAX_TEXT_BYTES, digest};
use super::judge::Judged;
use super::lookup::named_guids;
use crate::config::DamageKind;
use crate::error::{Error, Result};
use crate::files;
use crate::job::Context;
use crate::project::{Comparison, File, FileId, ProjectIndex};
use crate::unity::assets::Guid;
use crate::unity::paths;

/// One change to the working tree. Paths start at the repository's root.
#[derive(Debug)]
pub enum Repair {
    /// `left_behind` is the file's former `.meta`, if that is still at its old place.
    RestoreGuid {
        path: String,
        guid: Guid,
        meta: Vec<u8>,
        left_behind: Option<String>,
    },
    WriteMeta {
        path: String,
        is_folder: bool,
    },
    RenameMeta {
        from: String,
        to: String,
    },
    RemoveMeta(String),
}

/// What was done, as a sentence.
impl fmt::Display for Repair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::RestoreGuid { path, guid, left_behind: None, .. } => {
                write!(f, "Gave {path} its GUID {guid} back.")
            }
            Self::RestoreGuid { path, guid, left_behind: Some(former), .. } => {
                write!(f, "Gave {path} its GUID {guid} back, and removed {former}.")
            }
            Self::WriteMeta { path, .. } => write!(f, "Wrote {path}.meta, with a new GUID."),
            Self::RenameMeta { from, to } => write!(f, "Renamed {from} to {}.", paths::name(to)),
            Self::RemoveMeta(path) => write!(f, "Removed {path}, which nothing uses."),
        }
    }
}

/// The repairs for the damage in `judged`. The head of `comparison` is the working tree.
pub fn plan(context: &Context, comparison: &Comparison, judged: &Judged) -> Result<Vec<Repair>> {
    let planner = Planner { context, comparison, reader: FileReader::open(context) };
    // An orphan whose file has moved is the only copy of its GUID, whether or not that is restored.
    let former_meta = |fix: &Fix| match fix {
        Fix::RestoreGuid { base, .. } => {
            Some(format!("{}.meta", comparison.base.files[*base].path))
        }
        _ => None,
    };
    let former_metas: FxHashSet<String> = judged.fixes.iter().filter_map(former_meta).collect();
    let lost_names = names_of_lost_assets(judged);
    let mut repairs = Vec::new();
    for fix in &judged.fixes {
        repairs.extend(match fix {
            Fix::RestoreGuid { base, head } => planner.restore_guid(*base, *head)?,
            // It may be that asset, moved in an earlier commit. A new GUID would hide that.
            Fix::WriteMeta { path, .. } if lost_names.contains(paths::name(path)) => None,
            Fix::WriteMeta { path, is_folder } => (planner.exists(path)
                && !planner.exists(&format!("{path}.meta")))
            .then(|| Repair::WriteMeta { path: path.to_string(), is_folder: *is_folder }),
            Fix::RenameMeta { from, to } => (planner.exists(from) && planner.is_free_for(to, from))
                .then(|| Repair::RenameMeta { from: from.to_string(), to: to.clone() }),
            Fix::RemoveMeta(path) => (!planner.exists(paths::split_extension(path).0)
                && !former_metas.contains(&**path))
            .then(|| Repair::RemoveMeta(path.to_string())),
        });
    }
    Ok(repairs)
}

/// The file names that the findings about lost GUIDs involve.
fn names_of_lost_assets(judged: &Judged) -> FxHashSet<&str> {
    use DamageKind::*;
    let kinds =
        [GuidChanged, MissingPrefab, MissingScript, MissingAsset, MissingAddressable, OrphanMeta];
    let findings = judged.report.findings.iter().filter(|it| kinds.contains(&it.kind));
    let involved = findings
        .flat_map(|it| it.related.iter().chain((it.kind == OrphanMeta).then_some(&it.path)));
    involved.map(|path| paths::name(path).trim_end_matches(".meta")).collect()
}

struct Planner<'a> {
    context: &'a Context,
    comparison: &'a Comparison,
    reader: FileReader,
}

impl Planner<'_> {
    /// The index lacks what git ignores, so the disk is asked before anything is written or removed.
    fn exists(&self, path: &str) -> bool {
        self.context.workspace.root().join(path).symlink_metadata().is_ok()
    }

    /// Whether `path` can be taken by `renamed`. On Windows and macOS the two are one file.
    fn is_free_for(&self, path: &str, renamed: &str) -> bool {
        let content =
            |it: &str| files::read(&self.context.workspace.root().join(it), MAX_TEXT_BYTES).ok();
        !self.exists(path) || content(path) == content(renamed)
    }

    fn restore_guid(&self, base_id: FileId, head_id: FileId) -> Result<Option<Repair>> {
        let (base, head) = (&self.comparison.base, &self.comparison.head);
        let (before, file) = (&base.files[base_id], &head.files[head_id]);
        let (Some(guid), Some(former_meta)) = (before.guid, before.meta.map(|it| &base.files[it]))
        else {
            return Ok(None);
        };
        let is_ignored_meta = file.meta.is_none() && self.exists(&format!("{}.meta", file.path));
        // If the new GUID is in use too, either choice breaks something.
        let is_contested =
            file.guid.is_some_and(|new| is_used(head, new) || base.with_guid(new).is_some());
        if is_ignored_meta || is_contested || !self.is_same_file(before, file)? {
            return Ok(None);
        }
        let meta = match (file.meta.map(|it| &head.files[it]), file.guid) {
            (Some(own), _) if own.as_meta().is_none_or(|it| it.conflict.is_some()) => None,
            // The import settings may have been changed since, so only the GUID is replaced.
            (Some(own), Some(new)) => self.bytes(own)?.and_then(|it| replace_guid(&it, new, guid)),
            (Some(_), None) => None,
            (None, _) => self.bytes(former_meta)?,
        };
        let left_behind = head.find(&former_meta.path).map(|it| &head.files[it]);
        let left_behind =
            left_behind.filter(|it| it.guid == Some(guid) && !self.exists(&before.path));
        let (path, left_behind) =
            (file.path.to_string(), left_behind.map(|it| it.path.to_string()));
        Ok(meta.map(|meta| Repair::RestoreGuid { path, guid, meta, left_behind }))
    }

    /// Whether `after` is `before`: at its path, with its content, or, as git judges a rename, with
    /// most of its lines. A name alone is no proof.
    fn is_same_file(&self, before: &File, after: &File) -> Result<bool> {
        if before.path == after.path {
            return Ok(true);
        }
        let contents = self.reader.scan(&[before, after], MAX_COMPARED_BYTES, <[u8]>::to_vec)?;
        let [Some(before), Some(after)] = &contents[..] else {
            return Ok(false);
        };
        let lines = |content| -> FxHashSet<&[u8]> {
            <[u8]>::lines(content).map(<[u8]>::trim_ascii).collect()
        };
        let (old_lines, new_lines) = (lines(before), lines(after));
        let shared = old_lines.intersection(&new_lines).count();
        Ok(digest(before) == digest(after) || 2 * shared > old_lines.len().max(new_lines.len()))
    }

    fn bytes(&self, file: &File) -> Result<Option<Vec<u8>>> {
        Ok(self.reader.scan(&[file], MAX_TEXT_BYTES, <[u8]>::to_vec)?.pop().flatten())
    }
}

fn is_used(index: &ProjectIndex, guid: Guid) -> bool {
    index.files.iter().any(|file| named_guids(file).contains(&guid))
}

fn replace_guid(meta: &[u8], old: Guid, new: Guid) -> Option<Vec<u8>> {
    let at = meta.to_ascii_lowercase().find(old.to_string())?;
    let new = new.to_string();
    Some([&meta[..at], new.as_bytes(), &meta[at + new.len()..]].concat())
}

impl Repair {
    pub fn apply(&self, context: &Context) -> Result<()> {
        // A folder on the way may be a link that leads out of the repository.
        let on_disk = |path: &str| -> Result<PathBuf> {
            let folder =
                context.workspace.confine(&context.workspace.root().join(paths::parent(path)))?;
            Ok(folder.join(paths::name(path)))
        };
        match self {
            Self::RestoreGuid { path, meta, left_behind, .. } => {
                files::write(&on_disk(&format!("{path}.meta"))?, meta)?;
                left_behind.as_ref().map_or(Ok(()), |former| files::remove(&on_disk(former)?))
            }
            Self::WriteMeta { path, is_folder } => {
                let folder = if *is_folder { "folderAsset: yes\n" } else { "" };
                let text = format!("fileFormatVersion: 2\nguid: {}\n{folder}", new_guid());
                files::write(&on_disk(&format!("{path}.meta"))?, text.as_bytes())
            }
            Self::RenameMeta { from, to } => {
                let to = on_disk(to)?;
                std::fs::rename(on_disk(from)?, &to).map_err(|cause| Error::write(&to, cause))
            }
            Self::RemoveMeta(path) => files::remove(&on_disk(path)?),
        }
    }
}

/// The standard library seeds each `RandomState` from the operating system's random numbers.
fn new_guid() -> String {
    let half = || RandomState::new().hash_one(());
    format!("{:016x}{:016x}", half(), half())
}
