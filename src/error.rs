//! Errors and exit codes.
//!
//! Every foreseeable failure is an [`Error`] with a [`Code`]. The `codes!` table below gives each
//! code its stable name, its [`Exit`] and the next step that is shown to the user.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// How the process ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Ok,
    GateFailed,
    BadInput,
    Git,
    CommentFailed,
    CommandFailed,
    Inconclusive,
    ApprovalNeeded,
    Bug,
    /// The exit code of a command that was run on the user's behalf.
    Forwarded(u8),
}

impl Exit {
    pub fn code(self) -> u8 {
        match self {
            Self::Ok => 0,
            Self::GateFailed => 1,
            Self::BadInput => 2,
            Self::Git => 3,
            Self::CommentFailed => 4,
            Self::CommandFailed => 5,
            Self::Inconclusive => 6,
            Self::ApprovalNeeded => 7,
            Self::Bug => 70,
            Self::Forwarded(code) => code,
        }
    }

    /// The exit code of a run that has several reasons to fail.
    ///
    /// A failed gate outranks bad input. When scripts do not compile, the tests fail and the
    /// performance samples are missing too, and the first of these is what the user has to fix.
    pub fn most_severe(exits: impl IntoIterator<Item = Self>) -> Self {
        let rank = |exit: &Self| match exit {
            Self::Bug => 0,
            Self::GateFailed => 1,
            Self::BadInput => 2,
            Self::Git => 3,
            Self::CommandFailed | Self::ApprovalNeeded | Self::Forwarded(_) => 4,
            Self::Inconclusive => 5,
            Self::CommentFailed => 6,
            Self::Ok => 7,
        };
        exits.into_iter().min_by_key(rank).unwrap_or(Self::Ok)
    }
}

macro_rules! codes {
    ($($variant:ident $name:literal $exit:ident $hint:literal;)*) => {
        /// The kind of a failure. Scripts match on the names, so they never change.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Code {
            $(#[serde(rename = $name)] $variant,)*
        }

        impl Code {
            #[cfg(test)]
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub fn exit(self) -> Exit {
                match self { $(Self::$variant => Exit::$exit,)* }
            }

            fn default_hint(self) -> &'static str {
                match self { $(Self::$variant => $hint,)* }
            }
        }
    };
}

codes! {
    Usage "PLAYCAL_E_USAGE" BadInput "Run the command with --help.";
    Config "PLAYCAL_E_CONFIG" BadInput "Correct the config; `playcal-ci schema` lists every key.";
    Project "PLAYCAL_E_PROJECT" BadInput "Set `project:` in playcal.yml to the Unity project's folder.";
    Read "PLAYCAL_E_READ" BadInput "Check that the file exists and can be read.";
    Write "PLAYCAL_E_WRITE" BadInput "Check that the folder is writable and the disk has room.";
    OutsideWorkspace "PLAYCAL_E_OUTSIDE_WORKSPACE" BadInput "Use a path inside the repository, or list the folder in the PLAYCAL_ALLOW_PATHS variable.";
    Limit "PLAYCAL_E_LIMIT" BadInput "Split or shorten the input; docs/limits.md lists the limits.";
    Encoding "PLAYCAL_E_ENCODING" BadInput "Save the file as UTF-8 text.";
    LfsPointer "PLAYCAL_E_LFS_POINTER" BadInput "Run `git lfs pull`, or check out with `lfs: true`.";
    Samples "PLAYCAL_E_SAMPLES" BadInput "See docs/formats.md for the sample formats.";
    SamplesMissing "PLAYCAL_E_SAMPLES_MISSING" BadInput "Produce or download the samples before this step, or correct the `samples` glob.";
    Results "PLAYCAL_E_RESULTS" BadInput "Pass Unity's NUnit 3 XML or JUnit XML; a cut-off file means that the run crashed.";
    Baseline "PLAYCAL_E_BASELINE" BadInput "Restore the file from version control, or save the baseline again.";
    BaselineMissing "PLAYCAL_E_BASELINE_MISSING" BadInput "Create it with `playcal-ci baseline save NAME FILE...`.";
    History "PLAYCAL_E_HISTORY" BadInput "Restore the history from a good copy, or point `history` at a new place.";
    FormatVersion "PLAYCAL_E_FORMAT_VERSION" BadInput "A newer playcal-ci wrote this; upgrade.";
    Events "PLAYCAL_E_EVENTS" BadInput "See docs/difficulty.md for the event and table formats.";
    Calibration "PLAYCAL_E_CALIBRATION" BadInput "Have the panel play at least three levels that bots find differently hard.";
    Plan "PLAYCAL_E_PLAN" BadInput "Make the plan again with `playcal-ci affected --out DIR` on this commit.";
    Report "PLAYCAL_E_REPORT" BadInput "Pass the report.json that `playcal-ci ci` wrote for this pull request's head.";
    Template "PLAYCAL_E_TEMPLATE" BadInput "Correct the template, or remove `report.template` to use the built-in one.";
    Checkpoint "PLAYCAL_E_CHECKPOINT" BadInput "Run `playcal-ci checkpoint list` to see the saves.";
    RestoreRefused "PLAYCAL_E_RESTORE_REFUSED" BadInput "Nothing was changed. Move what is in the way and try again.";
    Revision "PLAYCAL_E_REVISION" Git "Check the name, or fetch it with `git fetch`.";
    Git "PLAYCAL_E_GIT" Git "Run with --verbose to see git's message, and check the repository with `git status`.";
    GitOwner "PLAYCAL_E_GIT_OWNER" Git "Run `git config --global --add safe.directory \"$PWD\"` in this job first.";
    Comment "PLAYCAL_E_COMMENT" CommentFailed "Give the job a token that may write pull request comments.";
    Command "PLAYCAL_E_COMMAND" CommandFailed "Run the command by hand to see why it fails.";
    CommandTimeout "PLAYCAL_E_COMMAND_TIMEOUT" CommandFailed "Raise `timeout_minutes`, or find out why the command hangs.";
    Interrupted "PLAYCAL_E_INTERRUPTED" CommandFailed "Run the command again.";
    Approval "PLAYCAL_E_APPROVAL" ApprovalNeeded "Read the preview, then repeat the command with --yes.";
    Bug "PLAYCAL_E_BUG" Bug "Please report this, with the command and the --verbose output.";
}

