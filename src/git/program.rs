//! Running the git program.
//!
//! A repository's config can name programs for git to start, such as hooks and a file-system
//! monitor. They could be slow, or block a save, so [`Git::command`] switches them off.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};

use bstr::ByteSlice;

use super::objects::Objects;
use crate::error::{Code, Error, Result};

/// A repository with a working tree, reached through the git program.
#[derive(Clone, Debug)]
pub struct Git {
    root: PathBuf,
}

impl Git {
    /// The repository that holds `folder`, if there is one.
    pub fn discover(folder: &Path) -> Result<Option<Self>> {
        let folder = dunce::canonicalize(folder).map_err(|cause| Error::read(folder, cause))?;
        // Checked first, so that work outside a repository needs no git.
        if Self::apparent_root(&folder).is_none() {
            return Ok(None);
        }
        let mut probe = Self { root: folder }.command(["rev-parse", "--show-toplevel"]);
        let output = probe.output()?;
        if String::from_utf8_lossy(&output.stderr).contains("not a git repository (or any") {
            return Ok(None);
        }
        let stdout = probe.check(output)?;
        let root = stdout.strip_suffix(b"\n").unwrap_or(&stdout);
        let root = root.to_path_lossy();
        let root = dunce::canonicalize(&root).map_err(|cause| Error::read(&root, cause))?;
        Ok(Some(Self { root }))
    }

    /// The nearest folder, from `folder` upwards, that has a `.git`. Git is not asked, so this also
    /// finds a repository that git cannot open.
    pub fn apparent_root(folder: &Path) -> Option<&Path> {
        folder.ancestors().find(|above| above.join(".git").exists())
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// A git command that runs in the root, in English, with no prompt, hook or monitor.
    pub fn command(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Invocation {
        let mut command = Command::new("git");
        command
            .current_dir(&self.root)
            .args(["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"])
            .args(["-c", "gc.auto=0", "-c", "maintenance.auto=false"])
            .envs([("LC_ALL", "C"), ("GIT_TERMINAL_PROMPT", "0"), ("GIT_OPTIONAL_LOCKS", "0")]);
        let invocation = Invocation { command, shown: "git".to_owned(), input: None };
        invocation.args(args)
    }

    /// The full id of the commit that `revision` names, if it is in the repository.
    pub fn commit_id(&self, revision: &str) -> Result<Option<String>> {
        Objects::open(self, Network::Allowed).commit_id(revision)
    }
}

/// Whether a command may reach the remote. A partial clone does so by itself whenever a command
/// needs an object that it lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Network {
    Allowed,
    Forbidden,
}

/// One git command, ready to run.
#[derive(Debug)]
pub struct Invocation {
    command: Command,
    /// The start of the command line, for an error message.
    shown: String,
    input: Option<Vec<u8>>,
}

impl Invocation {
    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        for arg in args {
            if self.shown.len() < 120 {
                self.shown = format!("{} {}", self.shown, arg.as_ref().to_string_lossy());
            }
            self.command.arg(arg);
        }
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Keeps the command offline, or else makes it give up on a server that sends nothing for a
    /// minute. Git itself would wait until the CI job is cancelled.
    pub fn network(self, network: Network) -> Self {
        match network {
            Network::Forbidden => self.offline(),
            Network::Allowed => {
                self.env("GIT_HTTP_LOW_SPEED_LIMIT", "1").env("GIT_HTTP_LOW_SPEED_TIME", "60")
            }
        }
    }

    /// Keeps a partial clone from fetching the objects that the command asks about.
    pub fn offline(self) -> Self {
        // The second variable is for versions of git that do not know the first.
        self.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none")
    }

    /// Bytes for standard input.
    pub fn input(mut self, bytes: impl Into<Vec<u8>>) -> Self {
        self.input = Some(bytes.into());
        self
    }

    /// Standard output, or an error if git fails.
    pub fn bytes(mut self) -> Result<Vec<u8>> {
        let output = self.output()?;
        self.check(output)
    }

    /// Standard output without its last line end, or an error if git fails.
    pub fn text(self) -> Result<String> {
        self.bytes().map(|bytes| trimmed(&bytes))
    }

    /// Like [`Self::text`], but a failure is `None`. Commands such as `rev-parse --verify` and
    /// `config --get` fail to say "not found".
    pub fn text_if_ok(mut self) -> Result<Option<String>> {
        let output = self.output()?;
        Ok(output.status.success().then(|| trimmed(&output.stdout)))
    }

    /// Runs to the end, whatever the exit status.
    pub fn output(&mut self) -> Result<Output> {
        let input = self.input.take().unwrap_or_default();
        let mut child = self.spawn()?;
        let stdin = child.stdin.take().filter(|_| !input.is_empty());
        let output = std::thread::scope(|scope| {
            if let Some(mut stdin) = stdin {
                // If git exits before it has read everything, its exit status reports why.
                scope.spawn(move || stdin.write_all(&input));
            }
            child.wait_with_output()
        });
        output.map_err(|cause| self.failure().caused_by(cause))
    }

    /// Starts git with all three streams piped, for a caller that streams.
    pub fn spawn(&mut self) -> Result<Child> {
        let command = self.command.stdin(Stdio::piped()).stdout(Stdio::piped());
        command.stderr(Stdio::piped()).spawn().map_err(|cause| {
            Error::new(Code::Git, "cannot start the git program")
                .caused_by(cause)
                .with_hint("Install git and put it on PATH.")
        })
    }

    /// Standard output if git succeeded, or else its complaint as an error.
    pub fn check(&self, output: Output) -> Result<Vec<u8>> {
        if output.status.success() {
            return Ok(output.stdout);
        }
        let complaint = trimmed(&output.stderr);
        if complaint.contains("dubious ownership") || complaint.contains("unsafe repository") {
            let mut lines = complaint.lines().map(str::trim);
            let error = Error::new(
                Code::GitOwner,
                "git refuses the repository because another user owns it",
            );
            return Err(match lines.find(|line| line.starts_with("git config")) {
                Some(fix) => error.with_hint(format!("Run `{fix}` in this job first.")),
                None => error,
            });
        }
        Err(self.failure().caused_by(complaint))
    }

    fn failure(&self) -> Error {
        Error::new(Code::Git, format!("`{}` failed", self.shown))
    }
}

/// The parts of git's `-z` output.
pub(super) fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split_str(b"\0").filter(|record| !record.is_empty())
}

fn trimmed(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end_matches(['\n', '\r']).to_owned()
}
