//! Starts other programs, such as Unity, and makes sure that they end.
//!
//! Start at [`run`], which is for commands from the config: it sets a time limit, passes their
//! output on, and ends whatever a failed command leaves running. [`run_attached`] is for a command
//! that the user typed, which keeps the terminal. [`interrupt`] delays Ctrl-C until we have
//! cleaned up.

mod command;
mod group;
pub mod interrupt;
mod output;
mod tokens;

use std::fs::File;
use std::io::{self, IsTerminal};
use std::process::{ExitStatus, Stdio};
use std::time::{Duration, Instant};

pub use command::{Command, can_find};

use crate::error::{Code, Error, Result};
use crate::words::spoken;
use group::{Grouping, RunningCommand};
use output::OutputRelay;

/// A shell reports a command that a signal ended as this number plus the signal's.
const SIGNAL_EXIT_BASE: i32 = 128;

/// A command that ended by itself, whether it succeeded or not.
#[derive(Debug)]
pub struct Finished {
    pub status: ExitStatus,
    /// The last lines of its output.
    pub tail: String,
    /// The command, as a message shows it.
    shown: String,
}

impl Finished {
    /// The exit code as a shell would report it: 128 plus the signal's number, if one ended it.
    pub fn exit_code(&self) -> Option<i32> {
        shell_exit_code(self.status)
    }

    /// `Ok` if the exit code is one of `codes`. Otherwise an error that quotes the end of the output.
    pub fn accept(&self, codes: &[i32]) -> Result<()> {
        match self.status.code() {
            Some(code) if codes.contains(&code) => Ok(()),
            Some(code) => Err(self.failure(&format!("exited with code {code}"))),
            None => Err(self.failure(&format!("crashed ({})", self.status))),
        }
    }

    /// An error that says what the command did, such as "wrote no samples", and quotes the end of
    /// its output.
    pub fn failure(&self, what: &str) -> Error {
        let message = format!("`{}` {what}", self.shown);
        with_tail(Error::new(Code::Command, message), &self.tail)
    }
}

fn with_tail(error: Error, tail: &str) -> Error {
    match tail {
        "" => error,
        _ => error.caused_by(format!("its output ended with:\n{tail}")),
    }
}

/// Runs `command`, and passes its output on to our standard error.
///
/// It is an error if the command cannot start, runs longer than `limit`, or is interrupted. A
/// failing exit code is not: the caller judges that with [`Finished::accept`].
pub fn run(command: &Command, limit: Duration) -> Result<Finished> {
    run_with_copy(command, limit, None)
}

/// Like [`run`], and writes the command's output to the file `copy` too.
pub fn run_with_copy(command: &Command, limit: Duration, copy: Option<File>) -> Result<Finished> {
    let _guard = interrupt::Guard::new();
    interrupt::check()?;
    let cannot_start = |cause| command.cannot_start(cause);
    // Both streams share one pipe, so that their lines stay in the order of writing.
    let (reader, writer) = io::pipe().map_err(cannot_start)?;
    let mut child = command.to_std()?;
    child.stdin(Stdio::null());
    child.stdout(writer.try_clone().map_err(cannot_start)?);
    child.stderr(writer);
    let running = RunningCommand::spawn(child, Grouping::OwnGroup).map_err(cannot_start)?;
    let relay = OutputRelay::start(reader, copy);
    let status = wait_and_clean_up(running, limit);
    let (tail, shown) = (relay.finish(), command.shown());
    interrupt::check()?;
    let Some(status) = status.map_err(cannot_start)? else {
        let message = format!("`{shown}` timed out after {}", spoken(limit));
        return Err(with_tail(Error::new(Code::CommandTimeout, message), &tail));
    };
    Ok(Finished { status, tail, shown })
}

/// Where the standard output of an attached command goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stdout {
    Inherited,
    /// With `--json`, our standard output must hold the JSON document alone.
    ToStderr,
}

/// Runs a command that the user typed, on our own streams and with no time limit. A signal that we
/// receive is passed on to it. Returns its exit code as a shell would report it.
pub fn run_attached(command: &Command, stdout: Stdout) -> Result<u8> {
    let _guard = interrupt::Guard::new();
    interrupt::check()?;
    let cannot_start = |cause| command.cannot_start(cause);
    let mut child = command.to_std()?;
    if stdout == Stdout::ToStderr {
        child.stdout(io::stderr());
    }
    let on_terminal = io::stdin().is_terminal() || io::stderr().is_terminal();
    let grouping = if on_terminal { Grouping::SharedWithUs } else { Grouping::OwnGroup };
    let running = RunningCommand::spawn(child, grouping).map_err(cannot_start)?;
    let code = match wait_and_clean_up(running, Duration::MAX).map_err(cannot_start)? {
        Some(status) => shell_exit_code(status),
        None => interrupt::received().map(|signal| SIGNAL_EXIT_BASE + signal),
    };
    Ok(code.and_then(|code| code.try_into().ok()).unwrap_or(1))
}

/// The command's exit status, or `None` if `limit` passed or a signal arrived first.
///
/// Unless the command succeeded, every process that it started is ended. A command that succeeds
/// may have started a daemon on purpose, such as Unity's licensing client.
fn wait_and_clean_up(
    mut running: RunningCommand,
    limit: Duration,
) -> io::Result<Option<ExitStatus>> {
    let started = Instant::now();
    let status = running.wait(|| started.elapsed() >= limit || interrupt::received().is_some());
    if !matches!(status, Ok(Some(status)) if status.success()) {
        running.end(interrupt::received());
    }
    status
}

/// The exit code, or for a command that a signal ended, the code that a shell would report.
fn shell_exit_code(status: ExitStatus) -> Option<i32> {
    status.code().or(ending_signal(status).map(|signal| SIGNAL_EXIT_BASE + signal))
}

#[cfg(unix)]
fn ending_signal(status: ExitStatus) -> Option<i32> {
    std::os::unix::process::ExitStatusExt::signal(&status)
}

#[cfg(not(unix))]
fn ending_signal(_: ExitStatus) -> Option<i32> {
    None
}

#[cfg(all(test, unix))]
mod tests {
    use std::path::Path;

    use super::*;

    const PATIENT: Duration = Duration::from_secs(60);

    fn shell(script: &str) -> Command {
        Command::new(["sh", "-c", script], Path::new("/"))
    }

    #[test]
    fn the_caller_chooses_which_codes_are_fine() {
        let command = shell("echo $WORD; echo two >&2; exit 2").env("WORD", "one");
        let finished = run(&command, PATIENT).unwrap();
        finished.accept(&[0, 2]).unwrap();
        let error = finished.accept(&[0]).unwrap_err().describe();
        assert!(error.ends_with("code 2: its output ended with:\none\ntwo"));
    }

    #[test]
    fn a_missing_program_cannot_start() {
        let error = run(&Command::new(["./absent"], Path::new("/")), PATIENT).unwrap_err();
        assert_eq!(error.code(), Code::Command);
    }

    #[test]
    fn a_hang_times_out() {
        let error = run(&shell("exec sleep 60"), Duration::from_millis(50)).unwrap_err();
        assert_eq!(error.code(), Code::CommandTimeout);
    }

    #[test]
    fn a_daemon_that_holds_the_pipe_is_not_waited_for() {
        let finished = run(&shell("(sleep 5; echo late) & echo started"), PATIENT).unwrap();
        assert_eq!(finished.tail, "started");
    }
}
