//! Filling a scratch tree with a commit or a save, its LFS content and its submodules.

use std::fs::{self, File};
use std::path::Path;

use rayon::prelude::*;

use super::gap::{Gap, Missing};
use crate::checkpoint::WorkingTree;
use crate::checkpoint::disk::{self, Folders, Node};
use crate::checkpoint::model::{FileKind, Files, Modes, Repositories, SavedFile};
use crate::checkpoint::path::RelPath;
use crate::checkpoint::save_list::Save;
use crate::checkpoint::store::{self, SavedTree};
use crate::error::{Code, Error, Result};
use crate::git::repository::lfs::Pointer;
use crate::git::repository::{Checkout, Repository};
use crate::process::interrupt;

const MAX_SUBMODULE_DEPTH: usize = 16;

/// One repository's part of a scratch tree.
struct Export<'a> {
    live: &'a Path,
    folder: &'a Path,
    /// This repository's path in the outermost one, with a trailing slash. For messages.
    prefix: String,
    depth: usize,
    gaps: &'a mut Vec<Gap>,
}

pub fn commit(repository: &Repository, commit: &str, folder: &Path) -> Result<Vec<Gap>> {
    let mut gaps = Vec::new();
    let exported = Export::new(repository.root(), folder, &mut gaps).commit(repository, commit);
    // Ctrl-C also makes git fail. The interruption is then the error to report.
    interrupt::check().and(exported).map(|()| gaps)
}

pub fn save(tree: &WorkingTree, save: &Save, folder: &Path) -> Result<Vec<Gap>> {
    let mut gaps = Vec::new();
    let exported = Export::new(&tree.root, folder, &mut gaps).save(tree, save);
    interrupt::check().and(exported).map(|()| gaps)
}

impl<'a> Export<'a> {
    fn new(live: &'a Path, folder: &'a Path, gaps: &'a mut Vec<Gap>) -> Self {
        Self { live, folder, prefix: String::new(), depth: 0, gaps }
    }

    fn commit(&mut self, repository: &Repository, commit: &str) -> Result<()> {
        repository.fetch_files_of(commit)?;
        let SavedTree { files, repositories } =
            store::contents(repository, commit, &Modes::default())?;
        let names: Vec<&[u8]> = files.keys().map(RelPath::bytes).collect();
        let filtered = Checkout::new(repository, commit, self.folder)?.write_files(&names)?;
        let filtered: Vec<RelPath> =
            filtered.into_iter().filter_map(|it| RelPath::new(it).ok()).collect();
        self.lacks(&filtered, Missing::FilterOutput);
        self.fill_lfs(repository, Some(commit), &files)?;
        self.fill_submodules(&repositories)
    }

    fn save(&mut self, tree: &WorkingTree, save: &Save) -> Result<()> {
        let (store, record) = (tree.store(save.store), &save.record);
        let details = record.details.clone().unwrap_or_default();
        let files = store.read_tree(record)?.files;
        let entries: Vec<(&RelPath, &SavedFile)> = files.iter().collect();
        let ids: Vec<&str> = entries.iter().map(|(_, entry)| entry.id.as_str()).collect();
        if !store.missing(&ids)?.is_empty() {
            return Err(store::lost(record, "some of its content"));
        }
        let failed = |path: &RelPath, cause| Error::write(&path.on(self.folder), cause);
        let mut folders = Folders::new(self.folder);
        store.read(&ids, &mut |at, content| {
            interrupt::check()?;
            let (path, entry) = entries[at];
            (folders.above(path).and_then(|place| disk::create(&place, entry.kind, content)))
                .map_err(|cause| failed(path, cause))
        })?;
        for folder in &details.folders {
            folders.make(folder).map_err(|cause| failed(folder, cause))?;
        }
        if let Some(repository) = &tree.repository {
            let base = record.base.as_deref().map(|base| repository.commit_id(base));
            let base = base.transpose()?.flatten();
            if let Some(base) = &base {
                Checkout::new(repository, base, self.folder)?;
            }
            self.fill_lfs(repository, base.as_deref(), &files)?;
        }
        // A repository whose files the outer one tracks is there already.
        let mut repositories = details.repositories;
        repositories.retain(|path, _| Node::below(self.folder, path) == Node::Absent);
        if !repositories.is_empty() {
            let paths: Vec<RelPath> = repositories.keys().cloned().collect();
            self.lacks(&paths, Missing::SubmoduleEdits);
        }
        self.fill_submodules(&repositories)
    }

