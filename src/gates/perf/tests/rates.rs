//! Error rates on the noise model. For the table in docs/performance.md:
//! `PLAYCAL_TRIALS=4000 cargo test --lib perf::tests::rates -- --nocapture`

use std::sync::LazyLock;

use super::super::Verdict;
use super::super::hitches::Limit;
use super::super::measured::{Measured, Samples};
use super::super::settings::Rule;
use super::super::verdict::{Family, Trial};
use super::{recorded, settings};
use crate::history::Recorded;
use crate::input::samples::Run;
use crate::stats::noise_model::{Noise, PROFILES, Profile};
use crate::stats::reading::Reading;

fn from_environment(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |number| number.parse().unwrap())
}

static TRIALS: LazyLock<usize> = LazyLock::new(|| from_environment("PLAYCAL_TRIALS", 200));
static SEED: LazyLock<u64> = LazyLock::new(|| from_environment("PLAYCAL_SEED", 1) as u64);

/// Making runs is the slow part, so trials draw them from a pool.
static POOLS: LazyLock<[Pool; 4]> = LazyLock::new(|| {
    let mut noise = Noise::new(*SEED);
    PROFILES.map(|profile| Pool::new(&mut noise, profile))
});

/// The readings of a run's p95 and of its hitch rate.
type Readings = [Reading; 2];

struct Pool {
    name: &'static str,
    unchanged: Vec<Readings>,
    slowed: Vec<Readings>,
    rules: [Rule; 2],
    records: Vec<Recorded>,
}

impl Pool {
    fn new(noise: &mut Noise, profile: Profile) -> Self {
        let earlier: Vec<Vec<f64>> = (0..5).map(|_| noise.run(profile, 1.0)).collect();
        let limit = Limit::new(None, earlier.iter().map(Vec::as_slice));
        let mut read = |factor: f64| {
            let frames = noise.run(profile, factor);
            let p95 = Reading::quantile(&frames, 0.95);
            let hitches = limit.reading(&frames, p95.median.unwrap());
            [p95, hitches]
        };
        let settings = settings("");
        Self {
            name: profile.name,
            unchanged: (0..*TRIALS).map(|_| read(1.0)).collect(),
            slowed: (0..*TRIALS / 2).map(|_| read(1.25)).collect(),
            rules: [settings.rule("frame_ms", [].iter()), settings.hitch_rule(limit.ms)],
            records: recorded(vec![Run::default(); 10]),
        }
    }

    /// Draws different runs for the two sides, and measures the first `metrics` of their readings.
    fn draw(
        &self,
        noise: &mut Noise,
        [base, new]: [usize; 2],
        from: &[Readings],
        metrics: usize,
    ) -> Vec<Measured<'_>> {
        let mut drawn: Vec<&Readings> = Vec::new();
        while drawn.len() < base + new {
            let pool = if drawn.len() < base { &self.unchanged } else { from };
            let run = &pool[(noise.uniform() * pool.len() as f64) as usize];
            if !drawn.iter().any(|other| std::ptr::eq(*other, run)) {
                drawn.push(run);
            }
        }
        let measure = |metric: usize| {
            let side = |runs: &[&Readings]| runs.iter().map(|run| run[metric].clone()).collect();
            let samples =
                Samples { records: self.records[..base].iter().collect(), ..Samples::default() };
            Measured::from_readings(
                "",
                self.rules[metric].clone(),
                samples,
                [side(&drawn[..base]), side(&drawn[base..])],
            )
        };
        (0..metrics).map(measure).collect()
    }

    /// The percent of trials in which the p95 is slower or, with `hitches`, either metric is.
    fn percent_slower(&self, runs: [usize; 2], from: &[Readings], hitches: bool) -> f64 {
        let mut noise = Noise::new(*SEED);
        let trials = (0..*TRIALS)
            .filter(|_| self.is_red(&self.draw(&mut noise, runs, from, 1 + usize::from(hitches))));
        100.0 * trials.count() as f64 / *TRIALS as f64
    }

    fn is_red(&self, report: &[Measured]) -> bool {
        let percentiles = report.iter().filter(|metric| !metric.is_hitch_rate());
        let family = Family::new(percentiles.filter_map(|metric| metric.difference.as_ref()), 1);
        report.iter().any(|metric| {
            let rule = &self.rules[usize::from(metric.is_hitch_rate())];
            let difference = metric.difference.as_ref().unwrap();
            Trial { rule, difference, family }.decide().verdict() == Verdict::Slower
        })
    }
}

fn row(title: &str, rate: impl Fn(&Pool) -> f64) -> [f64; 4] {
    let rates = POOLS.each_ref().map(rate);
    let cells = POOLS.iter().zip(rates).map(|(pool, rate)| format!("{} {rate:.1}%", pool.name));
    println!("{title}: {}", cells.collect::<Vec<String>>().join(", "));
    rates
}

fn false_alarms(runs: [usize; 2]) -> f64 {
    let rates = row(&format!("unchanged, {runs:?}"), |pool| {
        pool.percent_slower(runs, &pool.unchanged, true)
    });
    rates.iter().sum::<f64>() / 4.0
}

fn catches(runs: [usize; 2]) -> [f64; 4] {
    row(&format!("+25%, {runs:?}"), |pool| pool.percent_slower(runs, &pool.slowed, false))
}

/// The rows that no test bounds are measured only for the table.
fn is_full_table() -> bool {
    *TRIALS >= 1000
}

#[test]
fn unchanged_builds_are_seldom_slower() {
    assert!(false_alarms([10, 1]) <= 1.0);
    assert!(false_alarms([1, 1]) <= 3.0);
    if is_full_table() {
        assert!(false_alarms([3, 1]) <= 3.0);
        assert!(false_alarms([10, 5]) <= 1.0);
    }
}

#[test]
fn a_quarter_slower_is_caught() {
    let caught = catches([10, 5]);
    assert!(
        caught.iter().zip([97.0, 70.0, 85.0, 45.0]).all(|(&rate, least)| rate >= least),
        "{caught:?}"
    );
    if is_full_table() {
        for runs in [[1, 1], [3, 1], [10, 1]] {
            catches(runs);
        }
    }
}

#[test]
fn reports_of_200_unchanged_metrics_are_seldom_red() {
    let reports = if is_full_table() { *TRIALS / 10 } else { 4 };
    let designs: &[[usize; 2]] =
        if is_full_table() { &[[1, 1], [3, 1], [10, 1], [10, 5]] } else { &[[10, 1]] };
    for &runs in designs {
        let rates = row(&format!("200 unchanged metrics, {runs:?}"), |pool| {
            let mut noise = Noise::new(*SEED);
            let mut report = || -> Vec<Measured> {
                (0..200).flat_map(|_| pool.draw(&mut noise, runs, &pool.unchanged, 1)).collect()
            };
            100.0 * (0..reports).filter(|_| pool.is_red(&report())).count() as f64 / reports as f64
        });
        assert!(rates.iter().sum::<f64>() / 4.0 <= 2.0, "{rates:?}");
    }
}
