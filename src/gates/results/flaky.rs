//! Tells a flaky test from a broken one, with the help of the default branch's history.
//!
//! Start at [`classify`]. Only the default branch can make a test known as flaky. Otherwise a pull
//! request that makes a test unreliable would excuse itself.

use std::fmt;

use super::history::{ResultsOnCommit, TestHistory};
use super::merge::{Test, TestState};
use crate::config::{FlakyPolicy, Tests};
use crate::report::Status;

/// If at least this many tests fail and none passes, the cause is an outage, such as a server that
/// is down. A test's record of flakiness then does not excuse it.
const FAILURES_OF_AN_OUTAGE: usize = 4;

/// What earlier runs of the default branch say, and what the config wants done about it.
pub struct Past<'a> {
    pub history: &'a TestHistory,
    pub settings: &'a Tests,
    /// The commit that was tested. `None` when uncommitted work was.
    pub commit: Option<&'a str>,
    pub base: Option<&'a str>,
    pub on_default_branch: bool,
}

impl Past<'_> {
    fn results_on(&self, test: &Test, commit: Option<&str>) -> ResultsOnCommit {
        commit.map(|commit| self.history.results_on(&test.key, commit)).unwrap_or_default()
    }

    pub fn failed_on_base(&self, test: &Test) -> bool {
        self.results_on(test, self.base).failed && self.base != self.commit
    }
}

/// The verdict on a test that has failed, now or in the run before.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TestVerdict {
    PassedOnRetry,
    /// An earlier job failed it on the same commit.
    PassedOnRerun,
    /// It failed in the default branch's last run, and no commit since then reaches it.
    PassedWithoutFix,
    Quarantined,
    QuarantinedByHand {
        reason: String,
    },
    /// It has both a passed and a failed result, and is not quarantined.
    PassedAndFailed,
    /// It has had both on every recent commit, as when one of two Unity versions always fails it.
    FailsInOneJob,
    NoLongerFlaky,
    /// It is known to be flaky, and is not quarantined.
    FailedAndKnownFlaky,
    Failed,
}

/// `None` for a test that there is nothing to say about.
pub fn classify(test: &Test, past: &Past<'_>) -> Option<TestVerdict> {
    let earlier = past.results_on(test, past.commit);
    if !test.has_failed_result {
        return match test.state {
            TestState::Flaky => Some(TestVerdict::PassedOnRetry),
            TestState::Passed if earlier.failed => Some(TestVerdict::PassedOnRerun),
            TestState::Passed if test.unreached_since.is_some() => {
                Some(TestVerdict::PassedWithoutFix)
            }
            _ => None,
        };
    }
    if let Some(entry) = past.settings.quarantine.iter().find(|it| it.covers(&test.case.full_name))
    {
        return Some(TestVerdict::QuarantinedByHand { reason: entry.reason.clone() });
    }
    let flakiness = past.history.flakiness(&test.key);
    if test.state == TestState::Failed && flakiness.fails_every_time(test.failures) {
        return Some(if flakiness.is_flaky {
            TestVerdict::NoLongerFlaky
        } else {
            TestVerdict::Failed
        });
    }
    let has_passed_here = test.state == TestState::Flaky || earlier.passed;
    if past.history.always_fails_in_one_job(&test.key, past.commit, has_passed_here) {
        return Some(TestVerdict::FailsInOneJob);
    }
    let is_known_flaky = flakiness.is_flaky || (has_passed_here && past.on_default_branch);
    Some(if is_known_flaky && past.settings.flaky == FlakyPolicy::Quarantine {
        TestVerdict::Quarantined
    } else if has_passed_here {
        TestVerdict::PassedAndFailed
    } else if is_known_flaky {
        TestVerdict::FailedAndKnownFlaky
    } else {
        TestVerdict::Failed
    })
}

/// Whether so many tests failed, with none passing, that being flaky excuses none of them.
pub fn is_outage(tests: &[Test]) -> bool {
    tests.iter().filter(|test| test.has_failed_result).count() >= FAILURES_OF_AN_OUTAGE
        && !tests.iter().any(|test| test.has_passed)
}

impl TestVerdict {
    /// The verdict in a run that [`is_outage`].
    pub fn in_outage(self) -> Self {
        if self == Self::Quarantined { Self::Failed } else { self }
    }

    /// What the test is counted as.
    pub fn state(&self) -> TestState {
        match self {
            Self::FailsInOneJob
            | Self::NoLongerFlaky
            | Self::FailedAndKnownFlaky
            | Self::Failed => TestState::Failed,
            _ => TestState::Flaky,
        }
    }

    /// Whether it fails the run.
    pub fn status(&self) -> Status {
        match self.state() {
            TestState::Flaky if *self != Self::PassedAndFailed => Status::Notice,
            _ => Status::Failed,
        }
    }
}

/// The words that follow the test's name.
impl fmt::Display for TestVerdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::PassedOnRetry => "is flaky: it failed, and then passed on a retry",
            Self::PassedOnRerun => "is flaky: it passed now, and failed on this same commit before",
            Self::PassedWithoutFix => {
                "is flaky: it failed in the last run and passed now, although no commit since then affects it"
            }
            Self::Quarantined => "failed, but is quarantined as flaky on the default branch",
            Self::QuarantinedByHand { reason } if reason.is_empty() => {
                "failed, but is quarantined in `tests.quarantine`"
            }
            Self::QuarantinedByHand { reason } => {
                return write!(f, "failed, but is quarantined in `tests.quarantine` ({reason})");
            }
            Self::PassedAndFailed => "is flaky: it both passed and failed on this commit",
            Self::FailsInOneJob => {
                "is broken on one platform or Unity version: on every recent commit, one job passes it and another fails it"
            }
            Self::NoLongerFlaky => "was flaky, and now fails every time",
            Self::FailedAndKnownFlaky => {
                "failed, and is known to be flaky (`tests.flaky: quarantine` would let it pass)"
            }
            Self::Failed => "failed",
        })
    }
}
