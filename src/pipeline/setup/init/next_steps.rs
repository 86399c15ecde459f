//! What `init` tells the user: what it found in the repository, and what is left to do.

use super::{GITLAB_INCLUDED_FILE, Setup, WorkflowKind, additions, config_text, workflow_text};
use crate::forge::Platform;
use crate::pipeline::setup::PLACEHOLDER_REPOSITORY;
use crate::pipeline::setup::repository::GitPackage;
use crate::pipeline::setup::workflow::{Checkout, GITLAB_FILE, Job, Unreadable, Workflow};
use crate::words::listed;

const MOST_NAMES: usize = 3;

/// One sentence for each fact that shaped the files.
pub fn found(setup: &Setup, unreadable: &[Unreadable]) -> Vec<String> {
    let repository = setup.repository;
    let mut found = Vec::new();
    if setup.playcal_job().is_none() {
        found.extend(about_workflows(setup));
    }
    if setup.context.config_file.is_none() && setup.kind != WorkflowKind::NoUnity {
        found.extend(about_suite(setup));
    }
    if repository.uses_lfs {
        found.extend(about_checkout(setup, "LFS files", |checkout| checkout.has_lfs));
    }
    if !repository.submodules.is_empty() {
        let paths = listed(repository.submodules.iter().map(|it| &it.path), MOST_NAMES);
        let what = format!("submodules ({paths})");
        found.extend(about_checkout(setup, &what, |checkout| checkout.has_submodules));
    }
    if setup.is_on_enterprise_server() {
        found.push(
            "The remote looks like GitHub Enterprise Server, so the artifact actions are version 3.".to_owned(),
        );
    }
    found.extend(unreadable.iter().map(|it| format!("Not looked at: {}.", it.error.describe())));
    found
}

/// The workflow that `init` writes checks out `what` already. Only a job of the team's can lack it.
fn about_checkout(setup: &Setup, what: &str, has_it: fn(&Checkout) -> bool) -> Option<String> {
    let file = setup.workflow_file();
    if !setup.context.workspace.root().join(file).exists() {
        return Some(format!("The repository has {what}, and the new workflow checks them out."));
    }
    let existing = setup.test_workflow.filter(|_| setup.kind == WorkflowKind::Existing)?;
    let mut lacking = additions::test_jobs(existing);
    lacking.retain(|job| job.checkout.as_ref().is_some_and(|checkout| !has_it(checkout)));
    let names = listed(lacking.iter().map(|job| format!("`{}`", job.name)), MOST_NAMES);
    (!lacking.is_empty())
        .then(|| format!("The repository has {what}. Check them out in {names} too."))
}

fn about_workflows(setup: &Setup) -> Option<String> {
    Some(match (setup.kind, setup.test_workflow) {
        (WorkflowKind::Existing, Some(workflow)) => format!(
            "{} already runs Unity's tests, so no second workflow is written. To get one anyway, \
             pass --workflow unity.",
            workflow.file
        ),
        (WorkflowKind::Unity, Some(workflow)) => format!(
            "{} runs Unity's tests too. If it needs an image or credentials, copy them from there.",
            workflow.file
        ),
        (WorkflowKind::Unity, None) if setup.modes_with_tests.is_empty() => {
            "The project has no tests, so Unity only checks that a change compiles. To do without \
             Unity and its licence, pass --workflow no-unity."
                .to_owned()
        }
        (WorkflowKind::NoUnity, _) => {
            "The workflow is one job that checks the project, and needs no Unity and no licence. \
             To run Unity as well, pass --workflow unity."
                .to_owned()
        }
        _ => return None,
    })
}

fn about_suite(setup: &Setup) -> Vec<String> {
    let mut found = Vec::new();
    let source = setup.test_workflow.filter(|workflow| workflow.modes().is_some());
    if let Some(mode) = config_text::only_mode(setup) {
        found.push(match source {
            Some(workflow) => format!(
                "{} runs only {mode} tests, and `tests.modes` says the same.",
                workflow.file
            ),
            None => format!("Only {mode} has tests, and `tests.modes` says so."),
        });
    }
    if let Some(workflow) = setup.test_workflow {
        found.extend(match workflow.categories() {
            Some([]) => None,
            Some(categories) => Some(format!(
                "{} filters by the categories {}, which `tests.categories` takes over.",
                workflow.file,
                categories.join(";")
            )),
            None => Some(format!(
                "The Unity steps of {} filter by different categories. Set `tests.categories` to \
                 one list for all of them.",
                workflow.file
            )),
        });
    }
    found
}

/// What the user has to do, in order.
pub fn list(setup: &Setup) -> Vec<String> {
    let mut steps = finish_the_workflow(setup);
    if setup.kind == WorkflowKind::Unity && !setup.has_test_command() {
        steps.extend(provide_for_unity(setup));
    }
    if setup.kind != WorkflowKind::NoUnity && !setup.repository.outside_testables.is_empty() {
        steps.push(format!(
            "Packages/manifest.json lists {} under `testables`, so a full run includes that \
             package's own tests. If you do not want them, remove the entry.",
            listed(&setup.repository.outside_testables, MOST_NAMES)
        ));
    }
    steps.push(set_up_the_platform(setup));
    let config = match setup.config_file.contains('/') {
        true => format!(" --config \"{}\"", setup.config_file),
        false => String::new(),
    };
    steps.push(format!(
        "Run `playcal-ci doctor{config}`, then `playcal-ci --dry-run{config}` on a branch."
    ));
    steps
}

