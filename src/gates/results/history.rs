//! The test history: the durations, failures and audit misses of the default branch's runs.
//!
//! It is one JSON file, which every run of the default branch rewrites, so it has to stay small. A
//! test is "watched" from its first failure until it has passed ten times in a row, and only then
//! is each of its results kept. Of the other tests it only keeps which passed on the last commits.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::merge::{Test, TestRun, TestState, fixture_name};
use crate::affected::shards::Durations;

pub const VERSION: u32 = 1;

/// A flaky test that passes this often in a row is no longer called flaky.
const PASSES_TO_RECOVER: usize = 10;
/// A flaky test that fails this often in a row is broken.
const FAILURES_TO_BREAK: usize = 3;
const RUNS_PER_TEST: usize = 50;
const MAX_WATCHED: usize = 5000;
/// Passes are kept to recognise a test that fails when the job of the same commit is run again.
/// That happens soon after the first job, so only this many commits keep theirs.
const COMMITS_WITH_PASSES: usize = 3;
const MAX_MISSES: usize = 200;
/// Reports mention a miss until the default branch has had this many more runs.
const RUNS_TO_MENTION_A_MISS: usize = 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TestHistory {
    pub version: u32,
    pub durations: Durations,
    /// Oldest first.
    passes: Vec<Passes>,
    /// By the test's key, its runs since it first failed, oldest first.
    watched: BTreeMap<String, Vec<RecordedRun>>,
    /// Failures that selection would have missed, oldest first.
    pub misses: Vec<Miss>,
    /// For the tests of `misses` that reports still mention, for how many more runs.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    mentions_left: BTreeMap<String, usize>,
    /// The suites that failed outside their tests in the latest run.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    failed_suites: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Passes {
    commit: String,
    /// Short hashes of the tests' keys. The keys themselves would make the file ten times as large.
    tests: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct RecordedRun {
    commit: String,
    outcome: RecordedResult,
    /// The test passed after a failure, although no commit between the two runs reaches it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    passed_without_fix: bool,
    /// The flaky result is a pass in one file or job and a failure in another, not a retry.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    jobs_disagreed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum RecordedResult {
    Passed,
    Failed,
    /// It both passed and failed on the commit.
    Flaky,
}

/// A test that failed in a full run, and that selection would not have run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Miss {
    pub commit: String,
    /// The test's full name.
    pub test: String,
}

/// What a test did on one commit.
#[derive(Clone, Copy, Debug, Default)]
pub struct ResultsOnCommit {
    pub passed: bool,
    pub failed: bool,
}

/// What a test did in the latest run that executed it.
#[derive(Clone, Copy, Debug)]
pub struct LatestResult<'a> {
    pub commit: &'a str,
    pub has_passed: bool,
}

/// What a test's recorded runs say about it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Flakiness {
    pub is_flaky: bool,
    passes_in_a_row: usize,
    failures_in_a_row: usize,
}

impl Flakiness {
    /// Whether the test is broken: it has failed so often in a row, counting this run's failures,
    /// that chance is no explanation.
    pub fn fails_every_time(self, failures_in_this_run: usize) -> bool {
        self.failures_in_a_row.saturating_add(failures_in_this_run) >= FAILURES_TO_BREAK
    }

    fn after(self, run: &RecordedRun) -> Self {
        let streak = |length: usize, result| if run.outcome == result { length + 1 } else { 0 };
        let passes_in_a_row = streak(self.passes_in_a_row, RecordedResult::Passed);
        let failures_in_a_row = streak(self.failures_in_a_row, RecordedResult::Failed);
        let is_steady =
            passes_in_a_row >= PASSES_TO_RECOVER || failures_in_a_row >= FAILURES_TO_BREAK;
        let shows_flakiness = run.outcome == RecordedResult::Flaky || run.passed_without_fix;
        Self {
            is_flaky: shows_flakiness || (self.is_flaky && !is_steady),
            passes_in_a_row,
            failures_in_a_row,
        }
    }
}

