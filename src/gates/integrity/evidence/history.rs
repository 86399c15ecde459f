//! Finds the GUIDs that earlier commits lost, so that old dead references can be counted and listed.

use super::{FileReader, MAX_TEXT_BYTES, OldDamage, packages};
use crate::error::Result;
use crate::git::objects::ObjectId;
use crate::job::change::Change;
use crate::project::ProjectIndex;
use crate::unity::assets::{Guid, Meta};
use crate::unity::paths;

/// How many commits are searched. When old damage is only counted, the search has to be quick. With
/// `--all` the user has asked for the list, so it goes much further back.
const COMMITS_TO_COUNT: usize = 200;
const COMMITS_TO_LIST: usize = 10_000;

#[derive(Debug)]
pub struct PastAsset {
    pub guid: Guid,
    pub path: String,
    /// The commit that deleted or edited its `.meta`.
    pub commit: String,
    /// Whether that commit or a later one changed the packages, which the asset may then be in.
    pub packages_changed_since: bool,
}

/// Newest first. Most of these GUIDs are still in use, since a move deletes a `.meta` too.
pub fn past_assets(
    reader: &FileReader,
    change: &Change,
    head: &ProjectIndex,
    old: OldDamage,
    change_gains_packages: bool,
) -> Result<Vec<PastAsset>> {
    let count = match old {
        OldDamage::Skipped => return Ok(Vec::new()),
        OldDamage::Counted => COMMITS_TO_COUNT,
        OldDamage::Listed => COMMITS_TO_LIST,
    };
    let Some((objects, start)) =
        reader.objects.as_ref().zip(change.base.as_ref().or(change.head.as_ref()))
    else {
        return Ok(Vec::new());
    };
    let mut packages_changed = change_gains_packages;
    let mut former: Vec<(ObjectId, String, &str, bool)> = Vec::new();
    let commits = objects.recent_changes(start, count)?;
    for (commit, deltas) in &commits {
        packages_changed |=
            deltas.iter().any(|it| packages::is_list(&it.path) || it.path == ".gitmodules");
        for delta in deltas {
            let described = delta.path.strip_suffix(".meta").filter(|it| is_imported(head, it));
            if let (Some(path), Some(old)) = (described, delta.old) {
                former.push((old.id, path.to_owned(), commit, packages_changed));
            }
        }
    }
    let blobs: Vec<ObjectId> = former.iter().map(|it| it.0).collect();
    let guids = reader.scan_blobs(&blobs, MAX_TEXT_BYTES, Meta::guid_in)?;
    let asset = |((_, path, commit, packages_changed_since), guid): (
        (_, _, &str, _),
        Option<Option<Guid>>,
    )| {
        Some(PastAsset { guid: guid??, path, commit: commit.to_owned(), packages_changed_since })
    };
    Ok(former.into_iter().zip(guids).filter_map(asset).collect())
}

fn is_imported(head: &ProjectIndex, path: &str) -> bool {
    let (place, rest) = head.project.place(path);
    place.imports() && !paths::is_hidden(rest)
}
