//! The difference between two sets of runs, on a scale where higher is worse.
//!
//! With one run a side, only the frames can be resampled. With more, the run is the unit, in a
//! random-effects model: all runs share one deviation, and a run with a burst of slow frames has
//! an error of its own besides, so it counts for less.

mod outliers;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use statrs::distribution::{ContinuousCDF, FisherSnedecor};

use super::reading::Reading;
use super::{mean, quantile, t_for, z_for};

/// One side of a 95% interval.
pub const ALPHA: f64 = 0.025;
/// With several runs a side, an unchanged build is far from failing, so the interval's 5% is split
/// unevenly: this much below, and the rest above. More slowdowns fail, and fewer pass as the same.
const AMPLE_ALPHA: f64 = 0.035;
pub const Z95: f64 = 1.959_963_984_540_054;
const ROUNDS: usize = 1000;
const SEED: u64 = 42;
/// Two or three runs leave the deviation so unsure that no change could be shown, so the prior
/// tops them up to this many degrees of freedom.
pub const MIN_FREEDOM: f64 = 4.0;
/// A burst only ever adds, so its error is a bias, and is counted at more than its variance.
const BURST_WEIGHT: f64 = 1.5;
/// One burst is too little to tell how clustered a run is, so its reach is taken further out.
const BURST_REACH: f64 = 1.65;

const JOB_EFFECT_ALPHA: f64 = 0.02;

/// A run, and the job that made it. A job's runs share a machine.
#[derive(Clone, Debug)]
pub struct Observation {
    pub reading: Reading,
    pub job: u64,
}

#[derive(Clone, Debug)]
pub struct Comparison {
    pub base: Side,
    pub new: Side,
    /// Between runs of one build.
    pub deviation: f64,
    /// What the runs themselves say of `deviation`. Zero when it could not be measured.
    pub freedom: f64,
    /// What a machine adds to all of a job's runs, as a variance of the difference.
    job_variance: f64,
}

#[derive(Clone, Debug)]
pub struct Side {
    pub level: f64,
    /// The values of runs so far from the rest that they were left out.
    pub outliers: Vec<f64>,
    runs: Vec<Observation>,
    /// The reading of a calm run. What a scripted scene does in every run is no noise.
    calm: Reading,
    /// Each run's own variance.
    bursts: Vec<f64>,
    /// From 0 to 1.
    trust: Vec<f64>,
}

impl Comparison {
    /// Neither side is empty. `earlier` holds runs of an earlier level, which tell only of the
    /// noise. `prior` is the deviation that is assumed while there are few runs.
    pub fn new(
        base: &[Observation],
        new: &[Observation],
        earlier: &[Observation],
        prior: f64,
    ) -> Self {
        let known = if base.len() < 3 && earlier.len() >= 3 { earlier } else { base };
        let calm = calm_reading(known);
        let side = |runs: &[Observation]| {
            Side::new(runs, if runs.len() >= 3 { calm_reading(runs) } else { calm }, prior)
        };
        let mut sides = [side(base), side(new), side(earlier)];
        let sampling = quantile::median(
            base.iter()
                .map(|run| ((run.reading.value - run.reading.independent(-Z95)) / Z95).powi(2)),
        );
        // Restricted maximum likelihood by fixed-point steps, from equal weights.
        let (mut variance, mut freedom) = (f64::INFINITY, 0.0);
        for _ in 0..12 {
            let fits = sides.each_mut().map(|side| side.fit(variance));
            let squares: f64 = fits.iter().map(|fit| fit.0).sum();
            freedom = fits.iter().map(|fit| fit.1).sum();
            variance = topped_up(squares, freedom, prior).max(sampling).max(1e-24);
        }
        let [base, new, _] = sides;
        let (job_variance, jobs) = job_effect(&base, &new).unwrap_or((0.0, f64::INFINITY));
        Self { base, new, deviation: variance.sqrt(), freedom: freedom.min(jobs), job_variance }
    }

    /// New minus base.
    pub fn estimate(&self) -> f64 {
        self.new.level - self.base.level
    }

    /// Whether the runs say nothing of the noise between runs.
    pub fn is_lone(&self) -> bool {
        self.freedom < 1e-9
    }

