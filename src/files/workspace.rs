//! The part of the disk that a config may name.
//!
//! A pull request can edit the config, and could point it at a secret of the CI machine. So every
//! configured path goes through [`Workspace::confine`], and every glob through [`Workspace::find`].

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use super::{Glob, paths};
use crate::error::{Code, Error, Result};

#[derive(Clone, Debug)]
pub struct Workspace {
    root: PathBuf,
    also_allowed: Vec<PathBuf>,
}

/// A file that a configured glob matched.
#[derive(Clone, Debug)]
pub struct Found {
    pub path: PathBuf,
    /// The path as reports show it.
    pub name: String,
}

impl Workspace {
    /// `root` is the repository's root, or the current folder outside a repository.
    pub fn new(root: &Path) -> Result<Self> {
        Ok(Self {
            root: dunce::canonicalize(root).map_err(|cause| Error::read(root, cause))?,
            also_allowed: Vec::new(),
        })
    }

    /// Also allows `folder`. Only the job's environment may name one, never the config.
    pub fn allow(&mut self, folder: &Path) {
        self.also_allowed.extend(dunce::canonicalize(folder));
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The absolute `path` with its symlinks resolved, or a refusal if that leaves the workspace.
    pub fn confine(&self, path: &Path) -> Result<PathBuf> {
        let refuse = |why: &str| Error::new(Code::OutsideWorkspace, why).in_file(self.name(path));
        let real =
            follow_symlinks(path).ok_or_else(|| refuse("the path holds a broken symlink"))?;
        let mut roots = std::iter::once(&self.root).chain(&self.also_allowed);
        let inner = roots.find_map(|root| real.strip_prefix(root).ok());
        let inner = inner.ok_or_else(|| refuse("the path leads outside the workspace"))?;
        // Reading `.git` could leak credentials, and writing there could plant a hook.
        if inner.iter().any(|part| part.eq_ignore_ascii_case(".git")) {
            return Err(refuse("the path leads into git's own folder"));
        }
        Ok(real)
    }

    /// `path` relative to the root with `/` separators, or whole when it lies elsewhere.
    pub fn name(&self, path: &Path) -> String {
        paths::slashed(path.strip_prefix(&self.root).unwrap_or(path))
    }

    /// The files that any of `globs` matches below `from`, each once, in natural order.
    /// A pattern that matches a folder takes the files directly in it, because CI platforms
    /// unpack each downloaded artifact into a folder of its own.
    pub fn find(&self, from: &Path, globs: &[Glob]) -> Result<Vec<Found>> {
        let mut names: BTreeMap<PathBuf, String> = BTreeMap::new();
        for glob in globs {
            for path in self.expand(from, glob)? {
                names.insert(self.confine(&path)?, self.name(&path));
            }
        }
        let mut found: Vec<Found> =
            names.into_iter().map(|(path, name)| Found { path, name }).collect();
        found.sort_by(|a, b| alphanumeric_sort::compare_str(&a.name, &b.name));
        Ok(found)
    }

    fn expand(&self, from: &Path, glob: &Glob) -> Result<Vec<PathBuf>> {
        let (fixed, wild) = glob.split();
        let start = self.confine(&from.join(fixed))?;
        if !start.is_dir() {
            let named = wild.is_empty() && start.is_file();
            return Ok(named.then_some(start).into_iter().collect());
        }
        let pattern = Glob::new(if wild.is_empty() { "*" } else { wild })
            .map_err(|message| Error::new(Code::Config, message))?;
        // One level more than the pattern has, for the files of a folder that it matches.
        let depth = if wild.contains("**") { usize::MAX } else { wild.split('/').count() + 1 };
        let wants_hidden = wild.split('/').any(|part| part.starts_with('.'));
        let walk = WalkDir::new(&start).min_depth(1).max_depth(depth).into_iter();
        let mut matched = Vec::new();
        for entry in walk.filter_entry(|entry| {
            wants_hidden || !entry.file_name().as_encoded_bytes().starts_with(b".")
        }) {
            let path = entry.map_err(|cause| Error::read(&start, cause.into()))?.into_path();
            let inner = paths::slashed(path.strip_prefix(&start).unwrap_or(&path));
            let in_matched_folder = !inner.ends_with(".meta")
                && inner.rsplit_once('/').is_some_and(|(folder, _)| pattern.matches(folder));
            if (pattern.matches(&inner) || in_matched_folder) && path.is_file() {
                matched.push(path);
            }
        }
        Ok(matched)
    }
}

/// Like `canonicalize`, but the end of the path need not exist yet. Normalising the text would
/// not do: `link/..` is the folder above the link's target, not the folder that holds the link.
fn follow_symlinks(path: &Path) -> Option<PathBuf> {
    let mut real = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(real.pop()),
            _ => real.push(part),
        }
        if real.is_symlink() {
            real = dunce::canonicalize(&real).ok()?;
        }
    }
    Some(real)
}
