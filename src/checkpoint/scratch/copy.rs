//! Seeding a scratch tree with a folder of the live one, such as Unity's `Library`.

use std::path::{Component, Path, PathBuf};

use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

use super::Scratch;
use crate::checkpoint::disk::{self, Folders, Node};
use crate::checkpoint::exclude::OWN_FOLDER;
use crate::checkpoint::path::RelPath;
use crate::error::{Error, Result};
use crate::process::interrupt;

impl Scratch<'_> {
    /// Copies `source` to the counterpart of `live`, which is `source` or a symlink to it.
    /// What the tree already has stays, or the two sides would measure the same files.
    pub fn copy_in(&self, source: &Path, live: &Path) -> Result<()> {
        let top = self.relative(&tidy(live))?.on(&self.root);
        let mut folders = Folders::new(&self.root);
        let mut files = Vec::new();
        let is_wanted = |it: &DirEntry| it.file_name() != OWN_FOLDER && it.file_name() != ".git";
        for entry in WalkDir::new(source).into_iter().filter_entry(is_wanted) {
            let from = (entry.map_err(|cause| Error::read(source, cause.into()))?).into_path();
            let inner = from.strip_prefix(source).unwrap_or(&from);
            let Some(path) = RelPath::below(&self.root, &top.join(inner)) else {
                continue;
            };
            let failed = |cause| Error::write(&path.on(&self.root), cause);
            match Node::at(&from) {
                Node::Folder(_) => drop(folders.make(&path).map_err(failed)?),
                Node::Saveable(kind, _) => {
                    files.push((from, kind, folders.above(&path).map_err(failed)?))
                }
                _ => {}
            }
        }
        files.into_par_iter().try_for_each(|(from, kind, to)| {
            interrupt::check()?;
            match Node::at(&to) {
                Node::Absent => disk::copy(&from, kind, &to).map_err(|it| Error::write(&to, it)),
                _ => Ok(()),
            }
        })
    }
}

/// Without `..`, and with the backslashes that a config from Windows has read as separators.
fn tidy(path: &Path) -> PathBuf {
    let portable = PathBuf::from(path.to_string_lossy().replace('\\', "/"));
    let mut tidy = PathBuf::new();
    for part in if cfg!(windows) { path } else { &portable }.components() {
        match part {
            Component::ParentDir => drop(tidy.pop()),
            _ => tidy.push(part),
        }
    }
    tidy
}
