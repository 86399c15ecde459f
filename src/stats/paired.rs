//! The difference between two builds that ran in turns on one machine. Start at [`difference`].
//!
//! These are repeated confidence intervals (Jennison and Turnbull, 1989): the caller may look after
//! every pair and stop when it likes, because `alpha` is shared out over all the looks.
//!
//! A busy machine only ever adds slow frames, and they move a high percentile far more than the
//! median. So a run's percentile is split into its median, which pairing frees of the machine's
//! speed, and its tail above the median, which is averaged over the calmer majority of each side's
//! runs (a one-sided trimmed mean, with Yuen's winsorised variance).

use super::{Interval, mean, sum_of_squares, t_for};

/// A measurement may first stop at this many pairs. Two pairs are too few to estimate the noise.
pub const FIRST_LOOK: usize = 3;

/// Two intervals are computed, and they share `alpha`: the robust one described above, and a plain
/// t interval, which is narrower when the medians themselves are noisy. This is the plain one's share.
const PLAIN_SHARE: f64 = 0.1;

/// One run's figure, on an additive scale where higher is worse, such as a time's logarithm.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RunFigure {
    pub value: f64,
    /// The run's median on the same scale, or 0 for a figure that has none.
    pub median: f64,
    /// The sampling variance of `value`, or 0 if it is unknown. No interval assumes less noise.
    pub variance: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pair {
    pub base: RunFigure,
    pub head: RunFigure,
}

/// The interval of head minus base, or `None` with fewer than two pairs. Its estimate is the mean
/// over the pairs, and always lies inside it.
///
/// The caller may ask again after each pair, up to `max_pairs`. `alpha` is the chance, for each
/// end, that any of those intervals misses the true difference.
pub fn difference(pairs: &[Pair], max_pairs: usize, alpha: f64) -> Option<Interval> {
    if pairs.len() < 2 {
        return None;
    }
    let each = |figure: fn(&Pair) -> f64| pairs.iter().map(figure).collect::<Vec<f64>>();
    let alpha = alpha / effective_looks(max_pairs);
    let sampling = each(|pair| pair.base.variance + pair.head.variance);
    let floor = sampling.iter().sum::<f64>() / (pairs.len() as f64).powi(2);

    let plain = Mean::of(each(|pair| pair.head.value - pair.base.value));
    let plain_margin = margin(&[plain], floor, alpha * PLAIN_SHARE)?;

    let medians = Mean::of(each(|pair| pair.head.median - pair.base.median));
    let base_tail = Mean::of_calm_majority(each(|pair| pair.base.value - pair.base.median));
    let head_tail = Mean::of_calm_majority(each(|pair| pair.head.value - pair.head.median));
    let robust = medians.value + head_tail.value - base_tail.value;
    let parts = [medians, base_tail, head_tail];
    let robust_margin = margin(&parts, floor, alpha * (1.0 - PLAIN_SHARE))?;

    // A build may be much slower in a minority of its runs, which trimming would hide. So the
    // interval is always stretched to include the plain mean.
    let estimate = plain.value;
    Some(Interval {
        estimate,
        low: (robust - robust_margin).clamp(estimate - plain_margin, estimate),
        high: (robust + robust_margin).clamp(estimate, estimate + plain_margin),
    })
}

/// How many independent tests the looks amount to. They share most of their data, so the number
/// grows with the logarithm (Pocock, 1977). The factor is checked by simulation in the tests.
fn effective_looks(max_pairs: usize) -> f64 {
    let looks = max_pairs.saturating_sub(FIRST_LOOK) + 1;
    1.0 + 2.2 * (looks as f64).ln()
}

/// A mean, with the variance of that mean and its degrees of freedom.
#[derive(Clone, Copy)]
struct Mean {
    value: f64,
    variance: f64,
    freedom: f64,
}

impl Mean {
    fn of(values: Vec<f64>) -> Self {
        let all = values.len();
        Self::of_lowest(values, all)
    }

    fn of_calm_majority(values: Vec<f64>) -> Self {
        let majority = values.len() / 2 + 1;
        Self::of_lowest(values, majority)
    }

