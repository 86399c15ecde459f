//! The gate's error rates on generated runs, through the same [`judge`] that `ci` calls.
//!
//! For the table in docs/performance.md:
//! `PLAYCAL_TRIALS=5000 cargo test --release --lib perf::tests::rates -- --nocapture`

use std::sync::LazyLock;

use super::super::{Evidence, judge};
use super::{recorded, run, settings};
use crate::input::samples::{FRAME_MS, Run};
use crate::stats::noise_model::{Noise, PROFILES, Profile};

fn from_environment(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |number| number.parse().unwrap())
}

static TRIALS: LazyLock<usize> = LazyLock::new(|| from_environment("PLAYCAL_TRIALS", 20));
static SEED: LazyLock<u64> = LazyLock::new(|| from_environment("PLAYCAL_SEED", 1) as u64);

/// One row of the table.
#[derive(Clone, Copy, Debug)]
struct Experiment {
    /// Baseline runs, and new runs.
    runs: [usize; 2],
    /// What the change multiplies every frame by.
    factor: f64,
    /// The first is the frame time. All have independent noise.
    metrics: usize,
    trials: usize,
}

impl Experiment {
    fn new(runs: [usize; 2], factor: f64) -> Self {
        Self { runs, factor, metrics: 1, trials: *TRIALS }
    }

    /// For each profile, the percent of reports that fail.
    fn percent_red(self) -> [f64; 6] {
        let rates = PROFILES.map(|profile| {
            let mut noise = Noise::new(*SEED);
            let red = (0..self.trials).filter(|_| self.is_red(&mut noise, profile)).count();
            100.0 * red as f64 / self.trials as f64
        });
        let cells = PROFILES.iter().zip(rates).map(|(it, rate)| format!("{} {rate:.1}%", it.name));
        println!("{self:?}: {}", cells.collect::<Vec<String>>().join(", "));
        rates
    }

    fn mean_percent_red(self) -> f64 {
        self.percent_red().iter().sum::<f64>() / PROFILES.len() as f64
    }

    fn is_red(self, noise: &mut Noise, profile: Profile) -> bool {
        // Each baseline run is a job of its own. The new runs are one job, on one machine.
        let new_machine = noise.machine(profile);
        let machines: Vec<f64> = (0..self.runs[0]).map(|_| noise.machine(profile)).collect();
        let mut make_run = |factor| {
            let mut all = run(FRAME_MS, noise.run(profile, factor));
            for index in 1..self.metrics {
                all.metrics.extend(run(&format!("m{index}"), noise.run(profile, factor)).metrics);
            }
            all
        };
        let past = recorded(machines.into_iter().map(&mut make_run));
        let new: Vec<Run> =
            (0..self.runs[1]).map(|_| make_run(self.factor * new_machine)).collect();
        !judge(
            &settings(""),
            Evidence::History { past: &past, new: &new, sources: &[], is_proposed: true },
        )
        .ok
    }
}

/// The rows that no test bounds are measured only for the table.
fn is_full_table() -> bool {
    *TRIALS >= 1000
}

#[test]
fn unchanged_builds_are_seldom_slower() {
    let false_alarms = |runs| Experiment::new(runs, 1.0).mean_percent_red();
    assert!(false_alarms([10, 1]) <= 1.0);
    assert!(false_alarms([1, 1]) <= 3.0);
    if is_full_table() {
        assert!(false_alarms([3, 1]) <= 3.0);
        assert!(false_alarms([10, 5]) <= 1.0);
    }
}

#[test]
fn a_quarter_slower_is_caught() {
    let caught = Experiment::new([10, 5], 1.25).percent_red();
    assert!(
        caught.iter().zip([97.0, 70.0, 85.0, 45.0, 65.0, 15.0]).all(|(&rate, least)| rate >= least),
        "{caught:?}"
    );
    if is_full_table() {
        for runs in [[1, 1], [3, 1], [10, 1]] {
            Experiment::new(runs, 1.25).percent_red();
        }
    }
}

#[test]
fn reports_of_200_unchanged_metrics_are_seldom_red() {
    let (trials, designs): (usize, &[[usize; 2]]) = match is_full_table() {
        true => (*TRIALS / 20, &[[1, 1], [3, 1], [10, 1]]),
        false => (1, &[[1, 1]]),
    };
    for &runs in designs {
        assert!(Experiment { runs, factor: 1.0, metrics: 200, trials }.mean_percent_red() <= 2.0);
    }
}
