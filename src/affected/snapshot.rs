//! What selection is given: the files at the head, and the earlier state of those that changed.

use crate::unity::facts::Facts;
use crate::unity::project::{Location, Project};

#[derive(Debug, Default)]
pub struct Snapshot {
    pub project: Project,
    /// Sorted by path.
    pub files: Vec<File>,
    /// Sorted by path.
    pub changes: Vec<Changed>,
    /// Whether the changes are a diff. In a mere list of paths, `before` is a guess or absent.
    pub is_diff: bool,
    /// Submodules in the project whose files could not be read.
    pub absent_submodules: Vec<String>,
}

#[derive(Debug)]
pub struct File {
    pub path: String,
    pub location: Location,
    pub facts: Facts,
}

#[derive(Debug)]
pub struct Changed {
    pub path: String,
    pub location: Location,
    /// `None` for a new file.
    pub before: Option<Facts>,
    pub link: Option<Link>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    Submodule,
    Symlink,
}
