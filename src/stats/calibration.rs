//! Predicts a level's human pass rate from its bot pass rate.
//!
//! Pass rates are compared as logits, ln(p / (1 - p)), so that a straight line can fit them.
//! [`Fit::new`] fits that line through the levels that both humans and bots played, and
//! [`Fit::predict`] reads a new level off it.
//!
//! A level lies off the line for two reasons. Its measured rate has sampling error, and the level
//! itself may be harder for humans than it is for bots. The second is a random effect with the
//! variance tau². It is estimated by the method of DerSimonian and Laird (1986), as in a
//! meta-regression.
//!
//! There are two intervals. [`Fit::predict`] gives the textbook one, which takes the bots' rate and
//! tau² as exact. [`Fit::predict_from_counts`] allows for the error in both, and is the one to judge by.

use super::{ALPHA, Interval, quantile, t_for};

/// A line and an estimate of its error need this many levels.
pub const MIN_POINTS: usize = 3;

impl Interval {
    /// Converts an interval of logits to one of pass rates.
    fn as_rates(self) -> Self {
        Self { estimate: expit(self.estimate), low: expit(self.low), high: expit(self.high) }
    }
}

/// The logit of a pass rate and its sampling variance. Half a pass and half a failure are added,
/// so that 0% and 100% stay finite.
pub fn logit(passed: u64, attempts: u64) -> (f64, f64) {
    let (passes, failures) = (passed as f64 + 0.5, (attempts - passed) as f64 + 0.5);
    ((passes / failures).ln(), 1.0 / passes + 1.0 / failures)
}

/// The rate that has this logit.
pub fn expit(logit: f64) -> f64 {
    1.0 / (1.0 + (-logit).exp())
}

/// A level that both humans and bots played.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    /// The bots' logit.
    pub x: f64,
    /// The humans' logit.
    pub y: f64,
    /// The sampling variance of `y`.
    pub variance: f64,
}

/// A weighted least-squares line. It is stored as its slope and the weighted means that it passes
/// through, which loses less to rounding than a slope and an intercept.
#[derive(Clone, Copy, Debug)]
struct Line {
    /// The sum of the points' weights.
    weight: f64,
    mean_x: f64,
    mean_y: f64,
    /// The weighted sum of squares of `x` about its mean.
    spread: f64,
    slope: f64,
}

impl Line {
    /// Weights each point by the inverse of its sampling variance plus `tau2`.
    fn through(points: &[Point], tau2: f64) -> Self {
        let sum = |term: &dyn Fn(&Point) -> f64| -> f64 {
            points.iter().map(|it| term(it) / (it.variance + tau2)).sum()
        };
        let weight = sum(&|_| 1.0);
        let (mean_x, mean_y) = (sum(&|it| it.x) / weight, sum(&|it| it.y) / weight);
        let spread = sum(&|it| (it.x - mean_x).powi(2));
        Self {
            weight,
            mean_x,
            mean_y,
            spread,
            slope: sum(&|it| (it.x - mean_x) * (it.y - mean_y)) / spread,
        }
    }

    fn at(&self, x: f64) -> f64 {
        self.mean_y + self.slope * (x - self.mean_x)
    }

    /// The variance of the line's value at `x`, which is x'(X'WX)⁻¹x.
    fn variance_at(&self, x: f64) -> f64 {
        1.0 / self.weight + (x - self.mean_x).powi(2) / self.spread
    }
}

/// The fitted line, and how far levels lie from it.
#[derive(Clone, Copy, Debug)]
pub struct Fit {
    line: Line,
    /// The variance of the levels' true human logits about the line.
    tau2: f64,
    tau2_standard_error: f64,
    /// The t quantile of a 95% interval.
    t: f64,
}

impl Fit {
    /// `None` for too few points, or points that all have the same `x`.
    pub fn new(points: &[Point]) -> Option<Self> {
        let freedom = (points.len() >= MIN_POINTS).then(|| points.len() - 2)?;
        Self::with_quantile(points, t_for(ALPHA, freedom as f64))
    }

    fn with_quantile(points: &[Point], t: f64) -> Option<Self> {
        if points.iter().all(|it| (it.x - points[0].x).abs() < 1e-9) {
            return None;
        }
        let (tau2, tau2_standard_error) = between_level_variance(points);
        Some(Self { line: Line::through(points, tau2), tau2, tau2_standard_error, t })
    }

    pub fn intercept(&self) -> f64 {
        self.line.at(0.0)
    }

