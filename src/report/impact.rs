//! Tells the reviewer what a change does that its diff does not show.
//!
//! Selection has already worked that out, as the plan's [`Impact`]. Each part of it that applies
//! becomes one short sentence.

use crate::affected::{Impact, Plan};
use crate::config::ByteSize;
use crate::unity::paths;
use crate::words::{count, listed, without_namespace};

/// How many things a sentence names before it counts the rest. `report.json` has them all.
const MAX_NAMED: usize = 3;

pub fn sentences(plan: &Plan) -> Vec<String> {
    // With `affected.audit`, the plan runs everything and carries the real selection inside.
    let impact = &plan.without_audit().impact;
    // In a project with no tests all code is untested, and saying so every time would be noise.
    let untested = untested_code(impact).filter(|_| plan.known_tests > 0);
    let sentences =
        [scenes_and_prefabs(impact), test_changes(impact), untested, large_files(impact)];
    sentences.into_iter().flatten().collect()
}

fn scenes_and_prefabs(impact: &Impact) -> Option<String> {
    let names = listed(impact.build_scenes.iter().map(|path| paths::name(path)), MAX_NAMED);
    let scenes = match impact.build_scenes.len() {
        0 => None,
        number => Some(format!("{} ({names})", count(number, "build scene"))),
    };
    let prefabs = (impact.prefabs > 0).then(|| count(impact.prefabs, "prefab"));
    let reached: Vec<String> = scenes.into_iter().chain(prefabs).collect();
    (!reached.is_empty()).then(|| format!("The change reaches {}.", reached.join(" and ")))
}

/// Removed and ignored tests are named, because either can make a failing run pass.
fn test_changes(impact: &Impact) -> Option<String> {
    let named = |verb: &str, tests: &[String]| {
        let names = listed(tests.iter().map(|name| without_namespace(name)), MAX_NAMED);
        (!tests.is_empty()).then(|| format!("{verb} {} ({names})", count(tests.len(), "test")))
    };
    let added = &impact.tests_added;
    let clauses = [
        (!added.is_empty()).then(|| format!("adds {}", count(added.len(), "test"))),
        named("removes", &impact.tests_removed),
        named("newly ignores", &impact.tests_ignored),
    ];
    let clauses: Vec<String> = clauses.into_iter().flatten().collect();
    (!clauses.is_empty()).then(|| format!("The change {}.", clauses.join(", ")))
}

fn untested_code(impact: &Impact) -> Option<String> {
    let members = impact.untested.iter().flat_map(|script| &script.members);
    (!impact.untested.is_empty())
        .then(|| format!("No test reaches this changed code: {}.", listed(members, MAX_NAMED)))
}

fn large_files(impact: &Impact) -> Option<String> {
    let files = impact.large_files.iter().map(|file| {
        let store = if file.lfs { ", in Git LFS" } else { "" };
        format!("{} ({}{store})", file.path, ByteSize(file.bytes))
    });
    let number = count(impact.large_files.len(), "large file");
    (!impact.large_files.is_empty())
        .then(|| format!("The change adds {number}: {}.", listed(files, MAX_NAMED)))
}
