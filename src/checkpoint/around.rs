//! A save before a command, and a record of what the command then changed.

use super::Tree;
use super::history::History;
use super::model::Effect;
use super::restore::Change;
use super::save::{Label, Saved};
use crate::console;
use crate::error::Result;

#[derive(Debug)]
pub struct Around {
    pub saved: Saved,
    /// `None` if they could not be recorded.
    pub changes: Option<Vec<Change>>,
    restore_command: String,
}

impl Around {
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

/// Saves, calls `action`, and adds to the save what has changed since. `command` is what a later
/// restore calls it. An error means that `action` was not called.
pub fn around<T>(
    tree: &Tree,
    label: &Label,
    command: &str,
    action: impl FnOnce(&Saved) -> T,
) -> Result<(T, Around)> {
    let saved = tree.save(&label.needing_details())?;
    let outcome = action(&saved);
    let changes = tree.record_effect(&saved, command).inspect_err(|error| {
        console::warn(&format!("cannot record what the command changed: {}", error.describe()));
    });
    let restore_command = tree.restore_command(&saved.save.record.id);
    Ok((outcome, Around { saved, changes: changes.ok(), restore_command }))
}

impl Tree {
    fn record_effect(&self, saved: &Saved, command: &str) -> Result<Vec<Change>> {
        let lock = self.lock()?;
        let (changes, _) = self.changes(&self.resolve(&saved.save.record.id)?)?;
        let effect = Effect {
            command: console::redact(command),
            after: (changes.iter().map(|it| (it.path.clone(), it.now.clone()))).collect(),
        };
        let old = self.history()?;
        let mut new = History(old.0.clone());
        let mut records = new.0.iter_mut().map(|save| &mut save.record);
        let record = records.find(|record| record.id == saved.save.record.id);
        if let Some(details) = record.and_then(|record| record.details.as_mut()) {
            details.around = Some(effect);
        }
        self.rewrite(&lock, &old, &mut new)?;
        let unmarked = |change| Change { outside: None, ..change };
        Ok(changes.into_iter().map(unmarked).collect())
    }
}
