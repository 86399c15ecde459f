//! How strongly one series follows another: a robust, Bayesian estimate of a slope.

use super::quantile;

/// The slopes that are weighed lie on a grid of this many points, three prior deviations each way.
const GRID: usize = 49;

/// What is believed about a slope.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slope {
    pub value: f64,
    pub deviation: f64,
}

/// Updates the `prior` slope of y on x with the `[x, y]` `points`.
///
/// The errors are taken to follow Laplace's distribution, so a few wild points do little harm.
/// They are at least `least_error`. If x hardly varies, the result is the prior.
pub fn slope(points: &[[f64; 2]], prior: Slope, least_error: f64) -> Slope {
    let log_posterior = |z: f64| {
        let slope = prior.value + z * prior.deviation;
        let residuals = || points.iter().map(move |[x, y]| y - slope * x);
        let middle = quantile::median(residuals());
        let total: f64 = residuals().map(|residual| (residual - middle).abs()).sum();
        let error = (total / points.len().max(1) as f64).max(least_error);
        -(points.len().saturating_sub(2) as f64) * error.ln() - z * z / 2.0
    };
    let grid: [f64; GRID] =
        std::array::from_fn(|index| 6.0 * index as f64 / (GRID - 1) as f64 - 3.0);
    let logs = grid.map(log_posterior);
    let peak = logs.iter().copied().fold(f64::MIN, f64::max);
    let weights = logs.map(|log| (log - peak).exp());
    let moment = |power: i32| {
        let sum: f64 = grid.iter().zip(&weights).map(|(z, weight)| z.powi(power) * weight).sum();
        sum / weights.iter().sum::<f64>()
    };
    Slope {
        value: prior.value + moment(1) * prior.deviation,
        deviation: (moment(2) - moment(1).powi(2)).max(0.0).sqrt() * prior.deviation,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::noise_model::Noise;

    #[test]
    fn the_points_decide_as_far_as_x_varies() {
        let (mut noise, prior) = (Noise::new(1), Slope { value: 1.0, deviation: 0.4 });
        let mut fitted = |spread: f64, truth: f64| {
            let mut point = |_| {
                let x = spread * noise.normal();
                [x, truth * x + 0.01 * noise.normal()]
            };
            slope(&(0..15).map(&mut point).collect::<Vec<[f64; 2]>>(), prior, 0.005)
        };
        for truth in [0.0, 0.5, 1.0] {
            let found = fitted(0.1, truth);
            assert!((found.value - truth).abs() < 0.1 && found.deviation < 0.1, "{found:?}");
        }
        let flat = fitted(0.0, 0.0);
        assert!((flat.value - 1.0).abs() < 0.01 && flat.deviation > 0.38, "{flat:?}");
    }
}
