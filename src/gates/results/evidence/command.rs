//! `tests.command`: one run for each time that Unity has to start.

use std::path::{Path, PathBuf};
use std::time::Instant;

use super::Gathered;
use crate::affected::{Launch, Mode, Plan};
use crate::checkpoint::{self, Label};
use crate::config::Argv;
use crate::console;
use crate::error::Result;
use crate::files::{self, Found};
use crate::gates::results::Excuse;
use crate::job::Context;
use crate::process::{self, Command};

const FOLDER: &str = "results";

const TESTS_FAILED: i32 = 2;
/// Unity's exit codes for a project that does not compile, from the editor and the Test Framework.
const DID_NOT_COMPILE: [i32; 2] = [1, 3];

pub fn run(
    gathered: &mut Gathered,
    context: &Context,
    argv: &Argv,
    plan: &Plan,
    out: &Path,
) -> Result<()> {
    let launches = plan.launches();
    let mut run_all =
        || launches.iter().try_for_each(|launch| start(gathered, context, argv, launch, out));
    if !context.config.tests.checkpoint || context.dry_run || launches.is_empty() {
        return run_all();
    }
    let tree = context.working_tree()?;
    let interruption = tree.interruption()?;
    let label = Label::new("before tests.command", None)?;
    let (outcome, around) = checkpoint::around(&tree, &label, "tests.command", |_| run_all())?;
    console::note(&around.sentence());
    gathered.warnings.extend(interruption);
    outcome
}

pub fn results_file(out: &Path, mode: Mode) -> PathBuf {
    out.join(FOLDER).join(format!("{}-results.xml", mode.key()))
}

fn start(
    gathered: &mut Gathered,
    context: &Context,
    argv: &Argv,
    launch: &Launch,
    out: &Path,
) -> Result<()> {
    let mode = launch.mode;
    let path = results_file(out, mode);
    let command = Command::new(words(argv, launch, &path.to_string_lossy()), &context.config_dir)
        .env("PLAYCAL_MODE", mode.name())
        .env("PLAYCAL_ASSEMBLIES", value_of("-assemblyNames", launch))
        .env("PLAYCAL_TEST_FILTER", value_of("-testFilter", launch))
        .env("PLAYCAL_RESULTS", &path);
    if context.dry_run {
        gathered.actions.push(format!("run `{}` for {mode}", command.shown()));
        gathered.evidence.excused.push((mode, Excuse::NotRun));
        return Ok(());
    }
    files::own_folder(&out.join(FOLDER))?;
    // Yesterday's results must not stand in for today's.
    files::remove(&path)?;
    console::note(&format!("Running the {mode} tests: {}", command.shown()));
    let started = Instant::now();
    let finished = process::run(&command, context.config.tests.timeout_minutes.duration());
    let files_before = gathered.evidence.files.len();
    if path.symlink_metadata().is_ok_and(|metadata| metadata.is_file()) {
        gathered.read(&Found { name: context.workspace.name(&path), path }, Some(mode), false);
    }
    if let Some(file) = gathered.evidence.files.get(files_before) {
        let in_tests: f64 = file.results.cases.iter().map(|case| case.seconds).sum();
        gathered.startups.push((started.elapsed().as_secs_f64() - in_tests).max(0.0));
    }
    let code = finished.as_ref().ok().and_then(|finished| finished.status.code());
    if let Err(error) = finished.and_then(|finished| finished.accept(&[0, TESTS_FAILED])) {
        let never_ran = code.is_some_and(|code| DID_NOT_COMPILE.contains(&code));
        gathered
            .fail(&error.in_file(mode), if never_ran { &[] } else { std::slice::from_ref(&mode) });
    }
    Ok(())
}

fn value_of<'a>(flag: &str, launch: &'a Launch) -> &'a str {
    let mut pairs = launch.filter.args.chunks_exact(2);
    pairs.find(|pair| pair[0] == flag).map_or("", |pair| &pair[1])
}

/// `{filter}` is the list of assemblies. In a command line for Unity itself, it is the whole
/// filter with its flags, so that an empty `-assemblyNames` is never passed.
fn words(argv: &Argv, launch: &Launch, results: &str) -> Vec<String> {
    let is_unity = argv.words().iter().any(|word| word == "-runTests");
    let mut words: Vec<String> = Vec::new();
    for word in argv.words() {
        if word == "{filter}"
            && (words.pop_if(|last| last == "-assemblyNames").is_some() || is_unity)
        {
            words.extend(launch.filter.args.iter().cloned());
        } else {
            let word = word.replace("{mode}", launch.mode.name()).replace("{results}", results);
            words.push(word.replace("{filter}", value_of("-assemblyNames", launch)));
        }
    }
    words
}
