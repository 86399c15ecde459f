//! Runs the rules, keeps the damage that is new, and turns each cause into one finding.
//! Start at [`judge`]. Nothing here does I/O.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::bearing::Bearing;
use super::damage::{Age, Cause, Damage, Fix};
use super::evidence::Evidence;
use super::lookup::{BothRevisions, Origins, without_meta};
use super::report::{DamageFinding, Level, Note, Report, Unchecked};
use super::rules;
use crate::config::{self, DamageKind, DamageLevel};
use crate::project::{Comparison, ProjectIndex};
use crate::unity::paths;
use crate::words::count;

/// Which damage is listed. The rest is only counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listing {
    New,
    All,
}

pub struct Judged {
    pub report: Report,
    /// The repairs that are possible for the listed damage, each once.
    pub fixes: Vec<Fix>,
}

pub fn judge(
    comparison: &Comparison,
    evidence: &Evidence,
    settings: &config::Integrity,
    listing: Listing,
) -> Judged {
    // 1. Find all damage of the head.
    let origins = Origins::new(comparison, &evidence.digests);
    let both = BothRevisions::new(comparison, evidence, &origins);
    let mut found = rules::in_revision(&both.head);
    let in_base = if found.is_empty() { Vec::new() } else { rules::in_revision(&both.base) };
    found.extend(rules::across_change(&both));

    // 2. Drop what the config switches off, and tell new damage from old.
    let in_base: FxHashSet<_> = in_base.iter().filter_map(identity).collect();
    let project_moved = both.project_moved();
    let is_new = |damage: &Damage| match damage.age {
        _ if listing == Listing::All || is_in_listed_file(comparison, damage) => true,
        _ if project_moved => false,
        Age::New => true,
        Age::Old => false,
        Age::OldIfInBase(_) => identity(damage).is_some_and(|it| !in_base.contains(&it)),
    };
    let folder = &comparison.head.project.folder;
    let (new, old): (Vec<_>, Vec<_>) = found
        .into_iter()
        .filter(|damage| !is_ignored(settings, folder, &damage.path))
        .filter_map(|damage| Some((level(settings, &damage)?, damage)))
        .partition(|(_, damage)| is_new(damage));

    // 3. Make one finding of each cause.
    let mut seen = FxHashSet::default();
    let fixes =
        new.iter().filter_map(|(_, it)| it.fix.clone()).filter(|it| seen.insert(it.clone()));
    let fixes = fixes.collect();
    let mut findings: Vec<DamageFinding> =
        by_cause(new).into_iter().map(|group| finding(group, &comparison.head)).collect();
    findings.sort_by(|a, b| {
        (a.level, &a.path, a.line, &a.message).cmp(&(b.level, &b.path, b.line, &b.message))
    });

    let mut unread = both.unread_files();
    unread.retain(|(_, path)| !is_ignored(settings, folder, path));
    let is_unread = |(reason, _): &&(Unchecked, String)| *reason != Unchecked::BaseUnreadable;
    let not_checked = unread.iter().filter(is_unread).map(|(_, path)| path.clone()).collect();
    let notes: Vec<Note> = both.notes().into_iter().chain(Note::of_files(unread)).collect();
    let bearing = Bearing::of(comparison);
    let is_unrelated = |note: &&Note| matches!(note, Note::Files(_, paths) if !paths.iter().any(|path| bearing.includes(path)));
    let report = Report {
        ok: findings.iter().all(|it| it.level != Level::Error),
        findings,
        standing: by_cause(old).len(),
        not_checked,
        notes: notes.iter().map(Note::to_string).collect(),
        unrelated_notes: notes.iter().filter(is_unrelated).map(Note::to_string).collect(),
    };
    Judged { report, fixes }
}

/// The level is part of it, so that a warning which turns into an error is new damage.
fn identity(damage: &Damage) -> Option<impl std::hash::Hash + Eq + use<>> {
    let Age::OldIfInBase(identity) = damage.age else {
        return None;
    };
    Some((damage.problem.kind(), damage.problem.level(), identity))
}

/// With `--changed` there is no true base, so any damage that involves a listed file is reported.
fn is_in_listed_file(comparison: &Comparison, damage: &Damage) -> bool {
    let mut involved = std::iter::once(&damage.path).chain(&damage.related);
    !comparison.is_diff && involved.any(|path| comparison.change(path).is_some())
}

/// A pattern may start at the repository's root or at the project's folder.
fn is_ignored(settings: &config::Integrity, project_folder: &str, path: &str) -> bool {
    let spellings = [path, without_meta(path)].into_iter();
    let mut spellings =
        spellings.flat_map(|it| [Some(it), paths::below(it, project_folder)]).flatten();
    spellings.any(|spelling| settings.ignore.iter().any(|glob| glob.covers(spelling)))
}

fn level(settings: &config::Integrity, damage: &Damage) -> Option<Level> {
    match settings.levels.get(&damage.problem.kind()) {
        None => Some(damage.problem.level()),
        Some(DamageLevel::Error) => Some(Level::Error),
        Some(DamageLevel::Warning) => Some(Level::Warning),
        Some(DamageLevel::Off) => None,
    }
}

fn by_cause(all: Vec<(Level, Damage)>) -> Vec<Vec<(Level, Damage)>> {
    let mut groups: FxHashMap<(Cause, Option<DamageKind>), Vec<_>> = FxHashMap::default();
    for (level, damage) in all {
        let kind = matches!(damage.cause, Cause::Named(_)).then(|| damage.problem.kind());
        groups.entry((damage.cause.clone(), kind)).or_default().push((level, damage));
    }
    groups.into_values().collect()
}

/// The worst damage of a group speaks for it. Among equals the kinds decide, which are listed with
/// causes before their effects: a lost `.meta` comes before the references that it breaks.
fn finding(mut group: Vec<(Level, Damage)>, head: &ProjectIndex) -> DamageFinding {
    group.sort_by_cached_key(|(level, it)| (*level, it.problem.kind(), it.path.clone(), it.line));
    let (level, first) = &group[0];
    let damaged: BTreeSet<&str> = group.iter().map(|(_, it)| &*it.path).collect();
    let mut related = damaged.clone();
    related.extend(group.iter().flat_map(|(_, it)| &it.related).map(|path| &**path));
    related.remove(&*first.path);
    let others = match damaged.len() - 1 {
        0 => String::new(),
        1 => " 1 more file is affected.".to_owned(),
        more => format!(" {} are affected.", count(more, "more file")),
    };
    let is_gone = |path: &&str| head.find(path).is_none() && head.below(path).is_empty();
    DamageFinding {
        kind: first.problem.kind(),
        level: *level,
        path: first.path.to_string(),
        line: first.line,
        message: format!("{}: {}.{others}", paths::name(&first.path), first.problem),
        repair: first.problem.repair(),
        gone: related.iter().copied().filter(is_gone).map(str::to_owned).collect(),
        related: related.into_iter().map(str::to_owned).collect(),
    }
}
