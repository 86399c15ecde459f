//! The difference between two sets of runs, with its confidence interval. Start at
//! [`Comparison::new`]. All values are on a [scale](super::scale) where higher is worse.
//!
//! With one run a side, the only evidence about noise is in the frames, so the interval is a
//! bootstrap of them. With more runs, each run is one observation in a t interval. All runs share
//! one standard deviation. A run with a [burst](bursts) of slow frames has a further error of its
//! own, and the runs of one [job](jobs) share the error of their machine. Runs at another
//! [speed](speeds) than most are set apart, and the caller decides what they mean.

mod bursts;
mod jobs;
mod run_set;
mod speeds;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
pub use run_set::{RunSet, SpeedGroup};

use super::estimate::Estimate;
use super::{ALPHA, Z95, quantile, t_for, z_for};

/// With several runs a side, an unchanged build is far from failing. So the interval's 5% is split
/// unevenly: this much below it, and the rest above. More real slowdowns then fail, and fewer
/// pass as unchanged.
const LOWER_ALPHA_WITH_MANY_RUNS: f64 = 0.035;
const BOOTSTRAP_ROUNDS: usize = 1000;
const BOOTSTRAP_SEED: u64 = 42;
/// With only two or three runs, a t interval is so wide that it would hide any change. So the
/// assumed deviation is counted as further runs, up to this many degrees of freedom.
pub const MIN_FREEDOM: f64 = 4.0;
const FITTING_ROUNDS: usize = 12;

/// One run's figure, and the job that made the run. A job's runs share a machine.
#[derive(Clone, Debug)]
pub struct Observation {
    pub estimate: Estimate,
    pub job: u64,
}

#[derive(Clone, Debug)]
pub struct Comparison {
    pub base: RunSet,
    pub new: RunSet,
    /// The other speeds that recurred before the baseline's last step, moved by that step. A step
    /// in the game does not change which kinds of machine there are.
    pub earlier_speeds: Vec<SpeedGroup>,
    /// The standard deviation between runs of one build.
    pub deviation: f64,
    /// The degrees of freedom of `deviation`, without the prior. Zero with one run a side.
    pub freedom: f64,
    /// What differences between machines add to the variance of new minus base.
    job_variance: f64,
}

impl Comparison {
    /// `base` and `new` are not empty. `earlier` holds runs from before the baseline's last step:
    /// their level is out of date, but their scatter still shows the noise. `prior` is the
    /// standard deviation that is assumed while there are few runs.
    pub fn new(
        base: &[Observation],
        new: &[Observation],
        earlier: &[Observation],
        prior: f64,
    ) -> Self {
        // Bursts are measured against a calm run, and it takes three runs to pick one. A set with
        // fewer uses a calm run of the baseline, or else of the earlier runs.
        let lender = if base.len() < 3 && earlier.len() >= 3 { earlier } else { base };
        let known_noise = speeds::noise_within_job(new);
        let mut sets = [base, new, earlier].map(|runs| {
            let calm = bursts::calm_run(if runs.len() >= 3 { runs } else { lender });
            RunSet::new(runs, calm, prior, known_noise)
        });
        let sampling_variance = quantile::median(
            base.iter()
                .map(|run| ((run.estimate.value - run.estimate.independent(-Z95)) / Z95).powi(2)),
        );
        // The weights depend on the variance, and the variance on the weights. So start from equal
        // weights and alternate (restricted maximum likelihood by fixed-point steps).
        let (mut variance, mut freedom) = (f64::INFINITY, 0.0);
        for _ in 0..FITTING_ROUNDS {
            let scatters = sets.each_mut().map(|set| set.fit(variance));
            let squares: f64 = scatters.iter().map(|scatter| scatter.squares).sum();
            freedom = scatters.iter().map(|scatter| scatter.freedom).sum();
            variance =
                variance_with_prior(squares, freedom, prior).max(sampling_variance).max(1e-24);
        }
        let [base, new, earlier] = sets;
        let mut earlier_speeds = earlier.other_speeds;
        earlier_speeds.retain(|group| group.runs.len() > 1);
        let step = base.level - earlier.level;
        for group in &mut earlier_speeds {
            group.level += step;
            group.median_sample = group.median_sample.map(|median| median + step);
        }
        let jobs = jobs::effect(&base.jobs(), &new.jobs());
        Self {
            base,
            new,
            earlier_speeds,
            deviation: variance.sqrt(),
            freedom: jobs.map_or(freedom, |jobs| freedom.min(jobs.freedom)),
            job_variance: jobs.map_or(0.0, |jobs| jobs.variance),
        }
    }

