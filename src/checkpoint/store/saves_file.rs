//! A list of saves in a JSON file, for the stores that have no ref.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::checkpoint::model::{self, SaveRecord, VERSION};
use crate::error::{Code, Error, Result};
use crate::files::{self, MIB};
use crate::git::objects::is_full_id;

pub const MAX_BYTES: u64 = 1024 * MIB;

#[derive(Serialize, Deserialize)]
struct Document {
    version: u32,
    saves: Vec<SaveRecord>,
}

#[derive(Debug)]
pub struct SavesFile(pub PathBuf);

impl SavesFile {
    pub fn read(&self, limit: usize) -> Result<Vec<SaveRecord>> {
        if !self.0.exists() {
            return Ok(Vec::new());
        }
        let named = |error: Error| error.in_file(self.0.display());
        let bytes = files::read(&self.0, MAX_BYTES)?;
        let Document { mut saves, .. } = model::decode(&bytes).map_err(named)?;
        if !saves.iter().all(|save| is_full_id(&save.id) && is_full_id(&save.tree)) {
            return Err(named(Error::new(Code::Checkpoint, "a save has no valid id")));
        }
        saves.truncate(limit);
        Ok(saves)
    }

    pub fn write(&self, saves: &[SaveRecord]) -> Result<()> {
        let document = Document { version: VERSION, saves: saves.to_vec() };
        files::store(&self.0, model::encode(&document)?.as_bytes())
    }
}
