//! Reads the Unity editor's log: how the run ended, why, its compile errors and its build report.
//!
//! Start at [`read`]. The log is streamed once, a line at a time:
//!
//! 1. `lines` decodes it, and strips what a CI service puts before each line.
//! 2. `line_kind` recognises the few lines that mean something.
//! 3. `run` weighs those lines, and decides how one start of Unity ended.
//! 4. `scan` does that for each start in the file, and keeps the first that went wrong.
//!
//! A log holds serial numbers, tokens and user names. Every text in a [`Log`] has therefore been
//! through `private`, and nothing else of the file is kept.

mod build_report;
mod compile_error;
mod diagnosis;
mod entry;
mod line_kind;
mod lines;
mod private;
mod run;
mod scan;

use std::io::Read;
use std::path::Path;

pub use build_report::{Build, BuildReport, SizeRow};
pub use compile_error::CompileError;
pub use diagnosis::{Cause, Diagnosis, Fault, RunOutcome};
pub use entry::LogEntry;
pub use private::without_private_data;

use crate::error::Result;
use crate::files;

/// The folders of a Unity project that hold scripts.
const PROJECT_FOLDERS: [&str; 3] = ["Assets/", "Packages/", "Library/"];

/// What one log file says.
#[derive(Clone, Debug, PartialEq)]
pub struct Log {
    /// The editor's version, such as `6000.0.40f1`.
    pub unity: Option<String>,
    /// False if no line of the file is one that Unity writes, as in a wrapper script's own output.
    pub is_from_unity: bool,
    pub diagnosis: Diagnosis,
    pub build: Build,
}

/// Reads the log at `path`, or standard input if the path is `-`.
///
/// `exit_code` is Unity's, if it is known. A process that the system killed writes nothing about
/// that, so only the exit code tells.
pub fn read_file(path: &Path, exit_code: Option<i64>) -> Result<Log> {
    read(files::open_or_stdin(path)?, exit_code)
}

/// Like [`read_file`], for any source. Memory use does not grow with the length of the log.
pub fn read(source: impl Read, exit_code: Option<i64>) -> Result<Log> {
    let mut scan = scan::Scan::default();
    lines::for_each(source, |line| scan.add_line(line))?;
    Ok(scan.finish(exit_code))
}

#[cfg(test)]
mod tests;
