//! Many small lists of files in one allocation.

use std::collections::hash_map::Entry;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::affected::world::FileId;

/// A list, known by its last entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Group(pub u32);

#[derive(Default)]
pub struct Groups(Vec<(u32, Option<Group>)>);

impl Groups {
    /// Every group's number is below this.
    pub fn bound(&self) -> usize {
        self.0.len()
    }

    pub fn add(&mut self, group: Option<Group>, file: FileId) -> Group {
        self.0.push((file as u32, group));
        Group(self.0.len() as u32 - 1)
    }

    pub fn add_to<K: Eq + Hash>(&mut self, table: &mut FxHashMap<K, Group>, key: K, file: FileId) {
        match table.entry(key) {
            Entry::Occupied(mut entry) => drop(entry.insert(self.add(Some(*entry.get()), file))),
            Entry::Vacant(entry) => drop(entry.insert(self.add(None, file))),
        }
    }

    pub fn members(&self, group: Group) -> impl Iterator<Item = FileId> {
        let entries = std::iter::successors(Some(self.0[group.0 as usize]), |(_, before)| {
            before.map(|it| self.0[it.0 as usize])
        });
        entries.map(|(file, _)| file as FileId)
    }
}
