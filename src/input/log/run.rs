//! Decides how one start of Unity ended, from the lines that `marker` recognised.
//!
//! The log misleads in several ways, so these rules apply, in this order:
//!
//! 1. The first line that names a cause wins. What follows is Unity shutting down, which often
//!    looks like a crash.
//! 2. Compile errors count only if no later compile succeeded. Unity compiles again by itself once
//!    it has imported more scripts.
//! 3. A failed build is a failure even if the log ends with "Exiting batchmode successfully". That
//!    line only says that the build script returned.
//! 4. A crash after the work was done does not undo the work.
//! 5. If the log says nothing, the exit code decides.

use bstr::ByteSlice;

use super::compile_error::{CompileError, ErrorList};
use super::lines::text_of;
use super::marker::Marker;
use super::{Cause, Diagnosis, RunOutcome};

/// The Test Framework's exit code for a run that finished with failed tests.
const TESTS_FAILED: i64 = 2;
/// The package error is a short list. More lines than this are something else.
const MAX_PACKAGE_LINES: usize = 8;

/// A cause, with the log's words for it.
#[derive(Clone, Debug)]
struct Failure {
    cause: Cause,
    reason: Option<String>,
}

impl Failure {
    fn plain(cause: Cause) -> Self {
        Self { cause, reason: None }
    }

    fn because(cause: Cause, reason: impl Into<Option<String>>) -> Self {
        Self { cause, reason: reason.into().filter(|reason| !reason.is_empty()) }
    }
}

/// What the previous line has announced.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum NextLine {
    #[default]
    Anything,
    AbortReason,
    BuildProblem,
    ToolExitCode,
    /// Another line of the package error, of which this many have been read.
    PackageDetail(usize),
}

/// What the log has shown so far of one start of Unity.
#[derive(Default)]
pub struct Run {
    next_line: NextLine,
    is_interactive: bool,
    /// The first line that named a cause.
    named_failure: Option<Failure>,
    /// The first line that said that Unity failed, without naming a cause.
    unnamed_failure: Option<Failure>,
    /// The errors since the last compile that succeeded.
    errors: ErrorList,
    /// Whether the backend's last verdict was a failure.
    backend_failed: bool,
    /// Why the backend was cut short, if its last run was.
    backend_stopped: Option<Cause>,
    assembly_definition_error: Option<String>,
    first_shader_error: Option<String>,
    first_build_problem: Option<String>,
    /// These two are kept as bytes, because a log has millions of such lines and few are quoted.
    last_exception: Vec<u8>,
    last_step: Vec<u8>,
    /// Whether Unity has saved test results, built a player or quit normally.
    has_finished: bool,
    /// Whether the latest step is one that the backend was still waiting for.
    is_busy: bool,
    has_shut_down: bool,
    died_at_shutdown: bool,
    logged_exit_code: Option<i64>,
}

impl Run {
    /// Takes a line that may continue the previous one. Call it for every line, before [`Self::add`].
    pub fn continue_with(&mut self, line: &[u8]) {
        match std::mem::take(&mut self.next_line) {
            NextLine::Anything => {}
            NextLine::AbortReason => {
                let failure = self.unnamed_failure.get_or_insert(Failure::plain(Cause::Unknown));
                failure.reason.get_or_insert_with(|| text_of(line));
            }
            NextLine::BuildProblem => self.note_build_problem(line),
            NextLine::ToolExitCode => {
                let cause = leading_number(line).and_then(cause_of_exit_code);
                let stopped = cause.filter(|it| matches!(it, Cause::Killed | Cause::OutOfMemory));
                self.backend_stopped = self.backend_stopped.or(stopped);
            }
            NextLine::PackageDetail(read) => self.add_package_detail(line, read),
        }
    }

