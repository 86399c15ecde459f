//! The effective sample size of a run.
//!
//! Slow frames come in clusters, so 1,800 frames carry less information than 1,800 independent
//! samples would. [`share_and_effective_size`] says how many independent samples they are worth.

/// Frames are first counted in this many equal blocks, which bounds the work on a long run.
const BLOCKS: usize = 256;

/// Returns the share of `values` for which `marked` is true, and the number of independent
/// samples that would estimate that share equally well.
///
/// The method is Geyer's initial monotone sequence (1992): add up the autocovariances in pairs of
/// lags, for as long as those sums stay positive and keep falling.
pub fn share_and_effective_size(values: &[f64], marked: impl Fn(f64) -> bool) -> (f64, f64) {
    let count = values.len() as f64;
    let length = values.len().div_ceil(BLOCKS).max(1);
    let marks = |block: &[f64]| block.iter().filter(|&&value| marked(value)).count() as f64;
    let blocks: Vec<(f64, f64)> =
        values.chunks(length).map(|block| (marks(block), block.len() as f64)).collect();
    let share = blocks.iter().map(|(marks, _)| marks).sum::<f64>() / count;
    let excess: Vec<f64> = blocks.iter().map(|(marks, length)| marks - share * length).collect();
    let covariance = |lag: usize| -> f64 {
        excess.iter().zip(excess.iter().skip(lag)).map(|(a, b)| a * b).sum()
    };
    let (mut variance, mut previous) = (-covariance(0), f64::INFINITY);
    for lag in (0..excess.len()).step_by(2) {
        previous = previous.min(covariance(lag) + covariance(lag + 1));
        if previous <= 0.0 {
            break;
        }
        variance += 2.0 * previous;
    }
    let independent = count * share * (1.0 - share);
    let size = match variance > independent {
        true => (count * independent / variance).max(1.0),
        false => count,
    };
    (share, size)
}

/// One end of Wilson's score interval for a `share` that was seen in `size` samples. A negative
/// `z` gives the lower end.
pub fn wilson(share: f64, size: f64, z: f64) -> f64 {
    let pull = z * z / size;
    let reach = z * (share * (1.0 - share) / size + pull / (4.0 * size)).sqrt();
    ((share + pull / 2.0 + reach) / (1.0 + pull)).clamp(0.0, 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::noise_model::Noise;

    fn size(values: &[f64]) -> f64 {
        share_and_effective_size(values, |value| value > 0.9).1
    }

    #[test]
    fn repeating_a_frame_adds_nothing() {
        let mut noise = Noise::new(3);
        let values: Vec<f64> = (0..2000).map(|_| noise.uniform()).collect();
        let repeated: Vec<f64> = values.iter().flat_map(|&value| [value; 20]).collect();
        assert!(size(&values) > 1200.0, "{}", size(&values));
        assert!((1200.0..2600.0).contains(&size(&repeated)), "{}", size(&repeated));
    }

    #[test]
    fn one_cluster_is_a_few_frames_and_no_marks_are_all_frames() {
        let mut values = vec![0.0; 1800];
        assert_eq!(size(&values), 1800.0);
        values[600..780].fill(1.0);
        assert!((8.0..16.0).contains(&size(&values)), "{}", size(&values));
    }

    #[test]
    fn wilson_matches_the_textbook() {
        assert!((wilson(0.1, 100.0, -1.96) - 0.0552).abs() < 1e-4);
        assert!((wilson(0.1, 100.0, 1.96) - 0.1744).abs() < 1e-4);
    }
}
