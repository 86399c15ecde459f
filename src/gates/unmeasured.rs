//! A base on a branch that the history knows nothing of.
//!
//! Only the default branch records its measurements. A pull request into `dev` is therefore compared
//! with the default branch, and whatever `dev` has added since counts against it. The failure stands,
//! because the change may still be the cause, but its author is told that it need not be.

use std::fmt;

use crate::job::Context;
use crate::job::change::Change;

/// The branch of the change's base, if that is known not to be the default branch, and the base is
/// not among the `recorded` commits either.
pub fn branch_of_base<'a>(
    context: &Context,
    change: &Change,
    mut recorded: impl Iterator<Item = &'a str>,
) -> Option<String> {
    let base = change.base.as_deref()?;
    let branch = context.ci.as_ref()?.other_branch_of(base)?;
    (!recorded.any(|commit| commit == base)).then(|| branch.to_owned())
}

/// What the branch with this name may already have had.
#[derive(Clone, Copy)]
pub enum Inherited<'a> {
    Slowdown(&'a str),
    Growth(&'a str),
}

impl Inherited<'_> {
    /// The few words that follow the size of the change in the report's first line.
    pub fn clause(self) -> String {
        let (Self::Slowdown(branch) | Self::Growth(branch)) = self;
        format!("which {branch} may already have")
    }
}

impl fmt::Display for Inherited<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (branch, what, next_step) = match self {
            Self::Slowdown(branch) => {
                (branch, "slowdown", "give the check `measure`, which runs base against head")
            }
            Self::Growth(branch) => (branch, "growth", "build the base and compare the two sizes"),
        };
        write!(
            f,
            "The base is on `{branch}`, and only the default branch is recorded, so the {what} may be older than this change: to tell, {next_step}."
        )
    }
}
