//! Configured commands: time limits, signals and output.

mod group;
pub mod interrupt;
mod output;

use std::ffi::{OsStr, OsString};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::time::{Duration, Instant};

use bstr::ByteSlice;

use crate::error::{Code, Error, Result};
use group::Group;
use output::Relay;

/// Variables that may write to the forge. A pull request chooses the commands, so none gets these.
const TOKENS: &[&str] = &[
    "GITHUB_TOKEN",
    "GH_TOKEN",
    "GH_ENTERPRISE_TOKEN",
    "GITHUB_ENTERPRISE_TOKEN",
    "GITLAB_TOKEN",
    "GITLAB_ACCESS_TOKEN",
    "GL_TOKEN",
    "INPUT_TOKEN",
    "INPUT_GITHUB_TOKEN",
    "INPUT_GITHUB-TOKEN",
];

/// A program and its arguments, never given to a shell.
#[derive(Clone, Debug)]
pub struct Command {
    argv: Vec<OsString>,
    folder: PathBuf,
    env: Vec<(&'static str, Option<OsString>)>,
}

impl Command {
    /// It runs in `folder`, which is also where a program such as `./ci/test.sh` is looked for.
    pub fn new(argv: impl IntoIterator<Item = impl Into<OsString>>, folder: &Path) -> Self {
        Self {
            argv: argv.into_iter().map(Into::into).collect(),
            folder: folder.to_owned(),
            env: Vec::new(),
        }
    }

    pub fn env(mut self, name: &'static str, value: impl Into<OsString>) -> Self {
        self.env.push((name, Some(value.into())));
        self
    }

    pub fn env_remove(mut self, name: &'static str) -> Self {
        self.env.push((name, None));
        self
    }

    /// The words, for a message.
    pub fn shown(&self) -> String {
        let words = self.argv.join(OsStr::new(" "));
        let words = words.to_string_lossy().replace('\n', " ");
        crate::words::shortened(&words, 200)
    }

    fn build(&self) -> Result<std::process::Command> {
        let (program, args) = (self.argv.split_first())
            .ok_or_else(|| Error::new(Code::Usage, "no command was given"))?;
        let path = path_of(program.as_ref(), &self.folder);
        let mut command = std::process::Command::new(path.as_deref().unwrap_or(program.as_ref()));
        command.args(args).current_dir(&self.folder);
        command.env("PWD", &self.folder);
        for name in token_holders(&std::env::vars_os().collect::<Vec<_>>()) {
            command.env_remove(name);
        }
        for (name, value) in &self.env {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        Ok(command)
    }

    fn cannot_start(&self, cause: io::Error) -> Error {
        Error::new(Code::Command, format!("cannot start `{}`", self.shown()))
            .caused_by(cause)
            .with_hint("Check that the program exists and is executable. A command is a list of words and gets no shell.")
    }
}

/// `None` for a bare name, which is for PATH. Platforms disagree on where a relative path starts.
fn path_of(program: &Path, folder: &Path) -> Option<PathBuf> {
    (program.components().count() > 1).then(|| folder.join(program))
}

/// Whether a command that runs in `folder` has a file for `program`.
pub fn can_find(program: &str, folder: &Path) -> bool {
    let exists = |path: PathBuf| {
        path.is_file() || path.with_added_extension(std::env::consts::EXE_EXTENSION).is_file()
    };
    if let Some(path) = path_of(program.as_ref(), folder) {
        return exists(path);
    }
    let search = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&search).any(|folder| exists(folder.join(program)))
}

/// The token variables, and any other that holds a copy of one.
fn token_holders(variables: &[(OsString, OsString)]) -> Vec<&OsString> {
    let is_token = |name: &OsString| TOKENS.iter().any(|token| name.eq_ignore_ascii_case(token));
    let secrets: Vec<&[u8]> = (variables.iter())
        .filter(|(name, _)| is_token(name))
        .map(|(_, value)| value.as_encoded_bytes().trim_ascii())
        // Anything shorter is a placeholder, which may well be part of PATH.
        .filter(|secret| secret.len() >= 12)
        .collect();
    let holds = |value: &OsString| {
        let value = value.as_encoded_bytes();
        secrets.iter().any(|secret| value.contains_str(secret))
    };
    (variables.iter())
        .filter(|(name, value)| is_token(name) || holds(value))
        .map(|(name, _)| name)
        .collect()
}

/// A command that ended by itself.
#[derive(Debug)]
pub struct Finished {
    pub status: ExitStatus,
    /// The last lines of its output.
    pub tail: String,
    shown: String,
}

impl Finished {
    /// An error with the tail of the output, unless the exit code is one of `codes`.
    pub fn accept(&self, codes: &[i32]) -> Result<()> {
        match self.status.code() {
            Some(code) if codes.contains(&code) => Ok(()),
            Some(code) => Err(self.failure(&format!("exited with code {code}"))),
            None => Err(self.failure(&format!("crashed ({})", self.status))),
        }
    }

