//! Merges the cases of all result files into tests.
//!
//! One test may have run several times: in a retry, or in two jobs. Cases are the same test if they
//! have the same name, assembly, mode and platform. Start at [`files_into_tests`].

use std::collections::{BTreeSet, HashMap};

use crate::affected::{Mode, Plan};
use crate::input::results::{Case, Results, TestStatus};
use crate::report::Finding;

/// Words by which the folders of a job matrix name its platforms.
const PLATFORM_WORDS: [&str; 10] =
    ["windows", "win64", "linux", "ubuntu", "macos", "osx", "android", "ios", "webgl", "il2cpp"];

pub struct ResultFile {
    pub name: String,
    /// The mode that our command made it for, or else the one that its path names.
    pub mode: Option<Mode>,
    pub written_by: WrittenBy,
    pub results: Results,
}

/// What wrote a result file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WrittenBy {
    OtherStep,
    /// The first start of `tests.command` for a mode.
    Command,
    /// A later start. Its results replace the earlier ones.
    Retry,
}

impl ResultFile {
    /// False when its cases or its name show that it is of the other mode.
    pub fn may_cover(&self, mode: Mode) -> bool {
        let platforms = self.results.cases.iter().filter_map(|case| case.platform.as_deref());
        let mut modes = platforms.map(mode_of_platform).peekable();
        match modes.peek() {
            Some(_) => modes.any(|found| found == mode),
            None => self.mode.is_none_or(|own| own == mode),
        }
    }

    /// The Unity version and the platform that its path names, as in `results/2022.3-android/`.
    /// The files themselves name no version, and two platforms only differ in the assembly's path.
    fn matrix_leg(&self) -> String {
        let name = self.name.to_lowercase();
        let words = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '.');
        let versions = words.filter_map(unity_version_in);
        let platforms = name.split(|c: char| !c.is_ascii_alphanumeric());
        let platforms = platforms.map(|word| word.trim_start_matches("standalone"));
        let platforms = platforms.filter(|word| {
            PLATFORM_WORDS.iter().any(|it| word.trim_end_matches("64") == *it || word == it)
        });
        versions.chain(platforms).collect::<Vec<_>>().join(" ")
    }
}

/// The version in a word such as `2022.3`, `unity6000.0.40f1` or `2021.3.xml`.
fn unity_version_in(word: &str) -> Option<&str> {
    let version = word.trim_start_matches(char::is_alphabetic).trim_end_matches(".xml");
    let (major, rest) = version.split_once('.')?;
    let is_major = major.len() == 4 && (major.starts_with("20") || major.starts_with('6'));
    // A date such as 2026.01.28 has two digits after its first point.
    let minor_digits = rest.chars().take_while(char::is_ascii_digit).count();
    (is_major && major.parse::<u32>().is_ok() && minor_digits == 1).then_some(version)
}

/// Any platform but the editor's own runs PlayMode tests.
fn mode_of_platform(platform: &str) -> Mode {
    if platform.eq_ignore_ascii_case("EditMode") { Mode::EditMode } else { Mode::PlayMode }
}

/// A case's fixture without its type and constructor arguments, as the plan spells it.
pub fn fixture_name(case: &Case) -> &str {
    case.class.split(['(', '<', '`']).next().unwrap_or_default()
}

/// Everything that ran.
#[derive(Default)]
pub struct TestRun {
    pub tests: Vec<Test>,
    pub failed_suites: Vec<FailedSuite>,
    /// Files whose totals count more failures than they list.
    pub unlisted_failures: Vec<UnlistedFailures>,
}

/// A suite that failed although none of its cases did.
pub struct FailedSuite {
    pub case: Case,
    /// As for a [`Test`].
    pub unreached_since: Option<String>,
}

