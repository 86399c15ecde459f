//! Finds files and folders in the repository. Paths are from its root, as a workflow writes them.

use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::files::{self, Glob, paths};
use crate::git::objects::{Network, Objects};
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
    Context::config_in(&context.workspace.root().join(project))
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

/// Whether two normalised folders are the same, or one lies inside the other.
pub fn overlap(one: &str, other: &str) -> bool {
    Path::new(one).starts_with(other) || Path::new(other).starts_with(one)
}

/// The files of the commit that is checked out. `None` if there is no such commit.
pub fn committed_files(context: &Context) -> Result<Option<Vec<String>>> {
    let Some((git, head)) = context.git.as_ref().zip(context.commit_id("HEAD")?) else {
        return Ok(None);
    };
    let files = Objects::open(git, Network::Forbidden).files(&head)?;
    Ok(Some(files.into_iter().map(|file| file.path).collect()))
}
