//! Finding, reading and writing commits.

use std::io::Read;

use chrono::{DateTime, FixedOffset};

use super::pipe::Pipe;
use super::{Objects, is_full_id};
use crate::error::{Code, Error, Result};
use crate::files::MIB;

/// A checkpoint's commit lists files in a header, so it can be far larger than a usual one.
const MAX_COMMIT_BYTES: u64 = 1024 * MIB;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Commit {
    pub tree: String,
    /// As the commit itself lists them. A shallow clone hides them from `git log` and `rev-list`.
    pub parents: Vec<String>,
    /// `Name <email>`. A commit that we write has the author as its committer too.
    pub author: String,
    /// When it was committed.
    pub time: DateTime<FixedOffset>,
    /// One-line headers whose names start with `playcal`. `git log` does not show them.
    pub headers: Vec<(String, String)>,
    pub message: String,
}

impl Commit {
    fn parse(text: &str) -> Option<Self> {
        let (headers, message) = text.split_once("\n\n").unwrap_or((text, ""));
        let headers = || headers.lines().filter_map(|line| line.split_once(' '));
        let values = |wanted| headers().filter(move |it| it.0 == wanted).map(|(_, value)| value);
        // A signature is "Name <email> SECONDS ZONE".
        let signature = |role| values(role).next()?.split_inclusive('>').next();
        let time = values("committer").next()?.rsplit('>').next()?.trim();
        let own_headers = headers().filter(|(name, _)| name.starts_with("playcal"));
        Some(Self {
            tree: values("tree").next()?.to_owned(),
            parents: values("parent").filter(|id| is_full_id(id)).map(str::to_owned).collect(),
            author: signature("author").unwrap_or_default().to_owned(),
            time: parse_time(time),
            headers: own_headers.map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
            message: message.to_owned(),
        })
    }

    fn encode(&self) -> String {
        let signature = format!("{} {}", self.author, self.time.format("%s %z"));
        let mut text = format!("tree {}\n", self.tree);
        text.extend(self.parents.iter().map(|parent| format!("parent {parent}\n")));
        text += &format!("author {signature}\ncommitter {signature}\n");
        text.extend(self.headers.iter().map(|(name, value)| format!("{name} {value}\n")));
        text + "\n" + &self.message
    }
}

/// Histories that were imported from other systems can have invalid time zones. Such a commit is
/// still of use, so its zone is taken to be UTC.
fn parse_time(text: &str) -> DateTime<FixedOffset> {
    let seconds = text.split(' ').next().unwrap_or_default();
    DateTime::parse_from_str(text, "%s %z")
        .or_else(|_| DateTime::parse_from_str(&format!("{seconds} +0000"), "%s %z"))
        .unwrap_or_default()
}

impl Objects {
    /// The full id of the commit that `revision` names, if the repository has it.
    pub fn commit_id(&self, revision: &str) -> Result<Option<String>> {
        let commit = format!("{revision}^{{commit}}");
        let args = ["rev-parse", "--quiet", "--verify", "--end-of-options", &commit];
        Ok(self.command(&args).text_if_ok()?.filter(|id| is_full_id(id)))
    }

    /// The commit with the full id `id`, if the repository has it.
    pub fn commit(&self, id: &str) -> Result<Option<Commit>> {
        let text = match self.library().and_then(|library| library.commit_text(id)) {
            Some(text) => Some(text),
            None => self.command(&["cat-file", "commit", id]).text_if_ok()?,
        };
        Ok(text.and_then(|text| Commit::parse(&text)))
    }

    /// Up to `limit` commits with their ids, from `tip` along first parents. The list is empty if
    /// there is no such ref or commit.
    pub fn chain(&self, tip: &str, limit: usize) -> Result<Vec<(String, Commit)>> {
        let mut pipe = Pipe::open(self.command(&["cat-file", "--batch"]))?;
        let mut chain = Vec::new();
        let mut next = Some(tip.to_owned());
        while let Some(name) = next.take().filter(|_| chain.len() < limit) {
            pipe.send(format!("{name}\n").as_bytes())?;
            pipe.next_object(|id, content| {
                let damaged = || Error::new(Code::Git, format!("{id} on {tip} is no commit"));
                let mut bytes = Vec::new();
                let read = content.take(MAX_COMMIT_BYTES).read_to_end(&mut bytes);
                read.map_err(|cause| damaged().caused_by(cause))?;
                let commit = Commit::parse(&String::from_utf8_lossy(&bytes)).ok_or_else(damaged)?;
                next = commit.parents.first().cloned();
                chain.push((id.to_owned(), commit));
                Ok(())
            })?;
        }
        Ok(chain)
    }

    /// Up to `count` commits from `head` along first parents, newest first, each with that parent.
    /// The oldest commit of a shallow clone is left out, since its parent is not there.
    pub fn first_parents(&self, head: &str, count: usize) -> Result<Vec<(String, String)>> {
        let most = format!("--max-count={count}");
        let args = ["rev-list", "--first-parent", "--parents", &most, head, "--"];
        let listing = self.git.command(args).network(self.network).text()?;
        let pair = |line: &str| {
            let mut ids = line.split(' ').map(str::to_owned);
            ids.next().zip(ids.next())
        };
        Ok(listing.lines().filter_map(pair).collect())
    }

    /// Stores `commits`, oldest first, and returns their ids. The first gets `parent` as its
    /// parent, and each later one gets the commit before it.
    pub fn write_chain(&self, parent: Option<&str>, commits: Vec<Commit>) -> Result<Vec<String>> {
        let mut writer = self.hasher("commit", &["-w"]);
        let mut ids: Vec<String> = Vec::new();
        for mut commit in commits {
            commit.parents.extend(ids.last().cloned().or(parent.map(str::to_owned)));
            ids.push(writer.bytes(commit.encode().as_bytes())?);
        }
        Ok(ids)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signed_commit_with_an_invalid_zone_is_read() {
        let parent = "a".repeat(40);
        let text = format!(
            "tree t\nparent {parent}\nauthor A B <a@b> 1 +0000\ncommitter C <c@d> 99 +051800\n\
             gpgsig x\n parent {parent}\n\nSubject\n"
        );
        let commit = Commit::parse(&text).unwrap();
        assert_eq!((commit.parents, commit.time.timestamp()), (vec![parent], 99));
        assert_eq!([commit.author, commit.message], ["A B <a@b>", "Subject\n"]);
    }
}
