//! Commits on a private ref, each the parent of the next.

use std::time::Duration;

use chrono::{DateTime, FixedOffset};

use super::Repository;
use super::pipe::Pipe;
use crate::error::{Code, Error, Result};
use crate::files::MIB;

const IDENTITY: &str = "playcal <playcal@localhost>";
const MAX_COMMIT_BYTES: u64 = 1024 * MIB;
/// Git holds a ref's lock for milliseconds, so one this old was left by a killed process.
const STALE_LOCK: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Commit {
    pub tree: String,
    pub time: DateTime<FixedOffset>,
    /// One-line headers whose names start with `playcal`. `git log` does not show them.
    pub headers: Vec<(String, String)>,
    pub message: String,
}

impl Commit {
    /// The commit and its first parent.
    fn parse(text: &str) -> Option<(Self, Option<String>)> {
        let (headers, message) = text.split_once("\n\n").unwrap_or((text, ""));
        let headers = || headers.lines().filter_map(|line| line.split_once(' '));
        let header = |wanted| Some(headers().find(|&(name, _)| name == wanted)?.1);
        let (_, time) = header("committer")?.rsplit_once("> ")?;
        let commit = Self {
            tree: header("tree")?.to_owned(),
            time: DateTime::parse_from_str(time, "%s %z").ok()?,
            headers: (headers().filter(|(name, _)| name.starts_with("playcal")))
                .map(|(name, value)| (name.to_owned(), value.to_owned()))
                .collect(),
            message: message.to_owned(),
        };
        Some((commit, header("parent").map(str::to_owned)))
    }

    fn encode(&self, parent: Option<&str>) -> String {
        let signature = format!("{IDENTITY} {}", self.time.format("%s %z"));
        let mut text = format!("tree {}\n", self.tree);
        text.extend(parent.map(|parent| format!("parent {parent}\n")));
        text += &format!("author {signature}\ncommitter {signature}\n");
        text.extend((self.headers.iter()).map(|(name, value)| format!("{name} {value}\n")));
        text + "\n" + &self.message
    }
}

impl Repository {
    /// The commits of `git_ref` with their ids, newest first. None if there is no such ref.
    pub fn read_chain(&self, git_ref: &str, limit: usize) -> Result<Vec<(String, Commit)>> {
        let mut pipe = Pipe::open(self.command(["cat-file", "--batch"]))?;
        let mut chain = Vec::new();
        let mut next = Some(git_ref.to_owned());
        while let Some(name) = next.take().filter(|_| chain.len() < limit) {
            pipe.object(&name, |id, content| {
                let damaged = || Error::new(Code::Git, format!("{id} on {git_ref} is no commit"));
                let mut bytes = Vec::new();
                std::io::copy(&mut std::io::Read::take(content, MAX_COMMIT_BYTES), &mut bytes)
                    .map_err(|cause| damaged().caused_by(cause))?;
                let parsed = Commit::parse(&String::from_utf8_lossy(&bytes));
                let (commit, parent) = parsed.ok_or_else(damaged)?;
                chain.push((id.to_owned(), commit));
                next = parent;
                Ok(())
            })?;
        }
        Ok(chain)
    }

    /// Stores `commits`, oldest first, on top of `parent`, and returns their ids.
    pub fn write_chain(&self, parent: Option<&str>, commits: &[Commit]) -> Result<Vec<String>> {
        let mut hasher = self.hasher("commit", true);
        let mut ids: Vec<String> = Vec::new();
        for commit in commits {
            let parent = ids.last().map(String::as_str).or(parent);
            ids.push(hasher.bytes(commit.encode(parent).as_bytes())?);
        }
        Ok(ids)
    }

    /// Points `git_ref` at `new` or deletes it, unless it has moved from `old`.
    pub fn move_ref(&self, git_ref: &str, old: Option<&str>, new: Option<&str>) -> Result<()> {
        let patience = format!("core.filesRefLockTimeout={}", STALE_LOCK.as_millis());
        let update = || {
            let command = self.command(["-c", &patience, "update-ref", "--no-deref"]);
            let change = new.map_or(["-d", git_ref], |new| [git_ref, new]);
            command.args(change).args([old.unwrap_or("")]).bytes()
        };
        let lock = self.common_dir.join(format!("{git_ref}.lock"));
        let remove_stale_lock = || {
            let age = lock.metadata().ok()?.modified().ok()?.elapsed().ok()?;
            (age >= STALE_LOCK).then(|| std::fs::remove_file(&lock).ok())?
        };
        remove_stale_lock();
        let moved = update().or_else(|error| remove_stale_lock().map_or(Err(error), |()| update()));
        moved.map(drop)
    }
}
