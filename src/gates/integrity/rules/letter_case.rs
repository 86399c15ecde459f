//! Paths that differ only in case. Git and Linux keep both, and Windows and macOS keep one.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::gates::integrity::damage::{Age, Cause, Damage};
use crate::gates::integrity::lookup::{Revision, without_meta};
use crate::gates::integrity::problem::Problem;
use crate::unity::paths;

pub fn check(revision: &Revision, found: &mut Vec<Damage>) {
    // Names are compared within their folder, so two colliding folders are reported once, and not
    // again for every file in them.
    let mut first_spellings: FxHashMap<(&str, String), &str> = FxHashMap::default();
    let mut seen_folders = FxHashSet::default();
    for (_, file) in revision.files() {
        let folders =
            paths::upwards(paths::parent(&file.path)).take_while(|&it| seen_folders.insert(it));
        for path in std::iter::once(&*file.path).chain(folders) {
            let (folder, name) = paths::split(path);
            match first_spellings.entry((folder, name.to_lowercase())) {
                Entry::Vacant(free) => drop(free.insert(path)),
                Entry::Occupied(first) if *first.get() == path => {}
                Entry::Occupied(first) => found.push(collision(revision, path, first.get())),
            }
        }
    }
}

fn collision<'a>(revision: &Revision<'a>, path: &'a str, other: &str) -> Damage {
    let (folder, name) = paths::split(path);
    let age =
        revision.folder_in_base(folder).map_or(Age::New, |it| Age::by_identity(None, (it, name)));
    let problem = Problem::CaseCollision { other: paths::name(other).to_owned() };
    // The `.meta` files of two colliding assets collide too.
    let cause = Cause::Named(without_meta(path).to_lowercase().into());
    let mut damage = Damage::new(problem, &path.into(), age).caused_by(cause);
    damage.related.push(other.into());
    let first_files = [path, other].map(|it| revision.index.below(it).next());
    damage.involving(first_files.into_iter().flatten().map(|it| &revision.index.files[it]))
}
