//! Files kept in commits of their own on one ref, which many writers may update at once.

use std::ffi::OsStr;
use std::process::Output;
use std::time::{Duration, Instant};

use super::{Git, Invocation};
use crate::error::{Code, Error, Result};

/// Marks a tree as ours, so that a mistyped ref never overwrites a branch of source code.
const MARKER: &str = "PLAYCAL-HISTORY.md";
const MARKER_TEXT: &str = "playcal-ci keeps past runs here. It holds only data; do not merge it.\n";
/// After this many commits the ref starts again from one, which bounds its size.
pub const MAX_COMMITS: usize = 20;
const MAX_WAIT: Duration = Duration::from_secs(120);

#[derive(Clone, Debug)]
pub struct DataRef {
    git: Git,
    name: String,
    /// `None` in a repository with no remote, where the ref is only local.
    remote: Option<String>,
}

impl DataRef {
    pub fn open(git: &Git, name: &str) -> Result<Self> {
        let remotes = git.command(["remote"]).text()?;
        let remote = remotes.lines().find(|remote| *remote == "origin");
        Ok(Self {
            git: git.clone(),
            name: name.to_owned(),
            remote: remote.or(remotes.lines().next()).map(str::to_owned),
        })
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
        Some(format!("git fetch {remote} +{}:{}", self.name, self.copy()))
    }