    /// An error that says what the command did, such as "wrote no samples", with its tail.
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

/// Runs `command` with its output on standard error. It is an error if the command cannot start,
/// outlasts `limit` or is interrupted. Unless it succeeds, everything that it started is ended.
pub fn run(command: &Command, limit: Duration) -> Result<Finished> {
    let _guard = interrupt::Guard::new();
    interrupt::check()?;
    let cannot_start = |cause| command.cannot_start(cause);
    let (reader, writer) = io::pipe().map_err(cannot_start)?;
    let mut built = command.build()?;
    built.stdin(Stdio::null());
    built.stdout(writer.try_clone().map_err(cannot_start)?);
    built.stderr(writer);
    let mut group = Group::spawn(built, true).map_err(cannot_start)?;
    let relay = Relay::start(reader);
    let started = Instant::now();
    let status = group.wait(|| started.elapsed() >= limit || interrupt::received().is_some());
    if !matches!(status, Ok(Some(status)) if status.success()) {
        group.end(interrupt::received());
    }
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
    /// Ours is taken by a JSON document.
    ToStderr,
}

/// Runs a command that the user typed, on our own streams and with no time limit. A signal is
/// passed on. Returns its exit code as a shell would, with 128 plus the signal that ended it.
pub fn run_attached(command: &Command, stdout: Stdout) -> Result<u8> {
    let _guard = interrupt::Guard::new();
    interrupt::check()?;
    let cannot_start = |cause| command.cannot_start(cause);
    let mut built = command.build()?;
    if stdout == Stdout::ToStderr {
        built.stdout(io::stderr());
    }
    let on_terminal = io::stdin().is_terminal() || io::stderr().is_terminal();
    let mut group = Group::spawn(built, !on_terminal).map_err(cannot_start)?;
    let status = group.wait(|| interrupt::received().is_some());
    if !matches!(status, Ok(Some(status)) if status.success()) {
        group.end(interrupt::received());
    }
    let code = match status.map_err(cannot_start)? {
        Some(status) => status.code().or(signal_of(status).map(|n| 128 + n)),
        None => interrupt::received().map(|signal| 128 + signal),
    };
    Ok(code.and_then(|code| code.try_into().ok()).unwrap_or(1))
}

#[cfg(unix)]
fn signal_of(status: ExitStatus) -> Option<i32> {
    std::os::unix::process::ExitStatusExt::signal(&status)
}

#[cfg(not(unix))]
fn signal_of(_: ExitStatus) -> Option<i32> {
    None
}

/// A duration for a message.
pub fn spoken(duration: Duration) -> String {
    match duration.as_secs_f64() {
        seconds if seconds < 120.0 => format!("{seconds:.1} s"),
        seconds => format!("{:.0} min", seconds / 60.0),
    }
}

#[cfg(all(test, unix))]
mod tests {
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

    #[test]
    fn copies_of_a_token_are_removed_with_it() {
        let variables = [
            ("GITHUB_TOKEN", "made-up-token-value\n"),
            ("GITLAB_TOKEN", "bin"),
            ("REMOTE", "https://x:made-up-token-value@example.invalid"),
            ("PATH", "/bin"),
        ];
        let variables = variables.map(|(name, value)| (name.into(), value.into()));
        let removed = token_holders(&variables);
        assert_eq!(removed, ["GITHUB_TOKEN", "GITLAB_TOKEN", "REMOTE"]);
    }
}
