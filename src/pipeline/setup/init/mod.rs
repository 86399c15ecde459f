//! `playcal-ci init`: a first config and workflow that fit the repository. It overwrites nothing.
//!
//! Start at [`run`]. It reads the repository, chooses a [`WorkflowKind`], and then adapts the
//! shipped files: `config_text` the config, and `workflow_text` one of the example workflows. If a
//! workflow already runs Unity's tests, `additions` lists the lines to add to that one instead.

mod additions;
mod config_text;
mod next_steps;
mod workflow_text;
mod yaml_text;

use std::path::PathBuf;

use serde::Serialize;

pub use self::additions::Addition;
use super::repository::{self, Repository};
use super::workflow::{self, GITLAB_FILE, Workflow};
use super::{PLACEHOLDER_REPOSITORY, lookup, plan_everything, remote};
use crate::affected::Mode;
use crate::config;
use crate::error::{Code, Error, Result};
use crate::files;
use crate::forge::Platform;
use crate::git::origin;
use crate::job::Context;

const GITHUB_FILE: &str = ".github/workflows/playcal.yml";
/// Where our jobs go when the repository has a GitLab pipeline of its own, which then includes them.
const GITLAB_INCLUDED_FILE: &str = ".gitlab/playcal.yml";

pub struct Options {
    pub project: Option<PathBuf>,
    pub platform: Option<Platform>,
    pub workflow: Option<WorkflowKind>,
    /// The GitHub repository that holds playcal-ci, as `OWNER/NAME`.
    pub repository: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum WorkflowKind {
    /// Write a workflow that runs the selected tests in Unity
    Unity,
    /// Write a workflow of one job, which checks the project and needs no licence
    NoUnity,
    /// Print the lines to add to the workflow that already runs Unity's tests
    Existing,
}

/// What `init` found and did. This is its `--json` document.
#[derive(Debug, Serialize)]
pub struct Summary {
    pub project: String,
    pub test_assemblies: usize,
    /// Whether a config that was there already leaves out tests, which `test_assemblies` then lacks.
    #[serde(skip)]
    pub leaves_out_tests: bool,
    pub workflow: WorkflowKind,
    /// What was read from the repository, and what followed from it.
    pub found: Vec<String>,
    pub wrote: Vec<String>,
    /// Files that were there already.
    pub kept: Vec<String>,
    /// Lines for the user to add to the existing workflow.
    pub add: Vec<Addition>,
    pub next: Vec<String>,
}

/// Everything that the written files depend on. All paths are from the repository's root.
struct Setup<'a> {
    context: &'a Context,
    platform: Platform,
    kind: WorkflowKind,
    repository: &'a Repository,
    modes_with_tests: Vec<Mode>,
    workflows: &'a [Workflow],
    /// The team's own workflow that runs Unity's tests. Its modes and categories are taken over.
    test_workflow: Option<&'a Workflow>,
    config_file: String,
    default_branch: Option<String>,
    /// The GitHub repository that holds playcal-ci, or the placeholder for it.
    tool_repository: String,
}

pub fn run(context: &mut Context, options: Options) -> Result<Summary> {
    let mut plan = plan_everything(context, options.project.clone())?;
    let project = plan.project.clone().ok_or_else(|| {
        Error::new(Code::Project, "no Unity project or package was found")
            .with_hint("Run this in the game's repository, or name the folder with --project.")
    })?;
    if context.config_file.is_none()
        && let Some(file) = lookup::config_in_project(context, &project)
    {
        context.read_config(Some(&file))?;
        plan = plan_everything(context, options.project.clone())?;
    }
    let repository = Repository::read(context, &project)?;
    let platform = options.platform.map_or_else(|| remote::platform(context), Ok)?;
    let workflows = workflow::read_all(context, platform, &repository.project)?;
    let mut setup = Setup {
        context,
        platform,
        kind: WorkflowKind::Unity,
        repository: &repository,
        modes_with_tests: repository::modes_with_tests(&plan),
        workflows: &workflows.readable,
        test_workflow: main_test_workflow(&workflows.readable, &repository),
        config_file: match &context.config_file {
            Some(file) => context.workspace.name(file),
            None => config::FILE_NAMES[0].to_owned(),
        },
        default_branch: context.git.as_ref().map(origin::default_branch).transpose()?.flatten(),
        tool_repository: options.repository.unwrap_or_else(|| PLACEHOLDER_REPOSITORY.to_owned()),
    };
    setup.kind = setup.choose_kind(options.workflow)?;

    let mut summary = Summary {
        project,
        test_assemblies: plan.all_tests.len(),
        leaves_out_tests: plan.left_out.tests > 0,
        workflow: setup.kind,
        found: next_steps::found(&setup, &workflows.unreadable),
        wrote: Vec::new(),
        kept: Vec::new(),
        add: Vec::new(),
        next: Vec::new(),
    };
    summary.write_unless_present(context, &setup.config_file, &config_text::render(&setup))?;
    let workflow_file = setup.workflow_file();
    match (setup.kind, setup.test_workflow) {
        _ if setup.playcal_job().is_some() => summary.kept.push(workflow_file.to_owned()),
        (WorkflowKind::Existing, Some(existing)) => summary.add = additions::list(&setup, existing),
        _ => {
            summary.write_unless_present(context, workflow_file, &workflow_text::render(&setup))?
        }
    }
    summary.next = next_steps::list(&setup);
    Ok(summary)
}

