//! Judges new runs against a fixed limit: a `budget`, or the `up_to` of an `accept` entry.

use crate::gates::perf::report::BudgetVerdict;
use crate::gates::perf::settings::Rule;
use crate::input::samples::Direction;
use crate::stats::estimate::Estimate;
use crate::stats::{ALPHA, Z95, mean, sum_of_squares, t_for};

/// `level` is the figure that the report shows for `runs`. It is `Over` only when the runs' own
/// noise cannot explain its distance from `limit`.
pub fn judge(rule: &Rule, level: f64, runs: &[Estimate], limit: f64) -> BudgetVerdict {
    if rule.worse_by(level, limit) <= 0.0 {
        BudgetVerdict::Within
    } else if each_run_is_over(rule, runs, limit) || mean_is_over(rule, runs, limit) {
        BudgetVerdict::Over
    } else {
        BudgetVerdict::Inconclusive
    }
}

/// Whether every run is past the limit even at the better end of its own interval.
fn each_run_is_over(rule: &Rule, runs: &[Estimate], limit: f64) -> bool {
    let toward_better = if rule.better == Direction::Lower { -Z95 } else { Z95 };
    runs.iter().all(|run| rule.worse_by(run.clustered(toward_better), limit) > 0.0)
}

/// A one-sided t test on three runs or more.
fn mean_is_over(rule: &Rule, runs: &[Estimate], limit: f64) -> bool {
    let excesses: Vec<f64> = runs.iter().map(|run| rule.worse_by(run.value, limit)).collect();
    let count = runs.len() as f64;
    let error = (sum_of_squares(&excesses) / (count * (count - 1.0))).sqrt();
    runs.len() >= 3 && mean(&excesses) > t_for(ALPHA, count - 1.0) * error
}
