//! `save --around COMMAND`: a save before a command, and a record of what the command changed.
//!
//! With that record, a later restore can point out the edits that somebody made after the
//! command, which the user may not mean to lose.

use super::model::CommandEffect;
use super::restore::FileChange;
use super::save::{Label, Saved};
use super::save_list::SaveList;
use super::{Warning, WorkingTree};
use crate::console;
use crate::error::Result;

/// The save from before a command, and what the command then changed.
#[derive(Debug)]
pub struct SavedCommand {
    pub saved: Saved,
    /// What the command changed, or `None` if that could not be recorded.
    pub changes: Option<Vec<FileChange>>,
    restore_command: String,
}

impl SavedCommand {
    pub fn sentence(&self) -> String {
        let id = self.saved.save.record.short_id();
        let undo = format!("To go back: {}", self.restore_command);
        match self.changes.as_ref().map(Vec::len) {
            Some(0) => format!("The command changed no file since checkpoint {id}."),
            Some(1) => format!("The command changed 1 file. {undo}"),
            Some(count) => format!("The command changed {count} files. {undo}"),
            None => undo,
        }
    }
}

/// Saves the tree, calls `action`, and records in the save what `action` changed. `command` is the
/// action's name in a later restore's preview. After an error, `action` has not been called.
pub fn save_around<T>(
    tree: &WorkingTree,
    label: &Label,
    command: &str,
    action: impl FnOnce(&Saved) -> T,
) -> Result<(T, SavedCommand)> {
    let saved = tree.save(&label.needing_details())?;
    let result = action(&saved);
    let changes = tree.record_effect(&saved, command);
    let changes = changes.map_err(|error| Warning::CommandEffectNotRecorded(error).print());
    let restore_command = tree.restore_command(&saved.save.record.id);
    Ok((result, SavedCommand { saved, changes: changes.ok(), restore_command }))
}

impl WorkingTree {
    fn record_effect(&self, saved: &Saved, command: &str) -> Result<Vec<FileChange>> {
        let lock = self.lock()?;
        let (changes, _) = self.changes(&self.resolve(&saved.save.record.id)?)?;
        let effect = CommandEffect {
            command: console::redact(command),
            after: (changes.iter().map(|it| (it.path.clone(), it.now.clone()))).collect(),
        };
        let old = self.all_saves()?;
        let mut new = SaveList(old.0.clone());
        let mut records = new.0.iter_mut().map(|save| &mut save.record);
        let record = records.find(|record| record.id == saved.save.record.id);
        if let Some(details) = record.and_then(|record| record.details.as_mut()) {
            details.command_effect = Some(effect);
        }
        self.rewrite(&lock, &old, &mut new)?;
        let unmarked = |change| FileChange { is_outside_command: None, ..change };
        Ok(changes.into_iter().map(unmarked).collect())
    }
}