/// Of the workflows that run this project's tests, the one that most likely gates pull requests.
/// Teams often have others, such as a nightly one, or one for just the category `Performance`.
fn main_test_workflow<'a>(
    workflows: &'a [Workflow],
    repository: &Repository,
) -> Option<&'a Workflow> {
    let tests_this_project =
        |workflow: &&Workflow| workflow.test_steps().any(|step| step.may_open(&repository.project));
    workflows.iter().filter(tests_this_project).rev().max_by_key(|workflow| {
        let mut categories = workflow.test_steps().flat_map(|step| &step.categories);
        let runs_whole_suite = categories.all(|category| category.starts_with('!'));
        let modes = workflow.modes().map_or(Mode::BOTH.len(), |modes| modes.len());
        (workflow.runs_for_pull_requests, runs_whole_suite, modes)
    })
}

impl Setup<'_> {
    fn choose_kind(&self, asked: Option<WorkflowKind>) -> Result<WorkflowKind> {
        let gates_pull_requests = self.test_workflow.is_some_and(|it| it.runs_for_pull_requests);
        // With no tests, Unity can still show that a change compiles. That takes a licence.
        let has_use_for_unity = !self.modes_with_tests.is_empty()
            || self.workflows.iter().any(|workflow| workflow.uses_licence);
        match asked {
            Some(WorkflowKind::Existing) if self.test_workflow.is_none() => {
                Err(Error::new(Code::Usage, "no workflow was found that runs Unity's tests")
                    .with_hint(
                        "Leave out --workflow, or follow the walk-through in docs/github.md.",
                    ))
            }
            Some(kind) => Ok(kind),
            None if gates_pull_requests => Ok(WorkflowKind::Existing),
            None if has_use_for_unity => Ok(WorkflowKind::Unity),
            None => Ok(WorkflowKind::NoUnity),
        }
    }

    /// The job that already runs playcal-ci with this config, from an earlier `init` perhaps.
    fn playcal_job(&self) -> Option<&workflow::Job> {
        let mut jobs = self.workflows.iter().flat_map(|workflow| &workflow.jobs);
        jobs.find(|job| job.judges_with(self.context, Some(&self.config_file)))
    }

    /// The file that has, or is to get, playcal-ci's jobs.
    fn workflow_file(&self) -> &str {
        let has_pipeline = self.context.workspace.root().join(GITLAB_FILE).exists();
        match (self.playcal_job(), self.test_workflow, self.platform) {
            (Some(job), ..) => &job.file,
            (_, Some(existing), _) if self.kind == WorkflowKind::Existing => &existing.file,
            (.., Platform::GitHub) => GITHUB_FILE,
            (.., Platform::GitLab) if has_pipeline => GITLAB_INCLUDED_FILE,
            (.., Platform::GitLab) => GITLAB_FILE,
        }
    }

    /// Whether the config has playcal-ci start Unity itself, on a machine that has the editor.
    fn has_test_command(&self) -> bool {
        self.context.config.tests.command.is_some()
    }

    /// The folder in which the report job has to find Unity's results. A config's globs start at
    /// the config's own folder, and game-ci writes at the root, so the two can differ.
    fn results_folder(&self) -> String {
        let context = self.context;
        let (Some(_), Some(glob)) = (&context.config_file, context.config.tests.results.first())
        else {
            return "artifacts".to_owned();
        };
        let folder = lookup::folder_of_glob(context, glob);
        if folder.is_empty() { ".".to_owned() } else { folder }
    }

    fn is_on_enterprise_server(&self) -> bool {
        let origin = self.repository.origin.as_ref();
        self.platform == Platform::GitHub && origin.is_some_and(|it| it.is_enterprise_server())
    }

    /// The project's folder as a config or a workflow names it.
    fn project_path(&self) -> &str {
        if self.repository.project.is_empty() { "." } else { &self.repository.project }
    }
}

impl Summary {
    fn write_unless_present(&mut self, context: &Context, file: &str, text: &str) -> Result<()> {
        let path = context.workspace.root().join(file);
        if path.symlink_metadata().is_ok() {
            self.kept.push(file.to_owned());
            return Ok(());
        }
        files::store(&context.workspace.confine(&path)?, text.as_bytes())?;
        self.wrote.push(file.to_owned());
        Ok(())
    }
}
