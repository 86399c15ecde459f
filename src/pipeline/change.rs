//! Which change a run judges: from the flags, the CI event or the default branch.

/// What the command line asked for.
#[derive(Clone, Debug)]
pub enum Request {
    Revisions {
        base: Option<String>,
        head: Option<String>,
    },
    /// Relative to the repository's root.
    Paths(Vec<String>),
    All,
}

#[derive(Clone, Debug)]
pub struct Change {
    /// A commit that is in the repository. Always set with [`Scope::Diff`].
    pub base: Option<String>,
    /// The commit that is judged, or that the working tree stands on.
    pub head: Option<String>,
    /// Whether the head is the working tree, with its uncommitted and untracked files.
    pub working_tree: bool,
    pub scope: Scope,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scope {
    /// What differs between base and head.
    Diff,
    /// These files, relative to the repository's root.
    Paths(Vec<String>),
    /// Everything, for the reason given.
    Everything(String),
}
