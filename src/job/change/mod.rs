//! Works out which change a run judges: its head, its base, and whether to diff the two at all.
//!
//! Start at [`resolve`]. The base comes from `--base`, or in CI from the event (see `event`), or
//! otherwise from the default branch. When there is no base, everything is selected, because
//! "nothing changed" would let a broken commit pass.

mod event;
pub mod path_list;
mod paths;
mod warning;

use warning::Remedy;
pub use warning::Warning;

use super::Context;
use crate::config::{DefaultBranch, OnDamage};
use crate::error::{Code, Error, Result};
use crate::git::Git;
use crate::git::base::{self, Fetcher};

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
    /// The commit that the head is compared with. It has been fetched, so it can be read.
    /// Always set with [`Scope::Diff`].
    pub base: Option<String>,
    /// The commit that is judged. If the working tree is judged, the commit that is checked out.
    pub head: Option<String>,
    /// Whether the head is the working tree, with its uncommitted and untracked files.
    pub working_tree: bool,
    pub scope: Scope,
    pub warnings: Vec<Warning>,
}

/// Which files count as changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scope {
    /// What differs between base and head.
    Diff,
    /// These files, relative to the repository's root.
    Paths(Vec<String>),
    /// Everything, for the reason given.
    Everything(String),
}

/// How the search for a base ended.
enum Base {
    Found(String),
    /// This kind of run has no base, for the reason given. A scheduled run is one.
    NotApplicable(String),
    /// The run should have a base, but it could not be found or fetched.
    Unavailable {
        why: String,
        remedy: Remedy,
    },
}

/// The revisions that `--base` and `--head` name.
#[derive(Clone, Copy, Default)]
struct RevisionFlags<'a> {
    base: Option<&'a str>,
    head: Option<&'a str>,
}

/// A base that cannot be found is no error: everything is selected, with a warning. The exception
/// is a `--base` that does not exist outside CI, which is most likely a typing mistake.
pub fn resolve(context: &Context, request: Request) -> Result<Change> {
    match request {
        Request::Paths(listed) => from_paths(context, &listed),
        Request::All => from_revisions(context, RevisionFlags::default(), Some("--all was given")),
        Request::Revisions { base, head } => {
            let flags = RevisionFlags { base: revision_name(&base), head: revision_name(&head) };
            let runs_everything = flags.base.is_none() && is_full_default_branch_run(context);
            let why = runs_everything.then_some("this is a run on the default branch");
            from_revisions(context, flags, why)
        }
    }
}

/// Workflows pass expressions such as `github.event.before`. Where there is no such commit, the
/// value is empty or all zeros, and counts as not given.
fn revision_name(flag: &Option<String>) -> Option<&str> {
    flag.as_deref().filter(|name| !name.bytes().all(|digit| digit == b'0'))
}

/// Whether this is a run on the default branch that the config wants to select everything.
fn is_full_default_branch_run(context: &Context) -> bool {
    let affected = &context.config.affected;
    // An audit runs every test anyway. It still needs the diff, to see what selection would miss.
    affected.default_branch == DefaultBranch::All
        && !affected.audit
        && context.ci.as_ref().is_some_and(|ci| ci.on_default_branch)
}

fn from_paths(context: &Context, listed: &[String]) -> Result<Change> {
    let mut warnings = Vec::new();
    let paths = paths::normalise(context.workspace.root(), listed, &mut warnings)?;
    let head = context.commit_id("HEAD")?;
    Ok(Change { base: None, head, working_tree: true, scope: Scope::Paths(paths), warnings })
}

