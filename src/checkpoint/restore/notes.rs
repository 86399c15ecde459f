//! What a restore's preview tells the user, besides the list of files.

use std::fmt;

use crate::checkpoint::WorkingTree;
use crate::checkpoint::model::{SaveRecord, short};
use crate::error::Result;
use crate::git::repository::Operation;

/// An undo save's message is this, and the short id of the save that was restored.
pub(super) const UNDO_MESSAGE: &str = "before restore to ";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RestoreNote {
    /// The save undoes the restore of the save with this id.
    IsUndoOf(String),
    /// An earlier restore was killed, and the save with this id has the tree from before it.
    BeforeInterruptedRestore(String),
    InProgress(Operation),
    HeadMoved {
        from: String,
        to: String,
    },
    OnlyFilesChange,
}

impl fmt::Display for RestoreNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::IsUndoOf(id) => write!(
                f,
                "This save is the undo of the restore of {}: restoring it takes that restore back.",
                short(id)
            ),
            Self::BeforeInterruptedRestore(id) => write!(
                f,
                "The tree as it was before the interrupted restore is checkpoint {}.",
                short(id)
            ),
            Self::InProgress(Operation { name, marker }) => write!(
                f,
                "A {name} is in progress ({marker}). It stays in progress, with the restored files."
            ),
            Self::HeadMoved { from, to } => {
                write!(f, "HEAD has moved since this save, from {} to {}.", short(from), short(to))
            }
            Self::OnlyFilesChange => {
                f.write_str("Only files change. Commits and pushes are not undone.")
            }
        }
    }
}

impl WorkingTree {
    pub(super) fn notes(&self, record: &SaveRecord) -> Result<Vec<RestoreNote>> {
        let mut notes = Vec::new();
        notes.extend(undone_save(record).map(|id| RestoreNote::IsUndoOf(id.to_owned())));
        let interrupted = self.unfinished_restore()?.filter(|restore| restore.undo != record.id);
        notes.extend(interrupted.map(|it| RestoreNote::BeforeInterruptedRestore(it.undo)));
        if let Some(repository) = &self.repository {
            notes.extend(repository.operation_in_progress()?.map(RestoreNote::InProgress));
            let heads = record.base.clone().zip(repository.commit_id("HEAD")?);
            let moved = heads.filter(|(from, to)| from != to);
            notes.extend(moved.map(|(from, to)| RestoreNote::HeadMoved { from, to }));
        }
        notes.push(RestoreNote::OnlyFilesChange);
        Ok(notes)
    }
}

/// If `record` is the undo of a restore, the id of the save that was restored.
///
/// A user can give a save any message, so the details decide whether it is an undo. Older formats
/// kept the id only in the message. playcal 0.1.0 had no details at all, so for its saves a message
/// of exactly the undo's form is the only sign.
fn undone_save(record: &SaveRecord) -> Option<&str> {
    let id_in_message = || {
        let id = record.message.strip_prefix(UNDO_MESSAGE)?;
        (id.len() >= 7 && id.bytes().all(|digit| digit.is_ascii_hexdigit())).then_some(id)
    };
    let id = match &record.details {
        Some(details) if details.absent.is_none() => None,
        Some(details) => details.undoes.as_deref().or_else(id_in_message),
        None => id_in_message(),
    };
    // A restore that changed nothing reuses its own save as the undo.
    id.filter(|id| !record.id.starts_with(id))
}
