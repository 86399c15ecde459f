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
    /// The modes that this pipeline runs. Default: both.
    pub modes: Vec<TestMode>,
    /// Test assemblies that this pipeline never runs, by name or glob.
    pub exclude: Vec<Glob>,
    /// As for Unity's -testCategory: categories to run, and with `!` those to leave out.
    pub categories: Vec<String>,
    /// Unity's logs. Default: the `.log` files beside the results.
    pub logs: Vec<Glob>,
    /// How often the command may start again for a mode: for its failed tests only, or after a
    /// fault of the machine. Default: 0.
    #[schemars(range(max = 10))]
    pub retries: u8,
    /// Tests whose failure is listed but does not fail the run.
    pub quarantine: Vec<QuarantinedTest>,
}

const MAX_RETRIES: u8 = 10;

/// A test mode, as Unity or as game-ci spells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
pub enum TestMode {
    #[serde(alias = "editmode")]
    EditMode,
    #[serde(alias = "playmode")]
    PlayMode,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct QuarantinedTest {
    /// The full name of a test, or of a method, fixture or namespace for all the tests in it.
    pub test: String,
    /// Shown beside each failure.
    #[serde(default)]
    pub reason: String,
}

impl QuarantinedTest {
    pub fn covers(&self, full_name: &str) -> bool {
        let rest = full_name.strip_prefix(&self.test);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '(', '<']))
    }
}

impl Tests {
    pub fn is_on(&self) -> bool {
        !self.results.is_empty() || self.command.is_some()
    }

    pub(super) fn check(&self) -> Result<(), Problem> {
        let has_command = self.command.is_some();
        require(has_command || !self.checkpoint, "tests.checkpoint", "this needs `tests.command`")?;
        require(
            has_command || self.retries == 0,
            "tests.retries",
            "this needs `tests.command`; when another step starts Unity, pass it `-retry 1` instead",
        )?;
        require(self.retries <= MAX_RETRIES, "tests.retries", "at most 10 retries are allowed")?;
        require(!self.modes.is_empty(), "tests.modes", "name EditMode, PlayMode or both")?;
        let is_category =
            |part: &str| !part.trim_start_matches('!').trim().is_empty() && !part.starts_with('-');
        require(
            self.categories.iter().flat_map(|entry| entry.split(';')).all(is_category),
            "tests.categories",
            "a category cannot be empty or start with `-`; write one that is left out in quotes, as in [\"!Performance\"]",
        )?;
        let are_named = self.quarantine.iter().all(|entry| !entry.test.trim().is_empty());
        require(are_named, "tests.quarantine", "each entry needs the full name of a test")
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
            modes: vec![TestMode::EditMode, TestMode::PlayMode],
            exclude: Vec::new(),
            categories: Vec::new(),
            logs: Vec::new(),
            retries: 0,
            quarantine: Vec::new(),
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
