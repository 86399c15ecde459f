//! The `size` section.

use std::collections::HashSet;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

use super::require;
use crate::config::{ByteSize, Name, Percent, Problem};
use crate::files::Glob;

/// One build whose size is judged.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SizeCheck {
    /// The name under which the build's sizes are kept in the history.
    pub name: Name,
    /// The files and folders whose bytes are the size.
    pub files: Vec<Glob>,
    /// Unity's log of this build. Its build report names the assets that grew.
    pub log: Option<PathBuf>,
    /// The growth over the default branch that is allowed, in percent. Default: 5.
    #[serde(default = "default_tolerance")]
    pub tolerance: Percent,
    /// The largest size that is allowed, such as `150 MB`.
    pub budget: Option<ByteSize>,
    /// Growth beyond the tolerance that is intended.
    pub accept: Option<AcceptedSize>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AcceptedSize {
    /// The size up to which any growth passes. It does not raise the budget.
    pub up_to: ByteSize,
    /// Why, for the reviewer.
    pub reason: String,
}

fn default_tolerance() -> Percent {
    Percent(5.0)
}

impl SizeCheck {
    pub(super) fn check_all(checks: &[Self]) -> Result<(), Problem> {
        let mut names = HashSet::new();
        for (index, check) in checks.iter().enumerate() {
            let key = |key: &str| format!("size.{index}.{key}");
            // Names become file names, and some file systems ignore case.
            let is_new = names.insert(check.name.as_str().to_lowercase());
            require(is_new, &key("name"), "another size check has this name")?;
            require(!check.files.is_empty(), &key("files"), "name at least one file or folder")?;
            let has_reason = check.accept.as_ref().is_none_or(|it| !it.reason.trim().is_empty());
            require(has_reason, &key("accept.reason"), "tell the reviewer why")?;
        }
        Ok(())
    }
}
