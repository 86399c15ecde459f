//! Says why results are missing.
//!
//! A list of assemblies that have no results helps nobody: the reader wants to know that a script
//! does not compile, or that the licence failed. So the modes that lack results are grouped by the
//! cause that Unity's log gives, and each cause becomes one finding. Start at [`explain`].
//!
//! A log only changes the words. Whether the run fails, and with which exit code, follows from the
//! results and from how the command ended.

use super::GATE;
use super::evidence::{Evidence, FailedCommand, UnityLog};
use super::expected::{Gap, GapKind, MissingResults};
use super::source_lines::repository_path;
use super::warning::Warning;
use crate::affected::{Mode, Plan};
use crate::error::{Code, Error};
use crate::gates::UnityStop;
use crate::input::log::{Cause, CompileError, Diagnosis, RunOutcome};
use crate::report::{Finding, Status};
use crate::words::{count, listed};

/// Unity's exit codes for a run that never got to its tests: the editor's and the Test Framework's.
const GAVE_UP: [i32; 2] = [1, 3];
/// Further compile errors are only in `report.json`.
const MAX_ERROR_FINDINGS: usize = 20;

/// What the report says about results that are missing.
#[derive(Default)]
pub struct ExplainedGaps {
    pub findings: Vec<Finding>,
    /// Clauses that lead the report's first line, because they say why Unity failed.
    pub causes: Vec<String>,
    /// Clauses for the end of that line, about results that are missing for no known reason.
    pub unexplained: Vec<String>,
    pub missing: Vec<String>,
    pub warnings: Vec<Warning>,
    pub unity_stop: Option<UnityStop>,
}

/// What went wrong in one mode, or for the same reason in both.
struct ModeFailure<'a> {
    modes: Vec<Mode>,
    gaps: Vec<Gap>,
    /// What Unity's log says, if there is one that shows trouble.
    diagnosis: Option<Diagnosis>,
    command: Option<&'a FailedCommand>,
    /// The code of the error that a result file of this mode gave, if one did.
    unreadable: Option<Code>,
}

pub fn explain(evidence: &Evidence, absent: MissingResults, plan: &Plan) -> ExplainedGaps {
    let mut explained = ExplainedGaps::default();
    let (not_run, gaps): (Vec<Gap>, Vec<Gap>) =
        absent.gaps.into_iter().partition(|gap| evidence.not_run.contains(&gap.mode));
    let failures = failures(evidence, &gaps);
    for failure in &failures {
        explained.add_failure(failure, evidence, plan);
    }
    explained.unity_stop = unity_stop(&failures, evidence);
    let unreadable = evidence.unreadable.iter();
    explained.findings.extend(unreadable.map(|it| Finding::error(GATE, "tests", &it.error)));
    for mode in &evidence.unexplained_exits {
        let summary = format!(
            "the {mode} command exited with 2, Unity's code for failed tests, but its results list no failure"
        );
        let advice = "Check that the command writes all of its results to {results} or to where `tests.results` points.";
        explained
            .findings
            .push(Finding::new(GATE, Status::Failed, "tests", "", &summary).with_detail(advice));
        explained.causes.push(summary);
    }
    if !not_run.is_empty() {
        let why = format!("a real run expects results for {}", names(&not_run, usize::MAX));
        explained.findings.push(Finding::not_judged(GATE, "tests", "not run", &why));
    }
    if failures.is_empty() {
        let warn = |it: &UnityLog| Warning::LogShowsFailure {
            log: it.name.clone(),
            diagnosis: it.log.diagnosis.clone(),
        };
        explained.warnings.extend(failed_logs(evidence).map(warn));
    }
    // If a whole shard or mode has no results, its finding already covers these fixtures.
    if gaps.is_empty() && not_run.is_empty() && !absent.fixtures.is_empty() {
        explained.warnings.push(Warning::AbsentFixtures(absent.fixtures));
    }
    explained.missing = gaps.into_iter().map(|gap| gap.name).collect();
    explained.missing.sort();
    explained.missing.dedup();
    explained
}

fn failed_logs(evidence: &Evidence) -> impl Iterator<Item = &UnityLog> {
    let logs = evidence.logs.iter();
    logs.filter(|it| !it.is_superseded && it.log.diagnosis.outcome == RunOutcome::Failed)
}

/// A failure that has a diagnosis always gets a finding that fails the run. A log alone does not.
fn unity_stop(failures: &[ModeFailure<'_>], evidence: &Evidence) -> Option<UnityStop> {
    let mut diagnoses = failures.iter().filter_map(|failure| failure.diagnosis.as_ref());
    diagnoses.find_map(|diagnosis| UnityStop::new(diagnosis.cause, true)).or_else(|| {
        failed_logs(evidence).find_map(|it| UnityStop::new(it.log.diagnosis.cause, false))
    })
}

/// One failure for each cause. Those that the change caused, such as compile errors, come before
/// those of the machine.
fn failures<'a>(evidence: &'a Evidence, gaps: &[Gap]) -> Vec<ModeFailure<'a>> {
    let mut failures: Vec<ModeFailure<'a>> = Vec::new();
    for failure in Mode::BOTH.into_iter().filter_map(|mode| ModeFailure::of(mode, evidence, gaps)) {
        match failures.iter_mut().find(|earlier| earlier.has_same_cause(&failure)) {
            Some(earlier) => earlier.absorb(failure),
            None => failures.push(failure),
        }
    }
    failures.sort_by_key(|it| it.diagnosis.as_ref().and_then(Diagnosis::fault).ok_or(()));
    failures
}

