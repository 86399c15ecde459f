//! Matches each file of the head with the same file in the base, even if it moved.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::gates::integrity::evidence::{Digests, is_asset};
use crate::project::{Comparison, Content, File, FileId};
use crate::unity::paths;

pub struct Origins {
    /// For each file of the head.
    in_base: Vec<Option<FileId>>,
}

/// Equal for two files with the same content.
#[derive(PartialEq, Eq, Hash)]
enum ContentKey {
    Blob(crate::git::objects::ObjectId),
    Digest([u8; 32]),
}

impl Origins {
    /// A file is known by its GUID, or else by its path, its content or its name.
    pub fn new(comparison: &Comparison, digests: &Digests) -> Self {
        let (base, head) = (&comparison.base, &comparison.head);
        let mut origins = Self { in_base: by_path(&base.files, &head.files) };
        let changed = comparison.changes.iter().filter_map(|change| change.head);
        let changed: Vec<FileId> = changed.map(|id| head.files[id].subject.unwrap_or(id)).collect();
        for &id in &changed {
            let guid = head.files[id].guid;
            if origins.of(id).is_none_or(|same_path| base.files[same_path].guid != guid) {
                origins.in_base[id] = guid.and_then(|it| base.with_guid(it)).or(origins.of(id));
            }
        }

        let content = |digests: &FxHashMap<FileId, [u8; 32]>, id: FileId, file: &File| match (
            digests.get(&id),
            &file.content,
        ) {
            (Some(digest), _) => Some(ContentKey::Digest(*digest)),
            (None, Some(Content::Blob(blob))) => Some(ContentKey::Blob(*blob)),
            (None, _) => None,
        };
        let name = |file: &File| paths::name(&file.path).to_owned();
        origins.match_moved(
            comparison,
            |id, file| Some((content(&digests.base, id, file)?, name(file))),
            |id, file| Some((content(&digests.head, id, file)?, name(file))),
        );
        origins.match_moved(
            comparison,
            |id, file| content(&digests.base, id, file),
            |id, file| content(&digests.head, id, file),
        );
        origins.match_moved(comparison, |_, file| Some(name(file)), |_, file| Some(name(file)));

        for id in changed {
            let former_meta = origins.of(id).and_then(|it| base.files[it].meta);
            if let (Some(meta), Some(_)) = (head.files[id].meta, former_meta) {
                origins.in_base[meta] = former_meta;
            }
        }
        origins
    }

    pub fn of(&self, head: FileId) -> Option<FileId> {
        self.in_base[head]
    }

    /// Matches a deleted file with an added one, if they alone have some key.
    fn match_moved<Key: Hash + Eq>(
        &mut self,
        comparison: &Comparison,
        base_key: impl Fn(FileId, &File) -> Option<Key>,
        head_key: impl Fn(FileId, &File) -> Option<Key>,
    ) {
        let changed = || comparison.changes.iter();
        let taken: FxHashSet<FileId> = changed().filter_map(|it| self.of(it.head?)).collect();
        let deleted = changed().filter(|it| it.head.is_none()).filter_map(|it| it.base);
        let added = changed().filter_map(|it| it.head).filter(|&id| self.of(id).is_none());
        let deleted =
            unique(deleted.filter(|id| !taken.contains(id)), &comparison.base.files, base_key);
        for (key, added) in unique(added, &comparison.head.files, head_key) {
            if let (Some(added), Some(&Some(deleted))) = (added, deleted.get(&key)) {
                self.in_base[added] = Some(deleted);
            }
        }
    }
}

/// The file for each key, or `None` where several files share it. A `.meta` follows its file instead.
fn unique<Key: Hash + Eq>(
    ids: impl Iterator<Item = FileId>,
    files: &[File],
    key: impl Fn(FileId, &File) -> Option<Key>,
) -> FxHashMap<Key, Option<FileId>> {
    let mut by_key = FxHashMap::default();
    let assets = ids.filter(|&id| is_asset(&files[id]));
    for (id, key) in assets.filter_map(|id| Some((id, key(id, &files[id])?))) {
        by_key.entry(key).and_modify(|it| *it = None).or_insert(Some(id));
    }
    by_key
}

/// Both lists are sorted by path.
fn by_path(base: &[File], head: &[File]) -> Vec<Option<FileId>> {
    let mut remaining = base.iter().enumerate().peekable();
    let same_path = |file: &File| {
        while remaining.next_if(|(_, it)| it.path < file.path).is_some() {}
        remaining.next_if(|(_, it)| it.path == file.path).map(|(id, _)| id)
    };
    head.iter().map(same_path).collect()
}
