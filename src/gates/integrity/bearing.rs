//! Can a file that was not read hide damage that this change does?
//!
//! Most projects have a few binary assets, such as baked lighting. Naming them on every pull request
//! teaches reviewers to skip the note, so the comment names them only when they can matter.

use rustc_hash::FxHashSet;

use super::lookup::without_meta;
use crate::project::{Comparison, File};
use crate::unity::assets::Guid;
use crate::unity::kind::Kind;

/// What a change does that an unread file could suffer from.
pub struct Bearing<'a> {
    comparison: &'a Comparison,
    /// An asset is deleted or gets another GUID. Any unread file may refer to it.
    loses_guid: bool,
    /// A script, prefab or other asset changes, whose fields and objects a scene or prefab may use.
    edits_content: bool,
    /// The assets that the changed files refer to.
    referred_to: FxHashSet<Guid>,
}

impl<'a> Bearing<'a> {
    pub fn of(comparison: &'a Comparison) -> Self {
        let Comparison { base, head, changes, .. } = comparison;
        let before = changes.iter().filter_map(|change| Some(&base.files[change.base?]));
        let after = || changes.iter().filter_map(|change| Some(&head.files[change.head?]));
        let guid = |file: &File| file.subject.map_or(file.guid, |id| base.files[id].guid);
        Self {
            comparison,
            loses_guid: before.filter_map(guid).any(|guid| head.with_guid(guid).is_none()),
            edits_content: after()
                .any(|it| it.location.imported && it.location.kind.holds_references()),
            referred_to: after()
                .filter_map(File::asset)
                .flat_map(|it| &it.guids)
                .copied()
                .collect(),
        }
    }

    /// `path` is that of an unread file, or of an absent submodule.
    pub fn includes(&self, path: &str) -> bool {
        let (head, asset) = (&self.comparison.head, without_meta(path));
        let is_changed =
            [asset, &format!("{asset}.meta")].iter().any(|it| self.comparison.change(it).is_some());
        let file = head.find(path).map(|id| &head.files[id]);
        let is_referred_to =
            file.and_then(|it| it.guid).is_some_and(|it| self.referred_to.contains(&it));
        let is_plain_asset = file.is_some_and(|it| it.location.kind == Kind::Serialized);
        is_changed || is_referred_to || self.loses_guid || (self.edits_content && !is_plain_asset)
    }
}
