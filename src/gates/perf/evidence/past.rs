//! Chooses the recorded runs that a change may be compared with: those at or before its base.
//!
//! The default branch moves on while a pull request is open. Its later runs include other people's
//! slowdowns and gains, for which this change must get neither blame nor credit.

use std::collections::HashSet;

use crate::error::Result;
use crate::git::{Git, lineage};
use crate::history::{Baseline, Entry, Recorded};
use crate::job::Context;
use crate::job::change::Change;

/// `is_recording` is true for a run of the default branch itself, which is compared with the
/// commits before its own.
pub fn before(
    context: &Context,
    change: &Change,
    is_recording: bool,
    baseline: Baseline,
) -> Result<Vec<Recorded>> {
    let mut entries = baseline.entries;
    let head = change.head.as_deref();
    let anchor = if is_recording { head } else { change.base.as_deref().or(head) };
    if let Some((git, anchor)) = context.git.as_ref().zip(anchor) {
        drop_later_ci_runs(git, anchor, &mut entries)?;
        drop_later_saves(git, &[anchor, head.unwrap_or(anchor)], &mut entries)?;
    }
    // A retried job would pass if it were compared with its own first attempt, so drop that.
    let is_own = |entry: &Entry| is_recording && entry.recorded.from_ci && commit(entry) == head;
    if !entries.iter().all(is_own) {
        entries.retain(|entry| !is_own(entry));
    }
    Ok(entries.into_iter().map(|entry| entry.recorded).collect())
}

fn commit(entry: &Entry) -> Option<&str> {
    entry.recorded.commit.as_deref()
}

fn drop_later_ci_runs(git: &Git, anchor: &str, entries: &mut Vec<Entry>) -> Result<()> {
    if !entries.iter().any(|entry| entry.recorded.from_ci) {
        return Ok(());
    }
    let ancestors = lineage::ancestors(git, anchor)?;
    // A shallow clone knows few of the anchor's ancestors. There, a run counts if it comes before
    // the anchor in the history's own order, or failing that, by its commit's date.
    let time = lineage::stamp(git, anchor)?.map(|stamp| stamp.time);
    let after_anchor =
        entries.iter().rposition(|entry| entry.recorded.from_ci && commit(entry) == Some(anchor));
    let first_child = || {
        entries
            .iter()
            .position(|entry| entry.recorded.from_ci && entry.parent.as_deref() == Some(anchor))
    };
    let end = after_anchor.map(|last| last + 1).or_else(first_child);
    let mut indices = 0..;
    entries.retain(|entry| {
        let index = indices.next().unwrap_or_default();
        let seems_earlier = end.map_or(entry.commit_time <= time, |end| index < end);
        let is_ancestor = commit(entry).is_none_or(|commit| ancestors.ids.contains(commit));
        !entry.recorded.from_ci || is_ancestor || (!ancestors.is_complete && seems_earlier)
    });
    Ok(())
}

/// A run that was saved by hand counts unless it is known to be later, since the commit that it
/// was saved on may have been squashed or rebased away.
fn drop_later_saves(git: &Git, tips: &[&str], entries: &mut Vec<Entry>) -> Result<()> {
    let saves = entries.iter().filter(|entry| !entry.recorded.from_ci);
    let commits: HashSet<&str> =
        saves.filter_map(commit).filter(|commit| !tips.contains(commit)).collect();
    if !commits.is_empty() {
        let later = lineage::beyond(git, tips, commits.into_iter())?;
        entries.retain(|entry| commit(entry).is_none_or(|commit| !later.contains(commit)));
    }
    Ok(())
}
