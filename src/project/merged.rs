//! Base and head as one set of files, which is what test selection walks over.
//!
//! A test can break because something that it used is gone. An unchanged file loses a dependency
//! only when the other end changes its path, GUID or names. So the head's files, followed by the
//! former version of each changed one, stand for both revisions.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{Comparison, File, FileId, ProjectIndex};
use crate::unity::assemblies::Assemblies;
use crate::unity::assets::{Guid, Meta};
use crate::unity::facts::Facts;
use crate::unity::kind::Kind;
use crate::unity::paths;
use crate::unity::project::Locator;

/// A file of the head keeps its [`FileId`]. The former versions are numbered after those.
pub struct Merged<'a> {
    pub comparison: &'a Comparison,
    pub head: &'a ProjectIndex,
    /// Those of the head, then those that only the base has. The references are those of both.
    pub assemblies: Assemblies,
    /// Sorted by path.
    former: Vec<File>,
    /// The versions of changed files, by GUID. The head's index knows only one file for a GUID.
    changed_by_guid: FxHashMap<Guid, Vec<FileId>>,
}

impl<'a> Merged<'a> {
    pub fn new(comparison: &'a Comparison) -> Self {
        let Comparison { base, head, changes, .. } = comparison;
        let mut assemblies = head.assemblies.clone();
        let merged_ids = assemblies.merge(&base.assemblies);

        // A changed `.meta` changes the file that it describes.
        let described = changes.iter().filter_map(|it| it.path.strip_suffix(".meta"));
        let mut paths: BTreeSet<&str> =
            changes.iter().map(|it| &*it.path).chain(described).collect();
        let defines_assemblies = |path: &&str| Kind::of(path) == Kind::Definition;
        if paths.iter().any(defines_assemblies) {
            let has_moved = |file: &&File| {
                let now = || head.find(&file.path).and_then(|id| head.files[id].assembly);
                file.compiled_into().is_some_and(|before| now() != Some(merged_ids[before]))
            };
            paths.extend(base.files.iter().filter(has_moved).map(|file| &*file.path));
        }
        let former_version = |&path: &&str| match base.find(path) {
            Some(id) => {
                let file = base.files[id].clone();
                Some(File { assembly: file.assembly.map(|it| merged_ids[it]), ..file })
            }
            None => comparison
                .change(path)
                .filter(|it| it.head.is_none() && !comparison.is_diff)
                .map(|_| unknown(head, path)),
        };
        let former = paths.iter().filter_map(former_version).collect();

        let mut merged =
            Self { comparison, head, assemblies, former, changed_by_guid: FxHashMap::default() };
        for id in paths.iter().flat_map(|path| merged.versions(path)).collect::<Vec<_>>() {
            if let Some(guid) = merged.file(id).guid {
                merged.changed_by_guid.entry(guid).or_default().push(id);
            }
        }
        merged
    }

    pub fn file_count(&self) -> usize {
        self.head.files.len() + self.former.len()
    }

    pub fn file(&self, id: FileId) -> &File {
        self.head.files.get(id).unwrap_or_else(|| &self.former[id - self.head.files.len()])
    }

    pub fn files(&self) -> impl Iterator<Item = (FileId, &File)> {
        self.head.files.iter().chain(&self.former).enumerate()
    }

    pub fn is_at_head(&self, id: FileId) -> bool {
        id < self.head.files.len()
    }

    /// The revision that the file `id` is from.
    fn revision(&self, id: FileId) -> &'a ProjectIndex {
        if self.is_at_head(id) { self.head } else { &self.comparison.base }
    }

    pub fn former_files(&self) -> impl Iterator<Item = (FileId, &File)> {
        (self.head.files.len()..).zip(&self.former)
    }

    pub fn former(&self, path: &str) -> Option<FileId> {
        let found = self.former.binary_search_by(|file| (*file.path).cmp(path));
        found.ok().map(|index| self.head.files.len() + index)
    }

    /// The head's version of `path` and its former one, as far as they exist.
    pub fn versions(&self, path: &str) -> impl Iterator<Item = FileId> + use<> {
        [self.head.find(path), self.former(path)].into_iter().flatten()
    }

    /// The files below `folder`, at any depth, with their former versions.
    pub fn below(&self, folder: &str) -> impl Iterator<Item = FileId> + use<> {
        let (former, first) =
            (paths::range_below(&self.former, |file| &file.path, folder), self.head.files.len());
        self.head.below(folder).chain(former.start + first..former.end + first)
    }

    /// The files that a reference to `guid` means, or meant at the base.
    pub fn with_guid(&self, guid: Guid) -> impl Iterator<Item = FileId> {
        let changed = self.changed_by_guid.get(&guid).into_iter().flatten().copied();
        self.head.with_guid(guid).into_iter().chain(changed)
    }

    /// What the `.meta` of the file `id` says.
    pub fn meta_of(&self, id: FileId) -> Option<&'a Meta> {
        self.revision(id).meta_of(self.file(id))
    }

    pub fn is_folder_meta(&self, id: FileId) -> bool {
        self.revision(id).is_folder_meta(self.file(id))
    }

    /// Whether the file `id` lies in an assembly that only the editor compiles.
    pub fn is_editor_only(&self, id: FileId) -> bool {
        self.file(id).assembly.is_some_and(|it| self.assemblies.all[it].editor_only)
    }
}

/// A file that the user listed as changed, and that neither revision has. Only its path is known.
fn unknown(head: &ProjectIndex, path: &str) -> File {
    let location = Locator::new(&head.project).locate(path);
    let assembly = head.assemblies.owner(&head.project, paths::parent(path));
    File { assembly, ..File::new(path.into(), location, Facts::Unread) }
}