fn finish_the_workflow(setup: &Setup) -> Vec<String> {
    let file = setup.workflow_file();
    let mut steps = Vec::new();
    let is_new = setup.playcal_job().is_none();
    if is_new && setup.kind == WorkflowKind::Existing {
        steps.push(format!("Add the lines above to {file}."));
        steps.extend(setup.test_workflow.and_then(skip_later_jobs));
    }
    let has_placeholder = match is_new {
        true => setup.tool_repository == PLACEHOLDER_REPOSITORY,
        false => setup.workflows.iter().any(|it| !it.files_with_placeholder.is_empty()),
    };
    if has_placeholder {
        steps.push(format!(
            "In {file}, replace {PLACEHOLDER_REPOSITORY} with the repository that holds playcal-ci."
        ));
    }
    if is_new && file == GITLAB_INCLUDED_FILE {
        steps.push(format!("Add `- local: {file}` under `include:` in {GITLAB_FILE}."));
    }
    if setup.has_test_command() && setup.kind == WorkflowKind::Unity {
        steps.push(format!(
            "In {file}, send the job to a runner that has Unity, for `tests.command`."
        ));
    }
    if setup.platform == Platform::GitHub && !setup.repository.submodules.is_empty() {
        steps.push(
            "If a submodule is private, give each checkout a `token` that can read it.".to_owned(),
        );
    }
    steps
}

/// The lines that `init` prints guard the steps of a job that starts Unity, but not other jobs.
fn skip_later_jobs(workflow: &Workflow) -> Option<String> {
    const SITUATION: &str = "Unity is skipped when no test is affected";
    if workflow.file == GITLAB_FILE {
        return Some(format!(
            "{SITUATION}, so a later job that reads its results has to do without them."
        ));
    }
    let test_jobs = additions::test_jobs(workflow);
    let may_read_results = |job: &&Job| {
        !job.downloads.is_empty() && test_jobs.iter().any(|it| job.needs.contains(&it.name))
    };
    let later = workflow.jobs.iter().filter(may_read_results);
    let names: Vec<String> = later.map(|job| format!("`{}`", job.name)).collect();
    (!names.is_empty()).then(|| {
        format!(
            "{SITUATION}. If its results are what {} downloads, let that pass without them.",
            listed(names, MOST_NAMES)
        )
    })
}

fn provide_for_unity(setup: &Setup) -> Vec<String> {
    let repository = setup.repository;
    let names = |packages: &[&GitPackage]| listed(packages.iter().map(|it| &it.name), MOST_NAMES);
    let (ssh, https) = (repository.ssh_packages(), repository.own_https_packages());
    let mut steps = vec![
        match setup.platform {
            Platform::GitHub => {
                "Add the secrets UNITY_EMAIL, UNITY_PASSWORD, and UNITY_LICENSE or UNITY_SERIAL."
            }
            Platform::GitLab => "Add the variables UNITY_EMAIL, UNITY_PASSWORD and UNITY_SERIAL.",
        }
        .to_owned(),
    ];
    if !ssh.is_empty() {
        steps.push(format!("Add SSH_PRIVATE_KEY: a key that can clone {}.", names(&ssh)));
    }
    if !https.is_empty() {
        steps.push(match setup.platform {
            Platform::GitHub => {
                format!("If {} is private, add the secret GIT_PRIVATE_TOKEN.", names(&https))
            }
            Platform::GitLab => format!(
                "If {} is private, let the Unity job's git log in to clone it.",
                names(&https)
            ),
        });
    }
    match (repository.is_package, setup.platform, &repository.unity_version) {
        (true, Platform::GitLab, _) => steps.push(
            "Unity cannot open a package alone. Set PROJECT_PATH to a project that uses it.".to_owned(),
        ),
        (true, Platform::GitHub, version) => steps.push(format!(
            "The package is tested with Unity {}. Change `unityVersion` if game-ci has no image of that.",
            version.as_deref().unwrap_or(workflow_text::FALLBACK_UNITY_VERSION)
        )),
        (false, _, None) => steps.push(
            "Commit ProjectSettings/ProjectVersion.txt, which says which Unity version to use.".to_owned(),
        ),
        (false, _, Some(_)) => {}
    }
    steps
}

fn set_up_the_platform(setup: &Setup) -> String {
    match (setup.platform, setup.kind) {
        (Platform::GitHub, _) => {
            format!("Make the job `{}` a required check.", deciding_job(setup))
        }
        (Platform::GitLab, WorkflowKind::NoUnity) => {
            "For the comment, add the variable GITLAB_TOKEN; see docs/gitlab.md.".to_owned()
        }
        (Platform::GitLab, _) => {
            "For the comment, add the variable GITLAB_TOKEN. For the history, \
                                  let the job token push. See docs/gitlab.md."
                .to_owned()
        }
    }
}

/// The GitHub job whose result is the verdict.
fn deciding_job<'a>(setup: &'a Setup) -> &'a str {
    match (setup.playcal_job(), setup.kind, setup.test_workflow) {
        (Some(job), ..) => &job.name,
        (_, WorkflowKind::Existing, Some(workflow)) => match additions::test_jobs(workflow)[..] {
            [only] if !additions::needs_report_job(workflow) => &only.name,
            _ => "playcal-report",
        },
        (_, WorkflowKind::Unity, _) if setup.has_test_command() => "test",
        _ => "report",
    }
}
