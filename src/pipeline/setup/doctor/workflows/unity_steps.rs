//! Checks that Unity gets a project which it can open, and runs the tests that the config expects.

use super::{Fault, Inspection};
use crate::affected::{Mode, Run};
use crate::forge::Platform;
use crate::pipeline::setup::repository;
use crate::pipeline::setup::workflow::{
    Job, PlaycalCommand, TestStep, bare_condition, narrowed_condition,
};
use crate::words::listed;

impl Inspection<'_> {
    pub(super) fn check_modes(&mut self) {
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

    pub(super) fn check_categories(&mut self) {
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

    pub(super) fn check_project_path(&mut self) {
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

    pub(super) fn check_checkout(&mut self, job: &Job) {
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
            // Without the submodule Unity cannot compile, so a job that starts Unity cannot work.
            // A job that only runs playcal-ci still works, and reports what it could not read.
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

    pub(super) fn check_time_limit(&mut self, job: &Job) {
        let starts_unity = !job.test_steps.is_empty();
        if starts_unity && !job.has_time_limit {
            self.warn(
                &job.file,
                format!("the job `{}` has no time limit, so a hung Unity runs for six hours and leaves no report", job.name),
                "Give each Unity step `timeout-minutes`.",
            );
        }
    }

    pub(super) fn check_results_readers(&mut self, job: &Job) {
        const SIGNS_OF_A_GUARD: [&str; 4] = [".outputs", ".outcome", ".conclusion", "hashFiles("];
        for reader in job.results_readers() {
            let own = reader.step.condition.as_deref();
            let is_guarded =
                own.is_some_and(|it| SIGNS_OF_A_GUARD.iter().any(|sign| it.contains(sign)));
            let sources = reader.source.map_or(&job.test_steps[..], std::slice::from_ref);
            if let Some(unity_runs) = any_of_them_runs(sources).filter(|_| !is_guarded) {
                let step = job.step_name(reader.step.number);
                let condition = narrowed_condition(own, &unity_runs);
                self.report(&job.file, Fault::UnguardedReader { job: &job.name, step, condition });
            }
        }
    }

    pub(super) fn check_game_ci_inputs(&mut self, job: &Job, step: &TestStep) {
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

/// The condition under which any of `steps` runs. `None` unless the plan's outputs can skip them all.
fn any_of_them_runs(steps: &[TestStep]) -> Option<String> {
    let uses_plan = |condition: &&str| {
        ["outputs.run-", "outputs[format('run-", "outputs.compile"]
            .iter()
            .any(|it| condition.contains(it))
    };
    let conditions =
        steps.iter().map(|step| step.condition.as_deref().filter(uses_plan).map(bare_condition));
    Some(conditions.collect::<Option<Vec<_>>>()?.join(" || "))
}
