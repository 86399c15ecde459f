//! Finds and reads Unity's logs for the results gate.

use super::{UnityLog, mode_in_name};
use crate::affected::Mode;
use crate::error::Result;
use crate::files::{Found, Glob};
use crate::gates::results::warning::Warning;
use crate::input::log::{self, Cause};
use crate::job::Context;

/// Unity's helper processes write logs that start like the editor's and end without a verdict.
const HELPER_LOGS: [&str; 4] =
    ["AssetImportWorker", "shadercompiler-", "Player.log", "Player-prev.log"];

/// The files that `tests.logs` names, or else the `.log` files beside those of `tests.results`.
pub fn find(context: &Context) -> Result<Vec<Found>> {
    let settings = &context.config.tests;
    if !settings.logs.is_empty() {
        let mut found = context.find(&settings.logs)?;
        found.retain(|file| !is_of_helper(file) && !file.name.ends_with(".xml"));
        return Ok(found);
    }
    // A glob that names a folder matches the logs in it as it is.
    let beside = settings.results.iter().filter_map(logs_beside);
    let globs: Vec<Glob> = settings.results.iter().cloned().chain(beside).collect();
    // Nobody asked for these files, so one that may not be read is no error.
    let mut found = context.find(&globs).unwrap_or_default();
    found.retain(|file| file.name.ends_with(".log") && !is_of_helper(file) && !is_in_library(file));
    Ok(found)
}

/// `artifacts/**/*.log` for `artifacts/**/*-results.xml`. `None` for a glob that names a folder.
fn logs_beside(results: &Glob) -> Option<Glob> {
    let pattern = results.as_str();
    let (folder, file) = pattern.split_at(pattern.rfind('/').map_or(0, |slash| slash + 1));
    Glob::new(&format!("{folder}*.log")).ok().filter(|_| file.contains('.'))
}

fn is_of_helper(file: &Found) -> bool {
    let name = file.name.rsplit('/').next().unwrap_or_default();
    HELPER_LOGS.iter().any(|start| name.starts_with(start))
}

fn is_in_library(file: &Found) -> bool {
    file.name.split('/').any(|folder| folder == "Library")
}

/// `None` for a file that cannot be read, and for another program's log that only happens to lie
/// beside the results.
pub fn read(
    context: &Context,
    found: &Found,
    exit_code: Option<i32>,
    warnings: &mut Vec<Warning>,
) -> Option<UnityLog> {
    let is_named = !context.config.tests.logs.is_empty();
    match log::read_file(&found.path, exit_code.map(i64::from)) {
        Ok(log) if log.is_from_unity || is_named => {
            let (name, mode) = (found.name.clone(), mode_in_name(&found.name));
            Some(UnityLog { name, mode, is_superseded: false, log })
        }
        Ok(_) => None,
        Err(error) => {
            warnings.push(Warning::LogNotRead(error.in_file(&found.name)));
            None
        }
    }
}

impl UnityLog {
    /// Whether this log shows trouble that could be why `mode` has no results.
    pub fn explains_absent(&self, mode: Mode) -> bool {
        self.is_of(mode) && self.log.diagnosis.cause != Cause::None
    }

    /// Whether this is a log of Unity's that may be from the last start of `mode`.
    pub fn is_of(&self, mode: Mode) -> bool {
        self.log.is_from_unity && !self.is_superseded && self.mode.is_none_or(|own| own == mode)
    }
}
