//! Saves as git commits: a chain on a ref, or commits that only a file of ours names.

use std::collections::HashSet;
use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;

use chrono::{TimeDelta, Utc};
use rayon::prelude::*;

use super::saves_file::SavesFile;
use super::{Consumer, Content, Hashing, SavedTree, Store, StoreKind};
use crate::checkpoint::model::{self, FileKind, Files, Modes, SaveRecord, SavedFile};
use crate::checkpoint::path::RelPath;
use crate::error::{Code, Error, Result};
use crate::files;
use crate::git::objects::mode::{EXECUTABLE, FILE, SUBMODULE, SYMLINK};
use crate::git::objects::{Commit, TreeEntry, is_full_id};
use crate::git::repository::Repository;

/// The main worktree's ref. playcal 0.1.0 used it for every worktree.
const SHARED_REF: &str = "refs/playcal/checkpoints";

const AUTHOR: &str = "playcal <playcal@localhost>";
/// The commit header that holds a save's `Details`, as JSON.
const DETAILS_HEADER: &str = "playcal";
/// Dropping old saves rewrites the chain. This keeps the id that a save had at first.
const ID_HEADER: &str = "playcal-id";
const BASE_TRAILER: &str = "\n\nbase: ";

/// Git prunes objects that no ref points to once they are old enough. So a hidden save is reused
/// for an unchanged tree only while it is younger than this.
const HIDDEN_TRUSTED_FOR: TimeDelta = TimeDelta::days(1);

#[derive(Debug)]
pub struct GitStore {
    repository: Repository,
    location: Location,
}

#[derive(Debug)]
enum Location {
    SharedRef,
    /// A linked worktree's ref has a random name, which is kept in this file. The ref is not below
    /// `refs/worktree/`, because `git gc` in another worktree would prune its commits. It is not
    /// named after the worktree, because a later worktree can have the same name.
    WorktreeRef(PathBuf),
    Hidden(SavesFile),
}

impl GitStore {
    pub fn on_ref(repository: &Repository) -> Self {
        let name_file = repository.git_dir().join("playcal").join("worktree");
        match repository.is_linked_worktree() {
            true => Self::new(repository, Location::WorktreeRef(name_file)),
            false => Self::on_shared_ref(repository),
        }
    }

    pub fn on_shared_ref(repository: &Repository) -> Self {
        Self::new(repository, Location::SharedRef)
    }

    pub fn hidden(repository: &Repository) -> Self {
        let file = repository.git_dir().join("playcal").join("hidden.json");
        Self::new(repository, Location::Hidden(SavesFile(file)))
    }

    fn new(repository: &Repository, location: Location) -> Self {
        let repository = repository.clone();
        Self { repository, location }
    }

    /// `None` for a linked worktree that has never saved.
    fn git_ref(&self) -> Option<String> {
        let Location::WorktreeRef(name_file) = &self.location else {
            return Some(SHARED_REF.to_owned());
        };
        let name = u64::from_str_radix(&fs::read_to_string(name_file).ok()?, 16).ok()?;
        Some(format!("refs/playcal/worktrees/{name:016x}"))
    }

    /// Rewrites the commits from the oldest record that differs, and moves the ref.
    fn replace_chain(&self, old: &[SaveRecord], new: &mut [SaveRecord]) -> Result<()> {
        if let (Location::WorktreeRef(name_file), None) = (&self.location, self.git_ref()) {
            let name = RandomState::new().hash_one(name_file);
            files::store(name_file, format!("{name:016x}").as_bytes())?;
        }
        let same = |(old, new): &(&SaveRecord, &SaveRecord)| old == new;
        let untouched = old.iter().rev().zip(new.iter().rev()).take_while(same).count();
        let (fresh, kept) = new.split_at_mut(new.len() - untouched);
        let parent = kept.first().and_then(|record| record.commit.as_deref());
        let commits: Result<Vec<Commit>> = fresh.iter().rev().map(to_commit).collect();
        let ids = self.repository.objects().write_chain(parent, commits?)?;
        for (record, id) in fresh.iter_mut().rev().zip(ids) {
            if record.id.is_empty() {
                record.id.clone_from(&id);
            }
            record.commit = Some(id);
        }
        let tip = |records: &[SaveRecord]| records.first()?.commit.clone();
        let git_ref = (self.git_ref())
            .ok_or_else(|| Error::new(Code::Git, "cannot name this worktree's ref"))?;
        (self.repository).move_ref(&git_ref, tip(old).as_deref(), tip(new).as_deref())
    }
}

fn to_commit(record: &SaveRecord) -> Result<Commit> {
    let mut headers = Vec::new();
    if !record.id.is_empty() {
        headers.push((ID_HEADER.to_owned(), record.id.clone()));
    }
    if let Some(details) = &record.details {
        headers.push((DETAILS_HEADER.to_owned(), model::encode(details)?));
    }
    Ok(Commit {
        tree: record.tree.clone(),
        parents: Vec::new(),
        author: AUTHOR.to_owned(),
        time: record.time,
        headers,
        message: match &record.base {
            Some(base) => format!("{}{BASE_TRAILER}{base}\n", record.message),
            None => format!("{}\n", record.message),
        },
    })
}

