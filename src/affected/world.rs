//! Base and head as one set of files, each with its GUID and its assembly.
//!
//! An unchanged file can only lose a dependency when the other end changes its path, GUID or names.
//! So the head's files, plus the earlier version of each changed one, stand for both states.

use std::ops::Range;

use super::Snapshot;
use crate::unity::assemblies::{Assemblies, AssemblyId, DefinitionFile};
use crate::unity::assets::{Asset, Guid};
use crate::unity::csharp::Script;
use crate::unity::facts::{Facts, Obstacle};
use crate::unity::kind::Kind;
use crate::unity::paths;
use crate::unity::project::{Location, Project};

/// An index into [`World::files`].
pub type FileId = usize;

#[derive(Clone, Copy, Debug)]
pub struct Node<'a> {
    pub path: &'a str,
    pub location: Location,
    pub facts: &'a Facts,
    /// The assembly that owns its folder.
    pub assembly: Option<AssemblyId>,
    /// A `.meta` keeps its GUID only when it has no file to give it to, as with a folder.
    pub guid: Option<Guid>,
    /// For a `.meta`, the file that it describes.
    pub subject: Option<FileId>,
}

impl<'a> Node<'a> {
    pub fn script(&self) -> Option<&'a Script> {
        match self.facts {
            Facts::Script(script) => Some(script),
            _ => None,
        }
    }

    pub fn asset(&self) -> Option<&'a Asset> {
        match self.facts {
            Facts::Asset(asset) => Some(asset),
            _ => None,
        }
    }

    pub fn obstacle(&self) -> Option<Obstacle> {
        match self.facts {
            Facts::Unreadable(obstacle) => Some(*obstacle),
            _ => None,
        }
    }

    /// The assembly that compiles it, if it is a script that Unity compiles.
    pub fn compiled_into(&self) -> Option<AssemblyId> {
        self.assembly.filter(|_| self.location.kind == Kind::Script && self.location.imported)
    }
}

