//! Splits a plan over runners, by the durations in the history.

use crate::affected::{Plan, Shard, shards};
use crate::config::Granularity;
use crate::error::Result;
use crate::gates::results::record_file;
use crate::job::Context;
use crate::words::shortened;

pub fn apply(
    context: &Context,
    plan: &mut Plan,
    limit: usize,
    granularity: Granularity,
) -> Result<()> {
    let record = record_file::load(context, &context.open_history()?, &mut plan.warnings);
    plan.shards = shards::split(plan, &record.durations, granularity, limit);
    let is_unfiltered = |shard: &&Shard| !shard.args.is_empty() && shard.game_ci_args.is_empty();
    if let Some(shard) = plan.shards.iter().find(is_unfiltered) {
        plan.warnings.push(format!(
            "game-ci cannot pass a name in `{}`, so in the `matrix` output such a shard runs every {} test; rename the assembly to avoid that",
            shortened(&shard.args.join(" "), 200),
            shard.mode
        ));
    }
    Ok(())
}