    /// The chance that every new run would be as bad as it is from what the baseline's own runs
    /// did now and then: bursts, or a second mode. Zero unless two of them are like the new level.
    pub fn chance_of_relapse(&self) -> f64 {
        let (base, new, margin) = (&self.base, &self.new, self.estimate() / 3.0);
        let all_burst =
            new.runs.iter().all(|run| burst_reach(&run.reading, &base.calm, Z95) > margin);
        let kept = base
            .runs
            .iter()
            .filter(|run| all_burst && run.reading.value >= new.level - 2.0 * margin);
        let alike = kept.count()
            + base.outliers.iter().filter(|&run| (run - new.level).abs() <= margin).count();
        let share = (alike + 1) as f64 / (base.runs.len() + base.outliers.len() + 2) as f64;
        if alike < 2 { 0.0 } else { share.powf(new.runs.len() as f64) }
    }

    /// The 95% interval of [`Self::estimate`].
    pub fn interval(&self) -> (f64, f64) {
        if !self.is_lone() {
            let is_ample = self.base.runs.len() >= 5 && self.new.runs.len() >= 3;
            let below = if is_ample { AMPLE_ALPHA } else { ALPHA };
            return (self.bounds(below).0, self.bounds(2.0 * ALPHA - below).1);
        }
        let (base, new) = (&self.base.runs[0].reading, &self.new.runs[0].reading);
        let mut random = Xoshiro256PlusPlus::seed_from_u64(SEED);
        let mut draw = |reading: &Reading| reading.clustered(random.sample(StandardNormal));
        let mut rounds: Vec<f64> = (0..ROUNDS).map(|_| draw(new) - draw(base)).collect();
        let low = quantile::select(&mut rounds, ALPHA).min(self.estimate());
        (low, quantile::select(&mut rounds, 1.0 - ALPHA).max(self.estimate()))
    }

    /// Bounds that each miss with the chance `alpha`, which may be far out of a bootstrap's reach.
    /// Errors that are not symmetric are added as in Zou and Donner's MOVER (2008).
    pub fn bounds(&self, alpha: f64) -> (f64, f64) {
        let z = z_for(alpha);
        let (base, new) = (&self.base, &self.new);
        let (down, up) = if self.is_lone() {
            let reach = |side: &Side, z| side.variance(|run| run.clustered(z) - run.value);
            (reach(new, -z) + reach(base, z), reach(new, z) + reach(base, -z))
        } else {
            let spread = base.variance(|_| self.deviation) + new.variance(|_| self.deviation);
            let t = t_for(alpha, self.freedom.max(MIN_FREEDOM));
            let runs = t * t * (spread + self.job_variance);
            let reach = |side: &Side, z| side.variance(|run| run.independent(z) - run.value);
            let burst = |side: &Side| side.variance(|run| burst_reach(run, &side.calm, z));
            (
                runs.max(reach(new, -z) + reach(base, z)) + burst(new),
                runs.max(reach(new, z) + reach(base, -z)) + burst(base),
            )
        };
        (self.estimate() - down.sqrt(), self.estimate() + up.sqrt())
    }
}

impl Side {
    fn new(runs: &[Observation], calm: &Reading, prior: f64) -> Self {
        let (runs, outliers) = outliers::split(runs, prior);
        let burst =
            |run: &Observation| BURST_WEIGHT * (burst_reach(&run.reading, calm, Z95) / Z95).powi(2);
        let bursts = runs.iter().map(burst).collect();
        Self { level: 0.0, outliers, runs, calm: calm.clone(), bursts, trust: Vec::new() }
    }

    /// Sets the level for a `variance` between runs. Returns the squares and their degrees of freedom.
    fn fit(&mut self, variance: f64) -> (f64, f64) {
        let Some(first) = self.runs.first().map(|run| run.reading.value) else {
            return (0.0, 0.0);
        };
        self.trust =
            self.bursts.iter().map(|burst| (1.0 / (1.0 + burst / variance)).max(1e-12)).collect();
        let total: f64 = self.trust.iter().sum();
        let runs =
            || self.trust.iter().zip(&self.runs).map(|(trust, run)| (trust, run.reading.value));
        // From the first value, so that equal runs give exactly that value.
        let level =
            first + runs().map(|(trust, value)| trust * (value - first)).sum::<f64>() / total;
        let squares = runs().map(|(trust, value)| (trust * (value - level)).powi(2)).sum();
        let freedom = runs().map(|(trust, _)| trust * (1.0 - trust / total)).sum();
        self.level = level;
        (squares, if self.runs.len() > 1 { f64::max(freedom, 1e-6) } else { 0.0 })
    }

