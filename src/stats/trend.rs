//! Steps and drift in a series of values, oldest first.
//!
//! [`segments`] proposes where the level changed suddenly, and [`rise`] finds a steady slope.

use std::ops::Range;

use super::{mean, quantile, sum_of_squares};

/// A cut is made only if it lowers the sum of squares by this many variances, which noise alone
/// rarely does.
const PENALTY: f64 = 12.0;
const MIN_DRIFT_POINTS: usize = 8;
/// The z score that Mann and Kendall's test must reach. It is high because several windows are tried.
const DRIFT_Z: f64 = 3.3;

/// The standard deviation of the noise, from the moves between neighbours. Steps do not inflate it.
pub fn noise(points: &[f64]) -> f64 {
    let moves: Vec<f64> = points.windows(2).map(|pair| pair[1] - pair[0]).collect();
    quantile::robust_deviation(&moves) / std::f64::consts::SQRT_2
}

/// Replaces each point with the median of itself and its two neighbours. That removes a single
/// outlier, and leaves a step as it is.
pub fn without_spikes(points: &[f64]) -> Vec<f64> {
    let mut smooth = points.to_vec();
    for (index, three) in points.windows(3).enumerate() {
        smooth[index + 1] = three[1].clamp(three[0].min(three[2]), three[0].max(three[2]));
    }
    smooth
}

/// Cuts `points` into segments of one level each, by optimal partitioning (Jackson and others,
/// 2005). An outlier becomes a segment of its own. If a straight line fits as well as the segments
/// do, nothing is cut. `deviation` is the standard deviation of the noise.
pub fn segments(points: &[f64], deviation: f64) -> Vec<Range<usize>> {
    let penalty = PENALTY * deviation.max(1e-9).powi(2);
    // `best[end]` holds the least cost of the first `end` points, and where their last segment starts.
    let mut best = vec![(-penalty, 0)];
    for end in 1..=points.len() {
        let (mut sum, mut squares, mut choice) = (0.0, 0.0, (f64::INFINITY, 0));
        for start in (0..end).rev() {
            let value = points[start] - points[end - 1];
            sum += value;
            squares += value * value;
            let cost = best[start].0 + penalty + squares - sum * sum / (end - start) as f64;
            if cost <= choice.0 {
                choice = (cost, start);
            }
        }
        best.push(choice);
    }
    if squares_around_line(points) <= best[points.len()].0 {
        return std::iter::once(0..points.len()).collect();
    }
    let starts = std::iter::successors(Some(points.len()), |&end| (end > 0).then(|| best[end].1));
    let cuts: Vec<usize> = starts.collect();
    cuts.windows(2).rev().map(|pair| pair[1]..pair[0]).collect()
}

/// Whether two levels that meet at `cut` fit `points` better than a slope does.
pub fn is_abrupt(points: &[f64], cut: usize) -> bool {
    sum_of_squares(&points[..cut]) + sum_of_squares(&points[cut..]) < squares_around_line(points)
}

/// A line that starts at the index `start` with the value `from`, and ends at the last point with `to`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rise {
    pub start: usize,
    pub from: f64,
    pub to: f64,
}

/// The largest steady rise that lasts to the end of `points`.
pub fn rise(points: &[f64]) -> Option<Rise> {
    let lengths = std::iter::successors(Some(points.len()), |length| Some(length * 2 / 3));
    let windows = lengths.take_while(|&length| length >= MIN_DRIFT_POINTS);
    let rises = windows.filter_map(|length| rise_from(points, points.len() - length));
    rises.max_by(|a, b| (a.to - a.from).total_cmp(&(b.to - b.from)))
}

/// Theil and Sen's line, if Mann and Kendall's test finds it rising.
fn rise_from(points: &[f64], start: usize) -> Option<Rise> {
    let points = &points[start..];
    let pairs = || (0..points.len()).flat_map(|late| (0..late).map(move |early| (early, late)));
    let slopes =
        || pairs().map(|(early, late)| (points[late] - points[early]) / (late - early) as f64);
    let score: f64 = slopes().filter(|&slope| slope != 0.0).map(f64::signum).sum();
    let count = points.len() as f64;
    if score < DRIFT_Z * (count * (count - 1.0) * (2.0 * count + 5.0) / 18.0).sqrt() {
        return None;
    }
    let slope = quantile::median(slopes());
    let from =
        quantile::median(points.iter().enumerate().map(|(at, point)| point - slope * at as f64));
    Some(Rise { start, from, to: from + slope * (count - 1.0) })
}

/// The sum of squares that is left after fitting a straight line.
fn squares_around_line(points: &[f64]) -> f64 {
    if points.len() < 3 {
        return 0.0;
    }
    let (count, middle) = (points.len() as f64, mean(points));
    let place = |at: usize| at as f64 - (count - 1.0) / 2.0;
    let product: f64 =
        points.iter().enumerate().map(|(at, point)| place(at) * (point - middle)).sum();
    sum_of_squares(points) - product * product / (count * (count * count - 1.0) / 12.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::noise_model::Noise;

    fn noisy(seed: u64, level: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut noise = Noise::new(seed);
        (0..30).map(|at| level(at) + 0.02 * noise.normal()).collect()
    }

    #[test]
    fn a_step_its_revert_and_an_outlier_are_segments() {
        let level = |at| match at {
            5 => 0.7,
            12..20 => 0.3,
            _ => 0.0,
        };
        assert_eq!(segments(&noisy(1, level), 0.025), [0..5, 5..6, 6..12, 12..20, 20..30]);
    }

    #[test]
    fn a_slope_is_a_rise_and_no_step() {
        let points = noisy(2, |at| 0.01 * at as f64);
        assert_eq!(segments(&points, noise(&points)).len(), 1);
        let found = rise(&points).unwrap();
        assert!((found.to - found.from - 0.29).abs() < 0.05, "{found:?}");
    }

    #[test]
    fn noise_is_seldom_a_rise() {
        let rises = (0..200).filter(|&seed| rise(&noisy(seed, |_| 0.0)).is_some()).count();
        assert!(rises <= 2, "{rises}");
    }
}
