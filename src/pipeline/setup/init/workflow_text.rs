//! The first workflow: one of `examples/workflows`, adapted to the repository.
//!
//! The examples check out everything that a project could need. What this repository does not
//! need is switched off here, and credentials for its packages are added.

use std::collections::BTreeSet;

use super::yaml_text::{self, YamlText};
use super::{GITLAB_INCLUDED_FILE, Setup, WorkflowKind};
use crate::forge::Platform;
use crate::pipeline::setup::PLACEHOLDER_REPOSITORY;

macro_rules! example {
    ($name:literal) => {
        include_str!(concat!("../../../../examples/workflows/", $name))
    };
}

/// For a package that names no editor version.
pub const FALLBACK_UNITY_VERSION: &str = "6000.0.58f2";
/// game-ci hangs on a package at the workspace's root, so such a package is checked out here.
const PACKAGE_FOLDER: &str = "package";

pub fn render(setup: &Setup) -> String {
    let mut text = YamlText::new(match (setup.platform, setup.kind) {
        (Platform::GitHub, WorkflowKind::NoUnity) => example!("github-no-unity.yml"),
        (Platform::GitHub, _) if setup.has_test_command() => example!("github-self-hosted.yml"),
        (Platform::GitHub, _) => example!("github-game-ci.yml"),
        // With `tests.command`, the report job starts Unity, and no other job is needed.
        (Platform::GitLab, kind) if kind == WorkflowKind::NoUnity || setup.has_test_command() => {
            example!("gitlab-no-unity.yml")
        }
        (Platform::GitLab, _) => example!("gitlab.yml"),
    });
    // The examples begin with the config that they expect, which `init` has already written.
    text.remove_lines("# It expects");
    text.remove_lines("#   ");
    text.replace(PLACEHOLDER_REPOSITORY, &setup.tool_repository);
    text.set("config", &yaml_text::string(&setup.config_file));
    text.set("PROJECT_PATH", &yaml_text::string(setup.project_path()));
    match setup.platform {
        Platform::GitHub => adapt_to_github(&mut text, setup),
        Platform::GitLab => adapt_to_gitlab(&mut text, setup),
    }
    text.into_string()
}

fn adapt_to_github(text: &mut YamlText, setup: &Setup) {
    let repository = setup.repository;
    if let Some(branch) = &setup.default_branch {
        text.set("branches", &yaml_text::list([branch]));
    }
    if !repository.uses_lfs {
        text.remove_lines("lfs:");
    }
    if repository.submodules.is_empty() {
        text.remove_lines("submodules:");
    }
    let download_path = format!("path: {}", yaml_text::string(&setup.results_folder()));
    text.replace_below("report:", "path: artifacts", &download_path);
    if repository.is_package {
        use_package_mode(text, setup);
    }
    if !repository.ssh_packages().is_empty() {
        text.insert_before("- uses: actions/cache@", &github_ssh_steps(setup));
        text.insert_after_each("projectPath:", "sshAgent: ${{ env.SSH_AUTH_SOCK }}");
    }
    if !repository.own_https_packages().is_empty() {
        text.insert_after_each("projectPath:", "gitPrivateToken: ${{ secrets.GIT_PRIVATE_TOKEN }}");
    }
    if setup.is_on_enterprise_server() {
        use_old_artifact_actions(text);
    }
}

fn use_package_mode(text: &mut YamlText, setup: &Setup) {
    let version = setup.repository.unity_version.as_deref().unwrap_or(FALLBACK_UNITY_VERSION);
    let inputs = format!("packageMode: true\nunityVersion: {}", yaml_text::string(version));
    text.insert_after_each("projectPath:", &inputs);
    if setup.repository.project.is_empty() {
        text.set("PROJECT_PATH", PACKAGE_FOLDER);
        // Only the Unity job's checkout drops its credentials.
        let path =
            format!("path: {PACKAGE_FOLDER} # game-ci hangs on a package at the workspace's root");
        text.insert_after_each("persist-credentials: false", &path);
    }
}

/// GitHub Enterprise Server runs no later version than 3, which has no `overwrite` input.
pub fn use_old_artifact_actions(text: &mut YamlText) {
    text.replace("upload-artifact@v7", "upload-artifact@v3");
    text.replace("download-artifact@v8", "download-artifact@v3");
    text.remove_lines("overwrite:");
    text.remove_lines("pattern:");
}

/// The hosts of the SSH packages, separated by spaces. A host's name holds nothing that a shell reads.
fn ssh_hosts(setup: &Setup) -> String {
    let packages = setup.repository.ssh_packages().into_iter();
    let hosts: BTreeSet<&str> = packages.map(|package| package.address.host.as_str()).collect();
    hosts.into_iter().collect::<Vec<_>>().join(" ")
}

fn github_ssh_steps(setup: &Setup) -> String {
    format!(
        "\
- name: Load the key for the packages with an SSH address
  uses: webfactory/ssh-agent@v0.9.1
  with:
    ssh-private-key: ${{{{ secrets.SSH_PRIVATE_KEY }}}}
- run: mkdir -p ~/.ssh && ssh-keyscan {} >> ~/.ssh/known_hosts",
        ssh_hosts(setup)
    )
}

fn adapt_to_gitlab(text: &mut YamlText, setup: &Setup) {
    let repository = setup.repository;
    if let Some(version) = &repository.unity_version {
        text.set("UNITY_VERSION", &yaml_text::string(version));
    }
    text.set("RESULTS_PATH", &yaml_text::string(&setup.results_folder()));
    if repository.submodules.is_empty() {
        text.remove_paragraph(".playcal-job:");
        text.remove_lines("GIT_SUBMODULE_STRATEGY:");
    }
    if !repository.ssh_packages().is_empty() {
        text.insert_before("# The licence is taken", &gitlab_ssh_commands(setup));
    }
    if setup.workflow_file() == GITLAB_INCLUDED_FILE {
        // In an included file, these rules would stop the team's own branch pipelines.
        text.remove_paragraph("workflow:");
        let stage = yaml_text::string(gitlab_test_stage(setup));
        text.set("stage", &stage);
        text.set("report-stage", &stage);
    }
}

/// `test`, unless the team's pipeline lists its stages and has none of that name.
fn gitlab_test_stage<'a>(setup: &Setup<'a>) -> &'a str {
    let listed = setup.workflows.first().and_then(|pipeline| pipeline.stages.as_ref());
    let stages = || listed.into_iter().flatten().filter(|stage| !stage.starts_with('.'));
    let exact = stages().find(|stage| *stage == "test");
    let similar = || stages().find(|stage| stage.to_lowercase().contains("test"));
    exact.or_else(similar).or_else(|| stages().next()).map_or("test", String::as_str)
}

fn gitlab_ssh_commands(setup: &Setup) -> String {
    format!(
        "\
# For the packages with an SSH address. SSH_PRIVATE_KEY is a variable of the type File.
- |
  eval \"$(ssh-agent -s)\"
  ssh-add - < \"$SSH_PRIVATE_KEY\"
  mkdir -p ~/.ssh && ssh-keyscan {} >> ~/.ssh/known_hosts",
        ssh_hosts(setup)
    )
}
