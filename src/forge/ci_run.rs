//! What the CI platform says about this run, in the same shape for GitHub and GitLab.
//!
//! [`CiRun::detect`] picks the platform; `github::event` and `gitlab::pipeline` fill in the fields.

use std::fmt;
use std::path::PathBuf;

use super::comments::encode;
use super::variables::{self, var};
use super::{JobIdentity, github, gitlab};
use crate::error::Result;
use crate::git::origin::ASSUMED_DEFAULT_BRANCHES;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Platform {
    GitHub,
    GitLab,
}

impl Platform {
    /// The variable that holds the token with which the comment is written.
    pub fn token_variable(self) -> &'static str {
        match self {
            Self::GitHub => "GITHUB_TOKEN",
            Self::GitLab => "GITLAB_TOKEN",
        }
    }

    /// Where a reader gets a file that a job uploads. `run_url` is [`CiRun::url`], and `file` is the
    /// path from the job's folder. GitHub has no address for a file, so there it is the run's list.
    pub fn artifact_url(self, run_url: &str, file: &str) -> String {
        match self {
            Self::GitHub => format!("{run_url}#artifacts"),
            Self::GitLab => {
                let parts: Vec<String> =
                    file.split('/').map(|part| encode(part).to_string()).collect();
                format!("{run_url}/artifacts/file/{}", parts.join("/"))
            }
        }
    }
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
    /// Whether the run is for the default branch's own code, and not for a pull request's.
    pub on_default_branch: bool,
    /// The folder that the job's steps start in. The repository may be checked out below it.
    pub workspace: Option<PathBuf>,
    /// The address of the run's web page.
    pub url: Option<String>,
    /// In one of GitLab's `parallel` jobs: this job's number, from 1, and the number of jobs.
    pub node: Option<(usize, usize)>,
    /// The commit that the platform started the run for.
    pub commit: Option<String>,
    pub default_branch: Option<String>,
    /// The branch that the change goes onto: a pull request's target, or the one that was pushed.
    pub receiving_branch: Option<String>,
    pub event: Event,
    /// The pull request that the comment goes on. `None` if the run belongs to none.
    pub pull_request: Option<PullRequestAddress>,
    pub job: JobIdentity,
}

/// Why the run started. This decides which commit the head is compared with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    PullRequest(PullRequestCommits),
    /// A merge queue or merge train is testing a commit that it made on top of `base`.
    Queued {
        base: String,
        /// GitHub's queue can be told to merge several entries once the last one passes. The entries
        /// in `base` are then untested, so the head is compared with this branch instead.
        /// `None` on GitLab, where each entry has to pass.
        target_branch: Option<String>,
    },
    /// `before` is the branch's previous tip, and `None` for a new branch.
    Push {
        before: Option<String>,
        /// Whether it was a force push. GitLab does not say.
        forced: Option<bool>,
    },
    /// A run that no change started, so it has no base. The text describes the run for the
    /// report, as in "a scheduled run".
    Baseless(String),
}

/// What the platform tells about a pull request's commits. It asks to merge source into target.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PullRequestCommits {
    pub target_branch: Option<String>,
    /// The target branch's tip, possibly from well before this run. A diff from an old tip
    /// includes other people's changes, so this is used only when nothing better is known.
    pub target_commit: Option<String>,
    /// The source branch's tip.
    pub source_commit: Option<String>,
    /// The merge of source and target that the platform made for this run.
    pub trial_merge: Option<String>,
    /// The merge base of source and target, where the platform tells it.
    pub merge_base: Option<String>,
    /// On GitHub's `pull_request_target` event, the checkout is by default a commit of the default
    /// branch, with none of the pull request's changes. This is that commit.
    pub commit_without_changes: Option<String>,
}

/// The pull request to comment on, as the API addresses it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PullRequestAddress {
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

    /// Whether results for the commit `head` belong in the default branch's history. A job on that
    /// branch can check out another commit, or be given one with `--head`; its results do not.
    pub fn may_record(&self, head: Option<&str>) -> bool {
        let is_another_commit =
            head.zip(self.commit.as_deref()).is_some_and(|(head, started_for)| head != started_for);
        self.on_default_branch && !is_another_commit
    }

    /// The branch of the commit `base`, if the platform's word shows that it is not the default one.
    /// Git is not asked, because a shallow clone cannot tell which branches hold a commit.
    pub fn other_branch_of(&self, base: &str) -> Option<&str> {
        // A new or force-pushed branch is compared with the default branch, not with its own past.
        if matches!(&self.event, Event::Push { before, .. } if before.as_deref() != Some(base)) {
            return None;
        }
        let branch = self.receiving_branch.as_deref()?;
        (!is_default_branch(branch, self.default_branch.as_deref())).then_some(branch)
    }

    /// Whether the run is for a pull request, but the commit `head` has none of its changes.
    pub fn misses_pull_request(&self, head: &str) -> bool {
        matches!(&self.event, Event::PullRequest(it) if it.commit_without_changes.as_deref() == Some(head))
    }
}

/// Whether this is a job of another CI system, such as Jenkins. We cannot read its events, but
/// it must not be mistaken for a developer's machine, where missing results are tolerated.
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

/// Both platforms name the default branch. If a runner does not, `main` and `master` count as it.
pub(super) fn is_default_branch(branch: &str, default_branch: Option<&str>) -> bool {
    default_branch.map_or(ASSUMED_DEFAULT_BRANCHES.contains(&branch), |name| name == branch)
}
