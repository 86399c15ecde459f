//! How a run of Unity ended, whose fault that is, and the words for it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::CompileError;
use super::compile_error::MAX_ERRORS;
use crate::words::count;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunOutcome {
    /// Unity did its work. For a test run that means that it saved results, not that they are good.
    Succeeded,
    Failed,
    /// The log has no verdict.
    Unfinished,
}

/// The one reason why Unity failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    None,
    CompileErrors,
    /// The scripts compile for the editor, but not for the player.
    PlayerCompileErrors,
    ShaderErrors,
    BuildFailed,
    ExecuteMethodNotFound,
    BuildTargetUnsupported,
    PackageResolution,
    Licence,
    ProjectLocked,
    OutOfMemory,
    Crash,
    Killed,
    /// The log stops in the middle of a step.
    Truncated,
    Unknown,
}

/// Where the remedy for a failure lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    /// In the files that were built.
    Change,
    /// In the machine, its licence or its network.
    Machine,
    Unclear,
}

/// A reason that holds one of these is about the network, the disk or a busy machine.
const MACHINE_TROUBLE: &[&str] = &[
    "eperm",
    "ebusy",
    "eacces",
    "enospc",
    "econnre",
    "etimedout",
    "enotfound",
    "eai_again",
    "enetunreach",
    "cannot connect",
    "could not connect",
    "failed to connect",
    "could not resolve host",
    "connection reset",
    "socket hang up",
    "timed out",
    "status code [5",
    "status code 5",
    "no space left",
    "disk full",
    "not enough space",
    "being used by another process",
];

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnosis {
    pub outcome: RunOutcome,
    pub cause: Cause,
    /// The log's own words for the cause, where they add something.
    pub reason: Option<String>,
    /// The distinct errors of the compile that failed, in order.
    pub errors: Vec<CompileError>,
    /// The last step that Unity began.
    pub last_step: Option<String>,
    pub exit_code: Option<i64>,
    /// Unity had finished its work, and then crashed or was killed while it shut down.
    pub died_at_shutdown: bool,
}

impl Diagnosis {
    pub fn is_compile_failure(&self) -> bool {
        matches!(self.cause, Cause::CompileErrors | Cause::PlayerCompileErrors)
    }

    /// Whether the Test Framework gave up because the mode has no test at all. Before version 1.4.2
    /// it reports that as an error.
    pub fn found_no_tests(&self) -> bool {
        self.reason.as_deref().is_some_and(|reason| reason.contains("No callbacks received"))
    }

    /// `None` if nothing failed.
    pub fn fault(&self) -> Option<Fault> {
        Some(match self.cause {
            Cause::None => return None,
            _ if self.has_only_package_errors() => Fault::Unclear,
            _ if self.blames_machine_trouble() => Fault::Machine,
            Cause::CompileErrors
            | Cause::PlayerCompileErrors
            | Cause::ShaderErrors
            | Cause::ExecuteMethodNotFound
            | Cause::PackageResolution => Fault::Change,
            Cause::BuildTargetUnsupported
            | Cause::Licence
            | Cause::ProjectLocked
            | Cause::OutOfMemory
            | Cause::Killed => Fault::Machine,
            Cause::BuildFailed | Cause::Crash | Cause::Truncated | Cause::Unknown => Fault::Unclear,
        })
    }

    /// Whether starting Unity again, with nothing changed, could end differently.
    pub fn may_pass_on_retry(&self) -> bool {
        match self.cause {
            Cause::Licence
            | Cause::ProjectLocked
            | Cause::OutOfMemory
            | Cause::Crash
            | Cause::Killed
            | Cause::Truncated => true,
            _ => self.blames_machine_trouble(),
        }
    }

    fn blames_machine_trouble(&self) -> bool {
        let reason = self.reason.as_deref().unwrap_or_default().to_lowercase();
        !self.is_compile_failure() && MACHINE_TROUBLE.iter().any(|sign| reason.contains(sign))
    }

    fn has_only_package_errors(&self) -> bool {
        !self.errors.is_empty() && self.errors.iter().all(CompileError::is_in_downloaded_package)
    }

