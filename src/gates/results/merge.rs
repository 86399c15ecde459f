//! From executions to tests: several files may hold runs of the same one.

use std::collections::HashMap;

use crate::affected::{Mode, Plan};
use crate::input::results::{Case, Outcome, Results};
use crate::report::Finding;

pub struct ResultFile {
    pub name: String,
    /// The mode that it was made for, when a command of ours made it.
    pub mode: Option<Mode>,
    /// Left over from before this run's command, so it cannot show that anything ran.
    pub stale: bool,
    pub results: Results,
}

impl ResultFile {
    /// False when its name or its cases show that it is of the other mode.
    pub fn may_cover(&self, mode: Mode) -> bool {
        let of_cases = self.results.cases.iter().filter_map(|case| case.platform.as_deref());
        let mut modes = of_cases
            .map(|platform| {
                if platform.eq_ignore_ascii_case("EditMode") {
                    Mode::EditMode
                } else {
                    Mode::PlayMode
                }
            })
            .peekable();
        match modes.peek() {
            Some(_) => modes.any(|found| found == mode),
            None => self.likely_mode().is_none_or(|likely| likely == mode),
        }
    }

    /// The mode as far as it can be told without a case. game-ci names its files after it.
    pub fn likely_mode(&self) -> Option<Mode> {
        let name = self.name.to_lowercase();
        let named: Vec<Mode> =
            Mode::BOTH.into_iter().filter(|mode| name.contains(mode.key())).collect();
        self.mode.or(named.first().copied().filter(|_| named.len() == 1))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Passed,
    Failed,
    Flaky,
    Skipped,
    Inconclusive,
}

#[derive(Clone, Debug)]
pub struct Test {
    /// Tells it from the same test in another mode or on another platform.
    pub key: String,
    /// Its worst execution.
    pub case: Case,
    pub state: State,
    /// Failed executions, retried ones included.
    pub failures: usize,
    pub has_passed: bool,
    /// Whether a file gives "failed" as its last word.
    pub has_failed_result: bool,
    pub finding: Option<Finding>,
}

pub fn tests(mut files: Vec<ResultFile>, plan: &Plan) -> Vec<Test> {
    files.sort_by_key(|file| file.stale);
    let mut fresh_tests = 0;
    let modes: HashMap<&str, Mode> =
        plan.test_assemblies.iter().map(|it| (it.name.as_str(), it.mode)).collect();
    let mut tests: Vec<Test> = Vec::new();
    let mut positions: HashMap<String, usize> = HashMap::new();
    for file in files {
        let file_mode = file.likely_mode();
        let mut namesakes: HashMap<String, usize> = HashMap::new();
        for mut case in file.results.cases {
            let mode =
                case.assembly.as_deref().and_then(|name| modes.get(name).copied()).or(file_mode);
            case.platform = case.platform.or(mode.map(|mode| mode.to_string()));
            let parts = [&case.platform, &case.host, &case.assembly]
                .map(|part| part.as_deref().unwrap_or_default());
            let mut key = format!("{}/{}", parts.join("/"), case.full_name);
            // Within one file, cases of one name are different tests whose arguments print alike.
            let nth = namesakes.entry(key.clone()).and_modify(|nth| *nth += 1).or_insert(1);
            if *nth > 1 {
                key = format!("{nth}/{key}");
            }
            match positions.get(&key) {
                // A leftover may be from any commit, so it is no retry of a test that just ran.
                Some(&position) if file.stale && position < fresh_tests => {}
                Some(&position) => tests[position].add(case),
                None => {
                    positions.insert(key.clone(), tests.len());
                    tests.push(Test::new(key, case));
                    fresh_tests += usize::from(!file.stale);
                }
            }
        }
    }
    tests
}

impl Test {
    fn new(key: String, case: Case) -> Self {
        let state = match case.outcome {
            Outcome::Passed if case.failed_tries > 0 => State::Flaky,
            Outcome::Passed => State::Passed,
            Outcome::Failed => State::Failed,
            Outcome::Skipped => State::Skipped,
            Outcome::Inconclusive => State::Inconclusive,
        };
        let has_failed_result = state == State::Failed;
        let failures = case.failed_tries.saturating_add(usize::from(has_failed_result));
        let has_passed = case.outcome == Outcome::Passed;
        Self { key, case, state, failures, has_passed, has_failed_result, finding: None }
    }

    fn add(&mut self, case: Case) {
        let other = Self::new(String::new(), case);
        self.state = match (self.state, other.state) {
            (State::Flaky, _) | (_, State::Flaky) => State::Flaky,
            (State::Passed, State::Failed) | (State::Failed, State::Passed) => State::Flaky,
            _ if other.case.outcome < self.case.outcome => other.state,
            (state, _) => state,
        };
        self.failures = self.failures.saturating_add(other.failures);
        self.has_passed |= other.has_passed;
        self.has_failed_result |= other.has_failed_result;
        if other.case.outcome < self.case.outcome {
            self.case = other.case;
        }
    }
}
