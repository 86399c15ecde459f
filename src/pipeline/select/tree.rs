//! The head's files and the changed paths, from commits, the working tree or a plain folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;

use crate::error::{Code, Error, Result};
use crate::files::Workspace;
use crate::git::objects::{self, Kind, Object, Objects};
use crate::job::Context;
use crate::job::change::{Change, Scope};
use crate::project::{Content, Link};
use crate::unity::paths;

pub const MAX_FILES: usize = 5_000_000;

#[derive(Clone, Debug)]
pub struct Version {
    pub content: Content,
    pub link: Option<Link>,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub path: Arc<str>,
    pub version: Version,
}

#[derive(Debug, Default)]
pub struct Tree {
    /// Sorted by path.
    pub files: Vec<Entry>,
    /// Each changed path, and its earlier version if it had one.
    pub changes: BTreeMap<String, Option<Version>>,
}

impl From<Object> for Version {
    fn from(object: Object) -> Self {
        let link = match object.kind {
            Kind::File => None,
            Kind::Symlink => Some(Link::Symlink),
            Kind::Submodule => Some(Link::Submodule),
        };
        Self { content: Content::Blob(object.id), link }
    }
}

impl Version {
    /// A folder in git's status is a submodule or a nested repository.
    fn on_disk(path: PathBuf) -> Option<Self> {
        let kind = path.symlink_metadata().ok()?.file_type();
        let link =
            kind.is_symlink().then_some(Link::Symlink).or(kind.is_dir().then_some(Link::Submodule));
        (!kind.is_dir() || path.join(".git").exists())
            .then_some(Self { content: Content::Disk(path), link })
    }
}

impl Tree {
    pub fn read(context: &Context, objects: Option<&Objects>, change: &Change) -> Result<Self> {
        let (root, network) = (context.workspace.root(), context.network());
        let mut tree = Self::default();
        if let (Some(git), Some(objects)) = (&context.git, objects) {
            let commits = change
                .base
                .as_deref()
                .zip(change.head.as_deref())
                .filter(|(base, head)| base != head);
            // Each of the three takes a while in a large repository, and two are other processes.
            let (files, deltas, uncommitted) = std::thread::scope(|scope| {
                let deltas = commits.map(|(base, head)| {
                    scope.spawn(move || objects::diff(git, network, base, head))
                });
                let uncommitted =
                    change.working_tree.then(|| scope.spawn(|| objects::uncommitted(git)));
                let files =
                    change.head.as_deref().map_or(Ok(Vec::new()), |head| objects.files(head));
                (files, deltas.map(finish), uncommitted.map(finish))
            });
            tree.add(
                files?
                    .into_iter()
                    .map(|it| Entry { path: it.path.into(), version: it.object.into() }),
            )?;
            let deltas = deltas.transpose()?.into_iter().flatten();
            tree.changes = deltas.map(|it| (it.path, it.old.map(Version::from))).collect();
            let uncommitted = uncommitted.transpose()?.into_iter().flatten();
            tree.overlay(uncommitted.map(|it| (it.path, Version::on_disk(it.on_disk))).collect())?;
        } else {
            tree.add(walk(&context.workspace, root)?)?;
        }
        match &change.scope {
            Scope::Everything(_) if change.base.is_none() => tree.changes.clear(),
            // Even when every test runs, the integrity gate asks what the change did.
            Scope::Diff | Scope::Everything(_) => {}
            Scope::Paths(listed) => {
                let mut known = std::mem::take(&mut tree.changes);
                // Git does not list the files that it ignores.
                let unlisted = listed.iter().filter(|path| tree.find(path).is_none());
                let unlisted: Vec<Entry> = unlisted
                    .filter_map(|path| {
                        Some(Entry {
                            path: path.as_str().into(),
                            version: Version::on_disk(root.join(path))?,
                        })
                    })
                    .collect();
                tree.add(unlisted)?;
                for path in listed {
                    // A deleted file's GUID is in its `.meta`.
                    let meta = format!("{path}.meta");
                    tree.changes.extend(
                        known
                            .get(&meta)
                            .filter(|_| tree.find(&meta).is_none())
                            .cloned()
                            .map(|it| (meta, it)),
                    );
                    let before = known.remove(path).flatten();
                    tree.changes.entry(path.clone()).or_insert(before);
                }
            }
        }
        Ok(tree)
    }

    pub fn find(&self, path: &str) -> Option<&Entry> {
        find(&self.files, path)
    }