    fn lacks(&mut self, paths: &[RelPath], missing: Missing) {
        if !paths.is_empty() {
            let paths = paths.iter().map(|path| format!("{}{path}", self.prefix)).collect();
            self.gaps.push(Gap { paths, missing });
        }
    }

    /// Replaces the LFS pointers among `files` with their content, downloading it if need be.
    fn fill_lfs(
        &mut self,
        repository: &Repository,
        commit: Option<&str>,
        files: &Files,
    ) -> Result<()> {
        let pointer = |(path, _): (&RelPath, &SavedFile)| {
            Some((path.clone(), Pointer::read(&path.on(self.folder))?))
        };
        let pointers: Vec<(RelPath, Pointer)> = files.par_iter().filter_map(pointer).collect();
        let absent = self.replace_pointers(repository, pointers)?;
        // If the live tree has only the pointer too, the user chose not to download that file.
        let is_pointer_in_live_tree =
            |(path, _): &(RelPath, Pointer)| Pointer::read(&path.on(self.live)).is_some();
        let (unwanted, mut wanted): (Vec<_>, Vec<_>) =
            absent.into_iter().partition(is_pointer_in_live_tree);
        if let Some(commit) = commit.filter(|_| !wanted.is_empty()) {
            let paths: Vec<String> = wanted.iter().map(|(path, _)| path.text().into()).collect();
            repository.fetch_lfs(commit, &paths)?;
            wanted = self.replace_pointers(repository, wanted)?;
        }
        for (pointers, is_in_live_tree) in [(unwanted, false), (wanted, true)] {
            let paths: Vec<RelPath> = pointers.into_iter().map(|(path, _)| path).collect();
            let commit = commit.unwrap_or("HEAD").to_owned();
            self.lacks(&paths, Missing::LfsContent { commit, is_in_live_tree });
        }
        Ok(())
    }

    /// Returns those whose content is not on this machine.
    fn replace_pointers(
        &self,
        repository: &Repository,
        pointers: Vec<(RelPath, Pointer)>,
    ) -> Result<Vec<(RelPath, Pointer)>> {
        let storage = repository.lfs_storage()?;
        let replace = |(path, pointer): (RelPath, Pointer)| {
            interrupt::check()?;
            let place = path.on(self.folder);
            let content = storage.find(&pointer, path.on(self.live));
            let (Some(content), Node::Saveable(kind @ FileKind::File(_), _)) =
                (content, Node::below(self.folder, &path))
            else {
                return Ok(Some((path, pointer)));
            };
            let replaced = fs::remove_file(&place)
                .and_then(|()| disk::create(&place, kind, &mut File::open(content)?));
            replaced.map(|()| None).map_err(|cause| Error::write(&place, cause))
        };
        (pointers.into_par_iter().map(replace).filter_map(Result::transpose)).collect()
    }

    fn fill_submodules(&mut self, repositories: &Repositories) -> Result<()> {
        for (path, commit) in repositories {
            if self.depth == MAX_SUBMODULE_DEPTH {
                let message = format!("submodules are nested more than {MAX_SUBMODULE_DEPTH} deep");
                return Err(Error::new(Code::Limit, message));
            }
            let folder = (Folders::new(self.folder).make(path))
                .map_err(|cause| Error::write(&path.on(self.folder), cause))?;
            let (live, paths) = (path.on(self.live), std::slice::from_ref(path));
            let Some(repository) = Repository::nested(&live) else {
                let is_empty = fs::read_dir(&live).is_ok_and(|mut it| it.next().is_none());
                self.lacks(paths, Missing::Submodule { is_in_live_tree: !is_empty });
                continue;
            };
            let Some(commit) = commit else {
                self.lacks(paths, Missing::RepositoryWithoutCommit);
                continue;
            };
            if !repository.fetch_commit(commit)? {
                self.lacks(paths, Missing::SubmoduleCommit(commit.clone()));
                continue;
            }
            let mut inner = Export {
                live: &live,
                folder: &folder,
                prefix: format!("{}{path}/", self.prefix),
                depth: self.depth + 1,
                gaps: self.gaps,
            };
            inner.commit(&repository, commit)?;
        }
        Ok(())
    }
}
