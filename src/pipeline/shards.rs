//! Splits a plan over runners, by the durations in the history.

use crate::affected::{Plan, Shard, shards};
use crate::config::Granularity;
use crate::error::Result;
use crate::gates::results::history_file;
use crate::job::Context;
use crate::words::shortened;

pub fn apply(
    context: &Context,
    plan: &mut Plan,
    limit: usize,
    granularity: Granularity,
) -> Result<()> {
    let history = history_file::load(context, &context.open_history()?).unwrap_or_else(|warning| {
        plan.warnings.push(warning.to_string());
        Default::default()
    });
    plan.shards = shards::split(plan, &history.durations, granularity, limit);
    let is_unfiltered = |shard: &&Shard| shard.game_ci_args != shard.args.join(" ");
    if let Some(shard) = plan.shards.iter().find(is_unfiltered) {
        plan.warnings.push(format!(
            "game-ci cannot pass a name in `{}`, so in the `matrix` output such a shard runs every {} test; rename the assembly to avoid that",
            shortened(&shard.args.join(" "), 200),
            shard.mode
        ));
    }
    Ok(())
}