impl<'a> ModeFailure<'a> {
    fn of(mode: Mode, evidence: &'a Evidence, gaps: &[Gap]) -> Option<Self> {
        let gaps: Vec<Gap> = gaps.iter().filter(|gap| gap.mode == mode).cloned().collect();
        let command = evidence.failed_commands.iter().find(|it| it.mode == mode);
        if gaps.is_empty() && command.is_none() {
            return None;
        }
        let mut unreadable =
            evidence.unreadable.iter().filter(|it| it.mode.is_none_or(|own| own == mode));
        let diagnosis = match command {
            Some(command) => {
                command.log.as_ref().filter(|log| log.is_from_unity).map(|log| &log.diagnosis)
            }
            None => {
                let logs = evidence.logs.iter().filter(|it| it.explains_absent(mode));
                let diagnoses = logs.map(|it| &it.log.diagnosis);
                diagnoses.min_by_key(|it| (it.outcome != RunOutcome::Failed, it.fault()))
            }
        };
        let unreadable = unreadable.next().map(|it| it.error.code());
        Some(Self { modes: vec![mode], gaps, diagnosis: diagnosis.cloned(), command, unreadable })
    }

    fn has_same_cause(&self, other: &Self) -> bool {
        match (&self.diagnosis, &other.diagnosis) {
            (Some(own), Some(others)) => own.cause == others.cause && own.reason == others.reason,
            (None, None) => {
                self.command.is_none()
                    && other.command.is_none()
                    && self.unreadable == other.unreadable
            }
            _ => false,
        }
    }

    fn absorb(&mut self, other: Self) {
        self.modes.extend(other.modes);
        self.gaps.extend(other.gaps);
        if let (Some(own), Some(others)) = (&mut self.diagnosis, other.diagnosis) {
            let new: Vec<_> =
                others.errors.into_iter().filter(|it| !own.errors.contains(it)).collect();
            own.errors.extend(new);
        }
    }

    /// `None` if this counts as a failed gate, as a compile error does. Otherwise it is trouble
    /// with the setup, and this is its error code.
    fn error_code(&self) -> Option<Code> {
        if self.diagnosis.as_ref().is_some_and(Diagnosis::is_compile_failure) {
            return None;
        }
        let Some(command) = self.command else { return self.unreadable };
        let gave_up = command.exit_code.is_some_and(|code| GAVE_UP.contains(&code));
        (!gave_up || self.gaps.is_empty()).then(|| command.error.code())
    }

    fn finding(&self, summary: String, detail: String) -> Finding {
        let code = self.error_code();
        let status = if code.is_some() { Status::Error } else { Status::Failed };
        let title = match self.modes[..] {
            [mode] => format!("{mode} tests"),
            _ => "tests".to_owned(),
        };
        Finding {
            code,
            ..Finding::new(GATE, status, &title, "", summary).with_detail(detail.trim())
        }
    }

    /// What has no results, as a clause.
    fn what_is_missing(&self) -> String {
        match self.gaps.first().map(|gap| gap.kind) {
            Some(GapKind::CompileCheck) => {
                "Unity wrote no results, so nothing shows that the scripts compile".to_owned()
            }
            Some(GapKind::AnyTest) => "no test was executed".to_owned(),
            _ => format!("no test results for {}", names(&self.gaps, 3)),
        }
    }

    /// The tests that were lost, as a sentence to end the advice with.
    fn lost_tests(&self) -> String {
        match self.gaps.iter().any(|gap| gap.kind == GapKind::Tests) {
            true => format!("Not run: {}.", names(&self.gaps, 5)),
            false => String::new(),
        }
    }
}

impl ExplainedGaps {
    fn add_failure(&mut self, failure: &ModeFailure<'_>, evidence: &Evidence, plan: &Plan) {
        let timeout =
            failure.command.map(|it| &it.error).filter(|it| it.code() == Code::CommandTimeout);
        match (&failure.diagnosis, failure.command) {
            (Some(diagnosis), _) if !diagnosis.errors.is_empty() => {
                self.add_compile_errors(failure, diagnosis, evidence, plan);
            }
            (Some(diagnosis), Some(command)) if adds_nothing(diagnosis, timeout) => {
                self.add(
                    failure,
                    after_last_step(&command.error, diagnosis),
                    command.error.hint().to_owned(),
                );
            }
            (Some(diagnosis), _) => {
                self.add(
                    failure,
                    diagnosis.to_string(),
                    format!("{} {}", diagnosis.advice(), failure.lost_tests()),
                );
            }
            (None, Some(command)) => self.add_command_without_log(failure, command),
            // The error of the file that could not be read says all that is known.
            (None, None) if failure.unreadable.is_some() => {}
            (None, None) => {
                self.unexplained.push(failure.what_is_missing());
                let advice = advice_without_cause(failure, evidence);
                self.findings.push(failure.finding(failure.what_is_missing(), advice));
            }
        }
    }

