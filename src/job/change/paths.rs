//! Brings the files that the user listed with `--changed` into the form in which git names them.

use std::collections::BTreeSet;
use std::path::Path;

use walkdir::WalkDir;

use super::Warning;
use super::path_list::paths_in;
use crate::error::{Code, Error, Result};
use crate::files::paths::{self, slashed};

/// Sorted paths from `root`, with `/` separators. A folder stands for the files in it.
///
/// Selection looks files up by this form. It would not find `./Assets\A.cs`, and select no test for it.
pub fn normalise(
    root: &Path,
    listed: &[String],
    warnings: &mut Vec<Warning>,
) -> Result<Vec<String>> {
    let mut paths = BTreeSet::new();
    let mut misplaced = None;
    let listed: Vec<String> = listed.iter().flat_map(|entry| paths_in(root, entry)).collect();
    for given in listed.iter().filter(|given| !given.is_empty()) {
        let path = from_root(root, given).ok_or_else(|| {
            let message = format!("the changed path `{given}` is outside the repository");
            Error::new(Code::Usage, message)
                .with_hint(format!("Give paths relative to {}.", root.display()))
        })?;
        match root.join(&path).symlink_metadata() {
            Ok(metadata) if metadata.is_dir() => paths.extend(files_in(root, &path)?),
            Ok(_) => drop(paths.insert(path)),
            Err(_) => {
                if misplaced.is_none() && Path::new(given).exists() {
                    misplaced = Some(given);
                }
                paths.insert(path);
            }
        }
    }
    warnings.extend(misplaced.cloned().map(Warning::PathNotFromRoot));
    if paths.is_empty() {
        warnings.push(Warning::EmptyPathList);
    }
    Ok(paths.into_iter().collect())
}

fn from_root(root: &Path, given: &str) -> Option<String> {
    // A backslash is taken for Windows' separator, unless a file with one in its name really exists.
    let is_in_a_name = cfg!(unix) && given.contains('\\') && root.join(given).exists();
    let mut path = if is_in_a_name { given.to_owned() } else { given.replace('\\', "/") };
    if Path::new(&path).has_root() {
        path = below(root, Path::new(&path))?;
    }
    paths::normalise(&path)
}

/// The absolute `path`, made relative to `root`. The path may spell the root through a symlink.
fn below(root: &Path, path: &Path) -> Option<String> {
    let is_root = |above: &&Path| dunce::canonicalize(above).is_ok_and(|real| real == root);
    let rest = path.strip_prefix(root).ok();
    let rest = rest.or_else(|| path.strip_prefix(path.ancestors().find(is_root)?).ok())?;
    Some(slashed(rest))
}

fn files_in(root: &Path, folder: &str) -> Result<Vec<String>> {
    let start = root.join(folder);
    // Git lists a submodule as one path.
    if !folder.is_empty() && start.join(".git").exists() {
        return Ok(vec![folder.to_owned()]);
    }
    let mut files = Vec::new();
    let walk = WalkDir::new(&start).into_iter();
    for entry in walk.filter_entry(|entry| entry.file_name() != ".git") {
        let entry = entry.map_err(|cause| Error::read(&start, cause.into()))?;
        if !entry.file_type().is_dir() {
            files.extend(entry.path().strip_prefix(root).map(slashed));
        }
    }
    Ok(files)
}