fn to_record((id, commit): (String, Commit)) -> Result<SaveRecord> {
    let header = |wanted| Some(&commit.headers.iter().find(|(name, _)| name == wanted)?.1);
    let details = header(DETAILS_HEADER).map(|json| model::decode(json.as_bytes()));
    let text = commit.message.trim_end();
    let trailer = text.rsplit_once(BASE_TRAILER).filter(|(_, base)| is_full_id(base));
    Ok(SaveRecord {
        details: (details.transpose()).map_err(|error| error.in_file(format!("commit {id}")))?,
        id: header(ID_HEADER).unwrap_or(&id).clone(),
        commit: Some(id),
        message: trailer.map_or(text, |(message, _)| message).to_owned(),
        base: trailer.map(|(_, base)| base.to_owned()),
        tree: commit.tree,
        time: commit.time,
    })
}

/// The entries of a git tree or commit.
pub fn contents(repository: &Repository, tree: &str, modes: &Modes) -> Result<SavedTree> {
    let mut contents = SavedTree::default();
    for TreeEntry { path, mode, id } in repository.objects().tree(tree)? {
        let path = RelPath::new(path).map_err(|path| {
            let path = bstr::BStr::new(&path);
            Error::new(Code::Checkpoint, format!("{tree} holds the unsafe path {path:?}"))
        })?;
        let kind = match mode {
            SUBMODULE => {
                contents.repositories.insert(path, Some(id));
                continue;
            }
            SYMLINK => FileKind::Symlink,
            _ => FileKind::File(modes.file(&path, mode == EXECUTABLE)),
        };
        contents.files.insert(path, SavedFile { id, kind });
    }
    Ok(contents)
}

impl Store for GitStore {
    fn kind(&self) -> StoreKind {
        match self.location {
            Location::SharedRef | Location::WorktreeRef(_) => StoreKind::Ref,
            Location::Hidden(_) => StoreKind::Hidden,
        }
    }

    fn records(&self, limit: usize) -> Result<Vec<SaveRecord>> {
        let chain = match (&self.location, self.git_ref()) {
            (Location::Hidden(saves_file), _) => return saves_file.read(limit),
            (_, Some(git_ref)) => self.repository.objects().chain(&git_ref, limit)?,
            (_, None) => Vec::new(),
        };
        chain.into_iter().map(to_record).collect()
    }

    fn replace(&self, old: &[SaveRecord], new: &mut [SaveRecord]) -> Result<()> {
        let Location::Hidden(saves_file) = &self.location else {
            return self.replace_chain(old, new);
        };
        for record in new.iter_mut().filter(|record| record.id.is_empty()) {
            let commits = vec![to_commit(record)?];
            record.id = self.repository.objects().write_chain(None, commits)?.concat();
        }
        saves_file.write(new)
    }

    fn is_intact(&self, record: &SaveRecord) -> Result<bool> {
        // Git keeps everything that a ref leads to. If it still has a hidden save's commit and
        // tree, it has kept their files too.
        Ok(self.kind() == StoreKind::Ref
            || Utc::now().signed_duration_since(record.time) < HIDDEN_TRUSTED_FOR
                && self.missing(&[&record.id, &record.tree])?.is_empty())
    }

    fn hash(&self, sources: &[Content], hashing: Hashing) -> Result<Vec<Option<String>>> {
        let hash_all = |sources: &[Content]| {
            let objects = self.repository.objects();
            let mut hasher = match hashing {
                Hashing::AndStore => objects.blob_writer(),
                Hashing::Only => objects.blob_hasher(),
            };
            let hash = |source: &Content| match source {
                Content::File(path) => hasher.file(path),
                Content::Bytes(bytes) => hasher.bytes(bytes).map(Some),
                Content::Gone => Ok(None),
            };
            sources.iter().map(hash).collect::<Result<Vec<_>>>()
        };
        // Each chunk starts one git process, so a chunk has at least 100 files.
        let share = sources.len().div_ceil(4 * rayon::current_num_threads());
        let shares: Result<Vec<_>> = sources.par_chunks(share.max(100)).map(hash_all).collect();
        Ok(shares?.concat())
    }

    fn missing(&self, ids: &[&str]) -> Result<HashSet<String>> {
        self.repository.objects().missing(ids)
    }

    fn read(&self, ids: &[&str], consume: &mut Consumer) -> Result<()> {
        self.repository.objects().stream(ids, consume)
    }

    fn write_tree(&self, files: &Files) -> Result<String> {
        let entry = |(path, entry): (&RelPath, &SavedFile)| TreeEntry {
            path: path.bytes().to_vec(),
            id: entry.id.clone(),
            mode: match entry.kind {
                FileKind::File(mode) if model::is_executable(mode) => EXECUTABLE,
                FileKind::File(_) => FILE,
                FileKind::Symlink => SYMLINK,
            },
        };
        self.repository.objects().write_tree(&files.iter().map(entry).collect::<Vec<_>>())
    }

    fn read_tree(&self, record: &SaveRecord) -> Result<SavedTree> {
        let usual = Modes::default();
        let modes = record.details.as_ref().map_or(&usual, |it| &it.modes);
        contents(&self.repository, &record.tree, modes).map_err(|error| match error.code() {
            Code::Git => super::lost(record, "its list of files").caused_by(error),
            _ => error,
        })
    }
}
