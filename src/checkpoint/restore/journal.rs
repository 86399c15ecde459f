//! The file `restore.json`, which exists only while a restore is changing the tree.
//!
//! If a later command finds it, that restore was killed. The user is then told how to finish or undo it.

use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::checkpoint::lock::Lock;
use crate::checkpoint::model::{self, VERSION, short};
use crate::checkpoint::{Warning, WorkingTree};
use crate::error::{Error, Result};
use crate::files::{self, MIB};

#[derive(Debug, Serialize, Deserialize)]
pub struct UnfinishedRestore {
    version: u32,
    /// The save that is being restored.
    pub target: String,
    /// The save of the tree before the restore.
    pub undo: String,
}

impl UnfinishedRestore {
    pub fn new(target: &str, undo: &str) -> Self {
        Self { version: VERSION, target: target.to_owned(), undo: undo.to_owned() }
    }

    pub fn finish_or_undo(&self, tree: &WorkingTree) -> String {
        format!(
            "Finish it with `{}`, or undo it with `{}`.",
            tree.restore_command(&self.target),
            tree.restore_command(&self.undo)
        )
    }
}

impl WorkingTree {
    fn journal_file(&self) -> PathBuf {
        self.state.join("restore.json")
    }

    pub(super) fn unfinished_restore(&self) -> Result<Option<UnfinishedRestore>> {
        let file = self.journal_file();
        let bytes = file.exists().then(|| files::read(&file, MIB)).transpose()?;
        let unfinished = bytes.map(|bytes| model::decode(&bytes)).transpose();
        unfinished.map_err(|error| error.in_file(file.display()))
    }

    /// The restore that was killed part of the way, if there is one.
    pub fn interruption(&self) -> Result<Option<Warning>> {
        let is_running = || matches!(Lock::try_at(&self.state.join("lock")), Ok(None));
        let interrupted = self.unfinished_restore()?.filter(|_| !is_running());
        Ok(interrupted.map(|restore| Warning::RestoreInterrupted {
            save: short(&restore.target).to_owned(),
            finish_or_undo: restore.finish_or_undo(self),
        }))
    }

    /// The saves that must not be dropped, because an unfinished restore needs them.
    pub(in crate::checkpoint) fn saves_in_use(&self) -> Result<Vec<String>> {
        let ids = self.unfinished_restore()?.map(|it| [it.target, it.undo]);
        Ok(ids.into_iter().flatten().collect())
    }

    pub(super) fn write_journal(&self, _: &Lock, restore: &UnfinishedRestore) -> Result<()> {
        files::store(&self.journal_file(), model::encode(restore)?.as_bytes())
    }

    pub(super) fn remove_journal(&self, _: &Lock) -> Result<()> {
        fs::remove_file(self.journal_file())
            .map_err(|cause| Error::write(&self.journal_file(), cause))
    }
}
