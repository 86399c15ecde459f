//! The description of a command to start: its words, its folder and its environment.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};

use super::tokens;
use crate::error::{Code, Error, Result};

/// A program and its arguments. No shell reads them, so no word is split or expanded.
#[derive(Clone, Debug)]
pub struct Command {
    argv: Vec<OsString>,
    folder: PathBuf,
    /// Changes to our own environment. `None` removes the variable.
    env: Vec<(&'static str, Option<OsString>)>,
}

impl Command {
    /// The command runs in `folder`. A program such as `./ci/test.sh` is looked for there too.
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

    /// The command on one short line, for a message. The value of a flag such as `-password` is hidden.
    pub fn shown(&self) -> String {
        let words = self.argv.join(OsStr::new(" "));
        let words = words.to_string_lossy().replace('\n', " ");
        let words = crate::input::log::without_private_data(&words);
        crate::words::shortened(&words, 200)
    }

    /// The standard library's form of this command, without the forge's tokens.
    pub(super) fn to_std(&self) -> Result<std::process::Command> {
        let (program, args) = (self.argv.split_first())
            .ok_or_else(|| Error::new(Code::Usage, "no command was given"))?;
        let path = program_path(program.as_ref(), &self.folder);
        let mut command = std::process::Command::new(path.as_deref().unwrap_or(program.as_ref()));
        command.args(args).current_dir(&self.folder);
        command.env("PWD", &self.folder);
        for name in tokens::variables_to_remove(&std::env::vars_os().collect::<Vec<_>>()) {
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

    pub(super) fn cannot_start(&self, cause: io::Error) -> Error {
        Error::new(Code::Command, format!("cannot start `{}`", self.shown()))
            .caused_by(cause)
            .with_hint("Check that the program exists and is executable. A command is a list of words and gets no shell.")
    }
}

/// The full path of a program that is named by a path, or `None` for a bare name, which the system
/// looks up in `PATH`.
///
/// Platforms disagree on whether a relative path starts in our folder or in the command's, so the
/// path is joined here.
fn program_path(program: &Path, folder: &Path) -> Option<PathBuf> {
    (program.components().count() > 1).then(|| folder.join(program))
}

/// Whether `program` exists, for a command that would run in `folder`.
pub fn can_find(program: &str, folder: &Path) -> bool {
    let exists = |path: PathBuf| {
        path.is_file() || path.with_added_extension(std::env::consts::EXE_EXTENSION).is_file()
    };
    if let Some(path) = program_path(program.as_ref(), folder) {
        return exists(path);
    }
    let search = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&search).any(|folder| exists(folder.join(program)))
}
