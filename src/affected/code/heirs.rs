//! Which types derive from which, by their last names alone.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::affected::world::{FileId, World};
use crate::unity::csharp::Type;

pub struct Heirs<'a>(FxHashMap<&'a str, Vec<(FileId, &'a Type)>>);

impl<'a> Heirs<'a> {
    pub fn new(world: &World<'a>) -> Self {
        let mut direct: FxHashMap<&str, Vec<_>> = FxHashMap::default();
        for &(file, _, script) in &world.scripts {
            for declared in &script.outline.types {
                for base in &declared.bases {
                    direct.entry(&base.name).or_default().push((file, declared));
                }
            }
        }
        Self(direct)
    }

    /// The types that derive from one of `bases`, at any remove.
    pub fn of(&self, bases: &[&str]) -> Vec<(FileId, &'a Type)> {
        let mut seen: FxHashSet<&str> = bases.iter().copied().collect();
        let mut open = bases.to_vec();
        let mut heirs = Vec::new();
        while let Some(base) = open.pop() {
            for &(file, heir) in self.0.get(base).into_iter().flatten() {
                heirs.push((file, heir));
                if seen.insert(&heir.name) {
                    open.push(&heir.name);
                }
            }
        }
        heirs
    }
}