    /// The files of the base, sorted, and for each its index in `files` if the head has it unchanged.
    /// Without a diff, a changed file with no earlier version is taken to have been there.
    pub fn base_files(&self, is_diff: bool) -> (Vec<Entry>, Vec<Option<usize>>) {
        let replaced = self.changes.iter().filter(|(_, before)| is_diff || before.is_some());
        let (mut entries, mut same_at_head) = (Vec::new(), Vec::new());
        let mut next = 0;
        for (path, before) in replaced {
            let end = self.files.partition_point(|it| *it.path < **path);
            entries.extend_from_slice(&self.files[next..end]);
            same_at_head.extend((next..end).map(Some));
            if let Some(version) = before.clone() {
                entries.push(Entry { path: path.as_str().into(), version });
                same_at_head.push(None);
            }
            next = end + usize::from(self.files.get(end).is_some_and(|it| *it.path == **path));
        }
        entries.extend_from_slice(&self.files[next..]);
        same_at_head.extend((next..self.files.len()).map(Some));
        (entries, same_at_head)
    }

    pub fn add(&mut self, entries: impl IntoIterator<Item = Entry>) -> Result<()> {
        let count = self.files.len();
        self.files.extend(entries);
        check_count(self.files.len())?;
        if self.files.len() > count {
            self.files.sort_by(|a, b| a.path.cmp(&b.path));
            self.files.dedup_by(|a, b| a.path == b.path);
        }
        Ok(())
    }

    /// Puts the working tree's versions in place of the commit's.
    fn overlay(&mut self, versions: BTreeMap<String, Option<Version>>) -> Result<()> {
        for path in versions.keys() {
            let committed = self.find(path).map(|it| it.version.clone());
            self.changes.entry(path.clone()).or_insert(committed);
        }
        if !versions.is_empty() {
            self.files.retain(|it| !versions.contains_key(&*it.path));
        }
        self.add(
            versions
                .into_iter()
                .filter_map(|(path, version)| Some(Entry { path: path.into(), version: version? })),
        )
    }

    /// Shows the files at or below `target`, and their changes, at `link` too.
    pub fn mount(&mut self, link: &str, target: &str, copies: &mut Vec<Entry>) -> Result<()> {
        let moved = |path: &str| Some(paths::join(link, paths::below(path, target)?));
        let below = self.files[paths::range_below(&self.files, |it| &it.path, target)]
            .iter()
            .chain(self.find(target));
        copies.extend(below.filter(|it| it.version.link.is_none()).filter_map(|it| {
            Some(Entry { path: moved(&it.path)?.into(), version: it.version.clone() })
        }));
        let changes = self
            .changes
            .range(target.to_owned()..)
            .take_while(|(path, _)| path.starts_with(target));
        let changes: Vec<_> =
            changes.filter_map(|(path, before)| Some((moved(path)?, before.clone()))).collect();
        for (path, before) in changes {
            self.changes.entry(path).or_insert(before);
        }
        check_count(self.files.len() + copies.len())
    }
}

/// `entries` is sorted by path.
pub fn find<'a>(entries: &'a [Entry], path: &str) -> Option<&'a Entry> {
    entries.binary_search_by(|it| (*it.path).cmp(path)).ok().map(|index| &entries[index])
}

fn finish<T>(thread: std::thread::ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn check_count(files: usize) -> Result<()> {
    if files <= MAX_FILES {
        return Ok(());
    }
    Err(Error::new(Code::Limit, format!("there are more than {MAX_FILES} files"))
        .with_hint("Run in the Unity project's own folder or repository."))
}

/// The files below a folder on disk, without what git and Unity keep for themselves.
pub fn walk(workspace: &Workspace, folder: &Path) -> Result<Vec<Entry>> {
    let is_wanted = |entry: &walkdir::DirEntry| match entry.file_name().to_str() {
        _ if entry.depth() == 0 => true,
        Some(".git" | "node_modules") => false,
        Some("Library" | "Temp" | "Logs" | "obj") => {
            !entry.path().with_file_name("Assets").is_dir()
        }
        _ => true,
    };
    let mut entries = Vec::new();
    for entry in WalkDir::new(folder).into_iter().filter_entry(is_wanted) {
        let entry = entry.map_err(|cause| Error::read(folder, cause.into()))?;
        if !entry.file_type().is_dir() {
            let link = entry.file_type().is_symlink().then_some(Link::Symlink);
            entries.push(Entry {
                path: workspace.name(entry.path()).into(),
                version: Version { content: Content::Disk(entry.into_path()), link },
            });
            check_count(entries.len())?;
        }
    }
    Ok(entries)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn refuses_too_many_files() {
        assert!(check_count(MAX_FILES).is_ok());
        assert_eq!(check_count(MAX_FILES + 1).unwrap_err().code(), Code::Limit);
    }
}
