//! The state that a restore aims for: a save's files, without those that must not be touched.

use crate::checkpoint::WorkingTree;
use crate::checkpoint::disk::Node;
use crate::checkpoint::exclude::Excluded;
use crate::checkpoint::model::{Details, Files};
use crate::checkpoint::path::RelPath;
use crate::checkpoint::save_list::Save;
use crate::checkpoint::scan::{LeftOut, LeftOutReason};
use crate::error::Result;

pub struct RestoreTarget {
    pub files: Files,
    pub details: Details,
    pub left_alone: LeftOut,
    /// Files of a save by playcal 0.1.0 whose LFS content is gone.
    pub without_content: Vec<RelPath>,
}

impl WorkingTree {
    pub(super) fn target(&self, save: &Save) -> Result<RestoreTarget> {
        let saved = self.store(save.store).read_tree(&save.record)?;
        let mut details = save.record.details.clone().unwrap_or_default();
        details.uncovered.extend(saved.repositories.keys().cloned());
        details.repositories.extend(saved.repositories);
        // An interrupted restore may have replaced a `.gitignore` already. Files that were ignored
        // before it began would then look new, and be removed. Its undo save lists them.
        if let Some(unfinished) =
            self.unfinished_restore()?.filter(|it| it.target == save.record.id)
        {
            let before = self.find(&unfinished.undo)?.and_then(|it| it.record.details);
            details.uncovered.extend(before.into_iter().flat_map(|it| it.uncovered));
        }
        let is_undo = details.absent.is_some();
        let (mut files, mut left_alone) = (saved.files, LeftOut::new());
        files.retain(|path, _| match self.exclusions.of(path) {
            None => true,
            Some(Excluded::OwnState) => false,
            // A restore can remove a file and also bring back an older config that excludes it.
            // The undo must still put that file back.
            Some(Excluded::Secret) if is_undo && Node::below(&self.root, path) == Node::Absent => {
                true
            }
            Some(Excluded::Secret) => {
                left_alone.insert(path.clone(), LeftOutReason::Secret);
                false
            }
        });
        Ok(RestoreTarget { files, details, left_alone, without_content: Vec::new() })
    }
}
