//! Files that are kept on a git ref of their own, apart from the source code.
//!
//! The history of past runs can live on such a ref. Many CI jobs may write to it at once, and git
//! has no lock across machines. So [`DataRef::update`] pushes only if the ref is still where the
//! job read it, and otherwise starts again from the other job's commit.

use std::ffi::OsStr;
use std::process::Output;
use std::time::{Duration, Instant};

use chrono::Utc;

use super::objects::{Commit, Objects, TreeEntry, mode};
use super::repository::Repository;
use super::{Git, Invocation, Network, origin};
use crate::error::{Code, Error, Result};

/// Every commit of ours has this file. A ref without it is never written to, so a mistake in
/// `history.ref` cannot overwrite a branch of source code.
const MARKER: &str = "PLAYCAL-HISTORY.md";
const MARKER_TEXT: &str = "playcal-ci keeps past runs here. It holds only data; do not merge it.\n";
/// After this many commits, the next one has no parent. Git can then drop the older versions of
/// the files, so the ref does not grow for ever.
pub const MAX_COMMITS: usize = 20;
const MAX_WAIT: Duration = Duration::from_secs(120);
/// How often a push may fail, with no other writer to explain it, before the update gives up.
const MAX_REFUSALS: u32 = 3;
const AUTHOR: &str = "playcal-ci <playcal-ci@localhost>";

/// What an update does to one file.
pub enum Edit {
    Write(Vec<u8>),
    Remove,
    RenameTo(String),
}

#[derive(Clone, Debug)]
pub struct DataRef {
    git: Git,
    name: String,
    /// `None` in a repository with no remote, where the ref is only local.
    remote: Option<String>,
}

impl DataRef {
    pub fn open(git: &Git, name: &str) -> Result<Self> {
        Ok(Self { git: git.clone(), name: name.to_owned(), remote: origin::remote(git)? })
    }

    /// The ref, and its remote if it has one.
    pub fn describe(&self) -> String {
        match &self.remote {
            Some(remote) => format!("{} on {remote}", self.name),
            None => self.name.clone(),
        }
    }

    /// The command that brings the ref here, if there is a remote to bring it from.
    pub fn fetch_command(&self) -> Option<String> {
        let remote = self.remote.as_ref()?;
        Some(format!("git fetch {remote} +{}:{}", self.name, self.local_name()))
    }

    /// The newest commit that is known without the network.
    pub fn local_tip(&self) -> Result<Option<String>> {
        match self.git.commit_id(&self.local_name())? {
            None => self.git.commit_id(&self.name),
            tip => Ok(tip),
        }
    }

    /// The newest commit, fetched if need be.
    pub fn tip(&self) -> Result<Option<String>> {
        let Some(remote) = &self.remote else {
            return self.local_tip();
        };
        let mut last = None;
        loop {
            let listing = self.online(["ls-remote", "--", remote, &self.name]).text()?;
            let mut refs = listing.lines().filter_map(|line| line.split_once('\t'));
            let Some((tip, _)) = refs.find(|(_, name)| *name == self.name) else {
                return Ok(None);
            };
            if !self.is_complete(tip)? {
                // The fetch updates no ref, so that jobs in one clone do not compete for its lock.
                let fetch =
                    self.online(["fetch", "--quiet", "--no-tags", "--no-filter", "--refmap="]);
                let fetch = fetch.args(["--no-write-fetch-head", "--recurse-submodules=no"]);
                let fetched = fetch.args(["--", remote, &self.name]).bytes();
                if !self.is_complete(tip)? {
                    // Another writer may have replaced the commit since it was listed. If the same
                    // commit is listed twice and cannot be fetched, the cause is something else.
                    if last.replace(tip.to_owned()).as_deref() != Some(tip) {
                        continue;
                    }
                    fetched?;
                    return Err(Error::new(Code::Git, format!("cannot fetch {}", self.describe())));
                }
            }
            self.remember(tip)?;
            return Ok(Some(tip.to_owned()));
        }
    }

    /// The file at `path` in the commit `tip`.
    pub fn read(
        &self,
        tip: &str,
        path: &str,
        limit: u64,
        offline: bool,
    ) -> Result<Option<Vec<u8>>> {
        let network = if offline { Network::Forbidden } else { Network::Allowed };
        let file = Objects::open(&self.git, network).file(tip, path, limit);
        file.map_err(|error| error.in_file(format!("{}:{path}", self.name)))
    }

    /// The paths of all files in the commit `tip`.
    pub fn files(&self, tip: &str) -> Result<Vec<String>> {
        let files = Objects::open(&self.git, Network::Allowed).tree(tip)?;
        Ok(files.iter().map(|file| String::from_utf8_lossy(&file.path).into_owned()).collect())
    }

    /// Edits the file at `path`, and returns the ref's new tip. `edit` is given the newest commit.
    /// When another writer comes first, it is called again with that writer's commit. An edit that
    /// changes nothing makes no commit.
    pub fn update(
        &self,
        path: &str,
        mut edit: impl FnMut(Option<&str>) -> Result<Edit>,
    ) -> Result<Option<String>> {
        let started = Instant::now();
        let mut tip = self.tip()?;
        let mut refusals = 0;
        loop {
            let old = tip.as_deref();
            let (files, depth) = self.files_and_depth(old)?;
            // Leaving out the parent takes a forced push, which a host may forbid. So after a
            // refusal, the chain grows instead.
            let parent = old.filter(|_| depth < MAX_COMMITS || refusals > 0);
            let Some(commit) = self.commit(files, parent, path, edit(old)?)? else {
                return Ok(tip);
            };
            let output = self.swap(old, &commit)?;
            if output.status.success() {
                return Ok(Some(commit));
            }
            // Writers that collided wait for different times, taken from their commits' ids.
            let jitter = u64::from_str_radix(commit.get(..2).unwrap_or("0"), 16).unwrap_or(0);
            std::thread::sleep(Duration::from_millis(10 + jitter));
            let newest = self.tip()?;
            if newest.as_deref() == Some(&commit) {
                // The push arrived, and only the server's answer was lost.
                return Ok(Some(commit));
            }
            if newest == tip {
                refusals += 1;
            }
            if refusals == MAX_REFUSALS || started.elapsed() > MAX_WAIT {
                return Err(self.refusal(&output));
            }
            tip = newest;
        }
    }

