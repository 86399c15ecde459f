//! A first config and workflow, made from the examples and what the repository shows.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::config;
use crate::error::{Code, Error, Result};
use crate::files;
use crate::forge::Platform;
use crate::git::origin;
use crate::job::Context;
use crate::job::change::{self, Request};
use crate::pipeline::select;

const CONFIG: &str = include_str!("../../../templates/playcal.yml");
const GITHUB: &str = include_str!("../../../examples/workflows/github-game-ci.yml");
const GITLAB: &str = include_str!("../../../examples/workflows/gitlab.yml");
/// Stands for wherever playcal-ci's own repository is.
const REPOSITORY: &str = "OWNER/playcal-ci";

pub struct Options {
    pub project: Option<PathBuf>,
    pub platform: Option<Platform>,
    pub repository: Option<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct Outcome {
    pub project: String,
    pub test_assemblies: usize,
    pub wrote: Vec<String>,
    /// Files that were there already.
    pub kept: Vec<String>,
    pub next: Vec<String>,
}

pub fn run(context: &Context, options: Options) -> Result<Outcome> {
    let change = change::resolve(context, Request::All)?;
    let plan = select::plan(
        context,
        &change,
        select::Options { project: options.project, ..Default::default() },
    )?;
    let project = plan.project.ok_or_else(|| {
        Error::new(Code::Project, "no Unity project or package was found")
            .with_hint("Run this in the game's repository, or name the folder with --project.")
    })?;
    let platform = options.platform.map_or_else(|| super::platform(context), Ok)?;
    let branch = context.git.as_ref().map(origin::default_branch).transpose()?.flatten();
    let version = unity_version(context, &project)?;

    let example = if platform == Platform::GitHub { GITHUB } else { GITLAB };
    let workflow = fill(example, "PROJECT_PATH: ", Some(&yaml_text(&project)));
    let workflow = fill(
        &workflow,
        "branches: ",
        branch.map(|name| format!("[{}]", yaml_text(&name))).as_deref(),
    );
    let workflow = fill(&workflow, "UNITY_VERSION: ", version.as_deref().map(yaml_text).as_deref());
    let workflow =
        workflow.replace(REPOSITORY, options.repository.as_deref().unwrap_or(REPOSITORY));

    let root = context.workspace.root();
    let has_other_pipeline =
        files::read_if_present(&root.join(".gitlab-ci.yml"), config::MAX_BYTES)?
            .is_some_and(|pipeline| !String::from_utf8_lossy(&pipeline).contains("playcal-ci"));
    let workflow_file = match platform {
        Platform::GitHub => ".github/workflows/playcal.yml",
        Platform::GitLab if has_other_pipeline || root.join(BESIDE_PIPELINE).exists() => {
            BESIDE_PIPELINE
        }
        Platform::GitLab => ".gitlab-ci.yml",
    };
    let config_file =
        context.config_file.clone().unwrap_or_else(|| root.join(config::FILE_NAMES[0]));
    let workflow =
        fill(&workflow, "config: ", Some(&yaml_text(&context.workspace.name(&config_file))));
    let config = fill(CONFIG, "project: ", Some(&yaml_text(&project)));
    let config = fill(&config, "store: ", context.git.is_none().then_some("dir"));
    let mut outcome = Outcome { test_assemblies: plan.all_tests.len(), ..Outcome::default() };
    outcome.add(context, &config_file, &config)?;
    outcome.add(context, &root.join(workflow_file), &workflow)?;
    outcome.next =
        next_steps(platform, workflow_file, options.repository.is_some(), version.is_some());
    Ok(Outcome { project, ..outcome })
}

const BESIDE_PIPELINE: &str = ".gitlab/playcal.yml";

impl Outcome {
    fn add(&mut self, context: &Context, path: &Path, text: &str) -> Result<()> {
        let name = context.workspace.name(path);
        if path.symlink_metadata().is_ok() {
            self.kept.push(name);
            return Ok(());
        }
        files::store(&context.workspace.confine(path)?, text.as_bytes())?;
        self.wrote.push(name);
        Ok(())
    }
}

/// `None` for a package, which is no project.
fn unity_version(context: &Context, project: &str) -> Result<Option<String>> {
    let file = context.workspace.root().join(project).join("ProjectSettings/ProjectVersion.txt");
    let bytes =
        files::read_if_present(&context.workspace.confine(&file)?, files::MIB)?.unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    Ok(text.lines().find_map(|line| Some(line.split_once("m_EditorVersion:")?.1.trim().to_owned())))
}

/// Gives every line that sets `key` the value, if there is one.
fn fill(text: &str, key: &str, value: Option<&str>) -> String {
    let line = |line: &str| match (line.split_once(key), value) {
        (Some((indent, _)), Some(value)) if indent.trim().is_empty() => {
            format!("{indent}{key}{value}\n")
        }
        _ => format!("{line}\n"),
    };
    text.lines().map(line).collect()
}

/// Quoted unless it plainly reads as text. A JSON string is a YAML one.
fn yaml_text(text: &str) -> String {
    let is_word = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "._-/".contains(c))
        && !["true", "false", "null", "yes", "no", "on", "off"]
            .contains(&text.to_lowercase().as_str());
    if is_word || text == "." { text.to_owned() } else { serde_json::Value::from(text).to_string() }
}

fn next_steps(
    platform: Platform,
    workflow: &str,
    has_repository: bool,
    is_project: bool,
) -> Vec<String> {
    let mut steps = Vec::new();
    if !has_repository {
        steps.push(format!(
            "In {workflow}, replace {REPOSITORY} with the repository that holds playcal-ci."
        ));
    }
    if workflow == BESIDE_PIPELINE {
        steps.push(format!("Add `- local: {workflow}` under `include:` in .gitlab-ci.yml."));
    }
    if !is_project {
        steps.push(format!(
            "No Unity version was found. For a package, give game-ci's steps in {workflow} `packageMode: true` and a `unityVersion`, or a project that uses it."
        ));
    }
    steps.push(match platform {
        Platform::GitHub => "Add game-ci's Unity licence secrets, and make the job `report` a required check.",
        Platform::GitLab => "Set GITLAB_TOKEN and the Unity licence variables, and let the job token push; the workflow's first lines say how.",
    }.to_owned());
    steps.push("Run `playcal-ci doctor`, then `playcal-ci --dry-run` on a branch.".to_owned());
    steps
}