    /// With its 95% interval.
    pub fn slope(&self) -> Interval {
        self.interval(self.line.slope, 1.0 / self.line.spread)
    }

    /// How far a level's true logit lies from the line, as a standard deviation.
    pub fn tau(&self) -> f64 {
        self.tau2.sqrt()
    }

    /// The human pass rate of a level whose bot logit is exactly `x`, with its 95% interval.
    pub fn predict(&self, x: f64) -> Interval {
        self.logit_at(x, 0.0).as_rates()
    }

    /// The human pass rate of a level that the bots passed this often, with its 95% interval.
    ///
    /// The estimate is that of [`Self::predict`], and the interval is wider by two terms. One is
    /// the sampling error of the bots' rate. The other is one standard error of tau²: with few
    /// human attempts, sampling error hides the real scatter, and tau² often comes out as zero.
    pub fn predict_from_counts(&self, bot_passed: u64, bot_attempts: u64) -> Interval {
        let (x, x_variance) = logit(bot_passed, bot_attempts);
        let added_variance = self.line.slope.powi(2) * x_variance + self.tau2_standard_error;
        self.logit_at(x, added_variance).as_rates()
    }

    fn logit_at(&self, x: f64, added_variance: f64) -> Interval {
        let variance = self.line.variance_at(x) + self.tau2 + added_variance;
        self.interval(self.line.at(x), variance)
    }

    fn interval(&self, estimate: f64, variance: f64) -> Interval {
        let half_width = self.t * variance.sqrt();
        Interval { estimate, low: estimate - half_width, high: estimate + half_width }
    }
}

/// The DerSimonian-Laird estimate of tau²: how much more the points scatter about a line than their
/// sampling error explains. Also returns the standard error that the estimate has when tau² is zero.
fn between_level_variance(points: &[Point]) -> (f64, f64) {
    let line = Line::through(points, 0.0);
    // Cochran's Q. With sampling error alone, it would be about the degrees of freedom.
    let q: f64 = points.iter().map(|it| (it.y - line.at(it.x)).powi(2) / it.variance).sum();
    let freedom = (points.len() - 2) as f64;
    // How much Q grows with each unit of tau²: sum(w) - trace((X'WX)⁻¹ X'W²X).
    let trace: f64 = points.iter().map(|it| line.variance_at(it.x) / it.variance.powi(2)).sum();
    let growth = line.weight - trace;
    if growth <= 0.0 {
        return (0.0, 0.0);
    }
    // Q then has a chi-squared distribution, whose variance is twice its degrees of freedom.
    (((q - freedom) / growth).max(0.0), (2.0 * freedom).sqrt() / growth)
}

/// How well each level is predicted by a fit to all the others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HeldOut {
    pub levels: usize,
    /// The levels whose observed rate lies inside the predicted interval.
    pub inside: usize,
    /// The median distance from the predicted rate to the observed one, as a fraction. The observed
    /// rate includes the half pass and half failure that [`logit`] adds.
    pub median_error: f64,
}

