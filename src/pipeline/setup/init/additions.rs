//! The lines to add to a workflow that already runs Unity's tests. Start at [`list`].
//!
//! Such a workflow holds what only its team knows: images, credentials, disk clean-ups. A second
//! workflow would lack all that, and would take a second licence seat. So `init` leaves the file
//! alone, and says how to select before Unity starts and how to report after it.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use super::yaml_text::{self, YamlText};
use super::{Setup, workflow_text};
use crate::affected::Mode;
use crate::forge::Platform;
use crate::pipeline::setup::workflow::{Job, TestStep, Workflow};

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Debug, Serialize)]
pub struct Addition {
    pub file: String,
    #[serde(flatten)]
    pub position: Position,
    /// YAML, with no indentation of its own.
    pub lines: String,
}

/// Where an [`Addition`] goes. Steps count from 1, in the file as it is before any addition.
#[derive(Debug, Serialize)]
#[serde(tag = "position", rename_all = "snake_case")]
pub enum Position {
    TopLevel,
    InJob {
        job: String,
    },
    BeforeStep {
        job: String,
        step: usize,
    },
    InStep {
        job: String,
        step: usize,
    },
    /// A copy of the step goes right after it, and gets the lines.
    InCopyOfStep {
        job: String,
        step: usize,
    },
    /// After the step, and after its copy if it gets one.
    AfterStep {
        job: String,
        step: usize,
    },
    NewJob,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TopLevel => write!(f, "At the top level, add"),
            Self::InJob { job } => write!(f, "In the job `{job}`, set"),
            Self::BeforeStep { job, step } => {
                write!(f, "In the job `{job}`, before step {step}, which starts Unity, add")
            }
            Self::InStep { job, step } => {
                write!(f, "In the job `{job}`, in step {step}, which starts Unity, set")
            }
            Self::InCopyOfStep { step, .. } => write!(
                f,
                "Each mode has a filter of its own. So put a copy of step {step} after it, and there set"
            ),
            Self::AfterStep { job, .. } => {
                write!(f, "In the job `{job}`, right after the last Unity step, add")
            }
            Self::NewJob => write!(f, "Under `jobs:`, add"),
        }
    }
}

pub fn list(setup: &Setup, workflow: &Workflow) -> Vec<Addition> {
    match setup.platform {
        Platform::GitHub => for_github(setup, workflow),
        Platform::GitLab => for_gitlab(setup, workflow),
    }
}

/// Globs for the result files, where the report reads them from the place that Unity wrote them to.
/// `None` where they are downloaded into `artifacts`, or where the workflow does not show the place.
pub fn results_left_in_place(setup: &Setup, workflow: &Workflow) -> Option<Vec<String>> {
    if setup.platform == Platform::GitHub && needs_report_job(workflow) {
        return None;
    }
    let mut globs: Vec<String> =
        workflow.test_steps().map(|it| it.results.clone()).collect::<Option<_>>()?;
    globs.sort();
    globs.dedup();
    Some(globs)
}

/// Whether the tests run on more than one runner, so that another job has to gather the results.
pub fn needs_report_job(workflow: &Workflow) -> bool {
    !matches!(test_jobs(workflow)[..], [only] if !only.is_matrix)
}

pub fn test_jobs(workflow: &Workflow) -> Vec<&Job> {
    workflow.jobs.iter().filter(|job| !job.test_steps.is_empty()).collect()
}

