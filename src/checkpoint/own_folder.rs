//! Our folders below `.playcal/`, which Unity passes over for its dot and git for a `.gitignore`.

use std::path::{Path, PathBuf};

use super::disk::Folders;
use super::exclude::OWN_FOLDER;
use super::path::RelPath;
use crate::error::{Error, Result};
use crate::files;

pub fn place(root: &Path, name: &str) -> PathBuf {
    root.join(OWN_FOLDER).join(name)
}

/// Refuses a symlink on the way, since the repository may have brought it.
pub fn make(root: &Path, name: &str) -> Result<PathBuf> {
    let place = place(root, name);
    let path = RelPath::below(root, &place).ok_or(std::io::ErrorKind::InvalidInput.into());
    (path.and_then(|path| Folders::new(root).make(&path)))
        .map_err(|cause| Error::write(&place, cause))?;
    let rules = place.join(".gitignore");
    if !rules.is_file() {
        files::write(&rules, b"*\n")?;
    }
    Ok(place)
}
