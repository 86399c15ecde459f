//! The lines to add to a workflow that already runs Unity's tests. Start at [`list`].
//!
//! Such a workflow holds what only its team knows: images, credentials, disk clean-ups. A second
//! workflow would lack all that, and would take a second licence seat. So `init` leaves the file
//! alone, and says how to select before Unity starts and how to report after it.

mod github;
mod gitlab;
mod unity_step;

use std::fmt;

use serde::Serialize;

use super::Setup;
use crate::forge::Platform;
use crate::pipeline::setup::workflow::{Job, Workflow};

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
    BeforeStep(StepAddress),
    InStep(StepAddress),
    /// A copy of the step goes right after it, and gets the lines.
    InCopyOfStep(StepAddress),
    /// After the step, and after its copy if it gets one.
    AfterStep(StepAddress),
    /// In a step that reads Unity's results.
    InLaterStep(StepAddress),
    NewJob,
}

#[derive(Debug, Serialize)]
pub struct StepAddress {
    job: String,
    step: usize,
    /// The step as the text names it.
    #[serde(skip)]
    name: String,
}

impl StepAddress {
    fn new(job: &Job, step: usize) -> Self {
        Self { job: job.name.clone(), step, name: job.step_name(step) }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TopLevel => write!(f, "At the top level, add"),
            Self::InJob { job } => write!(f, "In the job `{job}`, set"),
            Self::BeforeStep(StepAddress { job, name, .. }) => {
                write!(f, "In the job `{job}`, before the step {name}, which starts Unity, add")
            }
            Self::InStep(StepAddress { job, name, .. }) => {
                write!(f, "In the job `{job}`, in the step {name}, which starts Unity, set")
            }
            Self::InCopyOfStep(StepAddress { name, .. }) => write!(
                f,
                "Each mode has a filter of its own. So put a copy of the step {name} after it, without any `id`, and there set"
            ),
            Self::AfterStep(StepAddress { job, .. }) => {
                write!(f, "In the job `{job}`, right after the last Unity step, add")
            }
            Self::InLaterStep(StepAddress { job, name, .. }) => write!(
                f,
                "In the job `{job}`, the step {name} reads Unity's results, and there are none when Unity is skipped. There, set"
            ),
            Self::NewJob => write!(f, "Under `jobs:`, add"),
        }
    }
}

pub fn list(setup: &Setup, workflow: &Workflow) -> Vec<Addition> {
    match setup.platform {
        Platform::GitHub => github::list(setup, workflow),
        Platform::GitLab => gitlab::list(setup, workflow),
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