    /// Where this clone keeps its copy of the remote's ref.
    fn local_name(&self) -> String {
        match (&self.remote, self.name.strip_prefix("refs/heads/")) {
            (Some(remote), Some(branch)) => format!("refs/remotes/{remote}/{branch}"),
            _ => self.name.clone(),
        }
    }

    /// Stores `tip` in the local copy of the ref, where a later dry run can read it offline. If
    /// another job holds the ref's lock, that job stores a tip that is as good.
    fn remember(&self, tip: &str) -> Result<()> {
        self.git.command(["update-ref", &self.local_name(), tip]).output().map(drop)
    }

    /// Whether the clone has `commit` and everything that it refers to. While another job in the
    /// same clone is fetching, the commit can be there before its files are.
    fn is_complete(&self, commit: &str) -> Result<bool> {
        let walk =
            self.git.command(["rev-list", "--quiet", "--objects", "--missing=allow-promisor"]);
        let walked = walk
            .offline()
            .args([format!("--max-count={MAX_COMMITS}"), format!("{commit}^{{commit}}")])
            .text_if_ok()?;
        Ok(walked.is_some())
    }

    fn online(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Invocation {
        self.git.command(args).network(Network::Allowed)
    }

    /// The files of `tip`, and the number of commits that lead to it. With no tip, the files that
    /// a new ref starts with. A commit that is not ours is refused.
    fn files_and_depth(&self, tip: Option<&str>) -> Result<(Vec<TreeEntry>, usize)> {
        let objects = Objects::open(&self.git, Network::Allowed);
        let Some(tip) = tip else {
            return Ok((vec![stored(&objects, MARKER, MARKER_TEXT.as_bytes())?], 0));
        };
        let files = objects.tree(tip)?;
        if !files.iter().any(|file| file.path == MARKER.as_bytes()) {
            let message =
                format!("{} holds something other than playcal-ci's history", self.describe());
            return Err(Error::new(Code::History, message)
                .with_hint("Set `history.ref` to a ref that nothing else uses."));
        }
        let count = self.git.command(["rev-list", "--count", tip]).text()?;
        Ok((files, count.parse().unwrap_or(0)))
    }

    /// Stores a commit of `files` with `edit` applied to `path`, unless that changes nothing.
    fn commit(
        &self,
        mut files: Vec<TreeEntry>,
        parent: Option<&str>,
        path: &str,
        edit: Edit,
    ) -> Result<Option<String>> {
        let objects = Objects::open(&self.git, Network::Allowed);
        let position = files.iter().position(|file| file.path == path.as_bytes());
        let old = position.map(|position| files.remove(position));
        let (new, subject) = match edit {
            Edit::Write(bytes) => (Some(stored(&objects, path, &bytes)?), format!("Record {path}")),
            Edit::Remove => (None, format!("Remove {path}")),
            Edit::RenameTo(to) => {
                let moved = old.clone().map(|file| TreeEntry { path: to.clone().into(), ..file });
                (moved, format!("Rename {path} to {to}"))
            }
        };
        if new == old {
            return Ok(None);
        }
        files.extend(new);
        // Two writers with the same data in the same second must still make different commits.
        let writer = std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), path);
        let commit = Commit {
            tree: objects.write_tree(&files)?,
            parents: Vec::new(),
            author: AUTHOR.to_owned(),
            time: Utc::now().fixed_offset(),
            headers: Vec::new(),
            message: format!("{subject} [skip ci]\n\nWriter: {writer:016x}\n"),
        };
        Ok(objects.write_chain(parent, vec![commit])?.pop())
    }

    /// Moves the ref to `new` only if it still is at `old`.
    fn swap(&self, old: Option<&str>, new: &str) -> Result<Output> {
        let old = old.unwrap_or_default();
        let Some(remote) = &self.remote else {
            Repository::open(&self.git)?.remove_stale_lock(&self.name);
            return self.git.command(["update-ref", &self.name, new, old]).output();
        };
        let lease = format!("--force-with-lease={}:{old}", self.name);
        let push =
            self.online(["push", "--quiet", "--no-verify", "--no-signed", "--no-follow-tags"]);
        let push = push.args(["--recurse-submodules=no", &lease, "--", remote]);
        let output = push.args([format!("{new}:{}", self.name)]).output()?;
        if output.status.success() {
            self.remember(new)?;
        }
        Ok(output)
    }

    fn refusal(&self, output: &Output) -> Error {
        let complaint = String::from_utf8_lossy(&output.stderr).trim().to_owned();
        let error = Error::new(Code::Git, format!("cannot update {}", self.describe()));
        match self.remote {
            None => error.caused_by(complaint),
            Some(_) => error.caused_by(complaint).with_hint(
                "On GitHub, give the job `permissions: contents: write`. On GitLab, allow Git push \
                 requests under Settings > CI/CD > Job token permissions.",
            ),
        }
    }
}

/// Stores `bytes` as a blob, and returns the entry that puts it at `path`.
fn stored(objects: &Objects, path: &str, bytes: &[u8]) -> Result<TreeEntry> {
    Ok(TreeEntry { path: path.into(), mode: mode::FILE, id: objects.blob_writer().bytes(bytes)? })
}
