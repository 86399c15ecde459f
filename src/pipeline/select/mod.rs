//! Reads what selection needs from git or the disk, and makes the plan.

use super::Context;
use super::change::Change;
use crate::affected::{CheckPlan, PLAN_VERSION, Plan};
use crate::config::Granularity;
use crate::error::Result;

/// What the command line adds to the config.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `--project`, relative to the current folder.
    pub project: Option<std::path::PathBuf>,
    pub granularity: Option<Granularity>,
}

pub fn plan(context: &Context, change: &Change, _: Options) -> Result<Plan> {
    let checks = context.config.perf.checks.iter().map(|check| CheckPlan {
        name: check.name.to_string(),
        run: true,
    });
    let mut plan = Plan {
        version: PLAN_VERSION,
        base: change.base.clone(),
        head: change.head.clone(),
        reaches_game: true,
        checks: checks.collect(),
        ..Plan::default()
    };
    plan.select_everything();
    Ok(plan)
}
