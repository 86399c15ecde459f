//! What a scratch tree should have, and could not be given.

use std::fmt;

use crate::checkpoint::model::short;
use crate::checkpoint::path::first_ten;

/// Paths that a scratch tree lacks for one reason.
#[derive(Clone, Debug)]
pub struct Gap {
    pub(super) paths: Vec<String>,
    pub(super) missing: Missing,
}

#[derive(Clone, Debug)]
pub(super) enum Missing {
    FilterOutput,
    SubmoduleEdits,
    LfsContent {
        commit: String,
        is_in_live_tree: bool,
    },
    Submodule {
        is_in_live_tree: bool,
    },
    /// A nested repository that has no commit yet.
    RepositoryWithoutCommit,
    SubmoduleCommit(String),
}

impl Gap {
    /// Whether the live tree has the content. Timing one tree against the other is then unfair.
    pub fn is_in_live_tree(&self) -> bool {
        match self.missing {
            Missing::FilterOutput | Missing::SubmoduleEdits => false,
            Missing::LfsContent { is_in_live_tree, .. }
            | Missing::Submodule { is_in_live_tree } => is_in_live_tree,
            Missing::RepositoryWithoutCommit | Missing::SubmoduleCommit(_) => true,
        }
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "for {}, the scratch tree cannot have ", first_ten(&self.paths))?;
        match &self.missing {
            Missing::FilterOutput => f.write_str("the output of a git filter, which is not run"),
            Missing::SubmoduleEdits => {
                f.write_str("any uncommitted edits: a save does not cover submodules")
            }
            Missing::LfsContent { commit, .. } => write!(
                f,
                "the LFS content, only its pointer; run `git lfs fetch origin {commit}` first"
            ),
            Missing::Submodule { .. } => f.write_str(
                "the submodule, which is not checked out; run \
                 `git submodule update --init --recursive` first",
            ),
            Missing::RepositoryWithoutCommit => {
                f.write_str("the nested repository, which has no commit")
            }
            Missing::SubmoduleCommit(id) => {
                write!(f, "the submodule's commit {}; fetch it in the submodule first", short(id))
            }
        }
    }
}
