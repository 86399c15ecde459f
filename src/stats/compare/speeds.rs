//! Sorts runs into groups that ran at clearly different speeds.
//!
//! Hosted runners are drawn from a few kinds of machine, so a baseline often has two or three
//! levels with wide gaps between them. A cold first run makes a level of its own. Treating such
//! gaps as ordinary noise would make every interval too wide to show anything.

use super::{Observation, variance_with_prior};
use crate::stats::{Z95, mean, quantile, sum_of_squares};

const MAX_GROUPS: usize = 4;
/// Two groups must be this many standard deviations apart. Cutting normal noise in two gives
/// halves that are less than three apart.
const SEPARATION: f64 = 4.5;
/// Each further cut makes the groups look tighter by chance, so it needs this much more.
const SEPARATION_GROWTH: f64 = 1.2;

/// Groups of indices into `runs`, the fastest group first. Ordinary noise gives a single group.
///
/// `known_noise` is a standard deviation that runs on one machine are known to have, or zero.
pub fn groups(runs: &[Observation], prior: f64, known_noise: f64) -> Vec<Vec<usize>> {
    let mut order: Vec<usize> = (0..runs.len()).collect();
    order.sort_by(|&a, &b| runs[a].estimate.value.total_cmp(&runs[b].estimate.value));
    let values: Vec<f64> = order.iter().map(|&index| runs[index].estimate.value).collect();
    let mut by_gap: Vec<usize> = (1..values.len()).collect();
    by_gap.sort_by(|&a, &b| (values[b] - values[b - 1]).total_cmp(&(values[a] - values[a - 1])));

    let least_deviation = (prior / 2.0).max(known_noise).max(sampling_error(runs)).max(1e-9);
    let mut best = vec![order.clone()];
    for count in 2..=MAX_GROUPS.min(runs.len().div_ceil(2)) {
        let mut edges = [&[0, values.len()], &by_gap[..count - 1]].concat();
        edges.sort_unstable();
        let parts: Vec<&[f64]> = edges.windows(2).map(|edge| &values[edge[0]..edge[1]]).collect();
        let groups: Vec<Vec<usize>> =
            edges.windows(2).map(|edge| order[edge[0]..edge[1]].to_vec()).collect();
        if are_far_apart(&parts, prior, least_deviation) && agree_with_jobs(&groups, runs) {
            best = groups;
        }
    }
    best.iter_mut().for_each(|group| group.sort_unstable());
    best
}

/// The standard deviation of `runs` if they are several runs of one job, and otherwise zero. Their
/// machine is the same, so gaps of that size in a baseline are no sign of different machines.
pub fn noise_within_job(runs: &[Observation]) -> f64 {
    if runs.len() < 3 || runs.iter().any(|run| run.job != runs[0].job) {
        return 0.0;
    }
    quantile::robust_deviation(&runs.iter().map(|run| run.estimate.value).collect::<Vec<f64>>())
}

fn sampling_error(runs: &[Observation]) -> f64 {
    let width = |run: &Observation| run.estimate.independent(Z95) - run.estimate.independent(-Z95);
    quantile::median(runs.iter().map(width)) / (2.0 * Z95)
}

fn are_far_apart(parts: &[&[f64]], prior: f64, least_deviation: f64) -> bool {
    let squares = parts.iter().map(|part| sum_of_squares(part)).sum();
    let freedom = parts.iter().map(|part| part.len() as f64 - 1.0).sum();
    let deviation = variance_with_prior(squares, freedom, prior).sqrt().max(least_deviation);
    let needed = SEPARATION * SEPARATION_GROWTH.powi(parts.len() as i32 - 2) * deviation;
    parts.windows(2).all(|pair| mean(pair[1]) - mean(pair[0]) > needed)
}

/// The runs of one job share a machine. If a job has runs in several groups, the smaller groups
/// are not other machines but outliers, and no more than a third of the runs can be outliers.
fn agree_with_jobs(groups: &[Vec<usize>], runs: &[Observation]) -> bool {
    let mut jobs: Vec<(u64, usize)> = Vec::new();
    for (number, group) in groups.iter().enumerate() {
        jobs.extend(group.iter().map(|&index| (runs[index].job, number)));
    }
    jobs.sort_unstable();
    let splits_a_job = jobs.windows(2).any(|pair| pair[0].0 == pair[1].0 && pair[0].1 != pair[1].1);
    let largest = groups.iter().map(Vec::len).max().unwrap_or(0);
    !splits_a_job || 3 * largest >= 2 * runs.len()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::estimate::Estimate;
    use crate::stats::noise_model::Noise;

    fn sizes(levels: &[f64], runs_in_a_job: u64) -> Vec<usize> {
        let observe = |(level, index): (&f64, u64)| Observation {
            estimate: Estimate::quantile(&[*level], 0.5),
            job: index / runs_in_a_job,
        };
        let runs: Vec<Observation> = levels.iter().zip(0..).map(observe).collect();
        groups(&runs, 0.025, 0.0).iter().map(Vec::len).collect()
    }

    #[test]
    fn two_kinds_of_machine_are_two_groups_unless_one_job_has_both() {
        let levels = [0.0, 0.2, 0.01, 0.21, -0.01, 0.19, 0.0, 0.2];
        assert_eq!((sizes(&levels, 1), sizes(&levels, 2)), (vec![4, 4], vec![8]));
        assert_eq!(sizes(&[0.13, 0.0, 0.01, -0.01, 0.02, 0.0], 6), [5, 1]);
    }

    #[test]
    fn normal_noise_is_seldom_split() {
        let mut noise = Noise::new(1);
        let mut is_split = || {
            let levels: Vec<f64> = (0..20).map(|_| 0.08 * noise.normal()).collect();
            sizes(&levels, 1).len() > 1
        };
        assert!((0..200).filter(|_| is_split()).count() <= 16);
    }
}
