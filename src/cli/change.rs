//! The flags that say which change to judge, which several commands share.
//!
//! [`ChangeArgs::request`] turns them into a request for `job::change`.

use std::path::PathBuf;

use crate::error::Result;
use crate::files;
use crate::job::change::Request;
use crate::job::change::path_list::{parse_list, unquote};

/// About two million paths.
const MAX_LIST_BYTES: u64 = 256 * files::MIB;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Change")]
pub struct ChangeArgs {
    /// Diff from the merge base with this revision [default: the CI event's base, or the default branch]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Judge this revision, without checking it out [default: the CI commit, or the working tree]
    #[arg(long, value_name = "REV")]
    head: Option<String>,
    /// The changed files, relative to the repository's root
    #[arg(long, value_name = "PATH", num_args = 1.., conflicts_with_all = ["base", "head", "changed_from", "all"])]
    changed: Vec<String>,
    /// Read the changed files from FILE, one a line or NUL-separated; - is standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["base", "head", "all"])]
    changed_from: Option<PathBuf>,
    /// Select everything
    #[arg(long, conflicts_with_all = ["base", "head"])]
    all: bool,
}

impl ChangeArgs {
    pub fn request(self) -> Result<Request> {
        Ok(if let Some(file) = self.changed_from {
            let bytes = files::read_or_stdin(&file, MAX_LIST_BYTES)?;
            Request::Paths(parse_list(&bytes).map_err(|error| error.in_file(file.display()))?)
        } else if self.all {
            Request::All
        } else if self.changed.is_empty() {
            Request::Revisions { base: self.base, head: self.head }
        } else {
            Request::Paths(self.changed.iter().map(|path| unquote(path)).collect())
        })
    }
}
