//! Finds files and folders in the repository. Paths are from its root, as a workflow writes them.

use std::path::{Path, PathBuf};

use crate::config;
use crate::error::Result;
use crate::files::{self, Glob, paths};
use crate::input::text;
use crate::job::Context;

const MAX_FILE_BYTES: u64 = 16 * files::MIB;

/// The text of a file in the working tree, or `None` if there is no such file.
pub fn read_text(context: &Context, from_root: &str) -> Result<Option<String>> {
    let path = context.workspace.confine(&context.workspace.root().join(from_root))?;
    if !path.is_file() {
        return Ok(None);
    }
    text::read_file(&path, MAX_FILE_BYTES, context.workspace.name(&path)).map(Some)
}

/// The config in the project's own folder. A command that runs at the root does not find it.
pub fn config_in_project(context: &Context, project: &str) -> Option<PathBuf> {
    let folder = context.workspace.root().join(project);
    config::FILE_NAMES.iter().map(|name| folder.join(name)).find(|file| file.is_file())
}

/// The folder below which a glob of the config searches, from the repository's root.
pub fn folder_of_glob(context: &Context, glob: &Glob) -> String {
    let config_folder = context.workspace.name(&context.config_dir);
    paths::resolve(&config_folder, &fixed_folder(glob.as_str())).unwrap_or_default()
}

/// The folders at the start of a glob that have no wildcard: `a/b` for `a/b/*/c.xml` and `a/b/c.xml`.
pub fn fixed_folder(glob: &str) -> String {
    let (fixed, _) = glob.split_once(['*', '?', '[', '{']).unwrap_or((glob, ""));
    let names_a_folder = fixed == glob && !glob.ends_with(".xml");
    let folder = fixed.rsplit_once('/').map_or("", |(folder, _)| folder);
    if names_a_folder { glob } else { folder }.to_owned()
}

/// Whether the normalised `path` is `folder` or lies below it.
pub fn is_within(path: &str, folder: &str) -> bool {
    Path::new(path).starts_with(folder)
}