fn for_github(setup: &Setup, workflow: &Workflow) -> Vec<Addition> {
    let jobs = test_jobs(workflow);
    let has_report_job = needs_report_job(workflow);
    let mut all = Vec::new();
    for job in &jobs {
        let name = || job.name.clone();
        if !has_report_job {
            all.push((Position::InJob { job: name() }, permissions(job)));
        }
        let first = job.test_steps.first().map_or(1, |step| step.number);
        all.push((Position::BeforeStep { job: name(), step: first }, select_steps(setup, job)));
        for step in &job.test_steps {
            all.extend(unity_step_keys(workflow, job, step));
        }
        // Not at the job's end: a later step, such as a deployment, must not run if the gate fails.
        let last = job.test_steps.last().map_or(1, |step| step.number);
        let lines = if has_report_job { upload_step(job) } else { report_steps(setup, Some(job)) };
        all.push((Position::AfterStep { job: name(), step: last }, lines));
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

/// What makes a Unity step run just the selected tests. A step that runs both modes is split.
fn unity_step_keys(workflow: &Workflow, job: &Job, step: &TestStep) -> Vec<(Position, String)> {
    let in_step = Position::InStep { job: job.name.clone(), step: step.number };
    let keys = |selection: ModeSelection, mode_input: Option<&str>| {
        selection.step_keys(step, mode_input, needs_report_job(workflow))
    };
    let only_playmode = workflow.modes().is_some_and(|modes| modes == [Mode::PlayMode]);
    match (&step.mode_expression, step.modes.as_deref(), &step.game_ci) {
        (.., Some(_)) if only_playmode => {
            let mode =
                "${{ steps.plan.outputs.compile-only == 'true' && 'editmode' || 'playmode' }}";
            vec![(in_step, keys(ModeSelection::of_playmode_or_compiling(), Some(mode)))]
        }
        (Some(expression), ..) => {
            vec![(in_step, keys(ModeSelection::of_expression(expression), None))]
        }
        (None, Some(&[mode]), _) => vec![(in_step, keys(ModeSelection::of(mode), None))],
        (None, _, Some(_)) => {
            let in_copy = Position::InCopyOfStep { job: job.name.clone(), step: step.number };
            let both = [in_step, in_copy].into_iter().zip(Mode::BOTH);
            both.map(|(position, mode)| (position, keys(ModeSelection::of(mode), Some(mode.key()))))
                .collect()
        }
        // We cannot tell where in the script each mode starts. It keeps running all tests.
        (None, _, None) => vec![(in_step, "if: steps.plan.outputs.run-any == 'true'\n".to_owned())],
    }
}

/// Two GitHub expressions: whether a step's mode has to run, and its filter.
struct ModeSelection {
    condition: String,
    filter: String,
}

impl ModeSelection {
    /// When code changed but no test is selected, Unity still starts in EditMode, to compile.
    fn of(mode: Mode) -> Self {
        let (condition, filter) = match mode {
            Mode::EditMode => (
                "steps.plan.outputs.run-editmode == 'true' || steps.plan.outputs.compile-only == 'true'",
                "steps.plan.outputs.editmode-args || steps.plan.outputs.compile-args",
            ),
            Mode::PlayMode => {
                ("steps.plan.outputs.run-playmode == 'true'", "steps.plan.outputs.playmode-args")
            }
        };
        Self { condition: condition.to_owned(), filter: filter.to_owned() }
    }

    /// For a workflow with no EditMode step. Its PlayMode step has to do the compiling as well.
    fn of_playmode_or_compiling() -> Self {
        Self {
            condition: "steps.plan.outputs.run-any == 'true'".to_owned(),
            filter: "steps.plan.outputs.playmode-args || steps.plan.outputs.compile-args"
                .to_owned(),
        }
    }

    fn of_expression(mode: &str) -> Self {
        Self {
            condition: format!(
                "steps.plan.outputs[format('run-{{0}}', {mode})] == 'true' || \
                 ({mode} == 'editmode' && steps.plan.outputs.compile-only == 'true')"
            ),
            filter: format!(
                "steps.plan.outputs[format('{{0}}-args', {mode})] || steps.plan.outputs.compile-args"
            ),
        }
    }

    /// `mode_input` is a new value for game-ci's `testMode`.
    fn step_keys(&self, step: &TestStep, mode_input: Option<&str>, has_report_job: bool) -> String {
        let Self { condition, filter } = self;
        let own_condition = step.game_ci.as_ref().and_then(|it| it.condition.as_deref());
        let mut keys = match own_condition
            .map(|it| it.trim().trim_start_matches("${{").trim_end_matches("}}"))
        {
            Some(own) => format!(
                "if: {}\n",
                yaml_text::string(&format!("({}) && ({condition})", own.trim()))
            ),
            None => format!("if: {condition}\n"),
        };
        if !has_report_job {
            keys.push_str(
                "continue-on-error: true # the report step decides whether the job fails\n",
            );
        }
        let Some(game_ci) = &step.game_ci else {
            return format!(
                "{keys}env:\n  # Add $PLAYCAL_FILTER, without quotes, to Unity's arguments, in place of any -testCategory.\n  \
                 PLAYCAL_FILTER: ${{{{ {filter} }}}}\n"
            );
        };
        keys.push_str("with:\n");
        if let Some(mode) = mode_input {
            keys.push_str(&format!("  testMode: {mode}\n"));
        }
        let parameters = format!("{} ${{{{ {filter} }}}}", game_ci.other_parameters);
        format!("{keys}  customParameters: >-\n    {}\n", parameters.trim_start())
    }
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

fn for_gitlab(setup: &Setup, workflow: &Workflow) -> Vec<Addition> {
    let tool = &setup.tool_repository;
    let mut include = format!(
        "\
include:
  - remote: https://raw.githubusercontent.com/{tool}/v{VERSION}/templates/playcal-ci.yml
    inputs:
      repository: https://github.com/{tool}
      config: {}
",
        yaml_text::string(&setup.config_file)
    );
    if !setup.repository.submodules.is_empty() {
        include.push_str(".playcal-job:\n  variables:\n    GIT_SUBMODULE_STRATEGY: recursive\n");
    }
    let mut all = vec![Addition {
        file: workflow.file.clone(),
        position: Position::TopLevel,
        lines: include,
    }];
    for job in test_jobs(workflow) {
        let position = Position::InJob { job: job.name.clone() };
        let lines = job.test_steps.iter().map(gitlab_job_keys).collect();
        all.push(Addition { file: job.file.clone(), position, lines });
    }
    all
}

fn gitlab_job_keys(step: &TestStep) -> String {
    let (condition, filter) = match step.modes.as_deref() {
        Some([Mode::EditMode]) => (
            r#"[ "$PLAYCAL_RUN_EDITMODE" = true ] || [ "$PLAYCAL_COMPILE_ONLY" = true ]"#,
            "$PLAYCAL_EDITMODE_ARGS $PLAYCAL_COMPILE_ARGS",
        ),
        Some([Mode::PlayMode]) => {
            (r#"[ "$PLAYCAL_RUN_PLAYMODE" = true ]"#, "$PLAYCAL_PLAYMODE_ARGS")
        }
        _ => {
            (r#"[ "$PLAYCAL_RUN_ANY" = true ]"#, "$PLAYCAL_EDITMODE_ARGS or $PLAYCAL_PLAYMODE_ARGS")
        }
    };
    let results = step.results.as_deref().unwrap_or("artifacts");
    format!(
        "\
script:
  # Put this line first. Then add {filter}, without quotes,
  # to Unity's arguments, in place of any -testCategory.
  - '{condition} || exit 0'
artifacts:
  when: always
  paths: {} # beside those that it has; add Unity's log too
",
        yaml_text::list([results])
    )
}