type Cause = Box<dyn std::error::Error + Send + Sync>;

/// A foreseeable failure. Boxed, so that a `Result` stays one word wide on hot paths.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    code: Code,
    message: String,
    file: Option<String>,
    line: Option<usize>,
    hint: Option<String>,
    cause: Option<Cause>,
}

impl Error {
    /// `message` says what went wrong, in lower case and with no full stop.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            code,
            message: message.into(),
            file: None,
            line: None,
            hint: None,
            cause: None,
        }))
    }

    pub fn read(path: &Path, cause: std::io::Error) -> Self {
        Self::new(Code::Read, format!("cannot read {}", path.display())).caused_by(cause)
    }

    pub fn write(path: &Path, cause: std::io::Error) -> Self {
        Self::new(Code::Write, format!("cannot write {}", path.display())).caused_by(cause)
    }

    /// Names the file, unless an inner layer already did.
    pub fn in_file(mut self, file: impl fmt::Display) -> Self {
        self.0.file.get_or_insert_with(|| file.to_string());
        self
    }

    /// Lines count from 1.
    pub fn at_line(mut self, line: impl Into<Option<usize>>) -> Self {
        self.0.line = line.into();
        self
    }

    /// Replaces the code's general next step with a precise one.
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hint = Some(hint.into());
        self
    }

    pub fn caused_by(mut self, cause: impl Into<Cause>) -> Self {
        self.0.cause = Some(cause.into());
        self
    }

    pub fn code(&self) -> Code {
        self.0.code
    }

    pub fn hint(&self) -> &str {
        self.0.hint.as_deref().unwrap_or(self.0.code.default_hint())
    }

    /// The causes, nearest first.
    pub fn causes(&self) -> impl Iterator<Item = String> {
        std::iter::successors(std::error::Error::source(self), |cause| cause.source())
            .map(ToString::to_string)
    }

    /// The place, the message and the nearest cause, as one sentence.
    pub fn describe(&self) -> String {
        match self.causes().next() {
            Some(cause) => format!("{self}: {cause}"),
            None => self.to_string(),
        }
    }

    /// The `{error, code, hint}` document of `--json`.
    pub fn to_json(&self) -> serde_json::Value {
        serde_json::json!({ "error": self.describe(), "code": self.code(), "hint": self.hint() })
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.0.file, self.0.line) {
            (Some(file), Some(line)) => write!(f, "{file}:{line}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.cause.as_deref().map(|cause| cause as _)
    }
}
