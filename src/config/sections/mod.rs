//! Every key of `playcal.yml` and its default, in one file for each section.
//!
//! The doc comments on the keys become the help that editors show from the JSON Schema, so they
//! are written for users. A section's `check` holds the rules that its types cannot express.

mod affected;
mod checkpoint;
mod difficulty;
mod history;
mod integrity;
mod perf;
mod report;
mod results;
mod size;

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

pub use self::affected::*;
pub use self::checkpoint::*;
pub use self::difficulty::*;
pub use self::history::*;
pub use self::integrity::*;
pub use self::perf::*;
pub use self::report::*;
pub use self::results::*;
pub use self::size::*;
use super::{KeyPath, Minutes, Problem};
use crate::files::Glob;

/// The time limit of a configured command, unless the config sets one.
const COMMAND_TIMEOUT: Minutes = Minutes(60.0);

/// The settings of playcal-ci. Every key is optional.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The config format's version.
    #[schemars(range(min = 1, max = 1))]
    pub version: Option<u32>,
    /// The Unity project's folder. Found when left out.
    pub project: Option<PathBuf>,
    pub affected: Affected,
    pub integrity: Integrity,
    pub tests: Tests,
    pub perf: Perf,
    /// The builds whose size is judged.
    pub size: Vec<SizeCheck>,
    pub difficulty: Option<Difficulty>,
    pub history: History,
    pub report: Report,
    pub checkpoint: Checkpoint,
}

impl Config {
    /// The globs for the files that the gates read, each with the name that a message gives its key.
    ///
    /// Selection takes such files for evidence and not for a change, and `doctor` checks the globs.
    pub fn evidence_globs(&self) -> Vec<(String, &Glob)> {
        let mut keys = vec![
            ("tests.results".to_owned(), &self.tests.results),
            ("tests.logs".to_owned(), &self.tests.logs),
        ];
        for check in &self.perf.checks {
            keys.push((format!("the samples of {}", check.name), &check.samples));
        }
        for build in &self.size {
            keys.push((format!("the files of {}", build.name), &build.files));
        }
        if let Some(difficulty) = &self.difficulty {
            keys.push(("difficulty.human".to_owned(), &difficulty.human));
            keys.push(("difficulty.bot".to_owned(), &difficulty.bot));
        }
        keys.into_iter().flat_map(|(key, globs)| std::iter::repeat(key).zip(globs)).collect()
    }

    /// Whether some gate has evidence to judge that does not come from a Unity project's files.
    pub fn has_evidence(&self) -> bool {
        self.tests.is_on() || !self.perf.checks.is_empty() || !self.evidence_globs().is_empty()
    }

    /// Checks what the types of the values cannot, such as two keys that exclude each other.
    pub(super) fn check(&self) -> Result<(), Problem> {
        let is_known_version = self.version.is_none_or(|version| version == 1);
        require(is_known_version, "version", "this playcal-ci reads version 1 only")?;
        self.affected.check()?;
        self.tests.check()?;
        self.perf.check()?;
        SizeCheck::check_all(&self.size)?;
        self.difficulty.as_ref().map_or(Ok(()), Difficulty::check)?;
        self.history.check()
    }
}

/// A problem at the key path `at`, such as `perf.checks.0.name`, unless the condition `holds`.
fn require(holds: bool, at: &str, message: &str) -> Result<(), Problem> {
    if holds {
        return Ok(());
    }
    Err(Problem { path: KeyPath::of(at), message: message.to_owned(), hint: None })
}
