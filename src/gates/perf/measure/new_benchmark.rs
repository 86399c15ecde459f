//! Telling a benchmark that the change adds from one that is broken on the base.
//!
//! A pull request that adds a benchmark cannot run it on the base, and must not fail for that.
//! But any other failure on the base is an error, or a broken benchmark would pass for ever. So a
//! failure on the base is excused only if there is a sign that the benchmark is new.

use std::fmt;

use super::commands::{Commands, Side};
use crate::checkpoint::WorkingTree;
use crate::config::{self, Argv, Check, Measure};
use crate::error::{Code, Error, Result};
use crate::files;

/// A sign that the base has no such benchmark.
#[derive(Clone, Debug)]
pub enum NewBenchmark {
    /// The base lacks the config's folder.
    LacksFolder(String),
    /// The base lacks a file that the commands name.
    LacksFile(String),
    NotInConfig,
    /// `prepare` builds this program on the head only.
    BuildsNoProgram(String),
    WritesNoSamples,
}

impl fmt::Display for NewBenchmark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LacksFolder(folder) => write!(f, "the base has no folder {folder}"),
            Self::LacksFile(path) => write!(f, "the base has no {path}"),
            Self::NotInConfig => {
                f.write_str("the base's config has no such check, and the command fails there")
            }
            Self::BuildsNoProgram(program) => write!(f, "`prepare` makes no {program} on the base"),
            Self::WritesNoSamples => f.write_str("the command writes no samples on the base"),
        }
    }
}

/// Excuses `error`, a failure on the base, if there is a `sign`. A timeout or Ctrl-C is never excused.
pub fn excuse(error: Error, sign: Option<NewBenchmark>) -> Result<NewBenchmark> {
    match error.code() {
        Code::CommandTimeout | Code::Interrupted => Err(error),
        _ => sign.ok_or(error),
    }
}

/// Looks for a sign in the two sides' files. Call it before any command runs, because a command
/// makes files on one side that the other does not have yet.
pub fn sign_in_sources(
    commands: &Commands,
    tree: &WorkingTree,
    base: &Side,
    head: &Side,
) -> Option<NewBenchmark> {
    let context = commands.context;
    if base.folder().is_none() && context.config_dir.starts_with(context.workspace.root()) {
        return Some(NewBenchmark::LacksFolder(context.workspace.name(&context.config_dir)));
    }
    let base_checks = checks_on(commands, base);
    let base_check = base_checks.iter().flatten().find(|check| check.name == commands.check.name);
    let base_measure = base_check.and_then(|check| check.measure.as_ref());
    let has_same_commands = base_measure.is_some_and(|it| words(it).eq(words(commands.measure)));
    // The commands also name their outputs, such as a log, and the live tree may have one from an
    // earlier run. That is no sign. An ignored file counts as an output. If the commands have not
    // changed, so does any untracked file.
    let is_source = |path: &str| {
        let path = context.config_dir.join(path);
        if has_same_commands { tree.tracks(&path) } else { !tree.ignores(&path) }
    };
    // With `sh -c`, one word is a whole command line, so its parts are tried too.
    let mut paths =
        words(commands.measure).flat_map(|word| word.split_whitespace().chain([word.as_str()]));
    if let Some(path) = paths.find(|path| head.has(path) && !base.has(path) && is_source(path)) {
        return Some(NewBenchmark::LacksFile(path.to_owned()));
    }
    (base_checks.is_some() && base_check.is_none()).then_some(NewBenchmark::NotInConfig)
}

/// Looks for a sign in what `prepare` has built on the two sides.
pub fn sign_in_builds(measure: &Measure, base: &Side, head: &Side) -> Option<NewBenchmark> {
    let program = measure.run.words().first()?;
    let is_only_on_head = measure.prepare.is_some() && head.has(program) && !base.has(program);
    is_only_on_head.then(|| NewBenchmark::BuildsNoProgram(program.clone()))
}

/// The checks in a side's own config, if that can be read.
fn checks_on(commands: &Commands, side: &Side) -> Option<Vec<Check>> {
    let context = commands.context;
    let file = side.folder()?.join(context.config_file.as_ref()?.file_name()?);
    let bytes = files::read(&context.workspace.confine(&file).ok()?, config::MAX_BYTES).ok()?;
    Some(config::parse(&bytes).ok()?.perf.checks)
}

fn words(measure: &Measure) -> impl Iterator<Item = &String> {
    measure.prepare.iter().chain([&measure.run]).flat_map(Argv::words)
}
