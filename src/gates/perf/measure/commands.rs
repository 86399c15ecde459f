//! Running a check's `prepare` and `run` commands in one tree, and reading the samples.

use std::fs;
use std::path::{Path, PathBuf};

use super::turns::Role;
use crate::checkpoint::Scratch;
use crate::config::{Argv, Check, Measure};
use crate::error::{Code, Error, Result};
use crate::gates::perf::sample_files::read_runs;
use crate::input::samples::{Run, Series};
use crate::job::Context;
use crate::process::{self, Command, Finished};

/// A tree that the commands run in.
pub struct Side<'a> {
    role: Role,
    /// What messages call it, such as "the base".
    title: String,
    /// `None` for the live tree.
    scratch: Option<&'a Scratch<'a>>,
    folder: Option<PathBuf>,
}

impl<'a> Side<'a> {
    pub fn new(role: Role, context: &Context, scratch: Option<&'a Scratch<'a>>) -> Self {
        let folder = match scratch {
            Some(scratch) => scratch.folder_for(&context.config_dir),
            None => Some(context.config_dir.clone()),
        };
        Self { role, title: format!("the {}", role.name()), scratch, folder }
    }

    pub fn titled(self, title: String) -> Self {
        Self { title, ..self }
    }

    /// Starts the message of an error in this tree.
    fn location(&self) -> String {
        format!("on {}", self.title)
    }

    /// The config file's folder in this tree, where the commands start. An older commit may lack it.
    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    /// Whether there is a file at `path`, which starts from the config's folder.
    pub fn has(&self, path: &str) -> bool {
        self.folder().is_some_and(|folder| folder.join(path).is_file())
    }
}

/// What a `run` command that succeeded left behind.
pub enum Written {
    Samples(Run),
    /// With the error to report, unless the benchmark turns out to be new.
    Nothing(Error),
}

/// One check's commands.
pub struct Commands<'a> {
    pub context: &'a Context,
    pub check: &'a Check,
    pub measure: &'a Measure,
    /// A folder in the workspace for the files that the runs write.
    pub samples: PathBuf,
    /// What the sample readers have said so far.
    pub notes: Vec<String>,
}

impl Commands<'_> {
    /// Runs `prepare`, if the check has one.
    pub fn prepare(&self, side: &Side) -> Result<()> {
        let Some(prepare) = &self.measure.prepare else {
            return Ok(());
        };
        self.start(prepare, side, &self.file(side, 0)).map(drop)
    }

    /// One run. Pairs count from 1.
    pub fn run(&mut self, side: &Side, pair: usize) -> Result<Run> {
        match self.try_run(side, pair)? {
            Written::Samples(run) => Ok(run),
            Written::Nothing(error) => Err(error),
        }
    }

    /// Like [`Self::run`], but leaves it to the caller whether writing no samples is an error.
    pub fn try_run(&mut self, side: &Side, pair: usize) -> Result<Written> {
        let file = self.file(side, pair);
        let finished = self.start(&self.measure.run, side, &file)?;
        if !file.metadata().is_ok_and(|file| file.is_file() && file.len() > 0) {
            let error = finished.failure("wrote no samples").in_file(side.location());
            return Ok(Written::Nothing(
                error.with_hint("Have it write one run to the file that PLAYCAL_SAMPLES names."),
            ));
        }
        let shown = format!("the samples of {} in pair {pair}", side.title);
        let runs = read_runs(
            &self.context.workspace.confine(&file)?,
            &shown,
            self.check,
            &mut self.notes,
        )?;
        // If this fails, the file is removed later with the scratch tree.
        let _ = fs::remove_file(&file);
        Ok(Written::Samples(joined(runs)))
    }

    /// Each run gets a file name of its own. Otherwise a run that wrote nothing could be credited
    /// with the samples of the run before it.
    fn file(&self, side: &Side, pair: usize) -> PathBuf {
        self.samples.join(format!("{}-{pair}", side.role.name()))
    }

    fn start(&self, argv: &Argv, side: &Side, samples: &Path) -> Result<Finished> {
        let folder = side.folder.as_ref().ok_or_else(|| {
            let message =
                format!("{} has no folder {}", side.title, self.context.config_dir.display());
            Error::new(Code::Command, message)
        })?;
        fs::create_dir_all(&self.samples).map_err(|cause| Error::write(&self.samples, cause))?;
        let fill = |word: &String| {
            (word.replace("{side}", side.role.name()))
                .replace("{samples}", &samples.to_string_lossy())
        };
        let command = Command::new(argv.words().iter().map(fill), folder)
            .env("PLAYCAL_SIDE", side.role.name())
            .env("PLAYCAL_SAMPLES", samples);
        let root = self.context.workspace.root();
        let command = match side.scratch {
            Some(scratch) => scratch.confine(command),
            None => command.env("PLAYCAL_TREE", root).env("PLAYCAL_LIVE_TREE", root),
        };
        process::run(&command, self.measure.timeout_minutes.duration())
            .and_then(|finished| finished.accept(&[0]).map(|()| finished))
            .map_err(|error| error.in_file(side.location()))
    }
}

/// A file may record several runs. They were made in one turn and share its noise, so they are
/// joined and count as one.
fn joined(runs: Vec<Run>) -> Run {
    let mut runs = runs.into_iter();
    let mut whole = runs.next().unwrap_or_default();
    for (name, series) in runs.flat_map(|run| run.metrics) {
        let like = || Series { values: Vec::new(), ..series.clone() };
        (whole.metrics.entry(name).or_insert_with(like).values).extend(&series.values);
    }
    whole
}
