//! Checks the steps that run playcal-ci: their config, their job's rights, and the results they get.

use std::collections::BTreeSet;

use super::Inspection;
use crate::config::{CommentPolicy, HistoryStore};
use crate::forge::Platform;
use crate::pipeline::setup::lookup;
use crate::pipeline::setup::workflow::{Job, PlaycalCommand, StepConfig, TestStep};
use crate::words::listed;

impl Inspection<'_> {
    pub(super) fn check_configs(&mut self) {
        let context = self.context;
        let project_config = lookup::config_in_project(context, &self.repository.project);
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

    pub(super) fn check_config_of_plan(&mut self) {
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

    pub(super) fn check_report_condition(&mut self, report: &Job) {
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

    pub(super) fn check_permissions(&mut self, report: &Job) {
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
    pub(super) fn check_results_folder(&mut self, report: &Job) {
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
        let searched = tests.results.iter().map(|glob| lookup::folder_of_glob(self.context, glob));
        let searched: Vec<String> = searched.collect();
        let overlaps = |one: &String| searched.iter().any(|it| lookup::overlap(one, it));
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
    pub(super) fn folders_with_results(&self, report: &Job) -> Option<BTreeSet<String>> {
        let in_workspace = report.checkout.as_ref().is_some_and(|it| it.folder.is_empty());
        // GitLab unpacks earlier jobs' artifacts where those jobs had them.
        let steps: Vec<&TestStep> = match self.platform {
            Platform::GitHub => report.test_steps.iter().collect(),
            Platform::GitLab => self.workflow.test_steps().collect(),
        };
        let written = steps.iter().map(|it| it.results.as_deref().map(lookup::fixed_folder));
        let folders: BTreeSet<String> =
            written.chain(report.downloads.iter().cloned()).collect::<Option<_>>()?;
        Some(folders).filter(|folders| in_workspace && !folders.is_empty())
    }
}
