//! The steps and the job to add to a GitHub workflow. `unity_step` has the changes to Unity's own step.

use std::collections::BTreeMap;

use super::{Addition, Position, StepAddress, VERSION, needs_report_job, test_jobs, unity_step};
use crate::pipeline::setup::init::yaml_text::{self, YamlText};
use crate::pipeline::setup::init::{Setup, workflow_text};
use crate::pipeline::setup::workflow::{Job, TestStep, Workflow};

pub fn list(setup: &Setup, workflow: &Workflow) -> Vec<Addition> {
    let jobs = test_jobs(workflow);
    let has_report_job = needs_report_job(workflow);
    let mut all = Vec::new();
    for job in &jobs {
        if !has_report_job {
            all.push((Position::InJob { job: job.name.clone() }, permissions(job)));
        }
        let first = job.test_steps.first().map_or(1, |step| step.number);
        all.push((Position::BeforeStep(StepAddress::new(job, first)), select_steps(setup, job)));
        for step in &job.test_steps {
            all.extend(unity_step::keys(workflow, job, step));
        }
        // Not at the job's end: a later step, such as a deployment, must not run if the gate fails.
        let last = job.test_steps.last().map_or(1, |step| step.number);
        let lines = if has_report_job { upload_step(job) } else { report_steps(setup, Some(job)) };
        all.push((Position::AfterStep(StepAddress::new(job, last)), lines));
        for reader in job.results_readers() {
            let position = Position::InLaterStep(StepAddress::new(job, reader.step.number));
            all.push((position, unity_step::reader_key(workflow, &reader)));
        }
    }
    if has_report_job {
        all.push((Position::NewJob, report_job(setup, &jobs)));
    }
    let addition = |(position, lines): (Position, String)| {
        let mut text = YamlText::new(&lines);
        if setup.is_on_enterprise_server() {
            workflow_text::use_old_artifact_actions(&mut text);
        }
        Addition { file: workflow.file.clone(), position, lines: text.into_string() }
    };
    all.into_iter().map(addition).collect()
}

/// A job's `permissions` replace the workflow's, so those that it has are repeated.
fn permissions(job: &Job) -> String {
    let mut needed: BTreeMap<&str, &str> = job
        .permissions
        .iter()
        .flatten()
        .map(|(name, level)| (name.as_str(), level.as_str()))
        .collect();
    needed.extend([("contents", "write # the history"), ("pull-requests", "write # the comment")]);
    if job.test_steps.iter().any(|step| step.game_ci.as_ref().is_some_and(|it| it.creates_check)) {
        needed.insert("checks", "write");
    }
    let lines = needed.iter().map(|(name, level)| format!("  {name}: {level}\n"));
    format!("permissions:\n{}", lines.collect::<String>())
}

/// The keys of a step that runs playcal-ci, from `uses` to its last input. `job` is the team's job
/// that it goes in, which may have the repository in a subfolder.
fn playcal_keys(setup: &Setup, job: Option<&Job>, command: &str) -> String {
    let mut keys = format!(
        "uses: {}@v{VERSION}\n  with:\n    command: {command}\n    config: {}\n",
        setup.tool_repository,
        yaml_text::string(&setup.config_file)
    );
    let checkout = job.and_then(|job| job.checkout.as_ref());
    if let Some(folder) = checkout.map(|it| &it.folder).filter(|folder| !folder.is_empty()) {
        keys.push_str(&format!("    working-directory: {}\n", yaml_text::string(folder)));
    }
    keys
}

fn select_steps(setup: &Setup, job: &Job) -> String {
    format!(
        "- id: plan\n  {}- {}",
        playcal_keys(setup, Some(job), "affected"),
        playcal_keys(setup, Some(job), "integrity")
    )
}

/// `job` is the team's job that they go in, or `None` in a job of their own.
fn report_steps(setup: &Setup, job: Option<&Job>) -> String {
    format!(
        "\
- id: gate
  if: ${{{{ !cancelled() }}}}
  {}\
- if: always() && steps.gate.outputs.out != ''
  uses: actions/upload-artifact@v7
  with:
    name: playcal-report
    path: ${{{{ steps.gate.outputs.out }}}}
    overwrite: true
",
        playcal_keys(setup, job, "ci")
    )
}

fn upload_step(job: &Job) -> String {
    let folder = |step: &TestStep| match &step.game_ci {
        Some(game_ci) => game_ci.artifacts_path.clone(),
        None => step.results.clone(),
    };
    let mut folders: Vec<String> = job
        .test_steps
        .iter()
        .map(|step| folder(step).unwrap_or_else(|| "artifacts".to_owned()))
        .collect();
    folders.dedup();
    format!(
        "\
- if: always()
  uses: actions/upload-artifact@v7
  with:
    name: playcal-results-{}-${{{{ strategy.job-index }}}}
    path: {}
    if-no-files-found: ignore
    overwrite: true
",
        job.name,
        yaml_text::string(&folders.join("\n"))
    )
}

fn report_job(setup: &Setup, test_jobs: &[&Job]) -> String {
    // The report has to judge the same commit that the tests ran on.
    let git_ref = test_jobs.iter().find_map(|job| job.checkout.as_ref()?.git_ref.as_ref());
    let mut checkout = vec!["persist-credentials: true # to fetch and push the history".to_owned()];
    checkout.extend(git_ref.map(|it| format!("ref: {}", yaml_text::string(it))));
    checkout.extend(setup.repository.uses_lfs.then(|| "lfs: true".to_owned()));
    checkout
        .extend(setup.repository.submodules.first().map(|_| "submodules: recursive".to_owned()));
    let steps: String =
        report_steps(setup, None).lines().map(|line| format!("    {line}\n")).collect();
    format!(
        "\
playcal-report:
  needs: {}
  if: always() # GitHub counts a skipped job as passed
  runs-on: ubuntu-latest
  timeout-minutes: 30
  permissions:
    contents: write # the history
    pull-requests: write # the comment
  steps:
    - uses: actions/checkout@v6
      with:
        {}
    - uses: actions/download-artifact@v8
      with:
        pattern: playcal-results-*
        path: {}
{steps}",
        yaml_text::list(test_jobs.iter().map(|job| &job.name)),
        checkout.join("\n        "),
        yaml_text::string(&setup.results_folder()),
    )
}
