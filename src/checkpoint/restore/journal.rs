//! The marker of a restore that has begun and not ended.

use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::checkpoint::Tree;
use crate::checkpoint::lock::Lock;
use crate::checkpoint::model::{self, VERSION, short};
use crate::error::{Error, Result};
use crate::files::{self, MIB};

#[derive(Debug, Serialize, Deserialize)]
pub struct Unfinished {
    version: u32,
    pub target: String,
    /// The save of the tree before the restore.
    pub undo: String,
}

impl Unfinished {
    pub fn new(target: &str, undo: &str) -> Self {
        Self { version: VERSION, target: target.to_owned(), undo: undo.to_owned() }
    }

    pub fn ways_out(&self, tree: &Tree) -> String {
        format!(
            "Finish it with `{}`, or undo it with `{}`.",
            tree.restore_command(&self.target),
            tree.restore_command(&self.undo)
        )
    }
}

impl Tree {
    fn journal(&self) -> PathBuf {
        self.state.join("restore.json")
    }

    pub(super) fn unfinished(&self) -> Result<Option<Unfinished>> {
        let file = self.journal();
        let bytes = file.exists().then(|| files::read(&file, MIB)).transpose()?;
        let unfinished = bytes.map(|bytes| model::decode(&bytes)).transpose();
        unfinished.map_err(|error| error.in_file(file.display()))
    }

    /// What to tell the user, if a restore was cut short.
    pub fn interruption(&self) -> Result<Option<String>> {
        let is_running = || matches!(Lock::try_at(&self.state.join("lock")), Ok(None));
        Ok(self.unfinished()?.filter(|_| !is_running()).map(|unfinished| {
            let (id, ways) = (short(&unfinished.target), unfinished.ways_out(self));
            format!(
                "the restore of {id} was interrupted, so the tree is only partly restored. {ways}"
            )
        }))
    }

    /// The saves that an unfinished restore needs.
    pub(in crate::checkpoint) fn pinned(&self) -> Result<Vec<String>> {
        let ids = self.unfinished()?.map(|it| [it.target, it.undo]);
        Ok(ids.into_iter().flatten().collect())
    }

    pub(super) fn begin(&self, _: &Lock, restore: &Unfinished) -> Result<()> {
        files::store(&self.journal(), model::encode(restore)?.as_bytes())
    }

    pub(super) fn end(&self, _: &Lock) -> Result<()> {
        fs::remove_file(self.journal()).map_err(|cause| Error::write(&self.journal(), cause))
    }
}