    /// New minus base.
    pub fn change(&self) -> f64 {
        self.new.level - self.base.level
    }

    /// Whether there is one run a side, so that nothing shows the noise between runs.
    pub fn is_one_against_one(&self) -> bool {
        self.freedom < 1e-9
    }

    /// Whether the baseline's jobs differ by more than their runs do, so that more runs in one job
    /// would not narrow the interval much.
    pub fn jobs_differ(&self) -> bool {
        self.job_variance > 0.0
    }

    /// How far the new level may be from a `group` of baseline runs by noise alone. The chance
    /// that it is further, in one direction, is `alpha`.
    pub fn noise_margin(&self, group: &SpeedGroup, alpha: f64) -> f64 {
        let of_group = self.deviation.powi(2) / group.runs.len() as f64;
        let variance = of_group + self.new.variance(|_| self.deviation) + self.job_variance;
        t_for(alpha, self.freedom.max(MIN_FREEDOM)) * variance.sqrt()
    }

    /// The 95% interval of [`Self::change`].
    pub fn interval(&self) -> (f64, f64) {
        if self.is_one_against_one() {
            return self.bootstrap_interval();
        }
        let has_many_runs = self.base.runs.len() >= 5 && self.new.runs.len() >= 3;
        let below = if has_many_runs { LOWER_ALPHA_WITH_MANY_RUNS } else { ALPHA };
        (self.bounds(below).0, self.bounds(2.0 * ALPHA - below).1)
    }

    fn bootstrap_interval(&self) -> (f64, f64) {
        let (base, new) = (&self.base.runs[0].estimate, &self.new.runs[0].estimate);
        let mut random = Xoshiro256PlusPlus::seed_from_u64(BOOTSTRAP_SEED);
        let mut draw = |run: &Estimate| run.clustered(random.sample(StandardNormal));
        let mut rounds: Vec<f64> = (0..BOOTSTRAP_ROUNDS).map(|_| draw(new) - draw(base)).collect();
        let low = quantile::select(&mut rounds, ALPHA).min(self.change());
        (low, quantile::select(&mut rounds, 1.0 - ALPHA).max(self.change()))
    }

    /// A lower and an upper bound of [`Self::change`], each of which misses with the chance `alpha`.
    ///
    /// `alpha` may be far too small for a bootstrap. The two sides' errors are not symmetric, so
    /// their squared margins are added as in Zou and Donner's MOVER (2008).
    pub fn bounds(&self, alpha: f64) -> (f64, f64) {
        let z = z_for(alpha);
        let (down, up) = if self.is_one_against_one() {
            self.sampling_margins(Estimate::clustered, z)
        } else {
            let spread =
                self.base.variance(|_| self.deviation) + self.new.variance(|_| self.deviation);
            let t = t_for(alpha, self.freedom.max(MIN_FREEDOM));
            let between_runs = t * t * (spread + self.job_variance);
            let (down, up) = self.sampling_margins(Estimate::independent, z);
            let bursts = |set: &RunSet| set.variance(|run| bursts::margin(run, &set.calm, z));
            (between_runs.max(down) + bursts(&self.new), between_runs.max(up) + bursts(&self.base))
        };
        (self.change() - down.sqrt(), self.change() + up.sqrt())
    }

    /// The squared margins, below and above the change, from the sampling of frames alone.
    fn sampling_margins(&self, bound: fn(&Estimate, f64) -> f64, z: f64) -> (f64, f64) {
        let margin = |set: &RunSet, z| set.variance(|run| bound(run, z) - run.value);
        (
            margin(&self.new, -z) + margin(&self.base, z),
            margin(&self.new, z) + margin(&self.base, -z),
        )
    }
}

/// The variance from a sum of `squares`, filled up to [`MIN_FREEDOM`] with the deviation `prior`.
fn variance_with_prior(squares: f64, freedom: f64, prior: f64) -> f64 {
    let assumed = (MIN_FREEDOM - freedom).max(0.0);
    (squares + assumed * prior * prior) / (freedom + assumed)
}