    /// Whose fault it is and what to do next, in full sentences. Empty if nothing failed.
    pub fn advice(&self) -> &'static str {
        match self.cause {
            Cause::None => "",
            _ if self.has_only_package_errors() => {
                "The errors are in a downloaded package, not in the project's own files. Check that the package's version fits this editor. If neither changed, delete the cached Library folder."
            }
            _ if self.blames_machine_trouble() => {
                "This is a fault of the machine or its network, not of the change. Run the job again."
            }
            Cause::CompileErrors => {
                "This is a fault in the code, so another run will not help. Fix the first error; later ones often follow from it."
            }
            Cause::PlayerCompileErrors => {
                "This is a fault in the code. Usually a script uses UnityEditor: move it to an Editor folder, or put that code under `#if UNITY_EDITOR`."
            }
            Cause::ShaderErrors => {
                "This is a fault in the shader. It may show on this graphics API only."
            }
            Cause::BuildFailed => {
                "Either the change or the machine's build tools can cause this. Build the same target in the editor to tell which."
            }
            Cause::ExecuteMethodNotFound => {
                "This is a fault in the project or in the command. The method of -executeMethod must be static, in an Editor assembly, and named with its namespace."
            }
            Cause::BuildTargetUnsupported => {
                "This is a fault of the machine, not of the change. Install the platform's build support module, or use an editor image that has it."
            }
            Cause::PackageResolution => {
                "This is a fault in the project's list of packages. Correct that entry in Packages/manifest.json."
            }
            Cause::Licence => {
                "This is a fault of the machine, not of the change. Check the job's licence secrets, and that a seat is free. Pull requests from forks get no secrets."
            }
            Cause::ProjectLocked => {
                "This is a fault of the machine, not of the change. Close the other editor, or give each job a checkout of its own."
            }
            Cause::OutOfMemory => {
                "This is a limit of the machine. Run the job again, and if it happens again, give the runner more memory."
            }
            Cause::Crash => {
                "Run the job again. If Unity crashes at the same step, the change probably sets it off; the native stack trace is at the end of the log."
            }
            Cause::Killed => {
                "This is not a fault of the change: a time limit or a cancelled job does this. Run the job again."
            }
            Cause::Truncated => {
                "Unity was probably killed, by a time limit or for lack of memory. Run the job again; if it stops at the same step, that step hangs."
            }
            Cause::Unknown => {
                "It is not known whether the change or the machine is at fault. Read the end of the log."
            }
        }
    }

    fn what_happened(&self) -> &'static str {
        match (self.cause, self.outcome) {
            (Cause::None, RunOutcome::Succeeded) if self.died_at_shutdown => {
                "Unity finished its work, and then crashed or was killed while it shut down"
            }
            (Cause::None, RunOutcome::Succeeded) => "Unity finished its work",
            (Cause::None, _) => {
                "the log is of an editor that a person opened, so it has no verdict"
            }
            (Cause::CompileErrors, _) => "the scripts do not compile",
            (Cause::PlayerCompileErrors, _) => {
                "the scripts compile in the editor, but not for the player"
            }
            (Cause::ShaderErrors, _) => "the build failed on a shader",
            (Cause::BuildFailed, _) => "the build failed",
            (Cause::ExecuteMethodNotFound, _) => {
                "Unity did not find the method that it was told to run"
            }
            (Cause::BuildTargetUnsupported, _) => {
                "this editor cannot build for the target platform"
            }
            (Cause::PackageResolution, _) => "Unity could not get the project's packages",
            (Cause::Licence, _) => "Unity has no valid licence",
            (Cause::ProjectLocked, _) => "another editor has the project open",
            (Cause::OutOfMemory, _) => "Unity ran out of memory",
            (Cause::Crash, _) => "Unity crashed",
            (Cause::Killed, _) => "Unity was stopped from outside",
            (Cause::Truncated, _) => "Unity's log stops before the run's end, and gives no reason",
            (Cause::Unknown, RunOutcome::Unfinished) => {
                "Unity shut down, and its log does not say whether it succeeded"
            }
            (Cause::Unknown, _) if self.reason.is_some() => "Unity gave up",
            (Cause::Unknown, _) => "Unity failed, and its log gives no reason",
        }
    }

    /// Whether the cause leaves open what Unity was doing, so that the last step is worth naming.
    fn needs_last_step(&self) -> bool {
        matches!(
            self.cause,
            Cause::OutOfMemory | Cause::Crash | Cause::Killed | Cause::Truncated | Cause::Unknown
        )
    }
}

/// What happened, as a sentence that starts in lower case and has no full stop.
impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.what_happened())?;
        match (self.errors.as_slice(), &self.reason) {
            ([only], _) => write!(f, ": {only}")?,
            ([first, others @ ..], _) => {
                let at_least = if self.errors.len() >= MAX_ERRORS { "at least " } else { "" };
                write!(f, ": {first} (and {at_least}{})", count(others.len(), "more error"))?;
            }
            ([], Some(reason)) => write!(f, ": {}", reason.trim_end_matches('.'))?,
            ([], None) => {}
        }
        if !self.needs_last_step() {
            return Ok(());
        }
        match (&self.last_step, self.exit_code) {
            (Some(step), Some(code)) => write!(f, " (last step: {step}; exit code {code})"),
            (Some(step), None) => write!(f, " (last step: {step})"),
            (None, Some(code)) => write!(f, " (exit code {code})"),
            (None, None) => Ok(()),
        }
    }
}
