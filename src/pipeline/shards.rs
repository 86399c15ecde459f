//! Splits a plan over runners, by the durations in the history.

use super::{Context, perf, tests};
use crate::affected::{Plan, shards};
use crate::config::Granularity;
use crate::error::Result;

pub fn apply(
    context: &Context,
    plan: &mut Plan,
    limit: usize,
    granularity: Granularity,
) -> Result<()> {
    let record = tests::record::load(context, &perf::open_store(context)?, &mut plan.warnings);
    plan.shards = shards::split(plan, &record.durations, granularity, limit);
    Ok(())
}
