//! What the user should know about how the change was worked out.

use std::fmt;

use crate::words::short_commit;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Warning {
    /// The run should have a base, but it could not be found or fetched.
    BaseUnavailable {
        why: String,
        remedy: Remedy,
    },
    /// The platform's trial merge was made from an older commit of the pull request.
    StaleMerge {
        merged: String,
        latest: String,
    },
    /// A listed path exists below the current folder, but not below the repository's root.
    PathNotFromRoot(String),
    EmptyPathList,
}

/// How to make an unavailable base available.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    NameBase,
    Unshallow,
    /// A dry run fetches nothing.
    RealRun,
    AllowFetchOnGitHub,
    AllowFetchOnGitLab,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BaseUnavailable { why, remedy } => {
                write!(f, "Everything is selected, because {why}. {remedy}")
            }
            Self::StaleMerge { merged, latest } => write!(
                f,
                "The checkout merges {}, but the pull request's head is {}. \
                 Push again to have the latest commit tested.",
                short_commit(merged),
                short_commit(latest)
            ),
            Self::PathNotFromRoot(path) => write!(
                f,
                "`{path}` is in the current folder, but changed paths start at the repository's \
                 root, so it was taken for a deleted file."
            ),
            Self::EmptyPathList => {
                f.write_str("The list of changed files is empty, so nothing is selected.")
            }
        }
    }
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NameBase => "Name one with --base.",
            Self::Unshallow => "In a shallow clone, run `git fetch --unshallow`.",
            Self::RealRun => "A real run fetches it, and may select less.",
            Self::AllowFetchOnGitHub => {
                "Keep the checkout's credentials, or give it `fetch-depth: 0`."
            }
            Self::AllowFetchOnGitLab => "Let the job fetch from origin, or set `GIT_DEPTH: 0`.",
        })
    }
}
