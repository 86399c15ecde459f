//! Bringing a save back: compare, plan, write the new files aside, save the undo, and only then
//! change the tree.

mod apply;
mod compare;
mod journal;
mod legacy;
mod plan;

pub use compare::{Change, Status};

use super::history::Save;
use super::model::short;
use super::path::some_of;
use super::save::{Label, Saved, Undo};
use super::scan::LeftOut;
use super::store::{self, Keep};
use super::{Tree, model};
use crate::error::{Code, Error, Result};
use crate::git::repository::Operation;
use crate::process::interrupt;
use apply::Staged;
use compare::Comparison;
use journal::Unfinished;
use plan::Plan;

/// What a restore will do.
#[derive(Debug)]
pub struct Preview {
    pub save: Save,
    pub changes: Vec<Change>,
    /// The command that the save was made around.
    pub command: Option<String>,
    pub left_alone: LeftOut,
    /// Sentences about what else the user should know.
    pub notes: Vec<String>,
}

impl Tree {
    /// Stores and changes nothing. It fails if the restore would be refused.
    pub fn preview(&self, id: &str) -> Result<Preview> {
        let (preview, ..) = self.prepare(id, Keep::No)?;
        Ok(preview)
    }

    /// Restores if `approve` agrees, and returns the save that undoes it.
    pub fn restore(
        &self,
        id: &str,
        approve: impl FnOnce(&Preview) -> Result<()>,
    ) -> Result<(Preview, Saved)> {
        let lock = self.lock()?;
        let (preview, comparison, plan) = self.prepare(id, Keep::Yes)?;
        approve(&preview)?;
        let (record, store) = (&preview.save.record, self.store(preview.save.store));
        let staged = Staged::new(&self.root, self.staging(), store, &comparison, &plan)?;

        let (gone, present) =
            (preview.changes.iter()).partition::<Vec<_>, _>(|it| it.now.is_none());
        let created = gone.into_iter().map(|change| &change.path);
        let undo = Undo {
            target: &record.id,
            at_risk: present.into_iter().map(|change| &change.path).collect(),
            folders: plan.folders_now.clone(),
            created: created.chain(&plan.make_folders).cloned().collect(),
        };
        let label = Label::new(&format!("before restore to {}", record.short_id()), None)?;
        let undo = self.save_locked(&lock, &label.needing_details(), Some(&undo))?;
        staged.check_undisturbed()?;

        // What is left is quick, and better finished than interrupted.
        let _guard = interrupt::Guard::new();
        let unfinished = match self.unfinished()? {
            // Going back still means going to before the first attempt.
            Some(earlier) if earlier.target == record.id => earlier,
            _ => Unfinished::new(&record.id, &undo.save.record.id),
        };
        self.begin(&lock, &unfinished)?;
        staged.apply().map_err(|error| {
            error.with_hint(format!(
                "The restore stopped part of the way. {}",
                unfinished.ways_out(self)
            ))
        })?;
        self.end(&lock)?;
        drop(staged);
        Ok((preview, undo))
    }

    /// Where a restore keeps its files until it moves them into place.
    pub(super) fn staging(&self) -> std::path::PathBuf {
        self.state.join("staged")
    }

    fn prepare(&self, id: &str, keep: Keep) -> Result<(Preview, Comparison, Plan)> {
        let save = self.resolve(id)?;
        let comparison = self.compare(&save, keep)?;
        let plan = Plan::new(&self.root, &comparison)?;
        let target = &comparison.target;
        if !target.without_content.is_empty() {
            let message = format!(
                "the LFS content of {} is not on this machine",
                some_of(&target.without_content)
            );
            let commit = save.record.commit.as_deref().unwrap_or_default();
            return Err(Error::new(Code::RestoreRefused, message).with_hint(format!(
                "Nothing was changed. If it was ever pushed, run `git lfs fetch origin {commit}`."
            )));
        }
        // An old save has just been read in full, and a preview does not store what that gave.
        if save.record.details.is_some() {
            let id_of = |path| target.files[path].id.as_str();
            let ids: Vec<&str> = plan.write.iter().map(id_of).collect();
            let missing = self.store(save.store).missing(&ids)?;
            if !missing.is_empty() {
                let lost = some_of(plan.write.iter().filter(|&path| missing.contains(id_of(path))));
                return Err(store::lost(&save.record, &format!("the content of {lost}")));
            }
        }
        let preview = Preview {
            changes: comparison.changes.clone(),
            command: (target.details.around.as_ref()).map(|effect| effect.command.clone()),
            left_alone: target.left_alone.clone(),
            notes: self.notes(&save.record)?,
            save,
        };
        Ok((preview, comparison, plan))
    }

    fn notes(&self, record: &model::Record) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        if let Some(earlier) = record.subject().strip_prefix("before restore to ") {
            notes.push(format!("This save is the undo of the restore of {earlier}: restoring it takes that restore back."));
        }
        if let Some(earlier) = self.unfinished()?.filter(|it| it.undo != record.id) {
            notes.push(format!(
                "The tree as it was before the interrupted restore is checkpoint {}.",
                short(&earlier.undo)
            ));
        }
        if let Some(repository) = &self.repository {
            if let Some(Operation { name: operation, marker }) =
                repository.operation_in_progress()?
            {
                notes.push(format!("A {operation} is in progress ({marker}). It stays in progress, with the restored files."));
            }
            if let Some((then, now)) = record.base.as_ref().zip(repository.commit_id("HEAD")?)
                && *then != now
            {
                notes.push(format!(
                    "HEAD has moved since this save, from {} to {}.",
                    short(then),
                    short(&now)
                ));
            }
        }
        notes.push("Only files change. Commits and pushes are not undone.".to_owned());
        Ok(notes)
    }
}
