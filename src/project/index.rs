//! The files of one revision, tied to their `.meta` files, GUIDs and assemblies.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{File, FileId};
use crate::unity::assemblies::{Assemblies, DefinitionFile};
use crate::unity::assets::{Guid, Meta};
use crate::unity::facts::Facts;
use crate::unity::kind::Kind;
use crate::unity::paths;
use crate::unity::project::Project;

#[derive(Debug)]
pub struct ProjectIndex {
    pub project: Project,
    /// Every file of the repository, sorted by path.
    pub files: Vec<File>,
    pub assemblies: Assemblies,
    by_guid: FxHashMap<Guid, FileId>,
}

impl ProjectIndex {
    /// `files` is sorted by path.
    pub fn new(project: Project, mut files: Vec<File>) -> Self {
        pair_metas(&mut files);
        let definitions: Vec<DefinitionFile> = files.iter().filter_map(as_definition).collect();
        let assemblies = Assemblies::new(&project, &definitions);
        let same_folder = |a: &File, b: &File| paths::parent(&a.path) == paths::parent(&b.path);
        for neighbours in files.chunk_by_mut(same_folder) {
            let owner = assemblies.owner(&project, paths::parent(&neighbours[0].path));
            neighbours.iter_mut().for_each(|file| file.assembly = owner);
        }
        // In reverse, so that the first of two files with one GUID is the one that stays.
        let imported = files.iter().enumerate().rev().filter(|(_, file)| file.location.imported);
        let by_guid = imported.filter_map(|(id, file)| Some((file.guid?, id))).collect();
        Self { project, files, assemblies, by_guid }
    }

    pub fn find(&self, path: &str) -> Option<FileId> {
        find(&self.files, path)
    }

    /// The files below `folder`, at any depth.
    pub fn below(&self, folder: &str) -> Range<FileId> {
        paths::range_below(&self.files, |file| &file.path, folder)
    }

    /// The first imported file that has `guid`. For a folder, that is its `.meta`.
    pub fn with_guid(&self, guid: Guid) -> Option<FileId> {
        self.by_guid.get(&guid).copied()
    }

    /// What the `.meta` of `file` says.
    pub fn meta_of(&self, file: &File) -> Option<&Meta> {
        self.files[file.meta?].as_meta()
    }

    /// The file `name` of `ProjectSettings`.
    pub fn setting(&self, name: &str) -> Option<&File> {
        let path = paths::join(&self.project.folder, &format!("ProjectSettings/{name}"));
        self.find(&path).map(|id| &self.files[id])
    }

    /// Whether `file` is the `.meta` of a folder. Old ones do not say so, and git keeps no empty folder.
    pub fn is_folder_meta(&self, file: &File) -> bool {
        let described = file.path.strip_suffix(".meta").filter(|_| file.subject.is_none());
        described.is_some_and(|folder| {
            file.as_meta().is_some_and(|meta| meta.folder)
                || !self.below(folder).is_empty()
                || !paths::name(folder).contains('.')
        })
    }
}

fn find(files: &[File], path: &str) -> Option<FileId> {
    files.binary_search_by(|file| (*file.path).cmp(path)).ok()
}

fn pair_metas(files: &mut [File]) {
    for id in 0..files.len() {
        let Some(described) = files[id].path.strip_suffix(".meta") else {
            continue;
        };
        // A file nearly always sorts directly before its `.meta`.
        let neighbour = id.checked_sub(1).filter(|&it| *files[it].path == *described);
        let subject = neighbour.or_else(|| find(&files[..id], described));
        let guid = files[id].as_meta().and_then(|meta| meta.guid);
        files[subject.unwrap_or(id)].guid = guid;
        files[id].subject = subject;
        if let Some(subject) = subject {
            files[subject].meta = Some(id);
        }
    }
}

fn as_definition(file: &File) -> Option<DefinitionFile<'_>> {
    if file.location.kind != Kind::Definition || !file.location.imported {
        return None;
    }
    let content = match &file.facts {
        Facts::Definition(read) => read.as_ref().as_ref().map_err(String::clone),
        Facts::Unreadable(obstacle) => Err(obstacle.to_string()),
        _ => return None,
    };
    Some(DefinitionFile { path: &file.path, guid: file.guid, content })
}
