//! Listing a folder that is no git repository, as git would list it.

use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use ignore::gitignore::Gitignore;

use super::disk::is_repository;
use super::exclude::OWN_FOLDER;
use super::path::RelPath;
use crate::error::{Error, Result};
use crate::git::repository::{Listed, Listing};

/// The folders that Unity regenerates. A project outside git often has no `.gitignore` that lists
/// them, so they are ignored unless a rule says otherwise.
const UNITY_CACHES: [&str; 4] = ["Library", "Temp", "Logs", "obj"];

/// What a save should hold, and the files and folders that are ignored.
pub fn list(root: &Path) -> Result<(Listing, Vec<Vec<u8>>)> {
    let (mut listing, mut ignored) = (Listing::new(), Vec::new());
    let bytes = |path: &Path| RelPath::below(root, path).map(|path| path.bytes().to_vec());
    let mut pending: Vec<(PathBuf, Vec<Rc<Gitignore>>)> = vec![(root.to_owned(), Vec::new())];
    while let Some((folder, mut rules)) = pending.pop() {
        let entries = fs::read_dir(&folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let entries = match (entries, bytes(&folder)) {
            (Ok(entries), _) => entries,
            (Err(cause), None) => return Err(Error::read(&folder, cause)),
            (Err(_), Some(folder)) => {
                listing.push((folder, Listed::Unreadable));
                continue;
            }
        };
        let rule_file = folder.join(".gitignore");
        if rule_file.is_file() {
            rules.push(Rc::new(Gitignore::new(rule_file).0));
        }
        let is_project = folder.join("Assets").is_dir() && folder.join("ProjectSettings").is_dir();
        for entry in entries {
            let (place, name) = (entry.path(), entry.file_name());
            let Some(path) = bytes(&place).filter(|_| name != OWN_FOLDER) else {
                continue;
            };
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            let mut matches = (rules.iter().rev()).map(|rule| rule.matched(&place, is_folder));
            let is_cache = is_project && UNITY_CACHES.iter().any(|cache| name == *cache);
            let rule = matches.find(|rule| !rule.is_none());
            if rule.map_or(is_cache, |rule| rule.is_ignore()) {
                ignored.push(path);
            } else if is_folder && !is_repository(&place) {
                pending.push((place, rules.clone()));
            } else {
                listing.push((path, Listed::Untracked));
            }
        }
    }
    Ok((listing, ignored))
}
