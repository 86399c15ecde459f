//! Which change a run judges: from the flags, the CI event or the default branch.

mod event;
mod paths;

use super::Context;
use crate::config::DefaultBranch;
use crate::error::{Code, Error, Result};
use crate::forge::{self, CiRun};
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

/// How the search for a base ended.
enum Base {
    Found(String),
    /// This kind of run has none, for the reason given.
    None(String),
    /// There is one, but it cannot be had. The user can do something about that.
    Lost {
        why: String,
        fix: &'static str,
    },
}

/// Never fails for want of a base that was not asked for by name: then everything is selected.
pub fn resolve(context: &Context, request: Request) -> Result<Change> {
    match request {
        Request::Paths(listed) => {
            let mut warnings = Vec::new();
            let paths = paths::normalise(context.workspace.root(), &listed, &mut warnings)?;
            let head = match &context.git {
                Some(git) => git.commit_id("HEAD")?,
                None => None,
            };
            Ok(Change {
                base: None,
                head,
                working_tree: true,
                scope: Scope::Paths(paths),
                warnings,
            })
        }
        Request::All => between(context, None, None, Some("--all was given")),
        Request::Revisions { base, head } => {
            // A workflow's expression for "no commit" is empty, or all zeros.
            let named = |name: &&str| !name.bytes().all(|digit| digit == b'0');
            let (base, head) = (base.as_deref().filter(named), head.as_deref().filter(named));
            // An audit runs everything anyway, and needs a selection to check.
            let selects_all = base.is_none()
                && !context.config.affected.audit
                && context.config.affected.default_branch == DefaultBranch::All
                && context.ci.as_ref().is_some_and(|ci| ci.on_default_branch);
            let everything = selects_all.then_some("this is a run on the default branch");
            between(context, base, head, everything)
        }
    }
}

/// `everything` is a reason to select it, whatever the base.
fn between(
    context: &Context,
    base_flag: Option<&str>,
    head_flag: Option<&str>,
    everything: Option<&str>,
) -> Result<Change> {
    let Some(git) = &context.git else {
        if base_flag.or(head_flag).is_some() {
            return Err(Error::new(Code::Git, "--base and --head need a git repository")
                .with_hint("Run inside the repository, or list the files with --changed."));
        }
        return Ok(no_commit(everything.unwrap_or("this is not a git repository")));
    };
    let tips = base::tips(git, head_flag.unwrap_or("HEAD"), base_flag)?;
    let head = match (tips.head, head_flag) {
        (Some(head), _) => head,
        (None, Some(name)) => return Err(unknown("--head", name)),
        (None, None) => return Ok(no_commit(everything.unwrap_or("there is no commit yet"))),
    };

    let mut warnings = Vec::new();
    let working_tree = head_flag.is_none() && context.ci.is_none();
    let base = match (everything, &context.ci) {
        // With everything selected, only the performance gate has a use for the base.
        (Some(why), _) if context.config.perf.checks.is_empty() => Base::None(why.to_owned()),
        (_, Some(ci)) => {
            let fetcher = Fetcher::new(git, &head, !context.dry_run);
            let search = event::Search { git, fetcher, head: &head, ci };
            match base_flag {
                Some(name) => search.named(name, tips.base),
                None => search.for_event(&mut warnings)?,
            }
        }
        (_, None) => local(git, &head, base_flag, tips.base)?,
    };
    let base = never_the_head(base, &head, context.ci.as_ref());

    let (base, scope) = match (base, everything) {
        (Base::Found(base), None) => (Some(base), Scope::Diff),
        (Base::Found(base), Some(why)) => (Some(base), Scope::Everything(why.to_owned())),
        (_, Some(why)) => (None, Scope::Everything(why.to_owned())),
        (Base::None(why), None) => (None, Scope::Everything(why)),
        (Base::Lost { why, fix }, None) => {
            warnings.push(format!("Everything is selected, because {why}. {fix}"));
            (None, Scope::Everything(why))
        }
    };
    Ok(Change { base, head: Some(head), working_tree, scope, warnings })
}

/// Outside CI nothing is fetched. `tip` is that of `--base`, or else of the default branch.
fn local(git: &Git, head: &str, flag: Option<&str>, tip: Option<String>) -> Result<Base> {
    let tip = match (tip, flag) {
        (Some(tip), _) => tip,
        (None, Some(name)) => return Err(unknown("--base", name)),
        (None, None) => {
            return Ok(Base::Lost {
                why: "no default branch was found to compare with".to_owned(),
                fix: "Name one with --base.",
            });
        }
    };
    Ok(match base::merge_base(git, head, &tip)? {
        Some(base) => Base::Found(base),
        None => Base::Lost {
            why: format!(
                "the head has no common ancestor with {}",
                flag.unwrap_or("the default branch")
            ),
            fix: "In a shallow clone, run `git fetch --unshallow`.",
        },
    })
}

/// A job that compares a commit with itself would pass without having tested anything.
fn never_the_head(base: Base, head: &str, ci: Option<&CiRun>) -> Base {
    match base {
        Base::Found(base) if base == head && (ci.is_some() || forge::other_ci_system()) => {
            Base::None("the commit is already part of its base, so there is no diff".to_owned())
        }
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

fn unknown(flag: &str, name: &str) -> Error {
    let message = format!("{flag} `{name}` names no commit in this repository");
    Error::new(Code::Revision, message)
}
