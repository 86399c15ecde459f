//! Tells a flaky test from a broken one, with the help of the default branch's history.
//!
//! Start at [`classify`]. Only the default branch can make a test known as flaky. Otherwise a pull
//! request that makes a test unreliable would excuse itself.

use std::fmt;

use super::history::{AtCommit, TestHistory};
use super::{Test, TestState};
use crate::config::FlakyPolicy;
use crate::report::Status;

/// When this many tests fail and none passes, something is down, and chance is no explanation.
const FAILURES_OF_AN_OUTAGE: usize = 4;

/// What earlier runs of the default branch say, and what the config wants done about it.
pub struct Past<'a> {
    pub history: &'a TestHistory,
    pub policy: FlakyPolicy,
    /// The commit that was tested. `None` when uncommitted work was.
    pub commit: Option<&'a str>,
    pub on_default_branch: bool,
}

impl Past<'_> {
    fn at(&self, test: &Test, commit: Option<&str>) -> AtCommit {
        commit.map(|commit| self.history.at(&test.key, commit)).unwrap_or_default()
    }

    pub fn failed_on_base(&self, test: &Test, base: Option<&str>) -> bool {
        self.at(test, base).failed && base != self.commit
    }
}

/// The verdict on a test that has failed at least once on this commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestVerdict {
    PassedOnRetry,
    /// An earlier job failed it on the same commit.
    PassedOnRerun,
    Quarantined,
    /// It has both a passed and a failed result, and is not quarantined.
    PassedAndFailed,
    NoLongerFlaky,
    /// It is known to be flaky, and the config does not quarantine such tests.
    FailedAndKnownFlaky,
    Failed,
}

/// `None` for a test that never failed.
pub fn classify(test: &Test, past: &Past<'_>) -> Option<TestVerdict> {
    let earlier = past.at(test, past.commit);
    if !test.has_failed_result {
        return match test.state {
            TestState::Flaky => Some(TestVerdict::PassedOnRetry),
            TestState::Passed if earlier.failed => Some(TestVerdict::PassedOnRerun),
            _ => None,
        };
    }
    let standing = past.history.standing(&test.key);
    if test.state == TestState::Failed && standing.fails_every_time(test.failures) {
        return Some(if standing.is_flaky {
            TestVerdict::NoLongerFlaky
        } else {
            TestVerdict::Failed
        });
    }
    let has_passed_here = test.state == TestState::Flaky || earlier.passed;
    let is_known_flaky = standing.is_flaky || (has_passed_here && past.on_default_branch);
    Some(if is_known_flaky && past.policy == FlakyPolicy::Quarantine {
        TestVerdict::Quarantined
    } else if has_passed_here {
        TestVerdict::PassedAndFailed
    } else if is_known_flaky {
        TestVerdict::FailedAndKnownFlaky
    } else {
        TestVerdict::Failed
    })
}

/// Whether so many tests failed, with none passing, that nothing should be quarantined.
pub fn is_outage(tests: &[Test]) -> bool {
    tests.iter().filter(|test| test.has_failed_result).count() >= FAILURES_OF_AN_OUTAGE
        && !tests.iter().any(|test| test.has_passed)
}

impl TestVerdict {
    /// What the test is counted as.
    pub fn state(self) -> TestState {
        match self {
            Self::PassedOnRetry
            | Self::PassedOnRerun
            | Self::Quarantined
            | Self::PassedAndFailed => TestState::Flaky,
            Self::NoLongerFlaky | Self::FailedAndKnownFlaky | Self::Failed => TestState::Failed,
        }
    }

    /// Whether it fails the run.
    pub fn status(self) -> Status {
        match self {
            Self::PassedOnRetry | Self::PassedOnRerun | Self::Quarantined => Status::Notice,
            _ => Status::Failed,
        }
    }
}

/// The words that follow the test's name.
impl fmt::Display for TestVerdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::PassedOnRetry => "is flaky: it passed on a retry",
            Self::PassedOnRerun => "is flaky: it passed now, and failed on this commit before",
            Self::Quarantined => "is quarantined as flaky on the default branch",
            Self::PassedAndFailed => "is flaky: it both passed and failed on this commit",
            Self::NoLongerFlaky => "was flaky, and now fails every time",
            Self::FailedAndKnownFlaky => "failed, and is known to be flaky (see `tests.flaky`)",
            Self::Failed => "failed",
        })
    }
}
