//! Splitting the selected tests over runners.

mod durations;
mod pack;
mod work;

pub use durations::Durations;

use super::{Plan, Shard};
use crate::config::Granularity;
use work::{Cut, Work};

/// GitHub's limit on the jobs of a matrix.
pub const MAX_SHARDS: usize = 256;

/// A runner is spared if the slowest shard then stays this close to the best possible...
const NEAR_BEST: f64 = 1.09;
/// ...and the wait grows by less than this share of a start-up.
const WORTH_A_STARTUP: f64 = 0.25;

/// At most `limit` shards, but one for each selected mode, since Unity runs one mode at a time.
pub fn split(
    plan: &Plan,
    durations: &Durations,
    granularity: Granularity,
    limit: usize,
) -> Vec<Shard> {
    let finer: &[Cut] = match granularity {
        Granularity::Fixture => &[Cut::Fixtures, Cut::FixturesBesideRest],
        Granularity::Assembly => &[],
    };
    let seconds = durations.estimator(plan);
    let launches = plan.launches();
    let mut cuts: Vec<_> = launches
        .iter()
        .map(|_| finer.iter().copied().chain([Cut::Assemblies, Cut::Whole]).peekable())
        .collect();
    // A mode whose filters grow too long is cut more coarsely. `Whole` always fits.
    loop {
        let current = cuts.iter_mut().map(|cuts| cuts.peek().copied().unwrap_or(Cut::Whole));
        let modes: Vec<Work<'_>> = launches
            .iter()
            .zip(current)
            .map(|(launch, cut)| Work::new(plan, launch, cut, &seconds))
            .collect();
        let counts = allot(&modes, durations.startup(), limit);
        let shards: Vec<Option<Vec<Shard>>> =
            modes.iter().zip(counts).map(|(work, count)| work.shards(count)).collect();
        match shards.iter().position(Option::is_none) {
            Some(too_long) => drop(cuts[too_long].next()),
            None => return shards.into_iter().flatten().flatten().collect(),
        }
    }
}

/// How many shards each mode gets.
fn allot(modes: &[Work<'_>], startup: f64, limit: usize) -> Vec<usize> {
    let spare = limit.saturating_sub(modes.len());
    let slowest: Vec<Vec<f64>> = (modes.iter())
        .map(|work| {
            (1..=(spare + 1).min(work.units()).max(1)).map(|count| work.slowest(count)).collect()
        })
        .collect();
    let floors: Vec<Vec<f64>> = (modes.iter().zip(&slowest))
        .map(|(work, times)| (1..=times.len()).map(|count| work.floor(count)).collect())
        .collect();
    let (best, floor) = (least_wait(&slowest, spare), least_wait(&floors, spare));
    let enough =
        ((startup + floor) * NEAR_BEST - startup).min(best + startup * WORTH_A_STARTUP).max(best);
    slowest.iter().map(|times| shards_for(times, enough).unwrap_or(1)).collect()
}

/// `times[n - 1]` is a mode's wait with `n` shards.
fn shards_for(times: &[f64], wait: f64) -> Option<usize> {
    times.iter().position(|&time| time <= wait).map(|index| index + 1)
}

/// The shortest wait that every mode can meet with `spare` shards beyond one each.
fn least_wait(modes: &[Vec<f64>], spare: usize) -> f64 {
    let can_meet = |wait: &f64| {
        let extra: Option<usize> =
            modes.iter().map(|times| Some(shards_for(times, *wait)? - 1)).sum();
        extra.is_some_and(|extra| extra <= spare)
    };
    modes.iter().flatten().copied().filter(can_meet).fold(f64::INFINITY, f64::min)
}

#[cfg(test)]
mod tests;
