//! Checks that the results, logs, samples and builds which the config names reach the job that judges.
//!
//! Each job has a runner of its own, so only an artifact takes a file from one job to another.

use std::path::Path;

use super::{Fault, Inspection};
use crate::affected::suite::is_written_by_tests;
use crate::files::{Glob, paths};
use crate::forge::Platform;
use crate::pipeline::setup::lookup::{self, overlap};
use crate::pipeline::setup::workflow::{Job, PlaycalCommand, TestStep};

/// Files that a gate needs. Any one of the globs may supply them.
struct Evidence {
    what: String,
    globs: Vec<Glob>,
}

impl Inspection<'_> {
    pub(super) fn check_evidence(&mut self, report: &Job) {
        let config = &self.context.config;
        // The config's own commands run in the job that judges, and may make any file there.
        if config.tests.command.is_some()
            || config.perf.checks.iter().any(|it| it.measure.is_some())
        {
            return;
        }
        if self.workflow.has_unread_includes {
            return;
        }
        self.check_downloads(report);
        self.check_uploads(report);
        self.check_samples_are_recorded(report);
    }

    /// Whether an artifact is unpacked where each gate looks.
    fn check_downloads(&mut self, report: &Job) {
        // GitLab unpacks earlier jobs' artifacts where those jobs had them.
        let unpacked: Option<Vec<String>> = match self.platform {
            Platform::GitHub => report.downloads.iter().cloned().collect(),
            Platform::GitLab => {
                self.workflow.jobs.iter().flat_map(|it| it.uploads.clone()).collect()
            }
        };
        let (Some(mut unpacked), Some(checkout)) = (unpacked, &report.checkout) else { return };
        unpacked.sort();
        unpacked.dedup();
        let from_workspace = |glob: &Glob| {
            paths::resolve(&checkout.folder, &lookup::folder_of_glob(self.context, glob))
        };
        let mut faults = Vec::new();
        for Evidence { what, globs } in self.evidence(report) {
            let Some(searched) = globs.iter().map(from_workspace).collect::<Option<Vec<_>>>()
            else {
                continue;
            };
            let is_searched = |folder: &String| searched.iter().any(|it| overlap(it, folder));
            if unpacked.iter().any(is_searched) || globs.iter().any(|it| self.may_be_committed(it))
            {
                continue;
            }
            let is_recorded_elsewhere = report.recordings.is_empty()
                && self.workflow.jobs.iter().flat_map(|job| &job.recordings).any(is_searched);
            if report.makes_no_files || is_recorded_elsewhere {
                let is_certain = report.makes_no_files;
                faults.push(Fault::NotDownloaded {
                    job: &report.name,
                    what,
                    searched,
                    unpacked: &unpacked,
                    is_certain,
                });
            }
        }
        faults.into_iter().for_each(|fault| self.report(&report.file, fault));
    }

    fn evidence(&self, report: &Job) -> Vec<Evidence> {
        let config = &self.context.config;
        let mut all = Vec::new();
        let mut add = |what: String, globs: &[Glob]| {
            all.extend((!globs.is_empty()).then(|| Evidence { what, globs: globs.to_vec() }));
        };
        // Where the results' folders are known, `check_results_folder` has compared them already.
        if self.folders_with_results(report).is_none() {
            add("Unity's results".to_owned(), &config.tests.results);
        }
        if config.tests.is_on() {
            add("Unity's logs".to_owned(), &config.tests.logs);
        }
        for check in &config.perf.checks {
            add(format!("the samples of {}", check.name), &check.samples);
        }
        for build in &config.size {
            // A build needs every one of its patterns to match.
            for glob in build.files.chunks(1) {
                add(format!("the files of {}", build.name), glob);
            }
            let log = build.log.as_ref().and_then(|log| Glob::new(&log.to_string_lossy()).ok());
            add(format!("the log of {}", build.name), log.as_slice());
        }
        all
    }

    fn may_be_committed(&self, glob: &Glob) -> bool {
        let folder = lookup::folder_of_glob(self.context, glob);
        let config_folder = self.context.workspace.name(&self.context.config_dir);
        let from_root =
            paths::resolve(&config_folder, glob.as_str()).and_then(|it| Glob::new(&it).ok());
        self.repository.submodules.iter().any(|it| Path::new(&folder).starts_with(&it.path))
            || from_root.is_none_or(|glob| self.committed.iter().any(|file| glob.covers(file)))
    }

    /// Whether the other jobs upload the results and samples that they are seen to write.
    fn check_uploads(&mut self, report: &Job) {
        let (config, workflow) = (&self.context.config, self.workflow);
        let judges =
            |job: &Job| job.playcal_steps.iter().any(|it| it.command == PlaycalCommand::Ci);
        let needs_results = !config.tests.results.is_empty() && report.test_steps.is_empty();
        let needs_samples = !config.perf.checks.is_empty() && report.recordings.is_empty();
        // A job that calls another workflow has no known outputs, and may run tests of its own.
        let no_results_can_leave = workflow.jobs.iter().all(|job| {
            job.outputs.is_some() && job.test_steps.iter().all(|it| is_stranded(job, it))
        });
        for job in workflow.jobs.iter().filter(|job| !judges(job)) {
            let steps = job
                .test_steps
                .iter()
                .filter(|it| needs_results && it.may_open(&self.repository.project));
            let results = steps.filter_map(|it| it.results.as_deref()).map(|glob| {
                (
                    "Unity's results",
                    lookup::fixed_folder(glob),
                    no_results_can_leave && report.makes_no_files,
                )
            });
            // The script that records may go on to move the files, so this is never certain.
            let samples = job
                .recordings
                .iter()
                .filter(|_| needs_samples)
                .map(|it| ("samples", it.clone(), false));
            for (what, folder, is_certain) in results.chain(samples).collect::<Vec<_>>() {
                if !may_upload(job, &folder) {
                    self.report(
                        &job.file,
                        Fault::NotUploaded { job: &job.name, what, folder, is_certain },
                    );
                }
            }
        }
    }

    /// A change to a scene that no test loads needs no test, but its samples are still expected.
    fn check_samples_are_recorded(&mut self, report: &Job) {
        let mut samples = self.context.config.perf.checks.iter().flat_map(|check| &check.samples);
        if samples.all(|glob| is_written_by_tests(glob.as_str()) || self.may_be_committed(glob)) {
            return;
        }
        let jobs = || self.workflow.jobs.iter();
        let mut sources: Vec<&Job> = jobs().filter(|job| !job.recordings.is_empty()).collect();
        if sources.is_empty() && report.makes_no_files {
            sources.extend(
                jobs().filter(|job| !job.uploads.is_empty() && job.playcal_steps.is_empty()),
            );
        }
        let selecting: Option<Vec<&str>> =
            sources.iter().map(|job| runs_only_for_tests_of(job)).collect();
        if let (Some(job), Some([select, ..])) = (sources.first(), selecting.as_deref()) {
            self.report(
                &job.file,
                Fault::SamplesSkipped { job: &job.name, select, is_matrix: job.is_matrix },
            );
        }
    }
}

fn may_upload(job: &Job, folder: &str) -> bool {
    job.uploads.iter().any(|path| path.as_ref().is_none_or(|path| overlap(path, folder)))
}

/// Whether the results of `unity` are certain to stay on their runner: no upload covers them, and
/// no later step could move them.
fn is_stranded(job: &Job, unity: &TestStep) -> bool {
    let is_game_ci =
        |number| job.test_steps.iter().any(|it| it.number == number && it.game_ci.is_some());
    let mut from_there_on = job.steps.iter().filter(|step| step.number >= unity.number);
    unity.game_ci.is_some()
        && unity
            .results
            .as_deref()
            .is_some_and(|glob| !may_upload(job, &lookup::fixed_folder(glob)))
        && from_there_on.all(|step| step.makes_no_files || is_game_ci(step.number))
}

/// If `job` runs only when a plan has something to test or compile, the job that makes that plan.
fn runs_only_for_tests_of(job: &Job) -> Option<&str> {
    let condition = job.condition.as_deref().filter(|it| !it.contains("outputs.checks"))?;
    let mut outputs = job.needed_outputs.iter();
    let guard = outputs.find(|it| it.name.starts_with("run-") && condition.contains(&it.name))?;
    Some(&guard.job)
}
