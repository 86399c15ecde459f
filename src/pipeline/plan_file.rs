//! `plan.json`, which carries a selection to a later job.

use std::path::Path;

use crate::affected::{PLAN_VERSION, Plan};
use crate::error::{Code, Error, Result};
use crate::files;
use crate::input::text;
use crate::job::Context;
use crate::job::change::{self, Change, Request, Scope};
use crate::unity::paths;

const MAX_BYTES: u64 = 256 * files::MIB;

/// The plan, and the change that it was made for. A plan for another commit is refused.
pub fn read(context: &Context, path: &Path, request: Request) -> Result<(Change, Plan)> {
    let plan = parse(&files::read_or_stdin(path, MAX_BYTES)?)
        .map_err(|error| error.in_file(path.display()))?;
    let named_head = match &request {
        Request::Revisions { head, .. } => head.as_deref(),
        Request::Paths(_) | Request::All => None,
    };
    let head = match &context.git {
        Some(git) => git.commit_id(named_head.unwrap_or("HEAD"))?,
        // A job that only gathers artifacts needs no checkout.
        None => context.ci.as_ref().and_then(|ci| ci.commit.clone()),
    };
    if head != plan.head {
        let name =
            |commit: &Option<String>| commit.clone().unwrap_or_else(|| "no commit".to_owned());
        let message =
            format!("the plan is for {}, but this run is for {}", name(&plan.head), name(&head));
        return Err(Error::new(Code::Plan, message).in_file(path.display()));
    }
    if let (Some(planned), Some(own)) = (&plan.project, own_project(context)?)
        && *planned != own
    {
        let message =
            format!("the plan is for the project in {planned}, but the config's is in {own}");
        return Err(Error::new(Code::Plan, message).in_file(path.display()).with_hint(
            "Give each project's jobs their own config, and artifacts of their own name.",
        ));
    }
    let planned =
        Request::Revisions { base: plan.base.clone(), head: named_head.map(str::to_owned) };
    // The selection is made, so a base that is out of reach here only blunts the history.
    let mut change = change::resolve(context, planned).unwrap_or_else(|_| Change {
        base: None,
        head,
        working_tree: false,
        scope: Scope::Everything("the plan's base is not in this job's repository".to_owned()),
        warnings: Vec::new(),
    });
    change.warnings.clear();
    if plan.runs_tests() && !context.config.tests.is_on() {
        let warning = "The plan selects tests, but no `tests.results` is set, so a failed one would pass. Set it in playcal.yml, or name the config with --config.";
        change.warnings.push(warning.to_owned());
    }
    Ok((change, plan))
}

/// The folder of the project that the config names or lies in, as a plan writes it.
fn own_project(context: &Context) -> Result<Option<String>> {
    let beside =
        || context.config_file.is_some() && context.config_dir.join("ProjectSettings").is_dir();
    let folder = match &context.config.project {
        Some(configured) => Some(context.path(configured)?),
        None => beside().then(|| context.config_dir.clone()),
    };
    Ok(folder.map(|folder| paths::shown(&context.workspace.name(&folder)).to_owned()))
}

fn parse(bytes: &[u8]) -> Result<Plan> {
    let not_a_plan =
        |cause: serde_json::Error| Error::new(Code::Plan, "this is not a plan").caused_by(cause);
    let document: serde_json::Value =
        serde_json::from_str(&text::decode(bytes)?).map_err(not_a_plan)?;
    match document["version"].as_u64() {
        Some(version) if version > PLAN_VERSION.into() => {
            Err(Error::new(Code::FormatVersion, format!("the plan's format is version {version}")))
        }
        _ => serde_json::from_value(document).map_err(not_a_plan),
    }
}
