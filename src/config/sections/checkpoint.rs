//! The `checkpoint` section.

use std::num::NonZeroUsize;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::files::Glob;

/// Snapshots of the working tree.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Checkpoint {
    pub store: CheckpointStore,
    /// How many saves are kept. Default: 50.
    pub keep: NonZeroUsize,
    /// Files that are never saved, besides the built-in secrets.
    pub exclude: Vec<Glob>,
    /// Files that are saved although they look like built-in secrets.
    pub include: Vec<Glob>,
}

impl Default for Checkpoint {
    fn default() -> Self {
        Self {
            store: CheckpointStore::Ref,
            keep: const { NonZeroUsize::new(50).unwrap() },
            exclude: Vec::new(),
            include: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CheckpointStore {
    Ref,
    Hidden,
}