    fn add(&mut self, failure: &ModeFailure<'_>, summary: String, detail: String) {
        if failure.error_code().is_none() {
            self.causes.push(summary.clone());
        }
        self.findings.push(failure.finding(summary, detail));
    }

    /// One finding for the failed compile, and one for each error, which gives it an annotation.
    fn add_compile_errors(
        &mut self,
        failure: &ModeFailure<'_>,
        diagnosis: &Diagnosis,
        evidence: &Evidence,
        plan: &Plan,
    ) {
        let mut diagnosis = diagnosis.clone();
        let is_changed = |error: &CompileError| {
            repository_path(plan, error).is_some_and(|path| evidence.changed_files.contains(&path))
        };
        diagnosis
            .errors
            .sort_by_cached_key(|error| (!is_changed(error), error.is_in_downloaded_package()));
        self.causes.push(diagnosis.to_string());
        let shown = match diagnosis.errors.len() > MAX_ERROR_FINDINGS {
            true => {
                format!("; the first {MAX_ERROR_FINDINGS} follow, and report.json has the rest")
            }
            false => String::new(),
        };
        let summary = format!(
            "did not run: Unity stopped on {}{shown}",
            count(diagnosis.errors.len(), "compile error")
        );
        self.findings.push(failure.finding(summary, diagnosis.advice().to_owned()));
        for error in diagnosis.errors.iter().take(MAX_ERROR_FINDINGS) {
            let title = match error.file.as_str() {
                "" => "compiler".to_owned(),
                file => format!("{file}:{}", error.line),
            };
            let file = repository_path(plan, error);
            let line = file.as_ref().map(|_| error.line.max(1));
            self.findings.push(Finding {
                file,
                line,
                ..Finding::new(GATE, Status::Failed, &title, "", error.text())
            });
        }
    }

    /// The command's output is not Unity's log, so its last lines are all that can be shown.
    fn add_command_without_log(&mut self, failure: &ModeFailure<'_>, command: &FailedCommand) {
        let error = &command.error;
        let Some(log) = command.log.as_ref().filter(|_| command.exit_code.is_some()) else {
            // It did not start, was interrupted or ran out of time, and its error says which.
            return self.add(failure, error.describe(), error.hint().to_owned());
        };
        let advice = match log.diagnosis.cause {
            Cause::OutOfMemory => {
                "The system killed it, which nearly always means that memory ran out."
            }
            _ => "Give Unity `-logFile -`, or name its log in `tests.logs`, to see the cause here.",
        };
        let lines = [Some(format!("{advice} {}", failure.lost_tests())), error.causes().next()];
        let detail: Vec<String> = lines.into_iter().flatten().collect();
        self.add(
            failure,
            format!("{error}, and there is no Unity log that says why"),
            detail.join("\n"),
        );
    }
}

/// Whether the log knows less about the failure than the way in which the command ended.
fn adds_nothing(diagnosis: &Diagnosis, timeout: Option<&Error>) -> bool {
    match diagnosis.cause {
        Cause::None => !diagnosis.died_at_shutdown,
        Cause::Truncated | Cause::Killed | Cause::Unknown => timeout.is_some(),
        _ => false,
    }
}

fn after_last_step(error: &Error, diagnosis: &Diagnosis) -> String {
    match (diagnosis.outcome, &diagnosis.last_step) {
        (RunOutcome::Succeeded, _) => format!("{error}, although Unity had finished its work"),
        (_, Some(step)) => format!("{error} (Unity's last step: {step})"),
        (_, None) => error.to_string(),
    }
}

/// What to check when neither a log nor an exit code says why results are missing.
fn advice_without_cause(failure: &ModeFailure<'_>, evidence: &Evidence) -> String {
    let has_run = |&mode: &Mode| {
        evidence.logs.iter().any(|log| log.is_of(mode))
            || evidence.files.iter().any(|file| file.may_cover(mode))
    };
    let advice = if !evidence.stale_files.is_empty() {
        "The result files that were found are not from this run. Check that Unity ran, and that this step reads what it wrote."
    } else if failure.modes.iter().all(has_run) {
        "Check that Unity was given the selection's filter, and that `tests.results` matches every file that it wrote. If this pipeline never runs these tests, say so with `tests.modes`, `tests.exclude` or `tests.categories`."
    } else {
        "There is no Unity log either, so the cause is unknown. Read the output of the step that starts Unity, and keep its log beside the results or name it in `tests.logs`. If this pipeline runs one mode only, set `tests.modes`."
    };
    advice.to_owned()
}

fn names(gaps: &[Gap], most: usize) -> String {
    listed(gaps.iter().map(|gap| &gap.name), most)
}
