//! Checks the CI files that run playcal-ci against the config and the project. Start at [`check`].
//!
//! [`Inspection::run`] lists the checks. Those of the file as a whole are here, and the others are in
//! `playcal_steps`, `unity_steps` and `evidence`.
//!
//! A check fails only on what is certain. Where a value is known only during a run, it says nothing.

mod evidence;
mod fault;
mod playcal_steps;
mod unity_steps;

use self::fault::Fault;
use super::Check;
use crate::affected::Plan;
use crate::error::{Code, Error, Result};
use crate::forge::Platform;
use crate::job::Context;
use crate::pipeline::setup::repository::Repository;
use crate::pipeline::setup::workflow::{self, Job, PlaycalCommand, Workflow};
use crate::pipeline::setup::{PLACEHOLDER_REPOSITORY, lookup, remote};

const NAME: &str = "workflow";

pub fn check(context: &Context, repository: &Repository, plan: &Plan) -> Result<Vec<Check>> {
    let platform = remote::platform(context)?;
    let workflows = workflow::read_all(context, platform, &repository.project)?;
    let committed = &lookup::committed_files(context)?.unwrap_or_default();
    let unreadable = workflows.unreadable.iter().filter(|file| file.mentions_playcal);
    let mut checks: Vec<Check> = unreadable.map(|file| Check::fail(NAME, &file.error)).collect();
    for workflow in workflows.readable.iter().filter(|workflow| workflow.runs_playcal()) {
        let mut inspection = Inspection {
            context,
            platform,
            repository,
            plan,
            committed,
            workflow,
            problems: Vec::new(),
        };
        inspection.run();
        if inspection.problems.is_empty() {
            checks.push(Check::ok(
                NAME,
                format!("{} runs playcal-ci, and no fault was found in it", workflow.file),
            ));
        }
        checks.extend(inspection.problems);
    }
    if checks.is_empty() {
        checks.push(Check::warn(
            NAME,
            format!("no {platform} workflow runs playcal-ci"),
            "Run `playcal-ci init`, and take the steps that it prints. With another CI system, ignore this.",
        ));
    }
    Ok(checks)
}

/// The checks of one workflow.
struct Inspection<'a> {
    context: &'a Context,
    platform: Platform,
    repository: &'a Repository,
    /// The plan that selects everything.
    plan: &'a Plan,
    /// The files that a checkout gives a job.
    committed: &'a [String],
    workflow: &'a Workflow,
    problems: Vec<Check>,
}

impl Inspection<'_> {
    fn run(&mut self) {
        let workflow = self.workflow;
        self.check_placeholder();
        self.check_configs();
        self.check_config_of_plan();
        self.check_artifact_versions();
        for job in &workflow.jobs {
            self.check_stage(job);
            self.check_needed_outputs(job);
        }

        // A repository may have workflows for several projects. The rest concerns only this config's.
        let config =
            self.context.config_file.as_ref().map(|file| self.context.workspace.name(file));
        let reports =
            workflow.jobs.iter().filter(|job| job.judges_with(self.context, config.as_deref()));
        let reports: Vec<&Job> = reports.collect();
        if reports.is_empty() {
            return;
        }
        for job in reports {
            self.check_report_condition(job);
            self.check_permissions(job);
            self.check_results_folder(job);
            self.check_evidence(job);
        }
        self.check_triggers();
        self.check_modes();
        self.check_categories();
        self.check_project_path();
        for job in workflow
            .jobs
            .iter()
            .filter(|it| !it.playcal_steps.is_empty() || !it.test_steps.is_empty())
        {
            self.check_checkout(job);
            self.check_time_limit(job);
            self.check_results_readers(job);
            job.test_steps.iter().for_each(|step| self.check_game_ci_inputs(job, step));
        }
    }

    fn fail(&mut self, file: &str, problem: String, fix: impl Into<String>) {
        self.add(Check::fail(
            NAME,
            &Error::new(Code::Config, problem).in_file(file).with_hint(fix),
        ));
    }

    fn warn(&mut self, file: &str, problem: String, fix: impl Into<String>) {
        self.add(Check::warn(NAME, format!("{file}: {problem}"), fix));
    }

    fn report(&mut self, file: &str, fault: Fault) {
        if fault.is_certain() {
            self.fail(file, fault.to_string(), fault.fix());
        } else {
            self.warn(file, fault.to_string(), fault.fix());
        }
    }

    /// A job's Unity steps often share one fault, which is then reported once.
    fn add(&mut self, problem: Check) {
        if !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }

    fn check_placeholder(&mut self) {
        for file in &self.workflow.files_with_placeholder {
            self.fail(
                file,
                format!("it still names {PLACEHOLDER_REPOSITORY}, which does not exist"),
                "Replace that with the repository that holds playcal-ci.",
            );
        }
    }

    fn check_artifact_versions(&mut self) {
        let uses_new = self.workflow.jobs.iter().any(|job| job.uses_new_artifact_actions);
        if uses_new && self.repository.origin.as_ref().is_some_and(|it| it.is_enterprise_server()) {
            self.warn(
                &self.workflow.file,
                "the remote looks like GitHub Enterprise Server, which cannot run these artifact actions".to_owned(),
                "Use version 3 of upload-artifact and download-artifact; see docs/github.md.",
            );
        }
    }

    fn check_stage(&mut self, job: &Job) {
        let (Some(stages), Some(stage)) = (&self.workflow.stages, &job.stage) else { return };
        if !stages.contains(stage) && !stage.starts_with('.') {
            self.fail(
                &job.file,
                format!(
                    "the job `{}` is in the stage `{stage}`, which the pipeline does not have",
                    job.name
                ),
                format!("Use one of these stages: {}.", stages.join(", ")),
            );
        }
    }

    /// GitHub gives an empty string for an output that does not exist, so a step that tests it is
    /// skipped without a word. It ignores the letter case of these names.
    fn check_needed_outputs(&mut self, job: &Job) {
        let has =
            |names: &[String], name: &str| names.iter().any(|it| it.eq_ignore_ascii_case(name));
        for output in &job.needed_outputs {
            if !has(&job.needs, &output.job) {
                self.report(&job.file, Fault::OutputOfUnneededJob { job: &job.name, output });
                continue;
            }
            let source =
                self.workflow.jobs.iter().find(|it| it.name.eq_ignore_ascii_case(&output.job));
            let Some(source @ Job { outputs: Some(declared), .. }) = source else { continue };
            if !has(declared, &output.name) {
                let plan =
                    source.playcal_steps.iter().find(|it| it.command == PlaycalCommand::Affected);
                let plan_step = plan.and_then(|step| step.id.as_deref());
                self.report(
                    &job.file,
                    Fault::UndeclaredOutput { job: &job.name, output, plan_step },
                );
            }
        }
    }

    fn check_triggers(&mut self) {
        if self.workflow.skips_some_pull_requests {
            self.warn(
                &self.workflow.file,
                "it does not run for every push to a pull request, and as a required check it would block those that it skips".to_owned(),
                "Remove `paths`, `paths-ignore` and `types` from `on.pull_request`. playcal-ci skips Unity when it is not needed.",
            );
        }
    }
}
