//! Whole searches on generated histories, with the real judge and runs from the noise model.

use std::collections::HashSet;

use super::search::{Answer, Doubt, Search};
use super::{Builds, Progress};
use crate::error::{Code, Error, Result};
use crate::gates::perf::Settings;
use crate::git::line::Line;
use crate::input::samples::{FRAME_MS, Run, Series, Unit};
use crate::stats::noise_model::{HARSH, Noise, Profile, SHARED};

const COMMITS: usize = 64;

/// A history whose commits are named by their numbers. Commit 0 is the good one.
struct Generated {
    /// What each commit multiplies the frame times by.
    factors: Vec<f64>,
    broken: Vec<usize>,
    unrelated: Vec<usize>,
    /// A commit whose first runs are all multiplied by this, as by a busy spell of the machine.
    misleading: Option<(usize, f64)>,
    /// `None` for runs without noise.
    profile: Option<Profile>,
    noise: Noise,
    machine: f64,
    /// The deviation that each run adds to the machine's speed.
    run_noise: f64,
    runs: Vec<usize>,
    builds: Vec<usize>,
    on_disk: HashSet<String>,
}

impl Generated {
    fn new(factor: impl Fn(usize) -> f64) -> Self {
        Self {
            factors: (0..=COMMITS).map(factor).collect(),
            broken: Vec::new(),
            unrelated: Vec::new(),
            misleading: None,
            profile: None,
            noise: Noise::new(0),
            machine: 0.0,
            run_noise: 0.02,
            runs: Vec::new(),
            builds: Vec::new(),
            on_disk: HashSet::new(),
        }
    }

    fn with_step(culprit: usize, factor: f64) -> Self {
        Self::new(|commit| if commit >= culprit { factor } else { 1.0 })
    }

    /// The culprit, or the range and the reason for it.
    fn search(&mut self) -> std::result::Result<usize, (Vec<usize>, Option<Doubt>)> {
        let config = b"perf: {checks: [{name: a, measure: {run: [bench]}}]}";
        let perf = crate::config::parse(config).unwrap().perf;
        let settings = Settings::new(&perf, &perf.checks[0]);
        let measure = perf.checks[0].measure.as_ref().unwrap();
        let commits: Vec<String> = (1..=COMMITS).map(|commit| commit.to_string()).collect();
        let line = Line { start: "0".to_owned(), commits };
        let ends = ["0", &line.commits[COMMITS - 1]];
        match Search::start(self, ends, &settings, measure, None).unwrap().run(&line).unwrap() {
            Answer::Culprit(index, _) => Ok(index + 1),
            Answer::Range(commits, doubt) => {
                Err((commits.iter().map(|commit| number(commit)).collect(), Some(doubt)))
            }
            Answer::NotSlower => Err((Vec::new(), None)),
        }
    }
}

fn number(commit: &str) -> usize {
    commit.parse().unwrap()
}

impl Builds for Generated {
    fn reaches_check(&mut self, _: &str, commit: &str) -> bool {
        !self.unrelated.contains(&number(commit))
    }

    fn build(&mut self, commit: &str) -> Result<()> {
        assert!(!self.builds.contains(&number(commit)), "{commit} is built twice");
        self.builds.push(number(commit));
        if self.broken.contains(&number(commit)) {
            return Err(Error::new(Code::Command, "it does not compile"));
        }
        self.on_disk.insert(commit.to_owned());
        assert!(self.on_disk.len() <= 4, "{:?}", self.on_disk);
        Ok(())
    }

    fn is_built(&self, commit: &str) -> bool {
        self.on_disk.contains(commit)
    }

    /// The machine's speed drifts by 0.01 a pair.
    fn run(&mut self, commit: &str) -> Result<Run> {
        assert!(self.is_built(commit));
        let commit = number(commit);
        let earlier_runs = self.runs.iter().filter(|&&run| run == commit).count();
        let spell = self.misleading.filter(|&(at, _)| at == commit && earlier_runs < 3);
        let factor = self.factors[commit] * spell.map_or(1.0, |(_, factor)| factor);
        if self.runs.len().is_multiple_of(2) {
            self.machine += 0.01 * self.noise.normal();
        }
        self.runs.push(commit);
        let r = self.machine + self.run_noise * self.noise.normal();
        let values = match self.profile {
            Some(profile) => self.noise.run_at(profile, r, factor),
            None => vec![10.0 * factor; 50],
        };
        let series = Series { values, unit: Unit::Ms, ..Series::default() };
        Ok(Run { metrics: [(FRAME_MS.to_owned(), series)].into(), ..Run::default() })
    }

