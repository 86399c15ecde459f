//! Saves as git commits: a chain on a ref, or commits that only a file of ours names.

use std::collections::HashSet;
use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;

use chrono::{TimeDelta, Utc};
use rayon::prelude::*;

use super::ledger::Ledger;
use super::{Consumer, Contents, Keep, Source, Store, StoreKind};
use crate::checkpoint::model::{self, Entry, Files, Kind, Modes, Record};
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

/// Git prunes unreachable objects by age, so an older hidden save does not stand in for a new one.
const HIDDEN_TRUSTED_FOR: TimeDelta = TimeDelta::days(1);

#[derive(Debug)]
pub struct GitStore {
    repository: Repository,
    anchor: Anchor,
}

#[derive(Debug)]
enum Anchor {
    SharedRef,
    /// The file with the random name of a linked worktree's ref. Git's own `refs/worktree/` is not
    /// safe from another worktree's gc, and a worktree's name may be used again.
    WorktreeRef(PathBuf),
    Hidden(Ledger),
}

impl GitStore {
    pub fn on_ref(repository: &Repository) -> Self {
        let name_file = repository.git_dir().join("playcal").join("worktree");
        match repository.is_linked_worktree() {
            true => Self::new(repository, Anchor::WorktreeRef(name_file)),
            false => Self::on_shared_ref(repository),
        }
    }

    pub fn on_shared_ref(repository: &Repository) -> Self {
        Self::new(repository, Anchor::SharedRef)
    }

    pub fn hidden(repository: &Repository) -> Self {
        let file = repository.git_dir().join("playcal").join("hidden.json");
        Self::new(repository, Anchor::Hidden(Ledger(file)))
    }

    fn new(repository: &Repository, anchor: Anchor) -> Self {
        let repository = repository.clone();
        Self { repository, anchor }
    }

    /// `None` for a linked worktree that has never saved.
    fn git_ref(&self) -> Option<String> {
        let Anchor::WorktreeRef(name_file) = &self.anchor else {
            return Some(SHARED_REF.to_owned());
        };
        let name = u64::from_str_radix(&fs::read_to_string(name_file).ok()?, 16).ok()?;
        Some(format!("refs/playcal/worktrees/{name:016x}"))
    }

    fn replace_chain(&self, old: &[Record], new: &mut [Record]) -> Result<()> {
        if let (Anchor::WorktreeRef(name_file), None) = (&self.anchor, self.git_ref()) {
            let name = RandomState::new().hash_one(name_file);
            files::store(name_file, format!("{name:016x}").as_bytes())?;
        }
        let same = |(old, new): &(&Record, &Record)| old == new;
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
        let tip = |records: &[Record]| records.first()?.commit.clone();
        let git_ref = (self.git_ref())
            .ok_or_else(|| Error::new(Code::Git, "cannot name this worktree's ref"))?;
        (self.repository).move_ref(&git_ref, tip(old).as_deref(), tip(new).as_deref())
    }
}

fn to_commit(record: &Record) -> Result<Commit> {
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

fn to_record((id, commit): (String, Commit)) -> Result<Record> {
    let header = |wanted| Some(&commit.headers.iter().find(|(name, _)| name == wanted)?.1);
    let details = header(DETAILS_HEADER).map(|json| model::decode(json.as_bytes()));
    let text = commit.message.trim_end();
    let trailer = text.rsplit_once(BASE_TRAILER).filter(|(_, base)| is_full_id(base));
    Ok(Record {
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
pub fn contents(repository: &Repository, tree: &str, modes: &Modes) -> Result<Contents> {
    let mut contents = Contents::default();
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
            SYMLINK => Kind::Symlink,
            _ => Kind::File(modes.file(&path, mode == EXECUTABLE)),
        };
        contents.files.insert(path, Entry { id, kind });
    }
    Ok(contents)
}

impl Store for GitStore {
    fn kind(&self) -> StoreKind {
        match self.anchor {
            Anchor::SharedRef | Anchor::WorktreeRef(_) => StoreKind::Ref,
            Anchor::Hidden(_) => StoreKind::Hidden,
        }
    }

    fn records(&self, limit: usize) -> Result<Vec<Record>> {
        let chain = match (&self.anchor, self.git_ref()) {
            (Anchor::Hidden(ledger), _) => return ledger.read(limit),
            (_, Some(git_ref)) => self.repository.objects().chain(&git_ref, limit)?,
            (_, None) => Vec::new(),
        };
        chain.into_iter().map(to_record).collect()
    }

    fn replace(&self, old: &[Record], new: &mut [Record]) -> Result<()> {
        let Anchor::Hidden(ledger) = &self.anchor else {
            return self.replace_chain(old, new);
        };
        for record in new.iter_mut().filter(|record| record.id.is_empty()) {
            let commits = vec![to_commit(record)?];
            record.id = self.repository.objects().write_chain(None, commits)?.concat();
        }
        ledger.write(new)
    }

    fn is_sound(&self, record: &Record) -> Result<bool> {
        // Git keeps whatever a ref, or a commit that it has kept, leads to.
        Ok(self.kind() == StoreKind::Ref
            || Utc::now().signed_duration_since(record.time) < HIDDEN_TRUSTED_FOR
                && self.missing(&[&record.id, &record.tree])?.is_empty())
    }

    fn hash(&self, sources: &[Source], keep: Keep) -> Result<Vec<Option<String>>> {
        let hash_all = |sources: &[Source]| {
            let objects = self.repository.objects();
            let mut hasher = match keep {
                Keep::Yes => objects.blob_writer(),
                Keep::No => objects.blob_hasher(),
            };
            let hash = |source: &Source| match source {
                Source::File(path) => hasher.file(path),
                Source::Bytes(bytes) => hasher.bytes(bytes).map(Some),
                Source::Gone => Ok(None),
            };
            sources.iter().map(hash).collect::<Result<Vec<_>>>()
        };
        // Each share is one git process.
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
        let entry = |(path, entry): (&RelPath, &Entry)| TreeEntry {
            path: path.bytes().to_vec(),
            id: entry.id.clone(),
            mode: match entry.kind {
                Kind::File(mode) if model::is_executable(mode) => EXECUTABLE,
                Kind::File(_) => FILE,
                Kind::Symlink => SYMLINK,
            },
        };
        self.repository.objects().write_tree(&files.iter().map(entry).collect::<Vec<_>>())
    }

    fn read_tree(&self, record: &Record) -> Result<Contents> {
        let usual = Modes::default();
        let modes = record.details.as_ref().map_or(&usual, |it| &it.modes);
        contents(&self.repository, &record.tree, modes).map_err(|error| match error.code() {
            Code::Git => super::lost(record, "its list of files").caused_by(error),
            _ => error,
        })
    }
}
