//! Runs selection over past commits, straight from git's objects.

use std::path::Path;

use super::select::{self, Selector};
use crate::affected::replay::{Commit, Outcome, Replay};
use crate::config::Granularity;
use crate::error::{Code, Error, Result};
use crate::gates::integrity::{self, Level, OldDamage};
use crate::job::Context;
use crate::job::change::{Change, Scope};

pub const MAX_COMMITS: usize = 100_000;

/// Each commit is compared with its first parent, under today's config. `progress` gets done and total.
pub fn run(
    context: &Context,
    head: &str,
    count: usize,
    project: Option<&Path>,
    progress: impl Fn(usize, usize),
) -> Result<Replay> {
    let objects = select::open_objects(context);
    let (Some(git), Some(objects)) = (&context.git, &objects) else {
        return Err(Error::new(Code::Git, "replay needs a git repository")
            .with_hint("Run it in a clone of the game's repository."));
    };
    let head = git.commit_id(head)?.ok_or_else(|| {
        Error::new(Code::Revision, format!("`{head}` is not a commit in this repository"))
    })?;
    let commits = objects.first_parents(&head, count)?;
    if commits.is_empty() {
        return Err(Error::new(Code::Revision, "there is no commit with a parent to replay")
            .with_hint("If the clone is shallow, run `git fetch --unshallow`."));
    }
    let mut selector = Selector::new(context, Some(objects), project)?.remembering();
    let mut history = Vec::new();
    let mut warnings = Vec::new();
    for (commit, parent) in &commits {
        let change = Change {
            base: Some(parent.clone()),
            head: Some(commit.clone()),
            working_tree: false,
            scope: Scope::Diff,
            warnings: Vec::new(),
        };
        let Some(comparison) = selector.read(&change)? else {
            if history.is_empty() {
                return Err(selector.not_found());
            }
            warnings.push(format!(
                "Only {} commits were replayed, because the project's folder is no older.",
                history.len()
            ));
            break;
        };
        let checked = integrity::check(context, &change, &comparison, OldDamage::Skipped)?.report;
        let first_damage = checked.findings.first().filter(|it| it.level == Level::Error);
        let replayed = selector.analyse(&comparison, &change, |analysis| {
            if history.is_empty() {
                warnings.extend(select::check_names(context, analysis)?);
            }
            let (coarse, fine) =
                (analysis.plan(Granularity::Assembly), analysis.plan(Granularity::Fixture));
            Ok::<_, Error>(Commit {
                commit: commit.clone(),
                code_only: analysis.is_code_only(),
                passes_path_filter: analysis.passes_path_filter(),
                known_tests: coarse.known_tests,
                assembly: Outcome::from(&coarse),
                fixture: Outcome::from(&fine),
                unmapped: coarse.unmapped,
                damage: checked.count(Level::Error),
                first_damage: first_damage.map(|it| it.message.clone()),
            })
        })?;
        history.push(replayed);
        progress(history.len(), commits.len());
    }
    if history.len() == commits.len() && commits.len() < count {
        warnings.push(format!(
            "Only {} commits were replayed, because this clone has no more.",
            commits.len()
        ));
    }
    Ok(Replay::new(history, warnings))
}