    /// Takes a recognised line. `rest` is its text after the words that were recognised.
    pub fn add(&mut self, marker: Marker, line: &[u8], rest: &[u8]) {
        match marker {
            Marker::Interactive => self.is_interactive = true,
            Marker::Step | Marker::Busy => {
                line.clone_into(&mut self.last_step);
                self.is_busy = marker == Marker::Busy;
            }
            Marker::CompileError if self.named_failure.is_none() || self.errors.is_empty() => {
                self.errors.add_line(line);
            }
            Marker::BackendSucceeded => self.backend_succeeded(),
            Marker::BackendFailed => self.backend_failed = true,
            Marker::BackendInterrupted => _ = self.backend_stopped.get_or_insert(Cause::Killed),
            Marker::ToolExitCode => self.next_line = NextLine::ToolExitCode,
            Marker::AssemblyDefinitionError => {
                self.assembly_definition_error.get_or_insert_with(|| text_of(line));
            }
            Marker::ShaderError => _ = self.first_shader_error.get_or_insert_with(|| text_of(line)),
            Marker::Exception => line.clone_into(&mut self.last_exception),
            Marker::BuildProblem => self.note_build_problem(line),
            Marker::BuildProblemFollows => self.next_line = NextLine::BuildProblem,
            Marker::BuildError => self.build_error(&text_of(rest)),
            Marker::BuildFailed => self.build_failed(None),
            Marker::ExecuteMethod => self.execute_method_failed(line),
            Marker::PackageError => self.package_error(rest),
            Marker::Fatal(Cause::Crash) => self.crashed(),
            Marker::Fatal(cause) => self.fail(Failure::plain(cause)),
            Marker::Aborting => {
                self.unnamed_failure.get_or_insert(Failure::plain(Cause::Unknown));
                self.next_line = NextLine::AbortReason;
            }
            Marker::NoTestCallbacks => {
                self.unnamed_failure.get_or_insert(Failure::because(Cause::Unknown, text_of(line)));
            }
            Marker::TestResultsSaved => self.tests_finished(),
            Marker::TestRunEnded => self.test_run_ended(rest),
            Marker::BuildSucceeded => {
                self.forget_start_up_trouble();
                self.finished();
            }
            Marker::QuitNormally | Marker::BuildReportStart | Marker::PlayerDataNotRebuilt => {
                self.finished();
            }
            Marker::ExitCode => {
                self.logged_exit_code = leading_number(rest);
                self.has_shut_down = true;
            }
            Marker::ShuttingDown => self.has_shut_down = true,
            Marker::CompileError
            | Marker::Version
            | Marker::Arguments
            | Marker::ProjectPath
            | Marker::Licensing => {}
        }
    }

    fn fail(&mut self, failure: Failure) {
        self.named_failure.get_or_insert(failure);
    }

    fn finished(&mut self) {
        self.has_finished = true;
        self.is_busy = false;
    }

    fn backend_succeeded(&mut self) {
        self.named_failure.take_if(|failure| failure.cause == Cause::Licence);
        // After a player's scripts have failed, Unity compiles the editor's again, with success.
        if self.named_failure.is_none() && self.unnamed_failure.is_none() {
            self.errors = ErrorList::default();
            self.backend_failed = false;
            self.backend_stopped = None;
            self.assembly_definition_error = None;
        }
        self.is_busy = false;
    }

    /// Unity got as far as real work, so it has overcome any trouble with its licence or packages.
    fn forget_start_up_trouble(&mut self) {
        self.named_failure
            .take_if(|it| matches!(it.cause, Cause::Licence | Cause::PackageResolution));
    }

    /// The tests ran to their end. Any fatal line before this was printed by a test, such as one
    /// that checks that a broken build is refused.
    fn tests_finished(&mut self) {
        let last_step = std::mem::take(&mut self.last_step);
        *self = Self { last_step, is_interactive: self.is_interactive, ..Self::default() };
        self.finished();
    }

    /// `rest` is such as `3 (RunError). No callbacks received.`
    fn test_run_ended(&mut self, rest: &[u8]) {
        self.logged_exit_code = leading_number(rest);
        if matches!(self.logged_exit_code, Some(0 | TESTS_FAILED)) {
            self.tests_finished();
        } else if rest.contains_str("compilation errors") {
            self.fail(Failure::plain(Cause::CompileErrors));
        } else {
            let reason = rest.split_once_str("). ").map(|(_, reason)| text_of(reason));
            self.unnamed_failure.get_or_insert(Failure::because(Cause::Unknown, reason));
        }
    }

