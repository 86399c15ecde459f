//! What the CI platform says about this run.

use std::fmt;
use std::path::PathBuf;

use super::variables::{self, var};
use super::{github, gitlab};
use crate::error::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Platform {
    GitHub,
    GitLab,
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::GitHub => "GitHub",
            Self::GitLab => "GitLab",
        })
    }
}

#[derive(Clone, Debug)]
pub struct CiRun {
    pub platform: Platform,
    /// A trusted run of the default branch. See [`Self::may_record`].
    pub on_default_branch: bool,
    /// The job's folder, which may be above the repository.
    pub workspace: Option<PathBuf>,
    /// The run's page.
    pub url: Option<String>,
    /// This job's place among parallel ones, from 1, and their number.
    pub node: Option<(usize, usize)>,
    /// The commit that the platform started the run for.
    pub commit: Option<String>,
    pub default_branch: Option<String>,
    pub event: Event,
    /// Where the comment goes.
    pub review: Option<Review>,
    /// Grows from run to run, and stays the same when a run is repeated.
    pub run_id: Option<u64>,
}

/// Why the run started, as far as that decides its base.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    PullRequest(PullRequest),
    /// A merge queue's or merge train's commit, on top of `base`.
    Queued {
        base: String,
    },
    /// `before` is the branch's previous tip, and `None` for a new branch.
    Push {
        before: Option<String>,
        /// `None` where the platform does not say.
        forced: Option<bool>,
    },
    /// A run with no change of its own, as in "a scheduled run".
    Baseless(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PullRequest {
    pub target_branch: Option<String>,
    /// The target's tip at some time. It can lag, so it is the last resort.
    pub target_commit: Option<String>,
    pub source_commit: Option<String>,
    /// The merge of source and target that the platform made for this run.
    pub trial_merge: Option<String>,
    /// The merge base of source and target, where the platform tells it.
    pub merge_base: Option<String>,
    /// What the default checkout gives, where that holds nothing of the pull request.
    pub foreign_checkout: Option<String>,
}

/// A pull request or merge request, as the API names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Review {
    /// `owner/name` on GitHub; an id or a path on GitLab.
    pub project: String,
    pub number: u64,
    /// The source branch's tip when the run started.
    pub head: Option<String>,
    pub from_fork: bool,
}

impl CiRun {
    /// `None` outside GitHub Actions and GitLab CI.
    pub fn detect() -> Result<Option<Self>> {
        variables::hide_secrets();
        let is_set = |name| var(name).is_some_and(|value| value.eq_ignore_ascii_case("true"));
        if is_set("GITHUB_ACTIONS") {
            Ok(Some(github::detect()))
        } else if is_set("GITLAB_CI") {
            gitlab::detect().map(Some)
        } else {
            Ok(None)
        }
    }

    /// Whether results for `head` belong in the history. A job on the default branch can still
    /// check out, or be told to judge, some other commit.
    pub fn may_record(&self, head: Option<&str>) -> bool {
        let elsewhere =
            head.zip(self.commit.as_deref()).is_some_and(|(head, started_for)| head != started_for);
        self.on_default_branch && !elsewhere
    }

    /// Whether the run is for a pull request, and `head` holds nothing of it.
    pub fn misses_pull_request(&self, head: &str) -> bool {
        matches!(&self.event, Event::PullRequest(it) if it.foreign_checkout.as_deref() == Some(head))
    }
}

/// Whether this is a job of a CI system whose events are not understood.
pub fn other_ci_system() -> bool {
    [
        "JENKINS_URL",
        "TEAMCITY_VERSION",
        "TF_BUILD",
        "BUILDKITE",
        "CIRCLECI",
        "BITBUCKET_BUILD_NUMBER",
    ]
    .into_iter()
    .any(|name| var(name).is_some())
}

/// Both platforms name the default branch; the usual names stand in where a runner does not.
pub(super) fn is_default_branch(branch: &str, default_branch: Option<&str>) -> bool {
    default_branch.map_or(matches!(branch, "main" | "master"), |name| name == branch)
}
