//! `plan.json`, which carries a selection from `affected` to `ci` in a later job.
//!
//! [`PlanFile`] is what is written, and [`read`] refuses a plan that does not belong to this run.

mod settings;

use std::path::Path;

use serde::{Deserialize, Serialize};

use self::settings::SelectionSettings;
use crate::affected::{PLAN_VERSION, Plan};
use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::files::{self, VersionedJson};
use crate::input::text;
use crate::job::Context;
use crate::job::change::{self, Change, Request, Scope};
use crate::unity::paths;
use crate::words::listed;

pub const NAME: &str = "plan.json";
const MAX_BYTES: u64 = 256 * files::MIB;
const FORMAT: VersionedJson = VersionedJson {
    name: "plan",
    version: PLAN_VERSION,
    damaged: (Code::Plan, "this is not a plan"),
};

/// A plan, and the settings that it was made with. `P` is the plan, or a reference to it.
#[derive(Serialize, Deserialize)]
pub struct PlanFile<P> {
    #[serde(flatten)]
    plan: P,
    /// `None` in a plan of version 0.2, which is then taken on trust.
    #[serde(default)]
    settings: Option<SelectionSettings>,
}

impl<'a> PlanFile<&'a Plan> {
    pub fn new(plan: &'a Plan, config: &Config) -> Self {
        Self { plan, settings: Some(SelectionSettings::of(config)) }
    }

    /// For a plan whose granularity came from `--granularity`, and not from the config.
    pub fn with_own_granularity(self) -> Self {
        Self { settings: self.settings.map(SelectionSettings::without_granularity), ..self }
    }
}

/// The plan, and the change that it was made for. A plan for another commit, for another project
/// or with other selection settings is refused.
pub fn read(context: &Context, path: &Path, request: Request) -> Result<(Change, Plan)> {
    let json = text::read_file(path, MAX_BYTES, path.display())?;
    let PlanFile::<Plan> { mut plan, settings } =
        FORMAT.parse(json.as_bytes()).map_err(|error| error.in_file(path.display()))?;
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
    let differences = settings.map(|it| it.differences(&context.config)).unwrap_or_default();
    if !differences.is_empty() {
        let message = format!(
            "the plan was made with other settings than this run has: {}",
            listed(&differences, 5)
        );
        return Err(Error::new(Code::Plan, message).in_file(path.display()).with_hint(
            "Give the `affected` step the same config as this one, with the input `config` or --config.",
        ));
    }
    let planned =
        Request::Revisions { base: plan.base.clone(), head: named_head.map(str::to_owned) };
    // This job's clone may lack the plan's base. The selection is already made, so that is no
    // error: the base would only have helped to pick runs from the history.
    let mut change = change::resolve(context, planned).unwrap_or_else(|_| Change {
        base: None,
        head,
        working_tree: false,
        scope: Scope::Everything("the plan's base is not in this job's repository".to_owned()),
        warnings: Vec::new(),
    });
    // The plan already has the warnings about its base.
    change.warnings.clear();
    if plan.runs_tests() && !context.config.tests.is_on() {
        let warning = "The plan selects tests, but no `tests.results` is set, so a failed one would pass. Set it in playcal.yml, or name the config with --config.";
        plan.warnings.push(warning.to_owned());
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
