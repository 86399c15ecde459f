//! The folders below `.playcal/`, for the folder store and for scratch trees.
//!
//! Unity does not import them, because the name starts with a dot. Git does not see them, because
//! each has a `.gitignore` of its own.

use std::path::{Path, PathBuf};

use super::disk::Folders;
use super::exclude::OWN_FOLDER;
use super::path::RelPath;
use crate::error::{Error, Result};
use crate::files;

pub fn path(root: &Path, name: &str) -> PathBuf {
    root.join(OWN_FOLDER).join(name)
}

/// Makes `.playcal/NAME`. A symlink on the way is refused, since a pull request can commit one.
pub fn make(root: &Path, name: &str) -> Result<PathBuf> {
    let folder = self::path(root, name);
    let path = RelPath::below(root, &folder).ok_or(std::io::ErrorKind::InvalidInput.into());
    (path.and_then(|path| Folders::new(root).make(&path)))
        .map_err(|cause| Error::write(&folder, cause))?;
    let rules = folder.join(".gitignore");
    if !rules.is_file() {
        files::write(&rules, b"*\n")?;
    }
    Ok(folder)
}
