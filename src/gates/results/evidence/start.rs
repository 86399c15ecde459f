//! One start of `tests.command`, and the files that it wrote.
//!
//! A command may write its results to `{results}` or to wherever `tests.results` points, and its
//! log to several places. So the dates of all those files are noted before the start, and a file
//! belongs to the start if its date has changed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Instant, SystemTime};

use super::{FailedCommand, UnityLog, Unreadable, logs, result_files};
use crate::affected::Launch;
use crate::affected::arguments::{ASSEMBLY_NAMES, TEST_CATEGORY, TEST_FILTER, value_of};
use crate::config::Argv;
use crate::error::{Code, Error, Result};
use crate::files::{self, Found};
use crate::gates::Inputs;
use crate::gates::results::merge::ResultFile;
use crate::gates::results::warning::Warning;
use crate::input::log::{self, Cause, Log};
use crate::job::freshness::modified;
use crate::process::{self, Command};

/// The folder of `{results}`, inside the report's folder.
const FOLDER: &str = "results";
/// Unity's exit code for a run that finished with failed or inconclusive tests.
pub const TESTS_FAILED: i32 = 2;

/// What one start of the command left behind.
pub struct Start {
    pub files: Vec<ResultFile>,
    pub unreadable: Vec<Unreadable>,
    /// The one that says most comes first.
    pub logs: Vec<UnityLog>,
    pub exit_code: Option<i32>,
    /// Set unless the command exited with 0 or [`TESTS_FAILED`].
    pub failure: Option<FailedCommand>,
    pub seconds: f64,
}

pub fn results_folder(out: &Path) -> PathBuf {
    out.join(FOLDER)
}

/// The file that `{results}` names. `retry` is 0 for a mode's first start.
pub fn results_file(out: &Path, launch: &Launch, retry: u8) -> PathBuf {
    let mode = launch.mode.key();
    results_folder(out).join(match retry {
        0 => format!("{mode}-results.xml"),
        retry => format!("{mode}-retry{retry}-results.xml"),
    })
}

pub fn command(inputs: &Inputs<'_>, argv: &Argv, launch: &Launch, results: &Path) -> Command {
    let args = &launch.filter.args;
    Command::new(words(argv, launch, results), &inputs.context.config_dir)
        .env("PLAYCAL_MODE", launch.mode.name())
        .env("PLAYCAL_ASSEMBLIES", value_of(ASSEMBLY_NAMES, args))
        .env("PLAYCAL_TEST_FILTER", value_of(TEST_FILTER, args))
        .env("PLAYCAL_CATEGORIES", value_of(TEST_CATEGORY, args))
        .env("PLAYCAL_RESULTS", results)
}

/// The command's words, with the placeholders filled in.
///
/// For a wrapper script, `{filter}` is the list of assemblies. In a command line for Unity itself it
/// is the whole filter with its flags, so that an empty `-assemblyNames` is never passed.
fn words(argv: &Argv, launch: &Launch, results: &Path) -> Vec<String> {
    let is_unity = argv.words().iter().any(|word| word == "-runTests");
    let mut words: Vec<String> = Vec::new();
    for word in argv.words() {
        if word == "{filter}" && (words.pop_if(|last| last == ASSEMBLY_NAMES).is_some() || is_unity)
        {
            words.extend(launch.filter.args.iter().cloned());
        } else {
            let word = word.replace("{mode}", launch.mode.name());
            let word = word.replace("{results}", &results.to_string_lossy());
            words.push(word.replace("{filter}", value_of(ASSEMBLY_NAMES, &launch.filter.args)));
        }
    }
    words
}

pub fn run(
    inputs: &Inputs<'_>,
    argv: &Argv,
    launch: &Launch,
    retry: u8,
    warnings: &mut Vec<Warning>,
) -> Result<Start> {
    let (context, mode) = (inputs.context, launch.mode);
    let results = results_file(inputs.out, launch, retry);
    let command = command(inputs, argv, launch, &results);
    let outputs =
        OutputPaths { inputs, log_file: log_file_of(&words(argv, launch, &results)), results };
    files::own_folder(&results_folder(inputs.out))?;
    let before = outputs.dates()?;
    // The output holds the licence's serial number, so its copy stays out of the report's folder.
    let cannot_copy = |cause| Error::write(&std::env::temp_dir(), cause);
    let output = tempfile::NamedTempFile::new().map_err(cannot_copy)?;
    let copy = output.reopen().map_err(cannot_copy)?;

    crate::console::note(&format!("Running the {mode} tests: {}", command.shown()));
    let started = Instant::now();
    let limit = context.config.tests.timeout_minutes.duration();
    let finished = process::run_with_copy(&command, limit, Some(copy));
    let seconds = started.elapsed().as_secs_f64();
    let exit_code = finished.as_ref().ok().and_then(|finished| finished.exit_code());

    let is_new = |file: &Found| before.get(&file.path) != Some(&modified(&file.path));
    let (mut files, mut unreadable) = (Vec::new(), Vec::new());
    for found in outputs.result_files()?.iter().filter(|file| is_new(file)) {
        match result_files::read(found, Some(mode), warnings) {
            Ok(file) => files.extend(file),
            Err(error) => unreadable.push(error),
        }
    }
    let log_files = outputs.log_files()?.into_iter().filter(is_new);
    let mut logs: Vec<UnityLog> =
        log_files.filter_map(|found| logs::read(context, &found, exit_code, warnings)).collect();
    let printed = log::read_file(output.path(), exit_code.map(i64::from)).ok();
    let name = format!("the {mode} command's output");
    logs.extend(printed.map(|log| UnityLog { name, mode: None, is_superseded: false, log }));
    logs.iter_mut().for_each(|log| log.mode = Some(mode));
    logs.sort_by_key(|it| vagueness(&it.log));

    let error = finished.and_then(|finished| finished.accept(&[0, TESTS_FAILED])).err();
    let log = logs.first().map(|it| it.log.clone());
    let failure = error.map(|error| FailedCommand { mode, error, exit_code, log });
    logs.retain(|it| it.log.is_from_unity);
    Ok(Start { files, unreadable, logs, exit_code, failure, seconds })
}