    /// The newest commit that is known without the network.
    pub fn local_tip(&self) -> Result<Option<String>> {
        match self.git.commit_id(&self.copy())? {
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
            if !self.has(tip)? {
                // Into no ref, so that writers in one clone do not fight over a lock.
                let fetch =
                    self.online(["fetch", "--quiet", "--no-tags", "--no-filter", "--refmap="]);
                let fetch = fetch.args(["--no-write-fetch-head", "--recurse-submodules=no"]);
                let fetched = fetch.args(["--", remote, &self.name]).bytes();
                if !self.has(tip)? {
                    // Another writer may have replaced the commit meanwhile.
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

    /// The file at `path` in the commit `tip`. With `offline`, a partial clone fetches nothing.
    pub fn read(
        &self,
        tip: &str,
        path: &str,
        limit: u64,
        offline: bool,
    ) -> Result<Option<Vec<u8>>> {
        let command = |args: &[&str]| match offline {
            true => self.git.command(args).offline(),
            false => self.online(args),
        };
        let entry = command(&["ls-tree", "--long", "--full-tree", tip, "--", path]).text()?;
        let fields: Vec<&str> = entry.split_whitespace().collect();
        let [_, "blob", id, size, ..] = fields[..] else {
            return Ok(None);
        };
        if size.parse::<u64>().is_ok_and(|size| size > limit) {
            let message = format!("the file is larger than the limit of {limit} bytes");
            return Err(Error::new(Code::Limit, message).in_file(format!("{}:{path}", self.name)));
        }
        command(&["cat-file", "blob", id]).bytes().map(Some)
    }

    /// Replaces the file at `path` with what `contents` makes of the newest commit, and returns
    /// the new commit. When another writer comes first, it starts over from that writer's commit.
    pub fn update(
        &self,
        path: &str,
        mut contents: impl FnMut(Option<&str>) -> Result<Vec<u8>>,
    ) -> Result<String> {
        let started = Instant::now();
        let mut tip = self.tip()?;
        let (mut may_restart, mut refusals) = (true, 0);
        loop {
            let old = tip.as_deref();
            let depth = old.map_or(Ok(0), |old| self.own_depth(old))?;
            let parent = old.filter(|_| depth < MAX_COMMITS || !may_restart);
            let commit = self.commit(old, parent, path, contents(old)?)?;
            let output = self.swap(old, &commit)?;
            if output.status.success() {
                return Ok(commit);
            }
            // Writers that collided must not wake together, and each has an id of its own.
            let jitter = u64::from_str_radix(commit.get(..2).unwrap_or("0"), 16).unwrap_or(0);
            std::thread::sleep(Duration::from_millis(10 + jitter));
            let newest = self.tip()?;
            if newest.as_deref() == Some(&commit) {
                // It arrived, and only the answer was lost.
                return Ok(commit);
            }
            if newest == tip {
                // No one came first. A host may forbid the restart, which is a forced push.
                may_restart = false;
                refusals += 1;
            }
            if refusals == 3 || started.elapsed() > MAX_WAIT {
                return Err(self.refusal(&output));
            }
            tip = newest;
        }
    }

    /// Where this clone keeps its copy of the remote's ref.
    fn copy(&self) -> String {
        match (&self.remote, self.name.strip_prefix("refs/heads/")) {
            (Some(remote), Some(branch)) => format!("refs/remotes/{remote}/{branch}"),
            _ => self.name.clone(),
        }
    }

    /// Lets a later dry run see `tip`. Losing a race for the ref's lock does no harm.
    fn remember(&self, tip: &str) -> Result<()> {
        self.git.command(["update-ref", &self.copy(), tip]).output().map(drop)
    }

    /// Whether `commit` is here with all that it refers to, which a fetch under way does not ensure.
    fn has(&self, commit: &str) -> Result<bool> {
        let walk =
            self.git.command(["rev-list", "--quiet", "--objects", "--missing=allow-promisor"]);
        let walked = walk
            .offline()
            .args([format!("--max-count={MAX_COMMITS}"), format!("{commit}^{{commit}}")])
            .text_if_ok()?;
        Ok(walked.is_some())
    }

    fn online(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Invocation {
        self.git.command(args).impatient()
    }

    /// How many commits lead to `tip`, or a refusal if they are not ours.
    fn own_depth(&self, tip: &str) -> Result<usize> {
        if self.git.command(["ls-tree", "--full-tree", tip, "--", MARKER]).text()?.is_empty() {
            let message =
                format!("{} holds something other than playcal-ci's history", self.describe());
            return Err(Error::new(Code::History, message)
                .with_hint("Set `history.ref` to a ref that nothing else uses."));
        }
        let count = self.git.command(["rev-list", "--count", tip]).text()?;
        Ok(count.parse().unwrap_or(0))
    }

    fn commit(
        &self,
        old: Option<&str>,
        parent: Option<&str>,
        path: &str,
        bytes: Vec<u8>,
    ) -> Result<String> {
        let start = match old {
            Some(old) => old.to_owned(),
            None => self.tree_with(None, MARKER, &self.blob(MARKER_TEXT.into())?)?,
        };
        let tree = self.tree_with(Some(&start), path, &self.blob(bytes)?)?;
        // Two writers with the same data in the same second must still make different commits.
        let writer = std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), path);
        let message = format!("Record {path} [skip ci]\n\nWriter: {writer:016x}");
        let mut command = self.git.command(["commit-tree", "--no-gpg-sign", "-m", &message, &tree]);
        for role in ["AUTHOR", "COMMITTER"] {
            command = command.env(&format!("GIT_{role}_NAME"), "playcal-ci");
            command = command.env(&format!("GIT_{role}_EMAIL"), "playcal-ci@localhost");
        }
        command.args(parent.into_iter().flat_map(|parent| ["-p", parent])).text()
    }

    fn blob(&self, bytes: Vec<u8>) -> Result<String> {
        self.git.command(["hash-object", "-w", "--stdin"]).input(bytes).text()
    }

    /// The id of `tree` with `blob` at `path`.
    fn tree_with(&self, tree: Option<&str>, path: &str, blob: &str) -> Result<String> {
        let listing = match tree {
            Some(tree) => self.git.command(["ls-tree", "-z", "--full-tree", tree]).text()?,
            None => String::new(),
        };
        let (name, below) = path.split_once('/').unwrap_or((path, ""));
        let (old, mut entries): (Vec<&str>, Vec<&str>) = listing
            .split_terminator('\0')
            .partition(|entry| entry.split_once('\t').is_some_and(|(_, own)| own == name));
        let entry = if below.is_empty() {
            format!("100644 blob {blob}\t{name}")
        } else {
            let folder = old.first().and_then(|entry| entry.strip_prefix("040000 tree "));
            let folder = folder.and_then(|entry| entry.split('\t').next());
            format!("040000 tree {}\t{name}", self.tree_with(folder, below, blob)?)
        };
        entries.extend([&entry, ""]);
        self.git.command(["mktree", "-z", "--missing"]).input(entries.join("\0")).text()
    }

    /// Moves the ref to `new` only if it still is at `old`.
    fn swap(&self, old: Option<&str>, new: &str) -> Result<Output> {
        let old = old.unwrap_or_default();
        let Some(remote) = &self.remote else {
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
