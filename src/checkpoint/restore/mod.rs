//! Restoring a save. Start with [`WorkingTree::restore`], which takes these steps:
//!
//! 1. [`compare`] the live tree with the save's [`target`] state.
//! 2. [`plan`] the changes, and refuse if any of them would lose data.
//! 3. Write the new files to a staging folder.
//! 4. Save the live tree, so that the restore can be undone.
//! 5. Write the [`journal`], [`apply`] the plan, and remove the journal.

mod apply;
mod compare;
mod journal;
mod legacy;
mod notes;
mod plan;
mod target;

pub use compare::{ChangeKind, FileChange};

use super::WorkingTree;
use super::path::first_ten;
use super::save::{Label, Saved, Undo};
use super::save_list::Save;
use super::scan::LeftOut;
use super::store::{self, Hashing};
use crate::error::{Code, Error, Result};
use crate::process::interrupt;
use apply::Staged;
use compare::SaveDiff;
use journal::UnfinishedRestore;
use notes::{RestoreNote, UNDO_MESSAGE};
use plan::RestorePlan;

/// What a restore will do.
#[derive(Debug)]
pub struct Preview {
    pub save: Save,
    pub changes: Vec<FileChange>,
    /// The command that the save was made around.
    pub command: Option<String>,
    pub left_alone: LeftOut,
    pub notes: Vec<RestoreNote>,
}

impl WorkingTree {
    /// Stores and changes nothing. It fails if the restore would be refused.
    pub fn preview(&self, id: &str) -> Result<Preview> {
        let (preview, ..) = self.prepare(id, Hashing::Only)?;
        Ok(preview)
    }

    /// Restores if `approve` agrees, and returns the save that undoes it.
    pub fn restore(
        &self,
        id: &str,
        approve: impl FnOnce(&Preview) -> Result<()>,
    ) -> Result<(Preview, Saved)> {
        let lock = self.lock()?;
        let (preview, diff, plan) = self.prepare(id, Hashing::AndStore)?;
        approve(&preview)?;
        let (record, store) = (&preview.save.record, self.store(preview.save.store));
        let staged = Staged::new(&self.root, self.staging(), store, &diff, &plan)?;

        let (gone, present) =
            (preview.changes.iter()).partition::<Vec<_>, _>(|it| it.now.is_none());
        let created = gone.into_iter().map(|change| &change.path);
        let undo = Undo {
            target: &record.id,
            at_risk: present.into_iter().map(|change| &change.path).collect(),
            folders: plan.folders_now.clone(),
            created: created.chain(&plan.make_folders).cloned().collect(),
        };
        let label = Label::new(&format!("{UNDO_MESSAGE}{}", record.short_id()), None)?;
        let undo = self.save_locked(&lock, &label.needing_details(), Some(&undo))?;
        staged.check_undisturbed()?;

        // From here on, Ctrl-C is held back. Finishing is quick, and better than a mixed tree.
        let _guard = interrupt::Guard::new();
        let unfinished = match self.unfinished_restore()? {
            // This finishes an interrupted restore. Its undo stays the tree from before the first try.
            Some(earlier) if earlier.target == record.id => earlier,
            _ => UnfinishedRestore::new(&record.id, &undo.save.record.id),
        };
        self.write_journal(&lock, &unfinished)?;
        staged.apply().map_err(|error| {
            error.with_hint(format!(
                "The restore stopped part of the way. {}",
                unfinished.finish_or_undo(self)
            ))
        })?;
        self.remove_journal(&lock)?;
        drop(staged);
        Ok((preview, undo))
    }

    /// Where a restore keeps its files until it moves them into place.
    pub(super) fn staging(&self) -> std::path::PathBuf {
        self.state.join("staged")
    }

    fn prepare(&self, id: &str, hashing: Hashing) -> Result<(Preview, SaveDiff, RestorePlan)> {
        let save = self.resolve(id)?;
        let diff = self.compare(&save, hashing)?;
        let plan = RestorePlan::new(&self.root, &diff)?;
        let target = &diff.target;
        if !target.without_content.is_empty() {
            let message = format!(
                "the LFS content of {} is not on this machine",
                first_ten(&target.without_content)
            );
            let commit = save.record.commit.as_deref().unwrap_or_default();
            return Err(Error::new(Code::RestoreRefused, message).with_hint(format!(
                "Nothing was changed. If it was ever pushed, run `git lfs fetch origin {commit}`."
            )));
        }
        // A save by playcal 0.1.0 is not checked. Converting it has just read its content, and a
        // preview does not store the converted files, so they would all look lost.
        if save.record.details.is_some() {
            let id_of = |path| target.files[path].id.as_str();
            let ids: Vec<&str> = plan.write.iter().map(id_of).collect();
            let missing = self.store(save.store).missing(&ids)?;
            if !missing.is_empty() {
                let lost =
                    first_ten(plan.write.iter().filter(|&path| missing.contains(id_of(path))));
                return Err(store::lost(&save.record, &format!("the content of {lost}")));
            }
        }
        let preview = Preview {
            changes: diff.changes.clone(),
            command: (target.details.command_effect.as_ref()).map(|effect| effect.command.clone()),
            left_alone: target.left_alone.clone(),
            notes: self.notes(&save.record)?,
            save,
        };
        Ok((preview, diff, plan))
    }
}
