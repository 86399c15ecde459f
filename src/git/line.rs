//! One line of commits through a history that has merges, for a bisection to search along.

use std::collections::HashMap;

use super::objects::Objects;
use super::{Git, Network, base};
use crate::error::Result;

/// Commits of which each is a child of the one before it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    /// The parent of the first of `commits`.
    pub start: String,
    /// Oldest first.
    pub commits: Vec<String>,
}

impl Line {
    /// The line from `start` to `end`, both full ids. At a merge it takes the first parent that
    /// descends from `start`. `None` unless `end` is a later commit that descends from `start`.
    pub fn between(git: &Git, start: &str, end: &str) -> Result<Option<Self>> {
        let args = ["rev-list", "--ancestry-path", "--parents", &format!("{start}..{end}"), "--"];
        let listing = git.command(args).offline().text()?;
        let parents: HashMap<&str, &str> =
            listing.lines().filter_map(|line| line.split_once(' ')).collect();
        let mut commits = Vec::new();
        let mut next = Some(end);
        while let Some((&commit, of_commit)) = next.and_then(|id| parents.get_key_value(id)) {
            commits.push(commit.to_owned());
            next = of_commit.split(' ').find(|&id| id == start || parents.contains_key(id));
        }
        commits.reverse();
        Ok((!commits.is_empty()).then(|| Self { start: start.to_owned(), commits }))
    }

    /// The commit before `self.commits[index]`.
    pub fn parent_of(&self, index: usize) -> &str {
        index.checked_sub(1).map_or(&self.start, |before| &self.commits[before])
    }

    /// If `self.commits[index]` merged a branch into this line, that branch, from where it forked.
    pub fn merged_branch(&self, git: &Git, index: usize) -> Result<Option<Self>> {
        let own_parent = self.parent_of(index);
        let commit = Objects::open(git, Network::Forbidden).commit(&self.commits[index])?;
        let mut parents = commit.map(|commit| commit.parents).unwrap_or_default();
        parents.retain(|parent| parent != own_parent);
        let [tip] = &parents[..] else {
            return Ok(None);
        };
        match base::merge_base(git, own_parent, tip)? {
            Some(fork) => Self::between(git, &fork, tip),
            None => Ok(None),
        }
    }
}