pub struct World<'a> {
    pub project: &'a Project,
    /// The head's files in the order of their paths, and then the earlier versions likewise.
    pub files: Vec<Node<'a>>,
    head_count: usize,
    /// Those of the head, then those that only the base has. The references are of both.
    pub assemblies: Assemblies,
    /// Assemblies that gained or lost scripts through a changed definition file.
    pub regrouped: Vec<(&'a str, AssemblyId)>,
    /// The compiled scripts that could be read, earlier versions included.
    pub scripts: Vec<(FileId, AssemblyId, &'a Script)>,
}

static UNREAD: Facts = Facts::Unread;

impl<'a> World<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        let node = |path: &'a str, location, facts| Node {
            path,
            location,
            facts,
            assembly: None,
            guid: None,
            subject: None,
        };
        let mut files = Vec::with_capacity(snapshot.files.len() + snapshot.changes.len());
        files
            .extend(snapshot.files.iter().map(|file| node(&file.path, file.location, &file.facts)));
        let head_count = files.len();
        for change in &snapshot.changes {
            let is_gone = || find(&files, 0..head_count, &change.path).is_none();
            let before = change
                .before
                .as_ref()
                .or_else(|| (!snapshot.is_diff && is_gone()).then_some(&UNREAD));
            files.extend(before.map(|facts| node(&change.path, change.location, facts)));
        }
        pair_metas(&mut files, head_count);

        let project = &snapshot.project;
        let head: Vec<DefinitionFile> =
            files[..head_count].iter().filter_map(|it| definition(it, it.guid)).collect();
        let mut world = Self {
            project,
            assemblies: Assemblies::new(project, &head),
            files,
            head_count,
            regrouped: Vec::new(),
            scripts: Vec::new(),
        };
        let mut last = None;
        for file in world.files.iter_mut().filter(|it| it.location.place.imports()) {
            let folder = paths::parent(file.path);
            let known = last.filter(|&(it, _)| it == folder);
            let (_, owner) = *last
                .insert(known.unwrap_or_else(|| (folder, world.assemblies.owner(project, folder))));
            file.assembly = owner;
        }
        world.add_base_assemblies(snapshot, head);
        let scripts = world.files.iter().enumerate();
        world.scripts =
            scripts.filter_map(|(id, it)| Some((id, it.compiled_into()?, it.script()?))).collect();
        world
    }

    fn add_base_assemblies(&mut self, snapshot: &'a Snapshot, mut base: Vec<DefinitionFile<'a>>) {
        let changed = snapshot.changes.iter().filter(|it| it.location.imported);
        let changed: Vec<&str> = changed
            .map(|it| it.path.strip_suffix(".meta").unwrap_or(&it.path))
            .filter(|path| Kind::of(path) == Kind::Definition)
            .collect();
        if changed.is_empty() {
            return;
        }
        let is_new = |path: &str| {
            let found = snapshot.changes.binary_search_by(|it| it.path.as_str().cmp(path));
            snapshot.is_diff && found.is_ok_and(|index| snapshot.changes[index].before.is_none())
        };
        base.retain(|it| self.earlier(it.path).is_none() && !is_new(it.path));
        base.extend(self.files[self.head_count..].iter().filter_map(|it| definition(it, None)));
        for file in &mut base {
            let meta = format!("{}.meta", file.path);
            file.guid = match self
                .earlier(&meta)
                .or_else(|| self.find(&meta))
                .map(|id| self.files[id].facts)
            {
                Some(Facts::Meta(meta)) => meta.guid,
                _ => None,
            };
        }
        let base = Assemblies::new(self.project, &base);
        let ids = self.assemblies.merge(&base);
        let owner = |path: &str| base.owner(self.project, paths::parent(path)).map(|id| ids[id]);
        for path in changed {
            let scripts = self.files[self.below(paths::parent(path))].iter().filter(|it| {
                it.location.kind == Kind::Script && it.location.imported && !is_new(it.path)
            });
            let mut moved: Vec<AssemblyId> = scripts
                .map(|script| [script.assembly, owner(script.path)])
                .filter(|[now, before]| now != before)
                .flatten()
                .flatten()
                .collect();
            moved.sort_unstable();
            moved.dedup();
            self.regrouped.extend(moved.into_iter().map(|id| (path, id)));
        }
        for file in &mut self.files[self.head_count..] {
            file.assembly = owner(file.path);
        }
    }

    pub fn find(&self, path: &str) -> Option<FileId> {
        find(&self.files, 0..self.head_count, path)
    }

    /// The earlier version of a changed file.
    pub fn earlier(&self, path: &str) -> Option<FileId> {
        find(&self.files, self.head_count..self.files.len(), path)
    }

    /// The head's version of `path` and its earlier one, as far as they exist.
    pub fn versions(&self, path: &str) -> impl Iterator<Item = FileId> + use<> {
        [self.find(path), self.earlier(path)].into_iter().flatten()
    }

    pub fn head(&self) -> &[Node<'a>] {
        &self.files[..self.head_count]
    }

    pub fn is_at_head(&self, file: FileId) -> bool {
        file < self.head_count
    }

    /// The head's files below `folder`.
    pub fn below(&self, folder: &str) -> Range<FileId> {
        paths::range_below(self.head(), |it| it.path, folder)
    }

    /// Whether `file` is the `.meta` of a folder, which holds nothing that a test can see.
    pub fn is_folder_meta(&self, file: FileId) -> bool {
        let node = &self.files[file];
        let described = node.path.strip_suffix(".meta").filter(|_| node.subject.is_none());
        described.is_some_and(|folder| {
            matches!(node.facts, Facts::Meta(meta) if meta.folder)
                || !self.below(folder).is_empty()
                || !paths::name(folder).contains('.')
        })
    }

    /// Whether `file` lies in an assembly that only the editor compiles.
    pub fn is_editor_only(&self, file: FileId) -> bool {
        self.files[file].assembly.is_some_and(|id| self.assemblies.all[id].editor_only)
    }

    /// The file `name` of `ProjectSettings`.
    pub fn setting(&self, name: &str) -> Option<&Node<'a>> {
        let path = paths::join(&self.project.folder, &format!("ProjectSettings/{name}"));
        self.find(&path).map(|id| &self.files[id])
    }
}

fn find(files: &[Node], range: Range<usize>, path: &str) -> Option<FileId> {
    let found = files[range.clone()].binary_search_by(|it| it.path.cmp(path));
    found.ok().map(|index| range.start + index)
}

fn pair_metas(files: &mut [Node], head_count: usize) {
    for id in 0..files.len() {
        let Node { path, facts, location, .. } = files[id];
        let Some(described) = path.strip_suffix(".meta").filter(|_| location.kind == Kind::Meta)
        else {
            continue;
        };
        let side = if id < head_count { 0..id } else { head_count..id };
        // A file nearly always sorts directly before its `.meta`.
        let neighbour = side.clone().next_back().filter(|&it| files[it].path == described);
        let own = neighbour.or_else(|| find(files, side, described));
        if let Facts::Meta(meta) = facts {
            files[own.unwrap_or(id)].guid = meta.guid;
        }
        files[id].subject =
            own.or_else(|| find(files, 0..if id < head_count { 0 } else { head_count }, described));
    }
}

fn definition<'a>(file: &Node<'a>, guid: Option<Guid>) -> Option<DefinitionFile<'a>> {
    if file.location.kind != Kind::Definition || !file.location.imported {
        return None;
    }
    let content = match file.facts {
        Facts::Definition(read) => read.as_ref().as_ref().map_err(String::clone),
        Facts::Unreadable(obstacle) => Err(obstacle.to_string()),
        _ => return None,
    };
    Some(DefinitionFile { path: file.path, guid, content })
}
