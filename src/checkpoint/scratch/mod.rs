//! Scratch trees: a temporary copy of a save or a commit, for a command to run in.
//!
//! Start with [`WorkingTree::scratch_at_commit`]. The tree is `.playcal/scratch/N/tree`, inside the
//! workspace, so that a container that mounts the workspace sees it too.
//!
//! Dropping a [`Scratch`] removes it. A killed process cannot do that, so each scratch tree has a
//! lock file that its process holds. Later commands remove every tree whose lock is free.

mod copy;
mod export;
mod gap;

use std::fs;
use std::path::{Path, PathBuf};

pub use gap::Gap;

use super::disk::{self, Folders, Node};
use super::exclude::OWN_FOLDER;
use super::lock::Lock;
use super::own_folder;
use super::path::RelPath;
use super::save_list::Save;
use super::{Warning, WorkingTree};
use crate::error::{Code, Error, Result};
use crate::process::{Command, interrupt};

const NAME: &str = "scratch";
/// Beside each run's folder, and held for as long as the run lives.
const LOCK_EXTENSION: &str = "lock";

/// Variables that would lead git in the scratch tree back to the live repository.
const GIT_LOCATIONS: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"];

pub struct Scratch<'a> {
    tree: &'a WorkingTree,
    /// Holds `root`, and the caller's own files.
    folder: PathBuf,
    root: PathBuf,
    gaps: Vec<Gap>,
    lock: Option<Lock>,
    /// A signal must not end the process before the folder is removed.
    _guard: interrupt::Guard,
}

impl WorkingTree {
    pub fn scratch_at_commit(&self, commit: &str) -> Result<Scratch<'_>> {
        let repository = (self.repository.as_ref())
            .ok_or_else(|| Error::new(Code::Usage, "a commit needs a git repository"))?;
        let mut scratch = Scratch::new(self)?;
        scratch.gaps = export::commit(repository, commit, &scratch.root)?;
        Ok(scratch)
    }

    pub fn scratch_at_save(&self, save: &Save) -> Result<Scratch<'_>> {
        if save.record.details.is_none() {
            return self.scratch_at_commit(save.record.commit.as_ref().unwrap_or(&save.record.id));
        }
        let mut scratch = Scratch::new(self)?;
        // Another save could drop this one meanwhile.
        let _lock = self.lock()?;
        scratch.gaps = export::save(self, save, &scratch.root)?;
        Ok(scratch)
    }

    /// Removes the scratch trees whose runs have ended.
    pub(super) fn remove_dead_scratch_trees(&self, _: &Lock) {
        let own = self.root.join(OWN_FOLDER);
        let all = own_folder::path(&self.root, NAME);
        let is_real = |folder: &Path| matches!(Node::at(folder), Node::Folder(_));
        if !is_real(&own) || !is_real(&all) {
            return;
        }
        let entries = || fs::read_dir(&all).into_iter().flatten().flatten();
        for lock_file in entries().map(|entry| entry.path()) {
            if lock_file.extension().is_none_or(|it| it != LOCK_EXTENSION) {
                continue;
            }
            let Ok(Some(lock)) = Lock::try_at(&lock_file) else {
                continue;
            };
            drop(lock);
            let folder = lock_file.with_extension("");
            if let Err(cause) =
                disk::remove_folder(&folder).and_then(|()| fs::remove_file(&lock_file))
            {
                Warning::ScratchTreeNotRemoved(folder, cause).print();
            }
        }
        if entries().all(|entry| entry.file_name() == ".gitignore") {
            // `.playcal` stays if anything else is in it.
            let _ = disk::remove_folder(&all).and_then(|()| fs::remove_dir(&own));
        }
    }
}

impl<'a> Scratch<'a> {
    fn new(tree: &'a WorkingTree) -> Result<Self> {
        let guard = interrupt::Guard::new();
        let tree_lock = tree.lock()?;
        tree.remove_dead_scratch_trees(&tree_lock);
        let all = own_folder::make(&tree.root, NAME)?;
        let failed = |cause| Error::write(&all, cause);
        // The name is a small number, because Unity's paths are already near Windows' length limit.
        let is_free = |folder: &PathBuf| {
            [folder, &folder.with_extension(LOCK_EXTENSION)].map(|it| Node::at(it))
                == [Node::Absent; 2]
        };
        let folder = (1..=u16::MAX).map(|number| all.join(number.to_string())).find(is_free);
        let folder = folder.ok_or_else(|| failed(std::io::ErrorKind::AlreadyExists.into()))?;
        let lock = Lock::try_at(&folder.with_extension(LOCK_EXTENSION)).map_err(failed)?;
        let root = folder.join("tree");
        fs::create_dir_all(&root).map_err(failed)?;
        Ok(Self { tree, folder, root, gaps: Vec::new(), lock, _guard: guard })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// A place for a file of the caller's, outside the tree but removed with it.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// What the tree should have and does not.
    pub fn gaps(&self) -> &[Gap] {
        &self.gaps
    }

    /// The counterpart of a folder of the live tree, if this tree has it as a real folder.
    pub fn folder_for(&self, live: &Path) -> Option<PathBuf> {
        let Some(path) = RelPath::below(&self.tree.root, live) else {
            return (live == self.tree.root).then(|| self.root.clone());
        };
        matches!(Node::below(&self.root, &path), Node::Folder(_)).then(|| path.on(&self.root))
    }

    /// Makes the counterpart of a folder below the live tree's root.
    pub fn make_folder_for(&self, live: &Path) -> Result<PathBuf> {
        let path = self.relative(live)?;
        (Folders::new(&self.root).make(&path)).map_err(|it| Error::write(&path.on(&self.root), it))
    }

    fn relative(&self, live: &Path) -> Result<RelPath> {
        RelPath::below(&self.tree.root, live).ok_or_else(|| {
            Error::new(Code::OutsideWorkspace, "the path is not below the repository's root")
                .in_file(live.display())
                .with_hint("A scratch tree mirrors the repository, so name a folder inside it.")
        })
    }

    /// Tells `command` where it runs, and keeps its git from finding the live repository.
    pub fn confine(&self, command: Command) -> Command {
        (GIT_LOCATIONS.into_iter().fold(command, Command::env_remove))
            .env("GIT_CEILING_DIRECTORIES", &self.folder)
            .env("PLAYCAL_TREE", &self.root)
            .env("PLAYCAL_LIVE_TREE", &self.tree.root)
    }
}

impl Drop for Scratch<'_> {
    fn drop(&mut self) {
        // Removing the files is slow, so it happens before the tree's lock is taken. If it fails,
        // the second try below prints the warning.
        let _ = disk::remove_folder(&self.folder);
        self.lock = None;
        if let Ok(lock) = self.tree.lock() {
            self.tree.remove_dead_scratch_trees(&lock);
        }
    }
}
