//! The `tests` section, which sets up the results gate.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{COMMAND_TIMEOUT, require};
use crate::config::{Argv, Minutes, Problem};
use crate::files::Glob;

/// The test gate, which is on when `results` or `command` is set.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Tests {
    /// NUnit 3 or JUnit files.
    pub results: Vec<Glob>,
    /// Runs once per needed mode.
    pub command: Option<Argv>,
    /// The time limit of each run of the command. Default: 60.
    pub timeout_minutes: Minutes,
    /// Save a checkpoint around the command.
    pub checkpoint: bool,
    pub flaky: FlakyPolicy,
}

impl Tests {
    pub fn is_on(&self) -> bool {
        !self.results.is_empty() || self.command.is_some()
    }

    pub(super) fn check(&self) -> Result<(), Problem> {
        let has_command = self.command.is_some();
        require(has_command || !self.checkpoint, "tests.checkpoint", "this needs `tests.command`")
    }
}

impl Default for Tests {
    fn default() -> Self {
        Self {
            results: Vec::new(),
            command: None,
            timeout_minutes: COMMAND_TIMEOUT,
            checkpoint: false,
            flaky: FlakyPolicy::Fail,
        }
    }
}

/// Whether the failure of a test that is known to be flaky fails the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FlakyPolicy {
    Fail,
    Quarantine,
}
