//! New runs against a fixed value: a budget, or an `accept` entry's `up_to`.

use super::report::BudgetVerdict;
use super::settings::Rule;
use crate::input::samples::Direction;
use crate::stats::compare::{ALPHA, Z95};
use crate::stats::reading::Reading;
use crate::stats::{mean, t_for};

/// `level` is that of the `runs`. It is over only when their own noise cannot explain it.
pub fn judge(rule: &Rule, level: f64, runs: &[Reading], limit: f64) -> BudgetVerdict {
    if rule.excess(level, limit) <= 0.0 {
        return BudgetVerdict::Within;
    }
    let toward_better = if rule.better == Direction::Lower { -Z95 } else { Z95 };
    let each_is_over =
        runs.iter().all(|run| rule.excess(run.clustered(toward_better), limit) > 0.0);
    let excesses: Vec<f64> = runs.iter().map(|run| rule.excess(run.value, limit)).collect();
    let (count, middle) = (runs.len() as f64, mean(&excesses));
    let squares: f64 = excesses.iter().map(|excess| (excess - middle).powi(2)).sum();
    let mean_is_over = runs.len() >= 3
        && middle > t_for(ALPHA, count - 1.0) * (squares / (count * (count - 1.0))).sqrt();
    if each_is_over || mean_is_over { BudgetVerdict::Over } else { BudgetVerdict::Inconclusive }
}
