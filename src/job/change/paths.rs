//! Changed files that the user listed, in the form that git would give them.

use std::collections::BTreeSet;
use std::path::Path;

use walkdir::WalkDir;

use crate::error::{Code, Error, Result};

/// Sorted paths from `root`, with `/` separators. A folder stands for the files in it.
///
/// A path in any other form would belong to no project, and so select nothing.
pub fn normalise(
    root: &Path,
    listed: &[String],
    warnings: &mut Vec<String>,
) -> Result<Vec<String>> {
    let mut paths = BTreeSet::new();
    let mut misplaced = None;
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
    if let Some(given) = misplaced {
        warnings.push(format!(
            "`{given}` is in the current folder, but changed paths start at the repository's \
             root, so it was taken for a deleted file."
        ));
    }
    if paths.is_empty() {
        warnings.push("The list of changed files is empty, so nothing is selected.".to_owned());
    }
    Ok(paths.into_iter().collect())
}

fn from_root(root: &Path, given: &str) -> Option<String> {
    let is_in_a_name = cfg!(unix) && given.contains('\\') && root.join(given).exists();
    let mut path = if is_in_a_name { given.to_owned() } else { given.replace('\\', "/") };
    if Path::new(&path).has_root() {
        path = below(root, Path::new(&path))?;
    }
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// The rest of an absolute `path`, which may reach `root` through a symlink.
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

fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
