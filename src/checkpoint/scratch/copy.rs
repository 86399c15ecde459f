//! Seeding a scratch tree with a folder of the live one, such as Unity's `Library`.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

use super::Scratch;
use crate::checkpoint::disk::{self, Folders, Node};
use crate::checkpoint::exclude::OWN_FOLDER;
use crate::checkpoint::path::RelPath;
use crate::error::{Error, Result};
use crate::files::paths;
use crate::process::interrupt;

impl Scratch<'_> {
    /// Copies `source` to the counterpart of `live`, which is `source` or a symlink to it.
    /// What the tree already has stays, or the two sides would measure the same files.
    pub fn copy_in(&self, source: &Path, live: &Path) -> Result<()> {
        let live = normalised_below(&self.tree.root, live).unwrap_or_else(|| live.to_owned());
        let top = self.relative(&live)?.on(&self.root);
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

/// `path` without `..`, and with the backslashes of a config from Windows read as separators.
/// `None` if it leads out of `root`.
fn normalised_below(root: &Path, path: &Path) -> Option<PathBuf> {
    let normalise = |path: &Path| paths::resolve("", &path.to_string_lossy()).map(PathBuf::from);
    Some(root.join(normalise(path)?.strip_prefix(normalise(root)?).ok()?))
}
