//! The rules. Each is a pure function that adds the damage it finds to a list.
//!
//! To add one, give it a variant in [`super::problem::Problem`], words in `wording`, and a place in
//! one of the two functions here.

mod assemblies;
mod build_scenes;
mod contents;
mod editor_api;
mod events;
mod letter_case;
mod metas;
mod references;
mod renames;

use super::damage::Damage;
use super::lookup::{BothRevisions, LostAssets, Revision};

/// The damage that one revision shows by itself. These rules run on the base too, and what they
/// find there is old.
pub fn in_revision(revision: &Revision) -> Vec<Damage> {
    let mut found = Vec::new();
    metas::check(revision, &mut found);
    letter_case::check(revision, &mut found);
    contents::check(revision, &mut found);
    assemblies::check(revision, &mut found);
    editor_api::check(revision, &mut found);
    found
}

/// The damage that takes both revisions to see. These rules tell its age themselves.
pub fn across_change(both: &BothRevisions) -> Vec<Damage> {
    let mut found = Vec::new();
    references::check(both, &LostAssets::new(both), &mut found);
    build_scenes::check(both, &mut found);
    assemblies::check_lost_references(both, &mut found);
    renames::check(both, &mut found);
    events::check(both, &mut found);
    found
}