    fn keep_only(&mut self, commits: &[&str]) {
        self.on_disk.retain(|commit| commits.contains(&commit.as_str()));
    }

    fn show(&mut self, _: Progress) {}
}

#[test]
fn any_commit_is_found_with_eight_builds() {
    for culprit in 1..=COMMITS {
        let mut history = Generated::with_step(culprit, 1.25);
        assert_eq!(history.search(), Ok(culprit));
        assert_eq!(history.builds.len(), 8);
    }
}

#[test]
fn a_step_below_the_tolerance_and_the_first_of_two_steps_are_found() {
    assert_eq!(Generated::with_step(20, 1.08).search(), Ok(20));
    let two_steps = |commit| match commit {
        ..10 => 1.0,
        10..50 => 1.4,
        _ => 1.96,
    };
    assert_eq!(Generated::new(two_steps).search(), Ok(10));
}

#[test]
fn broken_commits_are_skipped_or_widen_the_answer() {
    let with_broken =
        |broken: &[usize]| Generated { broken: broken.to_vec(), ..Generated::with_step(40, 1.25) };
    assert_eq!(with_broken(&[16, 31, 32, 33, 48]).search(), Ok(40));
    let range = Err((vec![38, 39, 40, 41], Some(Doubt::BrokenCommits)));
    assert_eq!(with_broken(&[38, 39, 40]).search(), range);
}

#[test]
fn unrelated_commits_are_not_built_unless_nothing_else_explains_the_slowdown() {
    let unrelated: Vec<usize> = (1..=COMMITS).filter(|commit| commit % 5 != 0).collect();
    let mut history = Generated { unrelated: unrelated.clone(), ..Generated::with_step(35, 1.25) };
    assert_eq!(history.search(), Ok(35));
    assert!(history.builds[2..].iter().all(|commit| commit % 5 == 0), "{:?}", history.builds);
    assert_eq!(Generated { unrelated, ..Generated::with_step(62, 1.25) }.search(), Ok(62));
}

#[test]
fn one_wrong_verdict_is_overturned() {
    for (culprit, spell) in [(50, 1.3), (10, 1.0 / 1.25)] {
        let misleading = Some((32, spell));
        let mut history = Generated { misleading, ..Generated::with_step(culprit, 1.25) };
        assert_eq!(history.search(), Ok(culprit));
    }
}

#[test]
fn no_commit_is_blamed_for_a_gradual_slowdown_or_for_none() {
    let (range, doubt) =
        Generated::new(|commit| 1.005_f64.powi(commit as i32)).search().unwrap_err();
    assert_eq!((range.len(), doubt), (COMMITS, Some(Doubt::Gradual)));
    assert_eq!(Generated::new(|_| 1.0).search(), Err((Vec::new(), None)));
}

#[test]
fn a_large_slowdown_needs_few_runs_even_on_a_noisy_machine() {
    let mut history =
        Generated { profile: Some(SHARED), run_noise: 0.15, ..Generated::with_step(60, 2.5) };
    assert_eq!(history.search(), Ok(60));
    // Eight comparisons. Showing a change of under 10% at this noise takes some 60 runs each.
    assert!(history.runs.len() < 8 * 20, "{}", history.runs.len());
}

/// With `PLAYCAL_TRIALS=400` and `--nocapture`, this prints the table in docs/measure.md.
#[test]
fn error_rates_on_the_noise_model() {
    let trials: usize = std::env::var("PLAYCAL_TRIALS").map_or(3, |text| text.parse().unwrap());
    for profile in [SHARED, HARSH] {
        let (mut right, mut wrong, mut builds, mut runs) = (0, 0, 0, 0);
        for trial in 0..trials {
            let mut noise = Noise::new(trial as u64 + 1);
            let culprit = 1 + (noise.uniform() * COMMITS as f64) as usize;
            let mut history = Generated {
                profile: Some(profile),
                machine: profile.sigma * noise.normal(),
                noise,
                ..Generated::with_step(culprit, 1.25)
            };
            match history.search() {
                Ok(named) if named == culprit => right += 1,
                Err((range, _)) if range.contains(&culprit) => {}
                _ => wrong += 1,
            }
            (builds, runs) = (builds + history.builds.len(), runs + history.runs.len());
        }
        let [right, wrong, builds, runs] =
            [right, wrong, builds, runs].map(|sum| sum as f64 / trials as f64);
        println!("{}: right {right}, wrong {wrong}, builds {builds}, runs {runs}", profile.name);
        assert!(right >= 0.95 && wrong <= 0.01);
    }
}
