//! The reading and writing of the results gate.
//!
//! Start at [`gather`]. It starts `tests.command` if there is one, and reads the result files and
//! Unity's logs. Whatever goes wrong on the way becomes part of the [`Evidence`].

mod command;
mod flips;
pub mod history_file;
mod logs;
mod result_files;
mod start;

pub use flips::mark_unexplained_flips;
pub use result_files::is_our_junit;

use super::merge::ResultFile;
use super::warning::{Note, Warning};
use crate::affected::Mode;
use crate::error::{Error, Result};
use crate::files::Found;
use crate::gates::Inputs;
use crate::git::objects::Network;
use crate::git::versions;
use crate::input::log::Log;
use crate::job::change::Scope;
use crate::job::freshness::{self, Freshness, StaleFile, StaleWarning, Staleness};

/// Variables in which a job holds Unity's licence. A log may print their values.
const LICENCE_VARIABLES: [&str; 3] = ["UNITY_SERIAL", "UNITY_PASSWORD", "UNITY_EMAIL"];

#[derive(Default)]
pub struct Evidence {
    /// The result files that count. A retry's come after those of the start that it repeats.
    pub files: Vec<ResultFile>,
    /// Result files that do not count, because they are not from this run.
    pub stale_files: Vec<StaleFile>,
    pub unreadable: Vec<Unreadable>,
    pub logs: Vec<UnityLog>,
    /// The modes for which `tests.command` did not end normally, even after its retries.
    pub failed_commands: Vec<FailedCommand>,
    /// The modes for which `tests.command` exited with Unity's code for failed tests, although no
    /// result says so.
    pub unexplained_exits: Vec<Mode>,
    /// Modes that a dry run did not start, or has no results for.
    pub not_run: Vec<Mode>,
    /// The files of the change, from the repository's root. Only read when there are compile errors.
    pub changed_files: Vec<String>,
    /// For each mode that the command ran, the seconds that Unity spent outside tests.
    pub startup_seconds: Vec<f64>,
    pub warnings: Vec<Warning>,
    pub notes: Vec<Note>,
    pub skipped_actions: Vec<String>,
}

/// Results that could not be read or searched for.
pub struct Unreadable {
    pub error: Error,
    /// `None` if they may be of either mode.
    pub mode: Option<Mode>,
}

#[derive(Clone)]
pub struct UnityLog {
    pub name: String,
    /// `None` if it may be of either mode.
    pub mode: Option<Mode>,
    /// Whether a later start of the command has made up for the one that wrote this log.
    pub is_superseded: bool,
    pub log: Log,
}

pub struct FailedCommand {
    pub mode: Mode,
    /// What the command did, such as "exited with code 3". Its cause quotes the end of the output.
    pub error: Error,
    /// `None` if it did not start, or ran out of time.
    pub exit_code: Option<i32>,
    /// The log that says most about this start. It is the command's output if there is no other.
    pub log: Option<Log>,
}

pub fn gather(inputs: &Inputs<'_>) -> Evidence {
    for secret in LICENCE_VARIABLES.iter().filter_map(|name| std::env::var(name).ok()) {
        crate::console::hide_secret(secret.trim());
    }
    let mut evidence = Evidence::default();
    let gathered = match &inputs.context.config.tests.command {
        Some(argv) if !inputs.context.dry_run => command::run(inputs, argv, &mut evidence),
        Some(argv) => {
            command::describe(inputs, argv, &mut evidence);
            read_existing_files(inputs, &mut evidence)
        }
        None => read_existing_files(inputs, &mut evidence),
    };
    evidence.unreadable.extend(gathered.err().map(|error| Unreadable { error, mode: None }));
    if !evidence.stale_files.is_empty() {
        let files = evidence.stale_files.clone();
        evidence.warnings.push(Warning::Stale(StaleWarning { files, are_counted: false }));
    }
    if evidence.logs.iter().any(|it| !it.log.diagnosis.errors.is_empty()) {
        evidence.changed_files = changed_files(inputs);
    }
    evidence
}

/// Reads the results and logs that another step of the job has made.
fn read_existing_files(inputs: &Inputs<'_>, evidence: &mut Evidence) -> Result<()> {
    let Inputs { context, change, .. } = *inputs;
    let (result_files, log_files) = (result_files::find(inputs)?, logs::find(context)?);
    let freshness = Freshness::of(context, change, &[&result_files[..], &log_files].concat());
    let refuses_stale = context.is_in_ci();
    let mut counted_stale = Vec::new();
    for found in &result_files {
        let read = result_files::read(found, None, &mut evidence.warnings);
        let made_at = read.as_ref().ok().and_then(|file| file.as_ref()?.results.ended_at);
        let Some(read) = read.transpose() else { continue };
        match freshness.check(found, made_at) {
            Some(stale) if refuses_stale => {
                evidence.stale_files.push(stale);
                continue;
            }
            stale => counted_stale.extend(stale),
        }
        match read {
            Ok(file) => evidence.files.push(file),
            Err(unreadable) => evidence.unreadable.push(unreadable),
        }
        if context.is_local_dry_run() {
            evidence.notes.extend(age_note(found));
        }
    }
    for found in &log_files {
        let stale = freshness.check(found, None);
        if stale.is_some() && refuses_stale {
            continue;
        }
        if let Some(log) = logs::read(context, found, None, &mut evidence.warnings) {
            evidence.logs.push(log);
            counted_stale.extend(stale);
        }
    }
    if !counted_stale.is_empty() {
        evidence
            .warnings
            .push(Warning::Stale(StaleWarning { files: counted_stale, are_counted: true }));
    }
    if context.is_local_dry_run() {
        let has_file = |mode| evidence.files.iter().any(|file| file.may_cover(mode));
        let has_log = |mode| evidence.logs.iter().any(|log| log.explains_absent(mode));
        let absent: Vec<Mode> =
            Mode::BOTH.into_iter().filter(|&mode| !has_file(mode) && !has_log(mode)).collect();
        evidence.not_run.extend(absent);
    }
    Ok(())
}

fn age_note(found: &Found) -> Option<Note> {
    let age = freshness::modified(&found.path)?.elapsed().ok()?;
    Some(Note::FileAge { file: found.name.clone(), age })
}

fn left_over(found: &Found) -> StaleFile {
    StaleFile { name: found.name.clone(), why: Staleness::LeftOver }
}

/// Only the order of the compile errors depends on this, so what git cannot tell is left out.
fn changed_files(inputs: &Inputs<'_>) -> Vec<String> {
    let Inputs { context, change, plan, .. } = *inputs;
    // Each of the plan's reasons starts at a changed file, which may be one that git does not track.
    let mut files: Vec<String> =
        plan.reasons.iter().filter_map(|it| it.chain.first().cloned()).collect();
    if let Scope::Paths(paths) = &change.scope {
        files.extend(paths.iter().cloned());
    }
    let Some(git) = &context.git else { return files };
    if let (Some(base), Some(head)) = (&change.base, &change.head) {
        files.extend(
            versions::changed(git, Network::Forbidden, [base, head], &[]).unwrap_or_default(),
        );
    }
    if change.working_tree {
        files.extend(versions::edited(git, Network::Forbidden, &[]).unwrap_or_default());
    }
    files
}

/// The mode in a file's path, if it names exactly one. game-ci names its files after the mode.
fn mode_in_name(name: &str) -> Option<Mode> {
    let name = name.to_lowercase();
    let mut named = Mode::BOTH.into_iter().filter(|mode| name.contains(mode.key()));
    named.next().filter(|_| named.next().is_none())
}
