//! Reads the repository's CI files, to find out how they check out, start Unity and run playcal-ci.
//!
//! Start at [`read_all`]. `github` and `gitlab` turn each platform's YAML into the same [`Job`]s,
//! and `script` looks into shell commands. Nothing is run. A value that only a run would tell,
//! such as another step's output, is `None` here, and callers must assume nothing about it.

mod expression;
mod github;
mod gitlab;
mod reader;
mod script;
mod step;

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

pub use self::expression::{NeededOutput, bare_condition, narrowed_condition};
use self::reader::FileReader;
pub use self::step::{ResultsReader, Step};
use super::PLACEHOLDER_REPOSITORY;
use crate::affected::Mode;
use crate::error::{Error, Result};
use crate::files::paths;
use crate::forge::Platform;
use crate::job::Context;

pub const GITLAB_FILE: &str = ".gitlab-ci.yml";

/// One GitHub workflow, or GitLab's pipeline with the local files that it includes.
#[derive(Debug, Default)]
pub struct Workflow {
    /// From the repository's root.
    pub file: String,
    /// The repository's other files that it includes, or on GitHub calls as reusable workflows.
    pub included_files: Vec<String>,
    pub runs_for_pull_requests: bool,
    /// Whether it runs only for some paths, or only for some of a pull request's pushes.
    pub skips_some_pull_requests: bool,
    /// A GitLab pipeline's `stages`, if it lists its own.
    pub stages: Option<Vec<String>>,
    /// The files that still name `OWNER/playcal-ci`.
    pub files_with_placeholder: Vec<String>,
    /// Whether it uses a Unity licence, for a build perhaps, which shows that the team has one.
    pub uses_licence: bool,
    /// Whether a GitLab pipeline includes files that were not read, which may add to any job.
    pub has_unread_includes: bool,
    pub jobs: Vec<Job>,
}

#[derive(Debug, Default)]
pub struct Job {
    pub name: String,
    /// The file that defines it.
    pub file: String,
    /// `None` if the job has no checkout that we can recognise.
    pub checkout: Option<Checkout>,
    /// Whether it runs once for each entry of a matrix.
    pub is_matrix: bool,
    /// A GitHub job's `if`.
    pub condition: Option<String>,
    /// The jobs in a GitHub job's `needs`.
    pub needs: Vec<String>,
    /// The names under a GitHub job's `outputs`. `None` if it calls a workflow, which has its own.
    pub outputs: Option<Vec<String>>,
    pub needed_outputs: Vec<NeededOutput>,
    /// Whether it waits for other jobs, and is skipped when one of them fails.
    pub is_skipped_after_failure: bool,
    /// Whether the job, or else each of its Unity steps, has a time limit.
    pub has_time_limit: bool,
    /// A GitHub job's permissions, if the workflow lists any.
    pub permissions: Option<BTreeMap<String, String>>,
    /// A GitLab job's stage.
    pub stage: Option<String>,
    /// The folders that it downloads artifacts into.
    pub downloads: Vec<Option<String>>,
    /// The files and folders that it uploads as artifacts, up to the first wildcard.
    pub uploads: Vec<Option<String>>,
    /// The files and folders that it has a player with the recorder package write samples to.
    pub recordings: Vec<String>,
    /// Whether it is certain to have no files but the checkout, artifacts, and playcal-ci's own.
    pub makes_no_files: bool,
    /// Whether it uses an artifact action of version 4 or later.
    pub uses_new_artifact_actions: bool,
    /// All the steps of a GitHub job, those below among them.
    pub steps: Vec<Step>,
    pub playcal_steps: Vec<PlaycalStep>,
    pub test_steps: Vec<TestStep>,
}

#[derive(Debug, Default)]
pub struct Checkout {
    pub has_lfs: bool,
    pub has_submodules: bool,
    /// The folder of the workspace that the repository is put in. Empty for the workspace itself.
    pub folder: String,
    /// The `ref` input as it is written, if the job does not check out the event's own commit.
    pub git_ref: Option<String>,
}

