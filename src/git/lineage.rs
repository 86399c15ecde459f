//! Which commits come before which, as far as the clone knows without fetching.
//!
//! The performance gate uses this to compare a change only with runs from before it.

use std::collections::HashSet;

use super::base::is_shallow;
use super::objects::{Objects, is_full_id};
use super::{Git, Invocation, Network};
use crate::error::Result;

const MAX_ANCESTORS: usize = 50_000;
/// A longer range of commits is not listed: nobody would read it.
const MAX_RANGE: usize = 200;

/// A commit's time and first parent. Both are in the commit itself, so a shallow clone has them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stamp {
    /// When it was committed, in seconds since 1970.
    pub time: i64,
    pub first_parent: Option<String>,
}

pub fn stamp(git: &Git, commit: &str) -> Result<Option<Stamp>> {
    let commit = Objects::open(git, Network::Forbidden).commit(commit)?;
    Ok(commit
        .map(|it| Stamp { time: it.time.timestamp(), first_parent: it.parents.first().cloned() }))
}

/// A commit and those before it.
pub struct Ancestors {
    pub ids: HashSet<String>,
    /// False when the clone is shallow, or the history very long.
    pub is_complete: bool,
}

pub fn ancestors(git: &Git, commit: &str) -> Result<Ancestors> {
    let ids = ids(git
        .command(["rev-list", &format!("--max-count={MAX_ANCESTORS}"), commit, "--"])
        .offline())?;
    Ok(Ancestors { is_complete: !is_shallow(git)? && ids.len() < MAX_ANCESTORS, ids })
}

/// Among `commits` and their ancestors, those that descend from one of `tips` and are not an
/// ancestor of any of them. Commits that the clone lacks are left out.
pub fn beyond<'a>(
    git: &Git,
    tips: &[&str],
    commits: impl Iterator<Item = &'a str>,
) -> Result<HashSet<String>> {
    let wanted = commits.filter(|commit| is_full_id(commit)).map(|commit| format!("{commit}\n"));
    let input: String = wanted.chain(tips.iter().map(|tip| format!("^{tip}\n"))).collect();
    ids(git
        .command(["rev-list", "--ignore-missing", "--ancestry-path", "--stdin"])
        .offline()
        .input(input))
}

fn ids(command: Invocation) -> Result<HashSet<String>> {
    Ok(command.text()?.lines().map(str::to_owned).collect())
}

/// One commit of a range.
pub struct LogEntry {
    pub id: String,
    pub author: String,
    pub subject: String,
}

/// The commits after `good` up to `bad` along first parents, oldest first. A merged pull request
/// is therefore one commit. `None` if the clone's history of `bad` does not lead back to `good`.
pub fn between(git: &Git, good: &str, bad: &str) -> Result<Option<Vec<LogEntry>>> {
    if !is_full_id(good) || !is_full_id(bad) {
        return Ok(None);
    }
    if git.command(["merge-base", "--is-ancestor", good, bad]).offline().text_if_ok()?.is_none() {
        return Ok(None);
    }
    let (most, range) = (format!("--max-count={MAX_RANGE}"), format!("{good}..{bad}"));
    let args = ["rev-list", "--first-parent", "--format=%H%x00%aN%x00%s", &most, &range, "--"];
    let entry = |line: &str| {
        let mut fields = line.splitn(3, '\0').map(str::to_owned);
        Some(LogEntry { id: fields.next()?, author: fields.next()?, subject: fields.next()? })
    };
    let entries: Vec<LogEntry> =
        git.command(args).offline().text()?.lines().rev().filter_map(entry).collect();
    Ok(Some(entries).filter(|entries| entries.len() < MAX_RANGE))
}
