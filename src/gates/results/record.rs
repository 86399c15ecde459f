//! What the default branch's runs remember about tests: durations, failures and audit misses.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{State, Test, fixture_name};
use crate::affected::shards::Durations;

pub const VERSION: u32 = 1;

/// A flaky test that passes this often in a row leaves quarantine.
const PASSES_TO_RECOVER: usize = 10;
/// A flaky test that fails this often in a row is broken.
const FAILURES_TO_BREAK: usize = 3;
const RUNS_PER_TEST: usize = 50;
const MAX_WATCHED: usize = 5000;
/// A job is rerun soon or never, so passes are remembered for the last few commits only.
const COMMITS_WITH_PASSES: usize = 3;
const MAX_MISSES: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub version: u32,
    pub durations: Durations,
    /// Oldest first.
    passes: Vec<Passes>,
    /// The runs of each test since it first failed, oldest first.
    watched: BTreeMap<String, Vec<Run>>,
    pub misses: Vec<Miss>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Passes {
    commit: String,
    /// Digests of the tests' keys, which are a tenth of their size.
    tests: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Run {
    commit: String,
    outcome: Outcome,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Outcome {
    Passed,
    Failed,
    Flaky,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Miss {
    pub commit: String,
    pub test: String,
}

/// What a test did on one commit.
#[derive(Clone, Copy, Debug, Default)]
pub struct AtCommit {
    pub passed: bool,
    pub failed: bool,
}

/// Where a test stands after its recorded runs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Standing {
    pub is_flaky: bool,
    passes_in_a_row: usize,
    failures_in_a_row: usize,
}

impl Standing {
    pub fn fails_every_time(self, more_failures: usize) -> bool {
        self.failures_in_a_row.saturating_add(more_failures) >= FAILURES_TO_BREAK
    }

    fn after(self, outcome: Outcome) -> Self {
        let passes_in_a_row = if outcome == Outcome::Passed { self.passes_in_a_row + 1 } else { 0 };
        let failures_in_a_row =
            if outcome == Outcome::Failed { self.failures_in_a_row + 1 } else { 0 };
        let is_steady =
            passes_in_a_row >= PASSES_TO_RECOVER || failures_in_a_row >= FAILURES_TO_BREAK;
        let is_flaky = outcome == Outcome::Flaky || (self.is_flaky && !is_steady);
        Self { is_flaky, passes_in_a_row, failures_in_a_row }
    }
}

impl Default for Record {
    fn default() -> Self {
        Self {
            version: VERSION,
            durations: Durations::default(),
            passes: Vec::new(),
            watched: BTreeMap::new(),
            misses: Vec::new(),
        }
    }
}

impl Record {
    fn runs(&self, key: &str) -> &[Run] {
        self.watched.get(key).map_or(&[], Vec::as_slice)
    }

    pub fn at(&self, key: &str, commit: &str) -> AtCommit {
        let had = |wanted: Outcome| {
            let mut runs = self.runs(key).iter().filter(|run| run.commit == commit);
            runs.any(|run| run.outcome == wanted || run.outcome == Outcome::Flaky)
        };
        let passed = self
            .passes
            .iter()
            .any(|passes| passes.commit == commit && passes.tests.contains(&digest(key)));
        AtCommit { passed: passed || had(Outcome::Passed), failed: had(Outcome::Failed) }
    }

    pub fn standing(&self, key: &str) -> Standing {
        self.runs(key).iter().fold(Standing::default(), |standing, run| standing.after(run.outcome))
    }

    /// Adds a run of the default branch.
    pub fn add(&mut self, commit: &str, tests: &[Test], misses: &[String]) {
        let mut passed = BTreeSet::new();
        for test in tests {
            let Some(outcome) = self.outcome(test, commit) else {
                continue;
            };
            if test.has_passed {
                passed.insert(digest(&test.key));
            }
            self.watch(&test.key, Run { commit: commit.to_owned(), outcome });
        }
        match self.passes.iter_mut().find(|passes| passes.commit == commit) {
            Some(passes) => passes.tests.extend(passed),
            None => self.passes.push(Passes { commit: commit.to_owned(), tests: passed }),
        }
        keep_last(&mut self.passes, COMMITS_WITH_PASSES);
        for test in misses {
            // A test that stays broken is one miss, not one for each run.
            if !self.misses.iter().any(|miss| miss.test == *test) {
                self.misses.push(Miss { commit: commit.to_owned(), test: test.clone() });
            }
        }
        keep_last(&mut self.misses, MAX_MISSES);
        self.time(tests);
    }

    /// A flip counts once, so that reruns of one commit can still add up to a steady run.
    fn outcome(&self, test: &Test, commit: &str) -> Option<Outcome> {
        let earlier = self.at(&test.key, commit);
        match (test.has_passed, test.failures > 0) {
            (true, true) => Some(Outcome::Flaky),
            (true, false) if earlier.failed && !earlier.passed => Some(Outcome::Flaky),
            (false, true) if earlier.passed && !earlier.failed => Some(Outcome::Flaky),
            (true, false) => Some(Outcome::Passed),
            (false, true) => Some(Outcome::Failed),
            (false, false) => None,
        }
    }

    fn watch(&mut self, key: &str, run: Run) {
        let is_new = !self.watched.contains_key(key);
        if is_new && (run.outcome == Outcome::Passed || self.watched.len() >= MAX_WATCHED) {
            return;
        }
        let runs = self.watched.entry(key.to_owned()).or_default();
        runs.push(run);
        keep_last(runs, RUNS_PER_TEST);
        if self.standing(key).passes_in_a_row >= PASSES_TO_RECOVER {
            self.watched.remove(key);
        }
    }

    fn time(&mut self, tests: &[Test]) {
        let mut seconds: BTreeMap<&str, f64> = BTreeMap::new();
        for test in tests.iter().filter(|test| test.state != State::Skipped) {
            *seconds.entry(fixture_name(&test.case)).or_default() += test.case.seconds;
        }
        for (fixture, seconds) in seconds {
            self.durations.add_fixture(fixture, seconds);
        }
    }
}

fn keep_last<T>(items: &mut Vec<T>, count: usize) {
    items.drain(..items.len().saturating_sub(count));
}

fn digest(key: &str) -> String {
    hex::encode(&Sha256::digest(key)[..6])
}
