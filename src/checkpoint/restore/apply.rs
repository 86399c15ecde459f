//! Carrying out a restore's plan.
//!
//! All new files are first written to a staging folder, and then renamed into place. So a kill can
//! leave some files restored and some not, but never a half-written one.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::compare::SaveDiff;
use super::plan::RestorePlan;
use crate::checkpoint::disk::{self, Folders, Node};
use crate::checkpoint::model::SavedFile;
use crate::checkpoint::path::RelPath;
use crate::checkpoint::store::Store;
use crate::error::{Code, Error, Result};
use crate::files::{TEMPORARY_PREFIX, TEMPORARY_SUFFIX};

/// The files to be written, complete and out of the way.
pub struct Staged<'a> {
    root: &'a Path,
    folder: PathBuf,
    diff: &'a SaveDiff,
    plan: &'a RestorePlan,
}

impl<'a> Staged<'a> {
    /// Writes the new files into `folder`. If content is lost or the disk is full, this fails
    /// while the tree is still untouched.
    pub fn new(
        root: &'a Path,
        folder: PathBuf,
        store: &dyn Store,
        diff: &'a SaveDiff,
        plan: &'a RestorePlan,
    ) -> Result<Self> {
        (disk::remove_folder(&folder).and_then(|()| fs::create_dir(&folder)))
            .map_err(|cause| Error::write(&folder, cause))?;
        let staged = Self { root, folder, diff, plan };
        let entries: Vec<&SavedFile> = plan.write.iter().map(|it| &diff.target.files[it]).collect();
        let ids: Vec<&str> = entries.iter().map(|entry| entry.id.as_str()).collect();
        store.read(&ids, &mut |at, content| {
            let place = staged.staged_file(at);
            disk::create(&place, entries[at].kind, content).map_err(|it| Error::write(&place, it))
        })?;
        Ok(staged)
    }

    fn staged_file(&self, at: usize) -> PathBuf {
        self.folder.join(at.to_string())
    }

    /// Refuses if a file that the plan touches is no longer as it was planned for.
    pub fn check_undisturbed(&self) -> Result<()> {
        let SaveDiff { changes, live, .. } = self.diff;
        for path in changes.iter().map(|change| &change.path) {
            let is_same = match (Node::below(self.root, path), live.scanned_file(path)) {
                (Node::Saveable(_, stamp), Some(found)) => stamp == found.stamp,
                (Node::Saveable(..), None) | (_, Some(_)) => false,
                (_, None) => true,
            };
            if !is_same {
                return Err(Error::new(
                    Code::RestoreRefused,
                    format!("{path} has changed since the preview"),
                )
                .with_hint(
                    "Nothing was changed. Close what writes to the project, and try again.",
                ));
            }
        }
        Ok(())
    }

    pub fn apply(&self) -> Result<()> {
        let failed = |path: &RelPath| {
            let place = path.on(self.root);
            move |cause| Error::write(&place, cause)
        };
        for path in &self.plan.remove {
            self.remove(path).map_err(failed(path))?;
        }
        for folder in self.plan.remove_folders.iter().rev() {
            if let Node::Folder(_) = Node::below(self.root, folder) {
                // This fails, as it should, while anything is in the folder.
                let _ = fs::remove_dir(folder.on(self.root));
            }
        }
        let modes = &self.diff.target.details.modes;
        let mut folders = Folders::new(self.root);
        for folder in &self.plan.make_folders {
            let place = folders.make(folder).map_err(failed(folder))?;
            disk::copy_owner(place.parent().unwrap_or(self.root), &place);
            disk::set_mode(&place, modes.folder(folder) | 0o700).map_err(failed(folder))?;
        }
        for (at, path) in self.plan.write.iter().enumerate() {
            self.write(at, path, &mut folders).map_err(failed(path))?;
        }
        for folder in self.plan.make_folders.iter().rev() {
            disk::set_mode(&folder.on(self.root), modes.folder(folder)).map_err(failed(folder))?;
        }
        Ok(())
    }

    /// Whether there is a file at `path`. It is an error if that is not the very file that the
    /// undo save holds, because overwriting it would lose data.
    fn is_occupied(&self, path: &RelPath) -> io::Result<bool> {
        let saved = self.diff.live.scanned_file(path);
        match (Node::below(self.root, path), saved) {
            (Node::Absent, _) => Ok(false),
            (Node::Saveable(_, now), Some(it)) if now.of_content() == it.stamp.of_content() => {
                Ok(true)
            }
            _ => Err(io::Error::other("another program changed it during the restore")),
        }
    }

    fn remove(&self, path: &RelPath) -> io::Result<()> {
        let place = path.on(self.root);
        match self.is_occupied(path)? {
            // On Windows, a symlink to a folder is removed as a folder.
            true => {
                fs::remove_file(&place).or_else(|cause| fs::remove_dir(&place).map_err(|_| cause))
            }
            false => Ok(()),
        }
    }

    fn write(&self, at: usize, path: &RelPath, folders: &mut Folders) -> io::Result<()> {
        let (staged, place) = (self.staged_file(at), folders.above(path)?);
        let folder = place.parent().unwrap_or(self.root);
        let owner = if self.is_occupied(path)? { &place } else { folder };
        disk::copy_owner(owner, &staged);
        match fs::rename(&staged, &place) {
            Err(cause) if cause.kind() == io::ErrorKind::CrossesDevices => {}
            renamed => return renamed,
        }
        // The staging folder is on another file system. Copy the file beside its place first.
        let kind = self.diff.target.files[path].kind;
        let beside = tempfile::Builder::new()
            .prefix(TEMPORARY_PREFIX)
            .suffix(TEMPORARY_SUFFIX)
            .make_in(folder, |beside| disk::copy(&staged, kind, beside))?;
        disk::copy_owner(owner, beside.path());
        Ok(beside.persist(&place)?)
    }
}

impl Drop for Staged<'_> {
    fn drop(&mut self) {
        // If this fails, the next restore removes the folder.
        let _ = disk::remove_folder(&self.folder);
    }
}