    fn crashed(&mut self) {
        let has_failed_already = self.unnamed_failure.is_some() || self.has_failed_compile();
        if self.has_finished && !self.is_busy {
            self.died_at_shutdown = true;
        } else if !has_failed_already {
            self.fail(Failure::plain(Cause::Crash));
        }
    }

    fn note_build_problem(&mut self, line: &[u8]) {
        self.first_build_problem.get_or_insert_with(|| text_of(line));
    }

    /// `text` follows "Error building Player". It is a reason, or only a count such as "3 errors".
    fn build_error(&mut self, text: &str) {
        let text = text.trim_start_matches([':', ' ']);
        if text.starts_with("Shader error") {
            self.fail(Failure::because(Cause::ShaderErrors, text.to_owned()));
        } else {
            let is_count = text.starts_with(|c: char| c.is_ascii_digit());
            self.build_failed(Some(text.to_owned()).filter(|_| !is_count));
        }
    }

    fn build_failed(&mut self, reason: Option<String>) {
        let failure = self.unnamed_failure.get_or_insert(Failure::plain(Cause::BuildFailed));
        failure.cause = Cause::BuildFailed;
        failure.reason = failure.reason.take().or(reason).filter(|reason| !reason.is_empty());
        // A build script's own check fails by throwing, just before Unity gives its verdict.
        if self.first_build_problem.is_none() && self.last_exception.contains_str("BuildFailed") {
            self.first_build_problem = Some(text_of(&self.last_exception));
        }
    }

    fn execute_method_failed(&mut self, line: &[u8]) {
        if line.contains_str("threw exception") {
            let reason = if self.last_exception.is_empty() { line } else { &self.last_exception };
            self.build_failed(Some(text_of(reason)));
        } else if line.contains_str("could not be found") || line.contains_str("must be") {
            self.fail(Failure::because(Cause::ExecuteMethodNotFound, text_of(line)));
        }
    }

    fn package_error(&mut self, rest: &[u8]) {
        if self.named_failure.is_none() {
            let reason = text_of(rest).trim_start_matches([':', ' ']).to_owned();
            self.fail(Failure::because(Cause::PackageResolution, reason));
            self.next_line = NextLine::PackageDetail(0);
        }
    }

    fn add_package_detail(&mut self, line: &[u8], read: usize) {
        // The details are indented, unless a CI service has trimmed each line.
        let starts = [" ", "\t", "Project has invalid", "One or more packages", "com."];
        let is_detail = starts.iter().any(|start| line.starts_with_str(start));
        if let Some(failure) = self.named_failure.as_mut().filter(|_| is_detail) {
            let before = failure.reason.take().map(|reason| reason + " ").unwrap_or_default();
            failure.reason = Some(before + &text_of(line));
            if read + 1 < MAX_PACKAGE_LINES {
                self.next_line = NextLine::PackageDetail(read + 1);
            }
        }
    }

    fn has_failed_compile(&self) -> bool {
        self.backend_failed && !self.errors.is_empty()
    }

    /// The verdict. `exit_code` is the process's, if the caller knows it.
    pub fn finish(self, exit_code: Option<i64>) -> Diagnosis {
        // A wrapper script may hide Unity's exit code behind a 0 of its own.
        let exit_code = exit_code.filter(|&code| code != 0).or(self.logged_exit_code).or(exit_code);
        let (outcome, failure) = match self.logged_failure() {
            Some(failure) => (RunOutcome::Failed, failure),
            None => self.verdict_without_failure(exit_code),
        };
        let is_fatal_exit = exit_code.and_then(cause_of_exit_code).is_some();
        let errors = match failure.cause {
            Cause::CompileErrors | Cause::PlayerCompileErrors => self.errors.into_errors(),
            Cause::ShaderErrors => {
                failure.reason.iter().filter_map(|it| CompileError::of_shader(it)).collect()
            }
            _ => Vec::new(),
        };
        let reason = match failure.cause {
            Cause::CompileErrors => self.assembly_definition_error,
            _ => failure.reason,
        };
        Diagnosis {
            outcome,
            cause: failure.cause,
            reason,
            errors,
            last_step: (!self.last_step.is_empty()).then(|| step_name(&self.last_step)),
            exit_code,
            died_at_shutdown: outcome == RunOutcome::Succeeded
                && (self.died_at_shutdown || is_fatal_exit),
        }
    }

