//! What checkpoints need of git. Only plumbing that runs no filter and signs nothing is used, and
//! none of it writes to the repository's index.

mod chain;
mod checkout;
pub mod lfs;
mod listing;
mod objects;
mod pipe;
mod state;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

pub use chain::Commit;
pub use checkout::Checkout;
pub use listing::{Listing, Origin};
pub use objects::{EXECUTABLE, FILE, SUBMODULE, SYMLINK, TreeEntry};
pub use state::State;

use super::{Git, Invocation};
use crate::error::Result;

#[derive(Clone, Debug)]
pub struct Repository {
    git: Git,
    /// This worktree's own part of `.git`.
    git_dir: PathBuf,
    /// The part that all worktrees share.
    common_dir: PathBuf,
}

impl Repository {
    pub fn open(git: &Git) -> Result<Self> {
        let usual = git.root().join(".git");
        let is_usual = usual.is_dir() && std::env::var_os("GIT_DIR").is_none();
        let locate = |flag: &str| -> Result<PathBuf> {
            if is_usual {
                return Ok(usual.clone());
            }
            let line = git.command(["rev-parse", flag]).bytes()?;
            let path = line.strip_suffix(b"\n").unwrap_or(&line).to_path_lossy();
            let path = git.root().join(path);
            Ok(dunce::canonicalize(&path).unwrap_or(path))
        };
        Ok(Self {
            git: git.clone(),
            git_dir: locate("--git-dir")?,
            common_dir: locate("--git-common-dir")?,
        })
    }

    /// The repository whose root is exactly `folder`, such as a submodule that is checked out.
    pub fn nested(folder: &Path) -> Option<Self> {
        let git = Git::discover(folder).ok()??;
        (git.root() == folder).then(|| Self::open(&git).ok())?
    }

    pub fn root(&self) -> &Path {
        self.git.root()
    }

    pub fn git_dir(&self) -> &Path {
        &self.git_dir
    }

    pub fn is_linked_worktree(&self) -> bool {
        self.git_dir != self.common_dir
    }

    pub fn commit_id(&self, revision: &str) -> Result<Option<String>> {
        let commit = format!("{revision}^{{commit}}");
        let args = ["rev-parse", "-q", "--verify", "--end-of-options", &commit];
        self.command(args).text_if_ok()
    }

    /// A command that reads objects as they are stored and never fetches one, since a fetch starts
    /// whatever transport and credential programs the config names.
    fn command(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Invocation {
        (self.git.command(args)).env("GIT_NO_REPLACE_OBJECTS", "1").offline().env("GIT_FLUSH", "1")
    }

    /// The last value of each setting.
    fn config(&self) -> Result<BTreeMap<String, String>> {
        let listing = self.command(["config", "--list", "-z"]).bytes()?;
        let setting = |record: &[u8]| {
            let record = record.to_str_lossy();
            let (key, value) = record.split_once('\n').unwrap_or((&record, "true"));
            (key.to_owned(), value.to_owned())
        };
        Ok(records(&listing).map(setting).collect())
    }
}

/// The parts of git's `-z` output.
fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split_str(b"\0").filter(|record| !record.is_empty())
}
