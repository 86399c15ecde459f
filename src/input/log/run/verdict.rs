//! Decides how one start of Unity ended, once all of its lines have been read.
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

use super::{EditorRun, Failure, TESTS_FAILED};
use crate::input::log::lines::text_of;
use crate::input::log::{Cause, CompileError, Diagnosis, RunOutcome};

impl EditorRun {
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
pub fn cause_of_exit_code(code: i64) -> Option<Cause> {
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

/// A step's line, without the counters before its name and the details after it.
fn step_name(line: &[u8]) -> String {
    let text = text_of(line);
    let name = match text.split_once("] ") {
        Some((_, name)) if text.starts_with('[') => name,
        _ => text.trim_start_matches("DisplayProgressbar:"),
    };
    name.split(" using Guid(").next().unwrap_or(name).trim().to_owned()
}
