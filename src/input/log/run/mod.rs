//! Follows one start of Unity, through the lines that `line_kind` has recognised.
//!
//! [`EditorRun::add`] notes what each line shows. `verdict` weighs those notes at the end, and has
//! the rules that both follow.

mod verdict;

use bstr::ByteSlice;

use super::Cause;
use super::compile_error::ErrorList;
use super::line_kind::LineKind;
use super::lines::text_of;
use verdict::cause_of_exit_code;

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
pub struct EditorRun {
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

impl EditorRun {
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
    pub fn add(&mut self, kind: LineKind, line: &[u8], rest: &[u8]) {
        match kind {
            LineKind::Interactive => self.is_interactive = true,
            LineKind::Step | LineKind::Busy => {
                line.clone_into(&mut self.last_step);
                self.is_busy = kind == LineKind::Busy;
            }
            LineKind::CompileError if self.named_failure.is_none() || self.errors.is_empty() => {
                self.errors.add_line(line);
            }
            LineKind::BackendSucceeded => self.backend_succeeded(),
            LineKind::BackendFailed => self.backend_failed = true,
            LineKind::BackendInterrupted => _ = self.backend_stopped.get_or_insert(Cause::Killed),
            LineKind::ToolExitCode => self.next_line = NextLine::ToolExitCode,
            LineKind::AssemblyDefinitionError => {
                self.assembly_definition_error.get_or_insert_with(|| text_of(line));
            }
            LineKind::ShaderError => {
                _ = self.first_shader_error.get_or_insert_with(|| text_of(line))
            }
            LineKind::Exception => line.clone_into(&mut self.last_exception),
            LineKind::BuildProblem => self.note_build_problem(line),
            LineKind::BuildProblemFollows => self.next_line = NextLine::BuildProblem,
            LineKind::BuildError => self.build_error(&text_of(rest)),
            LineKind::BuildFailed => self.build_failed(None),
            LineKind::ExecuteMethod => self.execute_method_failed(line),
            LineKind::PackageError => self.package_error(rest),
            LineKind::Fatal(Cause::Crash) => self.crashed(),
            LineKind::Fatal(cause) => self.fail(Failure::plain(cause)),
            LineKind::Aborting => {
                self.unnamed_failure.get_or_insert(Failure::plain(Cause::Unknown));
                self.next_line = NextLine::AbortReason;
            }
            LineKind::NoTestCallbacks => {
                self.unnamed_failure.get_or_insert(Failure::because(Cause::Unknown, text_of(line)));
            }
            LineKind::TestResultsSaved => self.tests_finished(),
            LineKind::TestRunEnded => self.test_run_ended(rest),
            LineKind::BuildSucceeded => {
                self.forget_start_up_trouble();
                self.finished();
            }
            LineKind::QuitNormally
            | LineKind::BuildReportStart
            | LineKind::PlayerDataNotRebuilt => {
                self.finished();
            }
            LineKind::ExitCode => {
                self.logged_exit_code = leading_number(rest);
                self.has_shut_down = true;
            }
            LineKind::ShuttingDown => self.has_shut_down = true,
            LineKind::CompileError
            | LineKind::Version
            | LineKind::Arguments
            | LineKind::ProjectPath
            | LineKind::Licensing => {}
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
}

fn leading_number(text: &[u8]) -> Option<i64> {
    let text = text.trim_ascii_start();
    let length = text.iter().take_while(|byte| byte.is_ascii_digit() || **byte == b'-').count();
    text[..length].to_str().ok()?.parse().ok()
}