    /// The mean of the lowest `kept` values, which are at least 2.
    fn of_lowest(mut values: Vec<f64>, kept: usize) -> Self {
        values.sort_by(f64::total_cmp);
        let ceiling = values[kept - 1];
        values[kept..].fill(ceiling);

        let count = kept as f64;
        Self {
            value: mean(&values[..kept]),
            variance: sum_of_squares(&values) / (count * (count - 1.0)),
            freedom: count - 1.0,
        }
    }
}

/// Half the width of the interval of a sum of independent means (Welch and Satterthwaite).
fn margin(parts: &[Mean], floor: f64, alpha: f64) -> Option<f64> {
    let variance: f64 = parts.iter().map(|part| part.variance).sum();
    let spread = |part: &Mean| (part.variance / variance).powi(2) / part.freedom;
    let freedom = match variance > 0.0 {
        true => 1.0 / parts.iter().map(spread).sum::<f64>(),
        false => parts.iter().map(|part| part.freedom).sum(),
    };

    // `floor` is the sampling variance, which is estimated from thousands of frames and not from a
    // few pairs. So its t quantile has many degrees of freedom.
    let least = t_for(alpha, 1000.0) * floor.sqrt();
    let margin = (t_for(alpha, freedom) * variance.sqrt()).max(least);
    (variance.is_finite() && margin.is_finite()).then_some(margin)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::noise_model::Noise;

    fn pair(base: (f64, f64), head: (f64, f64)) -> Pair {
        let figure =
            |(median, tail): (f64, f64)| RunFigure { value: median + tail, median, variance: 0.0 };
        Pair { base: figure(base), head: figure(head) }
    }

    /// How often the low end ever passes a true difference of zero.
    fn false_alarms(max_pairs: usize, trials: usize, mut run: impl FnMut() -> (f64, f64)) -> f64 {
        let alarms = (0..trials).filter(|_| {
            let pairs: Vec<Pair> = (0..max_pairs).map(|_| pair(run(), run())).collect();
            (FIRST_LOOK..=max_pairs)
                .any(|n| difference(&pairs[..n], max_pairs, 0.05).unwrap().low > 0.0)
        });
        alarms.count() as f64 / trials as f64
    }

    #[test]
    fn looking_after_every_pair_keeps_the_error_rate() {
        let mut noise = Noise::new(1);
        // Each bound is 5% and two standard errors of the simulation.
        let steady = false_alarms(10, 1500, || (noise.normal(), 0.3 * noise.normal()));
        assert!((0.02..0.062).contains(&steady), "{steady}");
        let bursty = false_alarms(10, 1500, || (noise.normal(), (1.5 * noise.normal()).exp()));
        assert!(bursty < 0.062, "{bursty}");
        let long = false_alarms(50, 300, || (noise.normal(), 0.3 * noise.normal()));
        assert!(long < 0.075, "{long}");
    }

    #[test]
    fn a_burst_in_one_base_run_does_not_hide_a_slowdown() {
        let tails = [0.20, 0.21, 0.55, 0.19, 0.20];
        let pairs = tails.map(|tail| pair((0.0, tail), (0.22, 0.2)));
        assert!(difference(&pairs, 10, 0.025).unwrap().low > 0.1);
    }

    #[test]
    fn a_slowdown_in_a_minority_of_runs_is_not_trimmed_away() {
        let pairs = [0.2, 0.2, 0.9, 0.2, 0.9].map(|tail| pair((0.0, 0.2), (0.0, tail)));
        let Interval { low, high, .. } = difference(&pairs, 10, 0.025).unwrap();
        assert!(low <= 0.0 && high > 0.27, "{low} to {high}");
    }

    #[test]
    fn identical_pairs_are_no_surer_than_their_frames() {
        let mut pairs = [pair((0.0, 0.0), (0.1, 0.0)); 3];
        assert_eq!(difference(&pairs[..1], 10, 0.025), None);
        assert!(difference(&pairs, 10, 0.025).unwrap().low > 0.099);
        pairs.iter_mut().for_each(|pair| pair.head.variance = 0.01);
        assert!(difference(&pairs, 10, 0.025).unwrap().low < 0.0);
    }
}