    /// The failure that the log itself shows, if any.
    fn logged_failure(&self) -> Option<Failure> {
        if let Some(failure) = &self.named_failure {
            return Some(failure.clone());
        }
        let unnamed = self.unnamed_failure.as_ref();
        let is_build = unnamed.is_some_and(|failure| failure.cause == Cause::BuildFailed);
        if self.has_failed_compile() || (unnamed.is_some() && !self.errors.is_empty()) {
            // A build starts only once the editor's scripts compile, so these are the player's.
            let cause = if is_build { Cause::PlayerCompileErrors } else { Cause::CompileErrors };
            return Some(Failure::plain(cause));
        }
        // A person who saves a script during a compile interrupts the backend too.
        let matters = unnamed.is_some() || !(self.has_finished || self.is_interactive);
        if let Some(cause) = self.backend_stopped.filter(|_| matters) {
            return Some(Failure::plain(cause));
        }
        let mut failure = unnamed?.clone();
        if is_build {
            let problem = self.first_build_problem.clone();
            failure.reason = problem.or(failure.reason).or(self.first_shader_error.clone());
        }
        Some(failure)
    }

    fn verdict_without_failure(&self, exit_code: Option<i64>) -> (RunOutcome, Failure) {
        let has_finished = self.has_finished && !self.is_busy;
        let (outcome, cause) = match (exit_code, exit_code.and_then(cause_of_exit_code)) {
            (None | Some(0 | TESTS_FAILED), _) | (_, Some(_)) if has_finished => {
                (RunOutcome::Succeeded, Cause::None)
            }
            (_, Some(cause)) => (RunOutcome::Failed, cause),
            (Some(0), _) if self.has_shut_down => (RunOutcome::Succeeded, Cause::None),
            (None | Some(0), _) if self.is_interactive => (RunOutcome::Unfinished, Cause::None),
            // Editors before 2021 have no backend that gives a verdict on the compile.
            _ if !self.errors.is_empty()
                && !has_finished
                && (exit_code.is_some() || self.has_shut_down) =>
            {
                (RunOutcome::Failed, Cause::CompileErrors)
            }
            (None, _) if self.has_shut_down => (RunOutcome::Unfinished, Cause::Unknown),
            (None | Some(0), _) => (RunOutcome::Unfinished, Cause::Truncated),
            (Some(_), None) => (RunOutcome::Failed, Cause::Unknown),
        };
        let reason = (cause == Cause::OutOfMemory)
            .then(|| "the system killed it, which nearly always has that reason".to_owned());
        (outcome, Failure { cause, reason })
    }
}

/// What an exit code says by itself. A shell reports a signal as 128 plus its number, and Windows
/// reports an unhandled exception as a status code that starts with 0xC.
fn cause_of_exit_code(code: i64) -> Option<Cause> {
    const WINDOWS_NO_MEMORY: u32 = 0xC000_0017;
    const WINDOWS_CTRL_C: u32 = 0xC000_013A;
    // Shells differ on whether they print a Windows status code with a sign.
    match code as u32 {
        137 | WINDOWS_NO_MEMORY => Some(Cause::OutOfMemory),
        // 124 is from `timeout`. The others are SIGHUP, SIGINT and SIGTERM.
        124 | 129 | 130 | 143 | WINDOWS_CTRL_C => Some(Cause::Killed),
        132..=136 | 138 | 139 | 0xC000_0000..=0xC000_FFFF => Some(Cause::Crash),
        _ => None,
    }
}

fn leading_number(text: &[u8]) -> Option<i64> {
    let text = text.trim_ascii_start();
    let length = text.iter().take_while(|byte| byte.is_ascii_digit() || **byte == b'-').count();
    text[..length].to_str().ok()?.parse().ok()
}

/// A step's line, without the counters before its name and the details after it.
fn step_name(line: &[u8]) -> String {
    let text = text_of(line);
    let name = match text.split_once("] ") {
        Some((_, name)) if text.starts_with('[') => name,
        _ => text.trim_start_matches("DisplayProgressbar:"),
    };
    name.split(" using Guid(").next().unwrap_or(name).trim().to_owned()
}
