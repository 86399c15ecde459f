//! Splits the selected tests into shards, one for each runner.
//!
//! Start at [`split`]. `work` cuts one mode's tests into units and writes each shard's filter,
//! `pack` spreads the units evenly, and `durations` knows how long they take. Every shard pays for a
//! start of Unity, so a runner is only used where it shortens the wait enough.

mod durations;
mod pack;
mod work;

pub use durations::{Durations, Saving};

use super::{Plan, Shard};
use crate::config::Granularity;
use work::{ModeWork, UnitSize};

/// GitHub's limit on the jobs of a matrix.
pub const MAX_SHARDS: usize = 256;

/// Fewer shards are used if the wait, start included, stays within this factor of the best possible,
/// and also grows by less than [`MAX_EXTRA_WAIT_IN_STARTS`].
const MAX_WAIT_FACTOR: f64 = 1.09;
const MAX_EXTRA_WAIT_IN_STARTS: f64 = 0.25;

/// At most `limit` shards. But each selected mode gets one, because Unity runs one mode at a time.
pub fn split(
    plan: &Plan,
    durations: &Durations,
    granularity: Granularity,
    limit: usize,
) -> Vec<Shard> {
    let seconds = durations.estimator(plan);
    let launches = plan.launches();
    let mut unit_sizes = vec![UnitSize::finest(granularity); launches.len()];
    // When a mode's filters come out too long, try again with larger units. A whole mode always fits.
    loop {
        let sized = launches.iter().zip(&unit_sizes);
        let modes: Vec<ModeWork<'_>> =
            sized.map(|(launch, &size)| ModeWork::new(plan, launch, size, &seconds)).collect();
        let counts = shards_per_mode(&modes, durations.startup(), limit);
        let shards: Vec<Option<Vec<Shard>>> =
            modes.iter().zip(counts).map(|(work, count)| work.shards(count)).collect();
        match shards.iter().position(Option::is_none) {
            Some(too_long) => unit_sizes[too_long] = unit_sizes[too_long].larger(),
            None => return shards.into_iter().flatten().flatten().collect(),
        }
    }
}

/// How many shards each mode gets: the fewest that keep the wait near the best that `limit` allows.
fn shards_per_mode(modes: &[ModeWork<'_>], startup: f64, limit: usize) -> Vec<usize> {
    let spare = limit.saturating_sub(modes.len());
    let waits_by = |wait: fn(&ModeWork<'_>, usize) -> f64| -> Vec<Waits> {
        let of_mode = |work: &ModeWork<'_>| {
            let counts = 1..=(spare + 1).min(work.most_useful_shards()).max(1);
            Waits(counts.map(|count| wait(work, count)).collect())
        };
        modes.iter().map(of_mode).collect()
    };
    let packed = waits_by(|work, count| work.slowest_shard(count));
    let best_packed = shortest_wait(&packed, spare);
    let lower_bound = shortest_wait(&waits_by(|work, count| work.lower_bound(count)), spare);
    let near_best = (startup + lower_bound) * MAX_WAIT_FACTOR - startup;
    let acceptable =
        near_best.min(best_packed + startup * MAX_EXTRA_WAIT_IN_STARTS).max(best_packed);
    packed.iter().map(|waits| waits.shards_needed_for(acceptable).unwrap_or(1)).collect()
}

/// The seconds of tests in a mode's slowest shard: with one shard, with two, and so on.
struct Waits(Vec<f64>);

impl Waits {
    fn shards_needed_for(&self, wait: f64) -> Option<usize> {
        self.0.iter().position(|&seconds| seconds <= wait).map(|index| index + 1)
    }
}

/// The shortest wait that every mode can meet, with one shard each and `spare` more to share.
fn shortest_wait(modes: &[Waits], spare: usize) -> f64 {
    let can_meet = |wait: &f64| {
        let extra: Option<usize> =
            modes.iter().map(|it| Some(it.shards_needed_for(*wait)? - 1)).sum();
        extra.is_some_and(|extra| extra <= spare)
    };
    modes.iter().flat_map(|waits| &waits.0).copied().filter(can_meet).fold(f64::INFINITY, f64::min)
}

#[cfg(test)]
mod tests;