impl Default for TestHistory {
    fn default() -> Self {
        Self {
            version: VERSION,
            durations: Durations::default(),
            passes: Vec::new(),
            watched: BTreeMap::new(),
            misses: Vec::new(),
            mentions_left: BTreeMap::new(),
            failed_suites: BTreeSet::new(),
        }
    }
}

/// A test that counts as flaky, with the runs that are recorded since it first failed.
pub struct FlakyTest<'a> {
    pub key: &'a str,
    pub runs: usize,
    pub runs_with_failure: usize,
}

impl TestHistory {
    pub fn flaky_tests(&self) -> impl Iterator<Item = FlakyTest<'_>> {
        let flaky = self.watched.iter().filter(|(key, _)| self.flakiness(key).is_flaky);
        flaky.map(|(key, runs)| {
            let failures = runs.iter().filter(|run| run.outcome != RecordedResult::Passed);
            FlakyTest { key, runs: runs.len(), runs_with_failure: failures.count() }
        })
    }

    fn runs(&self, key: &str) -> &[RecordedRun] {
        self.watched.get(key).map_or(&[], Vec::as_slice)
    }

    pub fn results_on(&self, key: &str, commit: &str) -> ResultsOnCommit {
        let had = |wanted: RecordedResult| {
            let mut runs = self.runs(key).iter().filter(|run| run.commit == commit);
            runs.any(|run| run.outcome == wanted || run.outcome == RecordedResult::Flaky)
        };
        let mut passes = self.passes.iter().filter(|passes| passes.commit == commit);
        let passed = passes.any(|passes| passes.tests.contains(&digest(key)));
        ResultsOnCommit {
            passed: passed || had(RecordedResult::Passed),
            failed: had(RecordedResult::Failed),
        }
    }

    pub fn latest_commit(&self) -> Option<&str> {
        self.passes.last().map(|passes| passes.commit.as_str())
    }

    pub fn latest_result(&self, key: &str) -> Option<LatestResult<'_>> {
        if let Some(run) = self.runs(key).last() {
            return Some(LatestResult {
                commit: &run.commit,
                has_passed: run.outcome != RecordedResult::Failed,
            });
        }
        let digest = digest(key);
        let passes = self.passes.iter().rev().find(|passes| passes.tests.contains(&digest))?;
        Some(LatestResult { commit: &passes.commit, has_passed: true })
    }

    pub fn suite_failed_last_time(&self, full_name: &str) -> bool {
        self.failed_suites.contains(full_name)
    }

    pub fn flakiness(&self, key: &str) -> Flakiness {
        self.runs(key).iter().fold(Flakiness::default(), Flakiness::after)
    }

    /// Whether one job has passed a test and another has failed it, on three commits in a row. A
    /// flaky test would sometimes pass in both, so this one is broken on one platform or Unity
    /// version.
    ///
    /// `commit` is the one being tested. It counts as one of the three if `disagree_now`.
    pub fn always_fails_in_one_job(
        &self,
        key: &str,
        commit: Option<&str>,
        disagree_now: bool,
    ) -> bool {
        let by_commit = self.runs(key).chunk_by(|a, b| a.commit == b.commit).rev();
        let earlier = by_commit.filter(|runs| Some(runs[0].commit.as_str()) != commit);
        let streak = earlier.take_while(|runs| runs.iter().any(|run| run.jobs_disagreed)).count();
        streak + usize::from(disagree_now) >= FAILURES_TO_BREAK
    }

    /// The misses that reports still mention.
    pub fn recent_misses(&self) -> impl Iterator<Item = &Miss> {
        self.misses.iter().rev().filter(|miss| self.mentions_left.contains_key(&miss.test))
    }

    /// Adds a run of the default branch, and the full names of the failures that selection missed.
    pub fn add_run(&mut self, commit: &str, run: &TestRun, misses: &[String]) {
        self.add_misses(commit, misses);
        if self.watched.len() >= MAX_WATCHED {
            self.forget_tests_that_no_longer_run();
        }
        for test in &run.tests {
            // A test that fails again after it has shown itself flaky was no miss of selection.
            if test.has_failed_result && self.flakiness(&test.key).is_flaky {
                self.mentions_left.remove(&test.case.full_name);
            }
            if let Some(recorded) = self.recorded_run(test, commit) {
                self.watch(&test.key, recorded);
            }
        }
        self.add_passes(commit, &run.tests);
        self.failed_suites = run.failed_suites.iter().map(|it| it.case.full_name.clone()).collect();
        self.add_durations(&run.tests);
    }

    /// `None` for a test that was not executed.
    ///
    /// Suppose a test passes on a commit, and the job is then run again three times and fails it each
    /// time. The first failure is recorded as flaky, because it contradicts the pass. The other two
    /// are recorded as failures, so that a test which keeps failing is soon called broken.
    fn recorded_run(&self, test: &Test, commit: &str) -> Option<RecordedRun> {
        let earlier = self.results_on(&test.key, commit);
        let (outcome, jobs_disagreed) = match (test.has_passed, test.failures > 0) {
            (true, true) => (RecordedResult::Flaky, test.has_failed_result),
            (true, false) if earlier.failed && !earlier.passed => (RecordedResult::Flaky, true),
            (false, true) if earlier.passed && !earlier.failed => (RecordedResult::Flaky, true),
            (true, false) => (RecordedResult::Passed, false),
            (false, true) => (RecordedResult::Failed, false),
            (false, false) => return None,
        };
        let passed_without_fix =
            outcome == RecordedResult::Passed && test.unreached_since.is_some();
        Some(RecordedRun { commit: commit.to_owned(), outcome, passed_without_fix, jobs_disagreed })
    }

    /// Makes room for new failures, by dropping the tests that did not run on the last few commits.
    /// They have been deleted or renamed.
    fn forget_tests_that_no_longer_run(&mut self) {
        let is_recent = |run: &RecordedRun| self.passes.iter().any(|it| it.commit == run.commit);
        self.watched.retain(|_, runs| runs.last().is_some_and(is_recent));
    }

    fn watch(&mut self, key: &str, run: RecordedRun) {
        let is_new = !self.watched.contains_key(key);
        if is_new && (run.outcome == RecordedResult::Passed || self.watched.len() >= MAX_WATCHED) {
            return;
        }
        let runs = self.watched.entry(key.to_owned()).or_default();
        runs.push(run);
        keep_last(runs, RUNS_PER_TEST);
        if self.flakiness(key).passes_in_a_row >= PASSES_TO_RECOVER {
            self.watched.remove(key);
        }
    }

    fn add_passes(&mut self, commit: &str, tests: &[Test]) {
        let passed = tests.iter().filter(|test| test.has_passed).map(|test| digest(&test.key));
        match self.passes.iter_mut().find(|passes| passes.commit == commit) {
            Some(passes) => passes.tests.extend(passed),
            None => self.passes.push(Passes { commit: commit.to_owned(), tests: passed.collect() }),
        }
        keep_last(&mut self.passes, COMMITS_WITH_PASSES);
    }

    fn add_misses(&mut self, commit: &str, tests: &[String]) {
        self.mentions_left.retain(|_, runs| {
            *runs = runs.saturating_sub(1);
            *runs > 0
        });
        for test in tests.iter().take(MAX_MISSES) {
            // A test that stays broken is one miss, with the first commit on which it failed.
            if self.mentions_left.insert(test.clone(), RUNS_TO_MENTION_A_MISS).is_none() {
                self.misses.retain(|miss| miss.test != *test);
                self.misses.push(Miss { commit: commit.to_owned(), test: test.clone() });
            }
        }
        keep_last(&mut self.misses, MAX_MISSES);
    }

    fn add_durations(&mut self, tests: &[Test]) {
        let mut seconds: BTreeMap<&str, f64> = BTreeMap::new();
        for test in tests.iter().filter(|test| test.state != TestState::Skipped) {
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
