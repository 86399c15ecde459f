//! Finds Git LFS pointers that no rule in `.gitattributes` covers. A checkout leaves those as text.

use super::{FileReader, OldDamage};
use crate::error::Result;
use crate::git::objects::ObjectId;
use crate::input::lfs::{MAX_POINTER_BYTES, is_pointer};
use crate::job::change::Change;
use crate::project::{Comparison, Content, File, FileId, ProjectIndex};
use crate::unity::facts::{Facts, Obstacle};
use crate::unity::paths;
use crate::unity::project::Place;

/// Those of the base, and those of the head. `offline` reads the files that did not change.
pub fn pointers_without_rule(
    reader: &FileReader,
    offline: &FileReader,
    change: &Change,
    comparison: &Comparison,
    old: OldDamage,
) -> Result<(Vec<FileId>, Vec<FileId>)> {
    let (base, head) = (&comparison.base, &comparison.head);
    let changes = || comparison.changes.iter();
    let changed: Vec<FileId> = changes().filter_map(|it| it.head).collect();
    let mut pointers = pointers_among(reader, head, changed.iter().copied())?;
    if old != OldDamage::Skipped || changes().any(|it| is_attributes_file(&it.path)) {
        // Files on disk that did not change are a submodule's, which has rules of its own.
        let is_blob = |&id: &FileId| matches!(head.files[id].content, Some(Content::Blob(_)));
        let unchanged = (0..head.files.len()).filter(|id| changed.binary_search(id).is_err());
        pointers.extend(pointers_among(offline, head, unchanged.filter(is_blob))?);
    }
    let in_head = without_rule(reader, head, pointers, change.working_tree)?;
    if in_head.is_empty() {
        return Ok(Default::default());
    }
    let same_path = in_head.iter().filter(|id| changed.binary_search(id).is_err());
    let same_path = same_path.filter_map(|&id| base.find(&head.files[id].path));
    let pointers =
        pointers_among(offline, base, same_path.chain(changes().filter_map(|it| it.base)))?;
    Ok((without_rule(reader, base, pointers, false)?, in_head))
}

fn is_attributes_file(path: &str) -> bool {
    paths::name(path) == ".gitattributes"
}

fn pointers_among(
    reader: &FileReader,
    index: &ProjectIndex,
    ids: impl Iterator<Item = FileId>,
) -> Result<Vec<FileId>> {
    let may_be_pointer = |&id: &FileId| {
        let File { location, facts, .. } = &index.files[id];
        (location.imported || location.place == Place::Settings)
            && matches!(facts, Facts::Unread | Facts::Unreadable(Obstacle::LfsPointer))
    };
    let ids: Vec<FileId> = ids.filter(may_be_pointer).collect();
    let files: Vec<&File> = ids.iter().map(|&id| &index.files[id]).collect();
    let answers = reader.scan(&files, MAX_POINTER_BYTES, is_pointer)?;
    Ok(ids.into_iter().zip(answers).filter(|(_, it)| *it == Some(true)).map(|(id, _)| id).collect())
}

fn without_rule(
    reader: &FileReader,
    index: &ProjectIndex,
    pointers: Vec<FileId>,
    is_working_tree: bool,
) -> Result<Vec<FileId>> {
    let Some(objects) = reader.objects.as_ref().filter(|_| !pointers.is_empty()) else {
        return Ok(Vec::new());
    };
    let stored = |file: &'_ File| match file.content {
        Some(Content::Blob(id)) if is_attributes_file(&file.path) => {
            Some((file.path.to_string(), id))
        }
        _ => None,
    };
    let rules: Vec<(String, ObjectId)> = index.files.iter().filter_map(stored).collect();
    let is_edited = |file: &File| {
        is_attributes_file(&file.path) && matches!(file.content, Some(Content::Disk(_)))
    };
    let rules = (!(is_working_tree && index.files.iter().any(is_edited))).then_some(&rules[..]);
    let paths: Vec<&str> = pointers.iter().map(|&id| &*index.files[id].path).collect();
    let has_rule = objects.have_lfs_rule(rules, &paths)?;
    Ok(pointers
        .into_iter()
        .zip(has_rule)
        .filter(|(_, has_rule)| !has_rule)
        .map(|(id, _)| id)
        .collect())
}
