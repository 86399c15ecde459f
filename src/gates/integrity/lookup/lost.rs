//! The GUIDs that the project once had and no longer has.
//!
//! A GUID that is not in the repository is usually in a package. So a reference is known to be
//! dead only if the repository once had its GUID.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{BothRevisions, has_unreadable_guid, without_meta};
use crate::gates::integrity::damage::Fix;
use crate::gates::integrity::evidence::PastAsset;
use crate::gates::integrity::problem::{Doubt, Fate, LostAsset};
use crate::project::{File, FileId};
use crate::unity::assets::Guid;
use crate::unity::kind::Kind;
use crate::unity::paths;
use crate::unity::project::Place;

pub struct LostAssets {
    /// Each with the repair that would bring its GUID back.
    all: FxHashMap<Guid, (LostAsset, Option<Fix>)>,
}

impl LostAssets {
    pub fn new(both: &BothRevisions) -> Self {
        let (base, head) = (both.base.index, both.head.index);
        let changed = || both.comparison.changes.iter();
        let mut all = FxHashMap::default();
        // An unreadable `.meta` could hold any of the GUIDs that seem to be lost.
        if changed().filter_map(|it| it.head).any(|id| has_unreadable_guid(&head.files[id])) {
            return Self { all };
        }

        let kept = kept_guids(both);
        let is_lost = |guid: &Guid| {
            let is_installed =
                both.evidence.installed.as_ref().is_some_and(|it| it.in_packages.contains(guid));
            !kept.contains(guid) && !is_installed
        };
        let touched = changed().filter_map(|it| head.files[it.head?].subject.or(it.head));
        let successors: FxHashMap<FileId, FileId> =
            touched.filter_map(|id| Some((both.origins.of(id)?, id))).collect();
        for (id, file) in both.base.files() {
            if let Some(guid) = file.guid.filter(is_lost) {
                let successor = successors.get(&id).copied().or_else(|| head.find(&file.path));
                let asset = lost_by_change(both, guid, file, successor.map(|it| &head.files[it]));
                let fix = successor.map(|head| Fix::RestoreGuid { base: id, head });
                all.entry(guid).or_insert((asset, fix));
            }
        }
        for past in both.evidence.past_assets.iter().filter(|it| base.with_guid(it.guid).is_none())
        {
            if is_lost(&past.guid) {
                all.entry(past.guid).or_insert_with(|| (lost_earlier(both, past), None));
            }
        }
        Self { all }
    }

    pub fn get(&self, guid: Guid) -> Option<&(LostAsset, Option<Fix>)> {
        self.all.get(&guid)
    }
}

/// The GUIDs of the head, without those of the `.meta` files whose asset this change deletes.
/// Unity deletes such a `.meta`. Any other lone `.meta` may belong to a file that git ignores.
fn kept_guids(both: &BothRevisions) -> FxHashSet<Guid> {
    let (base, head) = (both.base.index, both.head.index);
    let added = both.comparison.changes.iter().filter(|it| it.head.is_some());
    let added: FxHashSet<String> = added.map(|it| it.path.to_lowercase()).collect();
    let is_left_behind = |file: &File| {
        let Some(described) = file.path.strip_suffix(".meta") else {
            return false;
        };
        base.find(described).is_some_and(|it| base.files[it].link.is_none())
            && head.below(described).is_empty()
            && !added.contains(&described.to_lowercase())
            && !both.head.git_ignore.ignores(described)
    };
    both.head.files().filter_map(|(_, file)| file.guid.filter(|_| !is_left_behind(file))).collect()
}

fn lost_by_change(
    both: &BothRevisions,
    guid: Guid,
    file: &File,
    successor: Option<&File>,
) -> LostAsset {
    let (base, head) = (both.base.index, both.head.index);
    let path = without_meta(&file.path);
    let package_is_gone = match file.location.place {
        Place::Package(index) => {
            let name = &base.project.packages[index].name;
            head.project.packages.iter().all(|it| it.name != *name) && !packages_are_known(both)
        }
        _ => false,
    };
    let doubt = if file.location.kind == Kind::Meta && base.below(path).is_empty() {
        Some(Doubt::WasNeverCommitted)
    } else if successor.is_some_and(|it| it.path == file.path) {
        None
    } else if package_is_gone {
        Some(Doubt::MayBeInPackage)
    } else {
        doubt_about(both, path, both.evidence.gains_packages)
    };
    let fate =
        successor.map_or(Fate::Deleted, |it| Fate::GuidChanged(without_meta(&it.path).to_owned()));
    LostAsset { path: path.to_owned(), guid, fate, commit: None, doubt }
}

fn lost_earlier(both: &BothRevisions, past: &PastAsset) -> LostAsset {
    let head = both.head.index;
    let is_there = head.find(&past.path).is_some() || !head.below(&past.path).is_empty();
    let was_in_assets = head.project.place(paths::parent(&past.path)).0 == Place::Assets;
    let may_be_in_package = !is_there && (past.packages_changed_since || !was_in_assets);
    LostAsset {
        path: past.path.clone(),
        guid: past.guid,
        fate: if is_there { Fate::GuidChanged(past.path.clone()) } else { Fate::Deleted },
        commit: Some(past.commit.clone()),
        doubt: doubt_about(both, &past.path, may_be_in_package),
    }
}

fn doubt_about(both: &BothRevisions, path: &str, may_be_in_package: bool) -> Option<Doubt> {
    if both.is_in_absent_submodule(path) || (may_be_in_package && !packages_are_known(both)) {
        Some(Doubt::MayBeInPackage)
    } else {
        both.head.git_ignore.ignores(path).then_some(Doubt::IgnoredByGit)
    }
}

/// Whether the GUIDs of every package could be read, so that a GUID is known not to be in one.
pub fn packages_are_known(both: &BothRevisions) -> bool {
    both.evidence.installed.as_ref().is_some_and(|it| it.lacking.is_empty())
        && both.comparison.absent_submodules.is_empty()
}