/// With `why_everything`, everything is selected for that reason, whether or not there is a base.
fn from_revisions(
    context: &Context,
    flags: RevisionFlags,
    why_everything: Option<&str>,
) -> Result<Change> {
    let Some(git) = &context.git else {
        if flags.base.or(flags.head).is_some() {
            return Err(Error::new(Code::Git, "--base and --head need a git repository")
                .with_hint("Run inside the repository, or list the files with --changed."));
        }
        return Ok(no_commit(why_everything.unwrap_or("this is not a git repository")));
    };
    let tips = base::tips(git, flags.head.unwrap_or("HEAD"), flags.base)?;
    let head = match (tips.head, flags.head) {
        (Some(head), _) => head,
        (None, Some(name)) => return Err(unknown_revision("--head", name)),
        (None, None) => return Ok(no_commit(why_everything.unwrap_or("there is no commit yet"))),
    };

    let mut warnings = Vec::new();
    let base = match (why_everything, &context.ci) {
        // When everything is selected, only the performance and integrity gates still use the base.
        // If both are off, there is no need to fetch it.
        (Some(why), _)
            if context.config.perf.checks.is_empty()
                && context.config.integrity.damage == OnDamage::Off =>
        {
            Base::NotApplicable(why.to_owned())
        }
        (_, Some(ci)) => {
            let fetcher = Fetcher::new(git, &head, !context.dry_run);
            let search = event::BaseSearch { git, fetcher, head: &head, ci };
            match flags.base {
                Some(name) => search.for_flag(name, tips.base),
                None => search.for_event(&mut warnings)?,
            }
        }
        (_, None) => local_base(git, &head, flags.base, tips.base)?,
    };
    let base = unless_same_as_head(context, base, &head);

    let (base, scope) = match (base, why_everything) {
        (Base::Found(base), None) => (Some(base), Scope::Diff),
        (Base::Found(base), Some(why)) => (Some(base), Scope::Everything(why.to_owned())),
        (_, Some(why)) => (None, Scope::Everything(why.to_owned())),
        (Base::NotApplicable(why), None) => (None, Scope::Everything(why)),
        (Base::Unavailable { why, remedy }, None) => {
            warnings.push(Warning::BaseUnavailable { why: why.clone(), remedy });
            (None, Scope::Everything(why))
        }
    };
    let working_tree = flags.head.is_none() && context.ci.is_none();
    Ok(Change { base, head: Some(head), working_tree, scope, warnings })
}

/// The base outside CI, where nothing is fetched: the merge base of `head` and `tip`. `tip` is the
/// commit that `--base` names, or else the default branch's newest commit.
fn local_base(git: &Git, head: &str, flag: Option<&str>, tip: Option<String>) -> Result<Base> {
    let tip = match (tip, flag) {
        (Some(tip), _) => tip,
        (None, Some(name)) => return Err(unknown_revision("--base", name)),
        (None, None) => {
            return Ok(Base::Unavailable {
                why: "no default branch was found to compare with".to_owned(),
                remedy: Remedy::NameBase,
            });
        }
    };
    Ok(match base::merge_base(git, head, &tip)? {
        Some(base) => Base::Found(base),
        None => Base::Unavailable {
            why: format!(
                "the head has no common ancestor with {}",
                flag.unwrap_or("the default branch")
            ),
            remedy: Remedy::Unshallow,
        },
    })
}

/// A CI job that compares a commit with itself would find no change, and pass without testing
/// anything. So it gets no base. On a developer's machine the same base is right, since the
/// uncommitted edits are the change.
fn unless_same_as_head(context: &Context, base: Base, head: &str) -> Base {
    match base {
        Base::Found(base) if base == head && context.is_in_ci() => Base::NotApplicable(
            "the commit is already part of its base, so there is no diff".to_owned(),
        ),
        other => other,
    }
}

fn no_commit(why: &str) -> Change {
    Change {
        base: None,
        head: None,
        working_tree: true,
        scope: Scope::Everything(why.to_owned()),
        warnings: Vec::new(),
    }
}

/// The error for a `flag`, such as `--base`, whose value `name` is no commit.
pub fn unknown_revision(flag: &str, name: &str) -> Error {
    let message = format!("{flag} `{name}` names no commit in this repository");
    Error::new(Code::Revision, message)
}
