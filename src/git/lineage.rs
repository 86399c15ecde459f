//! Where commits stand in the history, as far as the clone knows without fetching.

use std::collections::HashSet;

use super::base::is_full_id;
use super::{Git, Invocation};
use crate::error::Result;

const MAX_ANCESTORS: usize = 50_000;

/// What a commit says of itself, which a shallow clone knows too.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stamp {
    /// When it was committed, in seconds since 1970.
    pub time: i64,
    pub first_parent: Option<String>,
}

pub fn stamp(git: &Git, commit: &str) -> Result<Option<Stamp>> {
    let text =
        git.command(["cat-file", "commit", commit]).offline().text_if_ok()?.unwrap_or_default();
    let field = |name: &str| {
        text.lines().take_while(|line| !line.is_empty()).find_map(|line| line.strip_prefix(name))
    };
    let time = field("committer ").and_then(|who| who.rsplit(' ').nth(1)?.parse().ok());
    Ok(time.map(|time| Stamp { time, first_parent: field("parent ").map(str::to_owned) }))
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
    let is_shallow = git.command(["rev-parse", "--is-shallow-repository"]).text()? == "true";
    Ok(Ancestors { is_complete: !is_shallow && ids.len() < MAX_ANCESTORS, ids })
}

/// Of `commits` and their ancestors, those known to come after one of `tips` and before none.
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
