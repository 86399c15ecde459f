//! Running a check's commands in one side's tree.

use std::fs;
use std::path::{Path, PathBuf};

use super::turns::Role;
use crate::checkpoint::{Scratch, Tree};
use crate::config::{self, Argv, Check, Measure};
use crate::error::{Code, Error, Result};
use crate::gates::perf::evidence::read_runs;
use crate::input::samples::{Run, Series};
use crate::job::Context;
use crate::process::{self, Command, Finished};
use crate::{console, files};

pub struct Side<'a> {
    role: Role,
    /// `None` for the live tree.
    scratch: Option<&'a Scratch<'a>>,
    /// The config file's folder on this side, if it has one.
    folder: Option<PathBuf>,
}

impl<'a> Side<'a> {
    pub fn new(role: Role, context: &Context, scratch: Option<&'a Scratch<'a>>) -> Self {
        let folder = match scratch {
            Some(scratch) => scratch.folder_for(&context.config_dir),
            None => Some(context.config_dir.clone()),
        };
        Self { role, scratch, folder }
    }

    fn has(&self, path: &str) -> bool {
        (self.folder.as_ref()).is_some_and(|folder| folder.join(path).is_file())
    }
}

/// One check's commands.
pub struct Bench<'a> {
    pub context: &'a Context,
    pub tree: &'a Tree,
    pub check: &'a Check,
    pub measure: &'a Measure,
    /// A folder in the workspace for the files that the runs write.
    pub samples: PathBuf,
    pub notes: Vec<String>,
}

impl Bench<'_> {
    pub fn prepare(&self, side: &Side) -> Result<()> {
        let Some(prepare) = &self.measure.prepare else {
            return Ok(());
        };
        console::note(&format!("{}: preparing the {}", self.check.name, side.role.name()));
        self.start(prepare, side, &self.file(side, 0)).map(drop)
    }

    /// One run. Pairs count from 1.
    pub fn run(&mut self, side: &Side, pair: usize) -> Result<Run> {
        self.try_run(side, pair)?
    }

    /// The inner error is that of a command that succeeded and wrote nothing.
    pub fn try_run(&mut self, side: &Side, pair: usize) -> Result<Result<Run>> {
        let file = self.file(side, pair);
        let finished = self.start(&self.measure.run, side, &file)?;
        if !file.metadata().is_ok_and(|file| file.is_file() && file.len() > 0) {
            let error = finished.failure("wrote no samples").in_file(side.role.place());
            return Ok(Err(
                error.with_hint("Have it write one run to the file that PLAYCAL_SAMPLES names.")
            ));
        }
        let shown = format!("the samples of the {} in pair {pair}", side.role.name());
        let runs = read_runs(
            &self.context.workspace.confine(&file)?,
            &shown,
            self.check,
            &mut self.notes,
        )?;
        // What stays goes with the scratch tree.
        let _ = fs::remove_file(&file);
        Ok(Ok(joined(runs)))
    }

    /// A new name each time, so that no run can pass on what an earlier one wrote.
    fn file(&self, side: &Side, pair: usize) -> PathBuf {
        self.samples.join(format!("{}-{pair}", side.role.name()))
    }

    fn start(&self, argv: &Argv, side: &Side, samples: &Path) -> Result<Finished> {
        let folder = side.folder.as_ref().ok_or_else(|| {
            let message = format!(
                "the {} has no folder {}",
                side.role.name(),
                self.context.config_dir.display()
            );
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
            .map_err(|error| error.in_file(side.role.place()))
    }

    /// A sign that the base has no such benchmark, which excuses its first failure.
    pub fn novelty(&self, base: &Side, head: &Side) -> Option<String> {
        let root = self.context.workspace.root();
        if base.folder.is_none() && self.context.config_dir.starts_with(root) {
            let folder = self.context.workspace.name(&self.context.config_dir);
            return Some(format!("the base has no folder {folder}"));
        }
        let base_checks = self.checks_on(base);
        let base_check = base_checks.iter().flatten().find(|check| check.name == self.check.name);
        let before = base_check.and_then(|check| check.measure.as_ref());
        let is_unchanged = before.is_some_and(|before| words(before).eq(words(self.measure)));
        // An old log is an output: ignored, or at least untracked beside commands that are not new.
        let is_source = |path: &str| {
            let path = self.context.config_dir.join(path);
            if is_unchanged { self.tree.tracks(&path) } else { !self.tree.ignores(&path) }
        };
        // A word may be a shell's whole line.
        let mut paths =
            words(self.measure).flat_map(|word| word.split_whitespace().chain([word.as_str()]));
        if let Some(path) = paths.find(|path| head.has(path) && !base.has(path) && is_source(path))
        {
            return Some(format!("the base has no {path}"));
        }
        (base_checks.is_some() && base_check.is_none())
            .then(|| "the base's config has no such check, and the command fails there".to_owned())
    }

    /// The checks in a side's own config, if that can be read.
    fn checks_on(&self, side: &Side) -> Option<Vec<Check>> {
        let file = side.folder.as_ref()?.join(self.context.config_file.as_ref()?.file_name()?);
        let bytes = files::read(&self.context.workspace.confine(&file).ok()?, config::MAX_BYTES);
        Some(config::parse(&bytes.ok()?).ok()?.perf.checks)
    }

    /// Another such sign: `prepare` builds the program on the head only.
    pub fn missing_program(&self, base: &Side, head: &Side) -> Option<String> {
        let program = self.measure.run.words().first()?;
        let is_built = self.measure.prepare.is_some() && head.has(program) && !base.has(program);
        is_built.then(|| format!("`prepare` makes no {program} on the base"))
    }
}

fn words(measure: &Measure) -> impl Iterator<Item = &String> {
    measure.prepare.iter().chain([&measure.run]).flat_map(Argv::words)
}

/// One turn is one observation, even where its file records several runs.
fn joined(runs: Vec<Run>) -> Run {
    let mut runs = runs.into_iter();
    let mut whole = runs.next().unwrap_or_default();
    for (name, series) in runs.flat_map(|run| run.metrics) {
        let like = || Series { values: Vec::new(), ..series.clone() };
        (whole.metrics.entry(name).or_insert_with(like).values).extend(&series.values);
    }
    whole
}