/// Orders the logs of one start. Unity prints a few lines even when `-logFile` takes the rest, and
/// those look like a log that was cut short.
fn vagueness(log: &Log) -> impl Ord + use<> {
    let diagnosis = &log.diagnosis;
    let has_no_reason = matches!(diagnosis.cause, Cause::Truncated | Cause::Unknown);
    (!log.is_from_unity, has_no_reason, diagnosis.errors.is_empty(), diagnosis.cause == Cause::None)
}

/// The value of `-logFile` in a command line. `-` means standard output.
fn log_file_of(words: &[String]) -> Option<PathBuf> {
    let flag = words.iter().position(|word| word.eq_ignore_ascii_case("-logFile"))?;
    words.get(flag + 1).filter(|value| !value.starts_with('-')).map(PathBuf::from)
}

/// The places where one start may write.
struct OutputPaths<'a> {
    inputs: &'a Inputs<'a>,
    results: PathBuf,
    log_file: Option<PathBuf>,
}

impl OutputPaths<'_> {
    fn dates(&self) -> Result<HashMap<PathBuf, Option<SystemTime>>> {
        let files = self.result_files()?.into_iter().chain(self.log_files()?);
        Ok(files.map(|file| (file.path.clone(), modified(&file.path))).collect())
    }

    fn result_files(&self) -> Result<Vec<Found>> {
        Ok(self.with_plain_files(result_files::find(self.inputs)?, [self.results.clone()]))
    }

    fn log_files(&self) -> Result<Vec<Found>> {
        let context = self.inputs.context;
        let entries = std::fs::read_dir(results_folder(self.inputs.out)).into_iter().flatten();
        let beside = entries.flatten().map(|entry| entry.path());
        let beside = beside.filter(|path| path.extension().is_some_and(|it| it == "log"));
        // It may lie outside the workspace: it is only read if the command has just written it.
        let named = self.log_file.iter().map(|file| context.config_dir.join(file));
        Ok(self.with_plain_files(logs::find(context)?, beside.chain(named)))
    }

    /// Adds those of `paths` that are files, not symlinks or devices, and are not in `found` yet.
    fn with_plain_files(
        &self,
        mut found: Vec<Found>,
        paths: impl IntoIterator<Item = PathBuf>,
    ) -> Vec<Found> {
        let is_plain = |path: &PathBuf| path.symlink_metadata().is_ok_and(|it| it.is_file());
        for path in paths.into_iter().filter(is_plain).flat_map(dunce::canonicalize) {
            if found.iter().all(|file| file.path != path) {
                let name = log::without_private_data(&self.inputs.context.workspace.name(&path));
                found.push(Found { name, path });
            }
        }
        found
    }
}

impl Start {
    /// Whether the command ended normally and wrote results, whatever those say.
    pub fn is_complete(&self) -> bool {
        self.failure.is_none() && self.unreadable.is_empty() && !self.files.is_empty()
    }

    /// The log that explains an incomplete start best.
    pub fn log(&self) -> Option<&Log> {
        let of_failure = self.failure.as_ref().and_then(|failure| failure.log.as_ref());
        of_failure.or(self.logs.first().map(|it| &it.log))
    }

    /// Whether this incomplete start could end differently if it were repeated.
    pub fn may_pass_on_retry(&self) -> bool {
        let code = self.failure.as_ref().map(|failure| failure.error.code());
        let Some(log) = self.log().filter(|_| code != Some(Code::Interrupted)) else {
            return false;
        };
        match log.diagnosis.cause {
            // Unity did its work, and then crashed or hung while it shut down.
            Cause::None => log.diagnosis.died_at_shutdown || code == Some(Code::CommandTimeout),
            // The output of a script that is not Unity always looks like a log that just stops.
            Cause::Truncated => log.is_from_unity || code == Some(Code::CommandTimeout),
            _ => log.diagnosis.may_pass_on_retry(),
        }
    }
}