/// A run of playcal-ci.
#[derive(Debug)]
pub struct PlaycalStep {
    /// A GitHub step's `id`, by which others use its outputs.
    pub id: Option<String>,
    pub command: PlaycalCommand,
    pub config: ConfigArgument,
    /// The folder that it runs in, from the workspace.
    pub folder: String,
    pub takes_plan: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlaycalCommand {
    Ci,
    Affected,
    Integrity,
    Publish,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ConfigArgument {
    /// The step uses the nearest config, if there is one.
    NotGiven,
    Path(String),
    /// Only a run would tell.
    Unknown,
}

/// The config that a step will read.
#[derive(Debug, PartialEq, Eq)]
pub enum StepConfig {
    /// From the repository's root. If the step names it, it may not exist.
    File(String),
    NoneFound,
    /// Only a run would tell.
    Unknown,
}

/// A step that runs Unity's tests.
#[derive(Debug, Default)]
pub struct TestStep {
    /// Its place among the job's steps, from 1.
    pub number: usize,
    /// `None` if only a run would tell.
    pub modes: Option<Vec<Mode>>,
    /// If a GitHub matrix chooses the mode, the expression for it, such as `matrix.testMode`.
    pub mode_expression: Option<String>,
    /// The entries of its own `-testCategory`.
    pub categories: Vec<String>,
    /// A glob for the result files that it writes, from the workspace.
    pub results: Option<String>,
    /// A GitHub step's `if`.
    pub condition: Option<String>,
    /// `None` if the step starts Unity in another way, such as from a script.
    pub game_ci: Option<GameCiInputs>,
}

/// The inputs of `game-ci/unity-test-runner` that matter here.
#[derive(Debug)]
pub struct GameCiInputs {
    /// From the workspace.
    pub project_path: Option<String>,
    /// From the repository's root, wherever the job has checked that out.
    pub project: Option<String>,
    /// As it is written.
    pub artifacts_path: Option<String>,
    /// `customParameters` as it is written, without `-testCategory` and its value.
    pub other_parameters: String,
    /// Whether Unity gets an SSH agent or a token with which to clone packages.
    pub has_credentials: bool,
    pub is_package_mode: bool,
    /// With `githubToken`, game-ci creates a check, which takes a permission of its own.
    pub creates_check: bool,
}

/// The workflows of a repository, and an error for each file that could not be read.
#[derive(Debug, Default)]
pub struct Workflows {
    pub readable: Vec<Workflow>,
    pub unreadable: Vec<Unreadable>,
}

#[derive(Debug)]
pub struct Unreadable {
    pub error: Error,
    pub mentions_playcal: bool,
}

pub fn read_all(context: &Context, platform: Platform, project: &str) -> Result<Workflows> {
    let mut reader = FileReader { context, project, unreadable: Vec::new() };
    let readable = match platform {
        Platform::GitHub => github::read_all(&mut reader)?,
        Platform::GitLab => gitlab::read(&mut reader).into_iter().collect(),
    };
    Ok(Workflows { readable, unreadable: reader.unreadable })
}

impl Workflow {
    pub fn runs_playcal(&self) -> bool {
        self.jobs.iter().any(|job| !job.playcal_steps.is_empty())
    }

    pub fn test_steps(&self) -> impl Iterator<Item = &TestStep> {
        self.jobs.iter().flat_map(|job| &job.test_steps)
    }

    /// The modes in which it runs tests. `None` if only a run would tell.
    pub fn modes(&self) -> Option<Vec<Mode>> {
        let of_steps: Option<Vec<_>> = self.test_steps().map(|step| step.modes.clone()).collect();
        let all = of_steps?.concat();
        Some(Mode::BOTH.into_iter().filter(|mode| all.contains(mode)).collect())
    }

    /// Whether it has no EditMode step, so that its PlayMode step has to do the compiling as well.
    pub fn runs_only_playmode(&self) -> bool {
        self.modes().is_some_and(|modes| modes == [Mode::PlayMode])
    }

    /// The categories by which it filters. `None` if its steps differ in them.
    pub fn categories(&self) -> Option<&[String]> {
        let first = self.test_steps().next().map_or(&[][..], |step| &step.categories);
        self.test_steps().all(|step| step.categories == first).then_some(first)
    }

    /// Takes from one of its files what does not depend on the file's structure.
    fn note_contents(&mut self, file: &str, document: &Value) {
        // The parsed document is searched, and not the text, so that comments do not count.
        let contents = document.to_string();
        if contents.contains(PLACEHOLDER_REPOSITORY) {
            self.files_with_placeholder.push(file.to_owned());
        }
        let licence_variables = ["UNITY_LICENSE", "UNITY_SERIAL", "unityLicensingServer"];
        self.uses_licence |= licence_variables.iter().any(|name| contents.contains(name));
    }
}

impl Job {
    pub fn config_of(&self, context: &Context, step: &PlaycalStep) -> StepConfig {
        let file = match &step.config {
            ConfigArgument::Unknown => return StepConfig::Unknown,
            ConfigArgument::Path(path) => paths::resolve(&step.folder, path),
            ConfigArgument::NotGiven => paths::resolve(&step.folder, "."),
        };
        let Some(in_repository) = file.and_then(|path| self.path_in_repository(&path)) else {
            return StepConfig::Unknown;
        };
        if step.config != ConfigArgument::NotGiven {
            return StepConfig::File(in_repository);
        }
        let nearest = context.find_config(&context.workspace.root().join(in_repository));
        nearest
            .map_or(StepConfig::NoneFound, |file| StepConfig::File(context.workspace.name(&file)))
    }

    /// Whether the job runs `ci` with `config`, or with no config if that is `None`.
    pub fn judges_with(&self, context: &Context, config: Option<&str>) -> bool {
        let mut judging =
            self.playcal_steps.iter().filter(|step| step.command == PlaycalCommand::Ci);
        judging.any(|step| match self.config_of(context, step) {
            StepConfig::File(file) => config == Some(&file),
            StepConfig::NoneFound => config.is_none(),
            StepConfig::Unknown => false,
        })
    }

    /// A path from the workspace as one from the repository's root. `None` if it is outside.
    fn path_in_repository(&self, from_workspace: &str) -> Option<String> {
        let checkout = self.checkout.as_ref().map_or("", |checkout| &checkout.folder);
        Path::new(from_workspace).strip_prefix(checkout).ok().map(paths::slashed)
    }
}

impl StepConfig {
    pub fn file(&self) -> Option<&str> {
        match self {
            Self::File(file) => Some(file),
            Self::NoneFound | Self::Unknown => None,
        }
    }
}

impl TestStep {
    /// False only if the step is known to open another project than the one in `folder`.
    pub fn may_open(&self, folder: &str) -> bool {
        self.game_ci.as_ref().and_then(|it| it.project.as_deref()).is_none_or(|it| it == folder)
    }
}

impl PlaycalCommand {
    /// `None` for a command that is no part of the gate, such as `baseline`.
    fn named(name: &str) -> Option<Self> {
        match name {
            "ci" => Some(Self::Ci),
            "affected" => Some(Self::Affected),
            "integrity" => Some(Self::Integrity),
            "publish" => Some(Self::Publish),
            _ => None,
        }
    }
}

impl ConfigArgument {
    /// `value` has had its known variables filled in.
    fn of(value: Option<&str>) -> Self {
        match value {
            None | Some("") => Self::NotGiven,
            Some(path) if path.contains('$') => Self::Unknown,
            Some(path) => Self::Path(path.to_owned()),
        }
    }
}
