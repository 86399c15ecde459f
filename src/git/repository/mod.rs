//! What checkpoints need to know about a repository, beyond its objects.
//!
//! Start with [`Repository::open`]. `listing.rs` says which files git tracks or ignores, `refs.rs`
//! reads and moves refs, [`Checkout`] fills a scratch folder, and [`lfs`] finds LFS content.
//! Nothing here runs a filter, signs a commit or writes to the repository's index.

mod checkout;
pub mod lfs;
mod listing;
mod refs;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

pub use checkout::Checkout;
pub use listing::{Listed, Listing};
pub use refs::{Moved, Operation, RefState};

use super::objects::Objects;
use super::program::records;
use super::{Git, Invocation, Network};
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
        // Nearly every repository has a plain `.git` folder, which saves two runs of git.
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

    /// The repository's objects, offline. A fetch would start whatever transport and credential
    /// programs the repository's config names.
    pub fn objects(&self) -> Objects {
        Objects::open(&self.git, Network::Forbidden)
    }

    pub fn commit_id(&self, revision: &str) -> Result<Option<String>> {
        self.objects().commit_id(revision)
    }

    /// Like [`Self::objects`], a command stays offline and ignores `git replace`.
    fn command(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Invocation {
        self.git.command(args).offline().env("GIT_NO_REPLACE_OBJECTS", "1")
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
