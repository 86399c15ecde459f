//! The `history` section.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

use super::require;
use crate::config::Problem;

/// Where baselines and past runs are kept.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct History {
    pub store: HistoryStore,
    /// For `store: dir`. Default: `.playcal`.
    pub dir: PathBuf,
    /// For `store: git`. Default: `refs/heads/playcal-history`.
    #[serde(rename = "ref")]
    pub git_ref: String,
}

impl Default for History {
    fn default() -> Self {
        Self {
            store: HistoryStore::Dir,
            dir: ".playcal".into(),
            git_ref: "refs/heads/playcal-history".to_owned(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum HistoryStore {
    Dir,
    Git,
}

impl History {
    pub(super) fn check(&self) -> Result<(), Problem> {
        let message = "give a full ref, as in refs/heads/playcal-history";
        require(is_ref_name(&self.git_ref), "history.ref", message)
    }
}

fn is_ref_name(name: &str) -> bool {
    let plain = |part: &str| {
        !part.is_empty()
            && !part.starts_with('.')
            && !part.ends_with(".lock")
            && part.chars().all(|c| c.is_alphanumeric() || matches!(c, '.' | '_' | '-'))
    };
    name.starts_with("refs/")
        && !name.contains("..")
        && !name.ends_with('.')
        && name.split('/').all(plain)
}
