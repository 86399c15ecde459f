//! Lists the commits that may have caused a step.
//!
//! The default branch is not measured at every commit: a push may bring several, and a nightly
//! job a whole day's. The cause of a step is any commit since the last good measurement.

use std::collections::HashMap;

use crate::error::Result;
use crate::gates::perf::{Shift, SuspectCommit};
use crate::git::Git;
use crate::git::base::Fetcher;
use crate::git::lineage::{self, LogEntry};
use crate::git::objects::is_full_id;
use crate::job::Context;

/// Each range may cost a fetch, so one call looks up no more than this many.
const MAX_RANGES: usize = 10;

/// Fills in the `commits` of each shift. A shift whose commits cannot be had keeps the two ends of
/// its range, which is why nothing here is an error.
pub fn add_suspects<'a>(context: &Context, shifts: impl Iterator<Item = &'a mut Shift>) {
    let Some(git) = &context.git else {
        return;
    };
    // A CI job's clone is usually shallow, and is thrown away. A developer's is left as it is.
    let may_fetch = context.ci.is_some() && !context.dry_run;
    let mut known: HashMap<(String, String), Vec<SuspectCommit>> = HashMap::new();
    for shift in shifts {
        let Some(range) = shift.last_good.clone().zip(shift.commit.clone()) else {
            continue;
        };
        if known.len() < MAX_RANGES || known.contains_key(&range) {
            let commits = known.entry(range).or_insert_with_key(|(good, bad)| {
                let entries = log(git, good, bad, may_fetch).ok().flatten().unwrap_or_default();
                let suspect =
                    |LogEntry { id, author, subject }| SuspectCommit { id, author, subject };
                entries.into_iter().map(suspect).collect()
            });
            shift.commits = commits.clone();
        }
    }
}

fn log(git: &Git, good: &str, bad: &str, may_fetch: bool) -> Result<Option<Vec<LogEntry>>> {
    let found = lineage::between(git, good, bad)?;
    // The ids come from the history's file, so only real ones are passed to `git fetch`.
    if found.is_some() || !may_fetch || ![good, bad].into_iter().all(is_full_id) {
        return Ok(found);
    }
    let fetcher = Fetcher::new(git, bad, true);
    fetcher.commit(bad)?;
    fetcher.commit(good)?;
    fetcher.merge_base(good)?;
    lineage::between(git, good, bad)
}
