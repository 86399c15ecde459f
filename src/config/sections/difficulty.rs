//! The `difficulty` section.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::require;
use crate::config::{Band, Problem};
use crate::files::Glob;

/// The difficulty gate.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Difficulty {
    /// The human panel's events or counts.
    pub human: Vec<Glob>,
    /// The bots' events or counts. The last pattern is for the runs of this job, which are judged.
    pub bot: Vec<Glob>,
    /// The pass rate band of each level, in percent.
    pub targets: BTreeMap<String, Band>,
    /// Human attempts that a level needs to calibrate the model. Default: 5.
    pub min_attempts: Option<std::num::NonZeroU64>,
    pub fail_on: FailOn,
}

impl Difficulty {
    pub(super) fn check(&self) -> Result<(), Problem> {
        let has_both = !self.human.is_empty() && !self.bot.is_empty();
        require(has_both, "difficulty", "set both `human` and `bot`")
    }
}

/// What has to lie outside a band to fail the run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum FailOn {
    #[default]
    Interval,
    Estimate,
}
