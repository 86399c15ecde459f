//! Checks the CI files that run playcal-ci against the config and the project. Start at [`check`].
//!
//! A check fails only on what is certain. Where a value is known only during a run, it says nothing.

use std::collections::BTreeSet;

use super::Check;
use crate::affected::{Mode, Plan, Run};
use crate::config::{CommentPolicy, HistoryStore};
use crate::error::{Code, Error, Result};
use crate::forge::Platform;
use crate::job::Context;
use crate::pipeline::setup::repository::{self, Repository, is_within};
use crate::pipeline::setup::workflow::{self, Job, PlaycalCommand, StepConfig, TestStep, Workflow};
use crate::pipeline::setup::{PLACEHOLDER_REPOSITORY, remote};
use crate::words::listed;

const NAME: &str = "workflow";

pub fn check(context: &Context, repository: &Repository, plan: &Plan) -> Result<Vec<Check>> {
    let platform = remote::platform(context)?;
    let workflows = workflow::read_all(context, platform, &repository.project)?;
    let unreadable = workflows.unreadable.iter().filter(|file| file.mentions_playcal);
    let mut checks: Vec<Check> = unreadable.map(|file| Check::fail(NAME, &file.error)).collect();
    for workflow in workflows.readable.iter().filter(|workflow| workflow.runs_playcal()) {
        let mut inspection =
            Inspection { context, platform, repository, plan, workflow, problems: Vec::new() };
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
    workflow: &'a Workflow,
    problems: Vec<Check>,
}

impl Inspection<'_> {
    fn run(&mut self) {
        let workflow = self.workflow;
        self.placeholder();
        self.configs_exist();
        self.plan_is_made_with_the_same_config();
        self.artifact_versions();
        workflow.jobs.iter().for_each(|job| self.stage(job));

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
            self.always_runs(job);
            self.permissions(job);
            self.results_are_found(job);
        }
        self.triggers();
        self.modes();
        self.categories();
        self.project_path();
        for job in workflow
            .jobs
            .iter()
            .filter(|it| !it.playcal_steps.is_empty() || !it.test_steps.is_empty())
        {
            self.checkout(job);
            self.time_limit(job);
            job.test_steps.iter().for_each(|step| self.game_ci_inputs(job, step));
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

    /// A job's Unity steps often share one fault, which is then reported once.
    fn add(&mut self, problem: Check) {
        if !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }

    fn placeholder(&mut self) {
        for file in &self.workflow.files_with_placeholder {
            self.fail(
                file,
                format!("it still names {PLACEHOLDER_REPOSITORY}, which does not exist"),
                "Replace that with the repository that holds playcal-ci.",
            );
        }
    }

    fn configs_exist(&mut self) {
        let context = self.context;
        let project_config = repository::config_in_project(context, &self.repository.project);
        let own_config = context.config_file.as_ref().or(project_config.as_ref());
        for job in &self.workflow.jobs {
            for step in &job.playcal_steps {
                match (job.config_of(context, step), own_config) {
                    (StepConfig::File(file), _) if !context.workspace.root().join(&file).is_file() => self.fail(
                        &job.file,
                        format!("the job `{}` names the config {file}, which does not exist", job.name),
                        "Correct the path. It starts at the folder that the step runs in.",
                    ),
                    (StepConfig::NoneFound, Some(own)) if step.command != PlaycalCommand::Publish => self.fail(
                        &job.file,
                        format!("a step of the job `{}` names no config and finds none, so your settings do not apply to it", job.name),
                        format!("Give every playcal-ci step `config: {}`.", context.workspace.name(own)),
                    ),
                    _ => {}
                }
            }
        }
    }

    fn plan_is_made_with_the_same_config(&mut self) {
        let (context, jobs) = (self.context, &self.workflow.jobs);
        let steps =
            || jobs.iter().flat_map(|job| job.playcal_steps.iter().map(move |step| (job, step)));
        let selecting = steps().filter(|(_, step)| step.command == PlaycalCommand::Affected);
        let planned_with: Vec<StepConfig> =
            selecting.map(|(job, step)| job.config_of(context, step)).collect();
        let named = planned_with.iter().map(StepConfig::file).collect::<Option<BTreeSet<&str>>>();
        let Some(planned_with) = named.filter(|files| !files.is_empty()) else { return };
        for (job, step) in steps().filter(|(_, step)| step.takes_plan) {
            if let Some(file) =
                job.config_of(context, step).file().filter(|it| !planned_with.contains(it))
            {
                self.fail(
                    &job.file,
                    format!(
                        "the job `{}` judges with {file}, but its plan is made with {}",
                        job.name,
                        listed(&planned_with, 3)
                    ),
                    "Give the `affected` step and the `ci` step the same config.",
                );
            }
        }
    }

    fn artifact_versions(&mut self) {
        let uses_new = self.workflow.jobs.iter().any(|job| job.uses_new_artifact_actions);
        if uses_new && self.repository.origin.as_ref().is_some_and(|it| it.is_enterprise_server()) {
            self.warn(
                &self.workflow.file,
                "the remote looks like GitHub Enterprise Server, which cannot run these artifact actions".to_owned(),
                "Use version 3 of upload-artifact and download-artifact; see docs/github.md.",
            );
        }
    }

    fn stage(&mut self, job: &Job) {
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

    fn triggers(&mut self) {
        if self.workflow.skips_some_pull_requests {
            self.warn(
                &self.workflow.file,
                "it does not run for every push to a pull request, and as a required check it would block those that it skips".to_owned(),
                "Remove `paths`, `paths-ignore` and `types` from `on.pull_request`. playcal-ci skips Unity when it is not needed.",
            );
        }
    }

    fn always_runs(&mut self, report: &Job) {
        if report.is_skipped_after_failure && report.test_steps.is_empty() {
            self.fail(
                &report.file,
                format!(
                    "the job `{}` is skipped when an earlier job fails, and GitHub counts a skipped job as passed",
                    report.name
                ),
                "Give the job `if: always()`.",
            );
        }
    }

    fn permissions(&mut self, report: &Job) {
        let Some(granted) = &report.permissions else { return };
        let config = &self.context.config;
        let comments =
            self.workflow.runs_for_pull_requests && config.report.comment != CommentPolicy::Never;
        let needed = [
            comments.then_some(("pull-requests", "write the comment")),
            (config.history.store == HistoryStore::Git).then_some(("contents", "push the history")),
        ];
        for (permission, purpose) in needed.into_iter().flatten() {
            if granted.get(permission).is_none_or(|level| level != "write") {
                self.warn(
                    &report.file,
                    format!("the job `{}` may not {purpose}", report.name),
                    format!("Add `{permission}: write` to its `permissions`."),
                );
            }
        }
    }

    /// The config's globs start at the config's folder, but a workflow's paths at the workspace.
    fn results_are_found(&mut self, report: &Job) {
        let tests = &self.context.config.tests;
        if tests.results.is_empty()
            && tests.command.is_none()
            && self.workflow.test_steps().next().is_some()
        {
            return self.warn(
                &report.file,
                "it runs Unity's tests, but the config judges no results, so a failed test can pass".to_owned(),
                "Set `tests.results` in the config.",
            );
        }
        let Some(delivered) = self.folders_with_results(report) else { return };
        let searched =
            tests.results.iter().map(|glob| repository::folder_of_glob(self.context, glob));
        let searched: Vec<String> = searched.collect();
        let overlaps =
            |one: &String| searched.iter().any(|it| is_within(one, it) || is_within(it, one));
        if tests.command.is_none() && !searched.is_empty() && !delivered.iter().any(overlaps) {
            self.fail(
                &report.file,
                format!(
                    "the job `{}` has Unity's results in {}, but `tests.results` looks in {}",
                    report.name,
                    listed(&delivered, 3),
                    listed(&searched, 3)
                ),
                "Make the two agree. `tests.results` starts at the config's folder.",
            );
        }
    }

    /// The folders in which `report` may have results, or `None` if that cannot be told.
    fn folders_with_results(&self, report: &Job) -> Option<BTreeSet<String>> {
        let in_workspace = report.checkout.as_ref().is_some_and(|it| it.folder.is_empty());
        // GitLab unpacks earlier jobs' artifacts where those jobs had them.
        let steps: Vec<&TestStep> = match self.platform {
            Platform::GitHub => report.test_steps.iter().collect(),
            Platform::GitLab => self.workflow.test_steps().collect(),
        };
        let written = steps.iter().map(|it| it.results.as_deref().map(repository::fixed_folder));
        let folders: BTreeSet<String> =
            written.chain(report.downloads.iter().cloned()).collect::<Option<_>>()?;
        Some(folders).filter(|folders| in_workspace && !folders.is_empty())
    }

    fn modes(&mut self) {
        let tests = &self.context.config.tests;
        let has_steps = self.workflow.test_steps().next().is_some();
        let Some(run) =
            self.workflow.modes().filter(|_| has_steps && tests.is_on() && tests.command.is_none())
        else {
            return;
        };
        for mode in repository::modes_with_tests(self.plan) {
            if self.plan.modes.get(mode).run != Run::None && !run.contains(&mode) {
                self.fail(
                    &self.workflow.file,
                    format!("no step runs the {mode} tests, so their results will be missing"),
                    format!(
                        "Add a step for them, or set `tests.modes: [{}]`.",
                        listed(&run, Mode::BOTH.len())
                    ),
                );
            }
        }
    }

    fn categories(&mut self) {
        let configured = self.context.config.tests.categories.join(";");
        for step in self.workflow.test_steps().filter(|it| !it.categories.is_empty()) {
            if step.categories.join(";") != configured {
                self.fail(
                    &self.workflow.file,
                    format!(
                        "it passes -testCategory {}, which the config does not know, so the tests that this leaves out will count as missing",
                        step.categories.join(";")
                    ),
                    "Move the categories to `tests.categories`. They reach Unity with the selected filter.",
                );
            }
        }
    }

    fn project_path(&mut self) {
        let project = &self.repository.project;
        let mut steps = self.workflow.test_steps().peekable();
        if self.plan.project.is_some()
            && steps.peek().is_some()
            && !steps.any(|it| it.may_open(project))
        {
            self.fail(
                &self.workflow.file,
                "no Unity step opens the project".to_owned(),
                format!(
                    "Set game-ci's `projectPath` to {}.",
                    self.plan.project.as_deref().unwrap_or_default()
                ),
            );
        }
    }

    fn checkout(&mut self, job: &Job) {
        let Some(checkout) = &job.checkout else { return };
        if job.test_steps.is_empty()
            && job.playcal_steps.iter().all(|it| it.command == PlaycalCommand::Publish)
        {
            return;
        }
        let imported = self.repository.submodules.iter().find(|submodule| submodule.is_imported);
        if let Some(submodule) = imported.filter(|_| !checkout.has_submodules) {
            let problem = format!(
                "the job `{}` does not check out the submodule {}, which the project needs",
                job.name, submodule.path
            );
            let fix = match self.platform {
                Platform::GitHub => "Give its checkout `submodules: recursive`.",
                Platform::GitLab => "Give it the variable `GIT_SUBMODULE_STRATEGY: recursive`.",
            };
            // Without it Unity cannot compile. playcal-ci itself only sees less, and says so.
            if job.test_steps.is_empty() {
                self.warn(&job.file, problem, fix);
            } else {
                self.fail(&job.file, problem, fix);
            }
        }
        if self.repository.uses_lfs && !checkout.has_lfs {
            self.warn(
                &job.file,
                format!(
                    "the job `{}` does not check out LFS files, so it cannot read those assets",
                    job.name
                ),
                match self.platform {
                    Platform::GitHub => "Give its checkout `lfs: true`.",
                    Platform::GitLab => "Remove its variable GIT_LFS_SKIP_SMUDGE.",
                },
            );
        }
    }

    fn time_limit(&mut self, job: &Job) {
        let starts_unity = !job.test_steps.is_empty();
        if starts_unity && !job.has_time_limit {
            self.warn(
                &job.file,
                format!("the job `{}` has no time limit, so a hung Unity runs for six hours and leaves no report", job.name),
                "Give each Unity step `timeout-minutes`.",
            );
        }
    }

    fn game_ci_inputs(&mut self, job: &Job, step: &TestStep) {
        let Some(inputs) = &step.game_ci else { return };
        let ssh_packages = self.repository.ssh_packages();
        if !ssh_packages.is_empty() && !inputs.has_credentials {
            self.fail(
                &job.file,
                format!(
                    "the job `{}` gives Unity no SSH key, which it needs to clone {}",
                    job.name,
                    listed(ssh_packages.iter().map(|package| &package.name), 3)
                ),
                "Start an SSH agent, and give game-ci `sshAgent`; see docs/github.md.",
            );
        }
        if inputs.is_package_mode && inputs.project_path.as_deref() == Some("") {
            self.fail(
                &job.file,
                format!(
                    "the job `{}` tests a package at the workspace's root, on which game-ci hangs",
                    job.name
                ),
                "Check out with `path: package`, and set `projectPath: package`.",
            );
        }
    }
}
