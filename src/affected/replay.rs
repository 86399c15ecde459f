//! What selection would have saved over past commits.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Mode, Plan, Run};

/// How many of the files that force full runs are listed.
const MAX_CULPRITS: usize = 10;

/// The two plans of one commit, reduced to what is counted.
#[derive(Debug, Serialize)]
pub struct Commit {
    pub commit: String,
    /// Whether scripts were all that changed for Unity.
    pub code_only: bool,
    /// Whether it changes anything in `Assets`, a package or `ProjectSettings`.
    pub passes_path_filter: bool,
    pub known_tests: usize,
    pub unmapped: Vec<String>,
    pub assembly: Outcome,
    pub fixture: Outcome,
    /// The number of errors that the integrity gate finds in it.
    pub damage: usize,
    /// The message of the first of those.
    pub first_damage: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Outcome {
    pub run_all: bool,
    pub compile: bool,
    /// How many of the two modes run.
    pub modes: usize,
    pub selected_tests: usize,
}

impl Commit {
    fn by_path_filter(&self) -> Outcome {
        let runs = self.passes_path_filter;
        let selected_tests = if runs { self.known_tests } else { 0 };
        Outcome {
            run_all: runs,
            compile: runs,
            modes: if runs { Mode::BOTH.len() } else { 0 },
            selected_tests,
        }
    }
}

/// How much a commit runs. Each commit has exactly one of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workload {
    Nothing,
    CompileOnly,
    SomeTestsOfOneMode,
    SomeTestsOfBothModes,
    AllTests,
}

impl Workload {
    fn of(commit: &Commit, outcome: Outcome) -> Self {
        // The path filter asks for both modes even in a project that has no test to run.
        let has_tests = commit.known_tests > 0 || commit.fixture.modes > 0;
        match if has_tests { outcome.modes } else { 0 } {
            0 if outcome.compile => Self::CompileOnly,
            0 => Self::Nothing,
            _ if outcome.run_all => Self::AllTests,
            1 => Self::SomeTestsOfOneMode,
            _ => Self::SomeTestsOfBothModes,
        }
    }
}

impl From<&Plan> for Outcome {
    fn from(plan: &Plan) -> Self {
        Self {
            run_all: plan.run_all,
            compile: plan.compile,
            modes: Mode::BOTH.iter().filter(|&&it| plan.modes.get(it).run != Run::None).count(),
            selected_tests: plan.selected_tests,
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Replay {
    pub version: u32,
    pub commits: usize,
    pub code_only_commits: usize,
    /// The commits that the integrity gate would have stopped.
    pub damaging_commits: usize,
    /// For comparison: everything runs if anything in the project changed, and otherwise nothing.
    pub path_filter: Savings,
    pub assembly: Savings,
    pub fixture: Savings,
    /// The files that most often made everything run.
    pub full_run_files: Vec<Culprit>,
    pub warnings: Vec<String>,
    /// Newest first.
    pub history: Vec<Commit>,
}

/// Numbers of commits, and fractions of the test methods.
#[derive(Debug, Serialize)]
pub struct Savings {
    /// Nothing to test and nothing to compile.
    pub skipped_unity: usize,
    pub compile_only: usize,
    pub one_mode: usize,
    pub both_modes: usize,
    pub run_all: usize,
    /// Of all commits' tests together.
    pub share_of_tests: Option<f64>,
    /// Over the code-only commits.
    pub median_share_code_only: Option<f64>,
    /// The code-only commits that select under a quarter of the tests.
    pub code_only_under_quarter: usize,
    /// That of each commit. The counts above overlap instead: a commit that selects everything in a
    /// project with one mode of tests is in both `run_all` and `one_mode`.
    #[serde(skip)]
    pub workloads: Vec<Workload>,
}

#[derive(Debug, Serialize)]
pub struct Culprit {
    pub file: String,
    pub commits: usize,
}

impl Replay {
    pub fn new(history: Vec<Commit>, warnings: Vec<String>) -> Self {
        let mut counts: BTreeMap<&String, usize> = BTreeMap::new();
        for file in history.iter().flat_map(|commit| &commit.unmapped) {
            *counts.entry(file).or_default() += 1;
        }
        let mut culprits: Vec<Culprit> = counts
            .into_iter()
            .map(|(file, commits)| Culprit { file: file.clone(), commits })
            .collect();
        culprits.sort_by_key(|it| std::cmp::Reverse(it.commits));
        culprits.truncate(MAX_CULPRITS);
        Self {
            version: 1,
            commits: history.len(),
            code_only_commits: history.iter().filter(|it| it.code_only).count(),
            damaging_commits: history.iter().filter(|it| it.damage > 0).count(),
            path_filter: Savings::of(&history, Commit::by_path_filter),
            assembly: Savings::of(&history, |commit| commit.assembly),
            fixture: Savings::of(&history, |commit| commit.fixture),
            full_run_files: culprits,
            warnings,
            history,
        }
    }
}

impl Savings {
    fn of(history: &[Commit], outcome: fn(&Commit) -> Outcome) -> Self {
        let count =
            |holds: fn(Outcome) -> bool| history.iter().filter(|it| holds(outcome(it))).count();
        let share =
            |selected: usize, known: usize| (known > 0).then(|| selected as f64 / known as f64);
        let code_only = history.iter().filter(|it| it.code_only);
        let mut shares: Vec<f64> =
            code_only.filter_map(|it| share(outcome(it).selected_tests, it.known_tests)).collect();
        shares.sort_by(f64::total_cmp);
        let middle =
            shares.get(shares.len() / 2).zip(shares.get(shares.len().saturating_sub(1) / 2));
        Self {
            skipped_unity: count(|it| it.modes == 0 && !it.compile),
            compile_only: count(|it| it.modes == 0 && it.compile),
            one_mode: count(|it| it.modes == 1),
            both_modes: count(|it| it.modes == 2 && !it.run_all),
            run_all: count(|it| it.run_all),
            share_of_tests: share(
                history.iter().map(|it| outcome(it).selected_tests).sum(),
                history.iter().map(|it| it.known_tests).sum(),
            ),
            median_share_code_only: middle.map(|(high, low)| (high + low) / 2.0),
            code_only_under_quarter: shares.iter().filter(|&&it| it < 0.25).count(),
            workloads: history.iter().map(|it| Workload::of(it, outcome(it))).collect(),
        }
    }
}
