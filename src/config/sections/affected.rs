//! The `affected` section.

use schemars::JsonSchema;
use serde::Deserialize;

use super::require;
use crate::config::Problem;
use crate::files::Glob;

/// Which tests a change selects. Globs here are relative to the repository's root.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Affected {
    pub granularity: Granularity,
    pub default_branch: DefaultBranch,
    /// Run everything, and report what selection would have missed.
    pub audit: bool,
    /// Changes that select nothing.
    pub ignore: Vec<Glob>,
    /// Changes that select everything.
    pub run_all: Vec<Glob>,
    /// Dependencies that no file shows.
    pub rules: Vec<Rule>,
}

impl Affected {
    pub(super) fn check(&self) -> Result<(), Problem> {
        for (index, rule) in self.rules.iter().enumerate() {
            let at = format!("affected.rules.{index}");
            require(!rule.paths.is_empty(), &format!("{at}.paths"), "name at least one pattern")?;
            let message = "name at least one assembly; `affected.ignore` selects nothing";
            require(!rule.select.is_empty(), &format!("{at}.select"), message)?;
        }
        Ok(())
    }
}

/// The unit of selection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Granularity {
    #[default]
    Assembly,
    Fixture,
}

/// What a CI run on the default branch selects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum DefaultBranch {
    #[default]
    All,
    Affected,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// A change to one of these files triggers the rule.
    pub paths: Vec<Glob>,
    /// The assemblies that it selects.
    pub select: Vec<String>,
}
