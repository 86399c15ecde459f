//! `playcal-ci doctor`: checks a setup before CI has to, and gives a fix for each problem.
//!
//! Start at [`run`]. `config` checks the config against this machine, `project` checks the Unity
//! project, and `workflows` checks the CI files. Nothing is written, and the network is not used.

mod check;
mod config;
mod project;
mod workflows;

use std::path::Path;

pub use self::check::{Check, Health};
use crate::error::Result;
use crate::git::origin;
use crate::job::Context;
use crate::job::change::{self, Request, Scope};

pub fn run(config_flag: Option<&Path>) -> Vec<Check> {
    let mut context = match Context::without_config(Path::new(".")) {
        Ok(context) => Context { dry_run: true, ..context },
        Err(error) => return vec![Check::fail("git", &error)],
    };
    let config_was_read = context.read_config(config_flag);
    let mut checks = match &config_was_read {
        Ok(()) => config::file(&context),
        Err(error) => vec![Check::fail("config", error)],
    };
    checks.push(git(&context));
    checks.extend(or_failure("base", base(&context)));
    // With a broken config, the remaining checks would judge the default settings, and mislead.
    if config_was_read.is_ok() {
        checks.extend(or_failure("project", project::check(&context)));
        checks.extend(or_failure("globs", config::globs(&context)));
        checks.extend(config::commands(&context));
        checks.extend(or_failure("history", config::history(&context)));
        checks.extend(or_failure("token", config::token(&context)));
    }
    checks
}

/// An error that stops some checks becomes one failed check, called `name`.
fn or_failure(name: &'static str, checks: Result<Vec<Check>>) -> Vec<Check> {
    checks.unwrap_or_else(|error| vec![Check::fail(name, &error)])
}

fn git(context: &Context) -> Check {
    match &context.git {
        Some(git) => Check::ok("git", format!("the repository is {}", git.root().display())),
        None => Check::warn(
            "git",
            "this is not a git repository, so there is no diff",
            "Run in a clone, or list the files with --changed.",
        ),
    }
}

fn base(context: &Context) -> Result<Vec<Check>> {
    let change = change::resolve(context, Request::Revisions { base: None, head: None })?;
    let Scope::Everything(why) = change.scope else {
        let base = change.base.unwrap_or_default();
        return Ok(vec![Check::ok("base", describe_base(context, &base)?)]);
    };
    let message = format!("everything is selected, because {why}");
    // Some CI runs are meant to select everything, such as those of the default branch.
    let is_intended = context.ci.is_some() && change.warnings.is_empty();
    let fix = "Fetch the default branch, or name a base with --base. In CI, a real run fetches it.";
    Ok(vec![if is_intended {
        Check::ok("base", message)
    } else {
        Check::warn("base", message, fix)
    }])
}

/// Outside CI the base comes from the default branch, which is a guess that the user should see.
fn describe_base(context: &Context, base: &str) -> Result<String> {
    let commit = crate::words::short_commit(base);
    let at_a_desk = context.git.as_ref().filter(|_| context.ci.is_none());
    Ok(match at_a_desk.map(origin::default_branch).transpose()?.flatten() {
        Some(branch) => format!(
            "changes are measured from {commit}, the merge base with the default branch `{branch}`"
        ),
        None => format!("changes are measured from {commit}, the base of this run"),
    })
}