pub struct UnlistedFailures {
    pub file: String,
    pub declared: usize,
    pub listed: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestState {
    Passed,
    Failed,
    Flaky,
    Skipped,
    Inconclusive,
}

#[derive(Clone, Debug)]
pub struct Test {
    /// Tells it from the same test in another mode or on another platform. The history uses it.
    pub key: String,
    /// Its worst execution.
    pub case: Case,
    /// The Unity version or platform that ran it, if the run has several.
    pub matrix_leg: Option<String>,
    pub state: TestState,
    /// How many executions failed, retried ones included.
    pub failures: usize,
    pub has_passed: bool,
    /// Whether it has a failure that no retry has made up for.
    pub has_failed_result: bool,
    /// An earlier commit of the default branch on which the test had the opposite result, if no
    /// commit since then reaches the test.
    pub unreached_since: Option<String>,
    /// What the report says about it, if anything.
    pub finding: Option<Finding>,
}

pub fn files_into_tests(files: Vec<ResultFile>, plan: &Plan) -> TestRun {
    let assembly_modes: HashMap<&str, Mode> =
        plan.test_assemblies.iter().map(|it| (it.name.as_str(), it.mode)).collect();
    // With one leg the keys do not name it, so that a test keeps its history over a Unity upgrade.
    let has_matrix = files
        .iter()
        .map(ResultFile::matrix_leg)
        .filter(|leg| !leg.is_empty())
        .collect::<BTreeSet<_>>()
        .len()
        > 1;
    let mut run = TestRun::default();
    let mut positions: HashMap<String, usize> = HashMap::new();
    for file in files {
        run.add_file_failures(&file);
        let leg = Some(file.matrix_leg()).filter(|leg| has_matrix && !leg.is_empty());
        let mut times_seen: HashMap<String, usize> = HashMap::new();
        for mut case in file.results.cases {
            let mode = case.assembly.as_deref().and_then(|name| assembly_modes.get(name).copied());
            case.platform = case.platform.or(mode.or(file.mode).map(|mode| mode.to_string()));
            let key = key_of(&case, leg.as_deref(), &mut times_seen);
            match positions.get(&key) {
                Some(&position) => run.tests[position].add(case, file.written_by),
                None => {
                    positions.insert(key.clone(), run.tests.len());
                    run.tests.push(Test { matrix_leg: leg.clone(), ..Test::new(key, case) });
                }
            }
        }
    }
    run
}

/// `times_seen` counts the keys of one file. Two cases of one file with the same name are different
/// tests whose arguments print alike, so the second gets a number.
fn key_of(case: &Case, leg: Option<&str>, times_seen: &mut HashMap<String, usize>) -> String {
    let parts =
        [&case.platform, &case.host, &case.assembly].map(|it| it.as_deref().unwrap_or_default());
    let leg = leg.map(|leg| format!("{leg} ")).unwrap_or_default();
    let key = format!("{leg}{}/{}", parts.join("/"), case.full_name);
    match times_seen.entry(key.clone()).and_modify(|times| *times += 1).or_insert(1) {
        1 => key,
        times => format!("{times}/{key}"),
    }
}

impl TestRun {
    /// Adds the failures of `file` that are not those of a case.
    fn add_file_failures(&mut self, file: &ResultFile) {
        for case in &file.results.suite_failures {
            let is_repeated = file.written_by == WrittenBy::Retry
                && self.failed_suites.iter().any(|it| it.case.full_name == case.full_name);
            if !is_repeated {
                self.failed_suites.push(FailedSuite { case: case.clone(), unreached_since: None });
            }
        }
        let (declared, listed) = (file.results.declared_failures, file.results.listed_failures());
        if declared > listed {
            self.unlisted_failures.push(UnlistedFailures {
                file: file.name.clone(),
                declared,
                listed,
            });
        }
    }
}

impl Test {
    fn new(key: String, case: Case) -> Self {
        let state = match case.outcome {
            TestStatus::Passed if case.failed_tries > 0 => TestState::Flaky,
            TestStatus::Passed => TestState::Passed,
            TestStatus::Failed => TestState::Failed,
            TestStatus::Skipped => TestState::Skipped,
            TestStatus::Inconclusive => TestState::Inconclusive,
        };
        let has_failed_result = state == TestState::Failed;
        Self {
            key,
            state,
            failures: case.failed_tries.saturating_add(usize::from(has_failed_result)),
            has_passed: case.outcome == TestStatus::Passed,
            has_failed_result,
            case,
            matrix_leg: None,
            unreached_since: None,
            finding: None,
        }
    }

    /// Adds another execution of the same test.
    fn add(&mut self, case: Case, written_by: WrittenBy) {
        use TestState::{Failed, Flaky, Passed};
        let other = Self::new(String::new(), case);
        let is_worse = other.case.outcome < self.case.outcome;
        self.state = match (self.state, other.state) {
            (Flaky, _) | (_, Flaky) | (Passed, Failed) | (Failed, Passed) => Flaky,
            _ if is_worse => other.state,
            (state, _) => state,
        };
        self.failures = self.failures.saturating_add(other.failures);
        self.has_passed |= other.has_passed;
        let passed_on_retry = written_by == WrittenBy::Retry && other.has_passed;
        self.has_failed_result =
            other.has_failed_result || (self.has_failed_result && !passed_on_retry);
        if is_worse {
            self.case = other.case;
        }
    }
}
