//! Quantiles with linear interpolation, as numpy computes them.
//!
//! A `share` says which quantile, from 0 to 1: 0.95 is the 95th percentile. [`of`] is the plain
//! way in; the other functions avoid copying or fully sorting a long run.

/// The quantile of `values`, which it reorders. 0 when there are none.
pub fn select(values: &mut [f64], share: f64) -> f64 {
    if values.is_empty() {
        return 0.0;
    }
    let (rank, part) = position(values.len(), share);
    let (_, &mut low, above) = values.select_nth_unstable_by(rank, f64::total_cmp);
    let high = above.iter().copied().reduce(f64::min).unwrap_or(low);
    between(low, high, part)
}

/// The quantile of `values`, which must not be empty. They need only be sorted around the
/// quantile's position: see [`sort_between`].
pub fn of_sorted(values: &[f64], share: f64) -> f64 {
    let (rank, part) = position(values.len(), share);
    between(values[rank], values[(rank + 1).min(values.len() - 1)], part)
}

/// Sorts just enough of `values` for [`of_sorted`] to be right for shares from `low` to `high`.
pub fn sort_between(values: &mut [f64], low: f64, high: f64) {
    let first = position(values.len(), low).0;
    let last = (position(values.len(), high).0 + 1).min(values.len() - 1);
    values.select_nth_unstable_by(first, f64::total_cmp);
    values[first..].select_nth_unstable_by(last - first, f64::total_cmp);
    values[first..=last].sort_unstable_by(f64::total_cmp);
}

pub fn of(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    select(&mut values.into_iter().collect::<Vec<f64>>(), share)
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    of(values, 0.5)
}

/// The median of `values`, or for a long series that of about a thousand evenly spaced ones.
pub fn rough_median(values: &[f64]) -> f64 {
    // An odd step does not keep hitting the same one of two alternating values.
    median(values.iter().copied().step_by((values.len() / 1000) | 1))
}

/// A standard deviation that outliers do not inflate: the scaled median absolute deviation.
pub fn robust_deviation(values: &[f64]) -> f64 {
    const NORMAL_CONSISTENCY: f64 = 1.4826;
    let middle = median(values.iter().copied());
    NORMAL_CONSISTENCY * median(values.iter().map(|value| (value - middle).abs()))
}

/// Picks at most `count` of `values`, at evenly spaced ranks, and keeps them in their order. The
/// result has the same minimum and maximum, and nearly the same quantiles.
pub fn thin(values: &[f64], count: usize) -> Vec<f64> {
    if values.len() <= count.max(2) {
        return values.to_vec();
    }
    let mut by_size: Vec<usize> = (0..values.len()).collect();
    by_size.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let step = (values.len() - 1) as f64 / (count.max(2) - 1) as f64;
    let rank = |index: usize| (index as f64 * step).round() as usize;
    let mut kept: Vec<usize> = (0..count.max(2)).map(|index| by_size[rank(index)]).collect();
    kept.sort_unstable();
    kept.into_iter().map(|index| values[index]).collect()
}

fn position(count: usize, share: f64) -> (usize, f64) {
    let place = share.clamp(0.0, 1.0) * (count - 1) as f64;
    (place as usize, place.fract())
}

fn between(low: f64, high: f64, part: f64) -> f64 {
    match high - low {
        span if span.is_finite() => low + span * part,
        _ => low * (1.0 - part) + high * part,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::noise_model::{HARSH, Noise};

    #[test]
    fn interpolates_linearly() {
        let values = [40.0, 10.0, 30.0, 20.0];
        assert_eq!([0.0, 0.5, 0.75, 1.0].map(|share| of(values, share)), [10.0, 25.0, 32.5, 40.0]);
        assert_eq!(of([7.0], 0.95), 7.0);
        assert_eq!(of([f64::MIN, f64::MAX], 0.5), 0.0);
    }

    #[test]
    fn a_partial_sort_agrees_with_selection() {
        let values = Noise::new(1).run(HARSH, 1.0);
        let mut partly = values.clone();
        sort_between(&mut partly, 0.9, 0.99);
        for share in [0.9, 0.93, 0.95, 0.99] {
            assert_eq!(of_sorted(&partly, share), of(values.clone(), share));
        }
    }

    #[test]
    fn thinning_keeps_the_quantiles_and_the_order() {
        let values = Noise::new(2).run(HARSH, 1.0);
        let thinned = thin(&values, 301);
        assert_eq!(thinned.len(), 301);
        for share in [0.0, 0.5, 0.95, 0.99, 1.0] {
            let ratio = of(thinned.clone(), share) / of(values.clone(), share);
            assert!((ratio - 1.0).abs() < 0.002, "{share}: {ratio}");
        }
        let mut rest = values.iter();
        assert!(thinned.iter().all(|kept| rest.any(|value| value == kept)));
    }
}
