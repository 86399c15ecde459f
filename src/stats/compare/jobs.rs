//! The noise between CI jobs, as opposed to the noise between the runs of one job.
//!
//! The runs of one job share a machine, so five runs on a slow machine are not five independent
//! pieces of evidence. This is a one-way analysis of variance with the job as a random effect.

use statrs::distribution::{ContinuousCDF, FisherSnedecor};

use crate::stats::{mean, sum_of_squares};

/// Jobs are taken to differ only if the F test finds that at this level.
const ALPHA: f64 = 0.02;

#[derive(Clone, Copy, Debug)]
pub struct JobEffect {
    /// What the machines add to the variance of new minus base.
    pub variance: f64,
    /// The degrees of freedom of that variance.
    pub freedom: f64,
}

/// Each job is given as the values of its runs. `None` unless the baseline's jobs differ by more
/// than the scatter of their runs explains.
pub fn effect(base_jobs: &[Vec<f64>], new_jobs: &[Vec<f64>]) -> Option<JobEffect> {
    let runs_in = |jobs: &[Vec<f64>]| jobs.iter().map(Vec::len).sum::<usize>() as f64;
    let (jobs, runs, new_runs) = (base_jobs.len() as f64, runs_in(base_jobs), runs_in(new_jobs));
    let freedom_within = runs - jobs + new_runs - new_jobs.len() as f64;
    if jobs < 2.0 || new_jobs.is_empty() || freedom_within < 2.0 {
        return None;
    }
    let squares_within: f64 = base_jobs.iter().chain(new_jobs).map(|job| sum_of_squares(job)).sum();
    let within = squares_within / freedom_within;
    let means: Vec<f64> = base_jobs.iter().map(|job| mean(job)).collect();
    let between = sum_of_squares(&means) / (jobs - 1.0);
    let explained = within * base_jobs.iter().map(|job| 1.0 / job.len() as f64).sum::<f64>() / jobs;
    let f_ratio = (between / explained.max(1e-24)).min(1e12);
    let chance = FisherSnedecor::new(jobs - 1.0, freedom_within).ok()?.sf(f_ratio);
    // The caller divides all variance by the number of runs. But the runs of a job share a machine,
    // so the machines' part shrinks only with the number of jobs. This adds the difference.
    let uncounted = 1.0 / jobs - 1.0 / runs + 1.0 / new_jobs.len() as f64 - 1.0 / new_runs;
    (chance < ALPHA && between > explained)
        .then_some(JobEffect { variance: (between - explained) * uncounted, freedom: jobs - 1.0 })
}
