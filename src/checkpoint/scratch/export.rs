//! Filling a scratch tree with a commit or a save, its LFS content and its submodules.

use std::fmt;
use std::fs::{self, File};
use std::path::Path;

use rayon::prelude::*;

use crate::checkpoint::Tree;
use crate::checkpoint::disk::{self, Folders, Node};
use crate::checkpoint::history::Save;
use crate::checkpoint::model::{Entry, Files, Kind, Modes, Repositories, short};
use crate::checkpoint::path::{RelPath, some_of};
use crate::checkpoint::store::{self, Contents};
use crate::error::{Code, Error, Result};
use crate::git::repository::lfs::Pointer;
use crate::git::repository::{Checkout, Repository};
use crate::process::interrupt;

const MAX_SUBMODULE_DEPTH: usize = 16;

/// Something that a scratch tree lacks.
#[derive(Clone, Debug)]
pub struct Gap {
    sentence: String,
    /// Whether it is content that the live tree has, which makes timing the two unfair.
    pub is_lopsided: bool,
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.sentence)
    }
}

/// One repository's part of a scratch tree.
struct Export<'a> {
    live: &'a Path,
    folder: &'a Path,
    /// The way from the outermost root, with its last slash.
    prefix: String,
    depth: usize,
    gaps: &'a mut Vec<Gap>,
}

pub fn commit(repository: &Repository, commit: &str, folder: &Path) -> Result<Vec<Gap>> {
    let mut gaps = Vec::new();
    let exported = Export::new(repository.root(), folder, &mut gaps).commit(repository, commit);
    // Ctrl-C reaches git too, whose failure is then not the news.
    interrupt::check().and(exported).map(|()| gaps)
}

pub fn save(tree: &Tree, save: &Save, folder: &Path) -> Result<Vec<Gap>> {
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
        let Contents { files, repositories } =
            store::contents(repository, commit, &Modes::default())?;
        let names: Vec<&[u8]> = files.keys().map(RelPath::bytes).collect();
        let filtered = Checkout::new(repository, commit, self.folder)?.write_files(&names)?;
        let filtered: Vec<RelPath> =
            filtered.into_iter().filter_map(|it| RelPath::new(it).ok()).collect();
        self.lacks(&filtered, "the output of a git filter, which is not run", false);
        self.fill_lfs(repository, Some(commit), &files)?;
        self.fill_submodules(&repositories)
    }

    fn save(&mut self, tree: &Tree, save: &Save) -> Result<()> {
        let (store, record) = (tree.store(save.store), &save.record);
        let details = record.details.clone().unwrap_or_default();
        let files = store.read_tree(record)?.files;
        let entries: Vec<(&RelPath, &Entry)> = files.iter().collect();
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
            self.lacks(&paths, "any uncommitted edits: a save does not cover submodules", false);
        }
        self.fill_submodules(&repositories)
    }

    fn lacks(&mut self, paths: &[RelPath], what: &str, is_lopsided: bool) {
        if !paths.is_empty() {
            let paths = some_of(paths.iter().map(|path| format!("{}{path}", self.prefix)));
            let sentence = format!("for {paths}, the scratch tree cannot have {what}");
            self.gaps.push(Gap { sentence, is_lopsided });
        }
    }

    fn fill_lfs(
        &mut self,
        repository: &Repository,
        commit: Option<&str>,
        files: &Files,
    ) -> Result<()> {
        let pointer = |(path, _): (&RelPath, &Entry)| {
            Some((path.clone(), Pointer::read(&path.on(self.folder))?))
        };
        let pointers: Vec<(RelPath, Pointer)> = files.par_iter().filter_map(pointer).collect();
        let absent = self.replace_pointers(repository, pointers)?;
        // Whoever left pointers in the live tree does not want them downloaded.
        let is_shared =
            |(path, _): &(RelPath, Pointer)| Pointer::read(&path.on(self.live)).is_some();
        let (shared, mut wanted): (Vec<_>, Vec<_>) = absent.into_iter().partition(is_shared);
        if let Some(commit) = commit.filter(|_| !wanted.is_empty()) {
            let paths: Vec<String> = wanted.iter().map(|(path, _)| path.text().into()).collect();
            repository.fetch_lfs(commit, &paths)?;
            wanted = self.replace_pointers(repository, wanted)?;
        }
        let fetch = format!("git lfs fetch origin {}", commit.unwrap_or("HEAD"));
        let what = format!("the LFS content, only its pointer; run `{fetch}` first");
        for (pointers, is_lopsided) in [(shared, false), (wanted, true)] {
            let paths: Vec<RelPath> = pointers.into_iter().map(|(path, _)| path).collect();
            self.lacks(&paths, &what, is_lopsided);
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
            let (Some(content), Node::Saveable(kind @ Kind::File(_), _)) =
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
                let what = "the submodule, which is not checked out; run `git submodule update --init --recursive` first";
                let is_empty = fs::read_dir(&live).is_ok_and(|mut it| it.next().is_none());
                self.lacks(paths, what, !is_empty);
                continue;
            };
            let Some(commit) = commit else {
                self.lacks(paths, "the nested repository, which has no commit", true);
                continue;
            };
            if !repository.fetch_commit(commit)? {
                let what = format!(
                    "the submodule's commit {}; fetch it in the submodule first",
                    short(commit)
                );
                self.lacks(paths, &what, true);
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