    /// The variance of the level, were each run off by its `error`.
    fn variance(&self, error: impl Fn(&Reading) -> f64) -> f64 {
        let total: f64 = self.trust.iter().sum();
        let runs = self.trust.iter().zip(&self.runs);
        runs.map(|(trust, run)| (trust / total * error(&run.reading)).powi(2)).sum()
    }

    /// The values of each job's runs, but for those that a burst has moved.
    fn jobs(&self) -> Vec<Vec<f64>> {
        let trusted = self.runs.iter().zip(&self.trust).filter(|(_, trust)| **trust > 0.5);
        let runs: Vec<(u64, f64)> = trusted.map(|(run, _)| (run.job, run.reading.value)).collect();
        let jobs = runs.chunk_by(|a, b| a.0 == b.0);
        jobs.map(|job| job.iter().map(|run| run.1).collect()).collect()
    }
}

fn topped_up(squares: f64, freedom: f64, prior: f64) -> f64 {
    let assumed = (MIN_FREEDOM - freedom).max(0.0);
    (squares + assumed * prior * prior) / (freedom + assumed)
}

fn downward(run: &Reading, z: f64) -> f64 {
    run.value - run.clustered(-z)
}

/// One of the least uncertain runs.
fn calm_reading(runs: &[Observation]) -> &Reading {
    let mut readings: Vec<&Reading> = runs.iter().map(|run| &run.reading).collect();
    readings.sort_by(|a, b| downward(a, Z95).total_cmp(&downward(b, Z95)));
    readings[readings.len() / 8]
}

/// How far clustered slow frames may have pushed `run` up, beyond what a calm run shows.
fn burst_reach(run: &Reading, calm: &Reading, z: f64) -> f64 {
    // A scripted phase that got slower is deeper than the calm run's, but no more clustered.
    let is_as_clustered = run.effective * 1.5 >= calm.effective;
    let usual = downward(calm, z * BURST_REACH) * if is_as_clustered { 2.0 } else { 1.0 };
    let usual = usual.max(run.value - run.independent(-z));
    (downward(run, z * BURST_REACH).powi(2) - usual.powi(2)).max(0.0).sqrt()
}

/// Five runs on one slow machine are not five pieces of evidence. If the baseline's jobs differ
/// by more than their runs explain, this gives the variance that adds, and its degrees of freedom.
fn job_effect(base: &Side, new: &Side) -> Option<(f64, f64)> {
    let (jobs, new_jobs) = (base.jobs(), new.jobs());
    let squares = |values: &Vec<f64>| {
        let middle = mean(values);
        values.iter().map(|value| (value - middle).powi(2)).sum::<f64>()
    };
    let size = |jobs: &[Vec<f64>]| jobs.iter().map(Vec::len).sum::<usize>() as f64;
    let (count, runs, new_runs) = (jobs.len() as f64, size(&jobs), size(&new_jobs));
    let freedom = runs - count + new_runs - new_jobs.len() as f64;
    if count < 2.0 || new_jobs.is_empty() || freedom < 2.0 {
        return None;
    }
    let within = jobs.iter().chain(&new_jobs).map(squares).sum::<f64>() / freedom;
    let between = squares(&jobs.iter().map(|job| mean(job)).collect()) / (count - 1.0);
    let explained = within * jobs.iter().map(|job| 1.0 / job.len() as f64).sum::<f64>() / count;
    let chance = FisherSnedecor::new(count - 1.0, freedom)
        .ok()?
        .sf((between / explained.max(1e-24)).min(1e12));
    let unshared = 1.0 / count - 1.0 / runs + 1.0 / new_jobs.len() as f64 - 1.0 / new_runs;
    (chance < JOB_EFFECT_ALPHA && between > explained)
        .then_some(((between - explained) * unshared, count - 1.0))
}