/// Leaves out each point in turn, and predicts it from the rest. `None` if the rest are too few.
pub fn leave_one_out(points: &[Point]) -> Option<HeldOut> {
    let freedom = (points.len() > MIN_POINTS).then(|| points.len() - 3)?;
    let t = t_for(ALPHA, freedom as f64);
    let (mut inside, mut errors) = (0, Vec::new());
    for (index, point) in points.iter().enumerate() {
        let others = [&points[..index], &points[index + 1..]].concat();
        if let Some(fit) = Fit::with_quantile(&others, t) {
            let logit = fit.logit_at(point.x, point.variance);
            inside += usize::from((logit.low..=logit.high).contains(&point.y));
            errors.push((expit(logit.estimate) - expit(point.y)).abs());
        }
    }
    (!errors.is_empty()).then(|| HeldOut {
        levels: errors.len(),
        inside,
        median_error: quantile::median(errors),
    })
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};
    use rand_distr::{Binomial, StandardNormal};

    use super::*;

    fn point(x: f64, (passed, attempts): (u64, u64)) -> Point {
        let (y, variance) = logit(passed, attempts);
        Point { x, y, variance }
    }

    #[test]
    fn equal_weights_give_ordinary_least_squares() {
        let at = |x, y| Point { x, y, variance: 0.1 };
        let fit = Fit::new(&[at(-1.0, -1.0), at(0.0, 1.0), at(1.0, 0.0), at(2.0, 2.0)]).unwrap();
        // The residuals' squares sum to 1.8 on 2 degrees of freedom, of which 0.1 is sampling.
        assert!((fit.slope().estimate - 0.8).abs() < 1e-12);
        assert!((fit.intercept() - 0.1).abs() < 1e-12);
        assert!((fit.tau().powi(2) - 0.8).abs() < 1e-12);
        let reach = 4.302_652_73 * (0.9_f64 / 4.0 + 0.8).sqrt();
        assert!((fit.predict(0.5).high - expit(0.5 + reach)).abs() < 1e-8);
    }

    #[test]
    fn a_line_needs_three_levels_that_differ() {
        let points =
            [point(0.0, (1, 9)), point(0.0, (5, 9)), point(0.0, (8, 9)), point(1.0, (9, 9))];
        assert!(Fit::new(&points[2..]).is_none());
        assert!(Fit::new(&points[..3]).is_none());
        assert_eq!(leave_one_out(&points[1..]), None);
        assert_eq!(leave_one_out(&points).unwrap().levels, 3);
    }

    /// One row of the table of coverage in docs/difficulty.md.
    #[derive(Clone, Copy, Debug)]
    struct Study {
        bot_attempts: u64,
        human_attempts: u64,
        /// The bots' attempts at a level that the panel never played.
        new_bot_attempts: u64,
        true_tau: f64,
    }

    /// The share of new levels whose true human rate lies inside the interval of `predict`, and
    /// inside that of `predict_from_counts`.
    fn coverage(study: Study, levels: usize) -> [f64; 2] {
        const GAMES: usize = 1000;
        const NEW_LEVELS: usize = 5;
        let mut random = Xoshiro256PlusPlus::seed_from_u64(levels as u64);
        // Gives the bots' passes, the humans' passes and the true human rate.
        let mut play_level = |bot_attempts: u64| {
            let [difficulty, own]: [f64; 2] = [(); 2].map(|()| random.sample(StandardNormal));
            let bot_logit = 1.2 * difficulty;
            let human_rate = expit(-0.4 + 0.9 * bot_logit + study.true_tau * own);
            let mut passes = |attempts, rate| random.sample(Binomial::new(attempts, rate).unwrap());
            let bot_passes = passes(bot_attempts, expit(bot_logit));
            (bot_passes, passes(study.human_attempts, human_rate), human_rate)
        };
        let mut inside = [0; 2];
        for _ in 0..GAMES {
            let panel = (0..levels).map(|_| play_level(study.bot_attempts));
            let points = panel.map(|(bot, human, _)| {
                point(logit(bot, study.bot_attempts).0, (human, study.human_attempts))
            });
            let fit = Fit::new(&points.collect::<Vec<_>>()).unwrap();
            for _ in 0..NEW_LEVELS {
                let attempts = study.new_bot_attempts;
                let (passed, _, truth) = play_level(attempts);
                let textbook = fit.predict(logit(passed, attempts).0);
                let intervals = [textbook, fit.predict_from_counts(passed, attempts)];
                for (count, rate) in inside.iter_mut().zip(intervals) {
                    *count += usize::from((rate.low..=rate.high).contains(&truth));
                }
            }
        }
        inside.map(|count| count as f64 / (GAMES * NEW_LEVELS) as f64)
    }

    #[test]
    fn intervals_hold_the_true_rate() {
        for (bot_attempts, human_attempts, new_bot_attempts, true_tau, least) in [
            (500, 200, 500, 0.5, 0.93),
            (60, 30, 60, 0.5, 0.93),
            (60, 30, 60, 0.15, 0.93),
            (500, 200, 10, 0.5, 0.93),
            (20, 10, 20, 0.5, 0.88),
        ] {
            let study = Study { bot_attempts, human_attempts, new_bot_attempts, true_tau };
            for levels in [6, 10, 20, 30] {
                let [textbook, judged] = coverage(study, levels).map(|share| share * 100.0);
                println!("{study:?}, {levels} levels: interval {judged:.1}%, ci {textbook:.1}%");
                assert!(judged >= least * 100.0 && judged > textbook);
            }
        }
    }

    #[test]
    fn with_plenty_of_attempts_the_two_intervals_agree() {
        let at = |x, y| Point { x, y, variance: 1e-6 };
        let fit = Fit::new(&[at(-1.0, -1.0), at(0.0, 1.0), at(1.0, 0.0), at(2.0, 2.0)]).unwrap();
        let judged = fit.predict_from_counts(500_000, 1_000_000);
        assert!((judged.low - fit.predict(0.0).low).abs() < 1e-4);
    }
}
