//! The difficulty step: finds and reads both sides' files, and has them judged.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::path::Path;

use super::Context;
use crate::affected::Plan;
use crate::config::Difficulty;
use crate::error::{Code, Error, Result};
use crate::files::{Found, Glob};
use crate::gates::difficulty::{self, GROUP, MIN_ATTEMPTS, Report, Settings};
use crate::gates::{Finding, Gate, Status};
use crate::input::playtest::{Playtest, Reader};
use crate::input::text::listed;

/// The report's warnings are for the caller to pass on.
pub fn run(context: &Context, plan: &Plan) -> (Option<Report>, Vec<Finding>) {
    let Some(config) = &context.config.difficulty else {
        return (None, Vec::new());
    };
    judge(context, config, plan)
        .unwrap_or_else(|error| (None, vec![Finding::error(Gate::Difficulty, GROUP, &error)]))
}

fn judge(
    context: &Context,
    config: &Difficulty,
    plan: &Plan,
) -> Result<(Option<Report>, Vec<Finding>)> {
    let (human, bot) = (context.find(&config.human)?, context.find(&config.bot)?);
    for (side, found, globs) in [("bot", &bot, &config.bot), ("human", &human, &config.human)] {
        if !found.is_empty() {
            continue;
        }
        let globs = listed(globs.iter().map(Glob::as_str));
        let absent = format!("no {side} file matches {globs}");
        return if !plan.reaches_game {
            Ok((None, Vec::new()))
        } else if context.is_local_dry_run() {
            let summary = format!("not run: {absent}");
            Ok((None, vec![Finding::new(Gate::Difficulty, Status::NotJudged, GROUP, "", summary)]))
        } else {
            Err(Error::new(Code::SamplesMissing, absent).with_hint(format!(
                "Produce or download the files before this step, or correct `difficulty.{side}`."
            )))
        };
    }
    let settings = Settings {
        targets: &config.targets,
        min_attempts: config.min_attempts.unwrap_or(MIN_ATTEMPTS),
        fail_on: config.fail_on,
        newest_only: true,
    };
    let (report, findings) = judge_files(&human, &bot, &settings)?;
    Ok((Some(report), findings))
}

/// A path of `-` is standard input.
pub fn judge_files(
    human: &[Found],
    bot: &[Found],
    settings: &Settings,
) -> Result<(Report, Vec<Finding>)> {
    let (mut humans, bots) = (read_side(human, "human")?, read_side(bot, "bot")?);
    let bot_paths: BTreeSet<_> = bot.iter().map(|found| &found.path).collect();
    if let Some(both) = human.iter().find(|found| bot_paths.contains(&found.path)) {
        let warning = format!("{} is among both the human and the bot files", both.name);
        humans.warnings.push(warning);
    }
    difficulty::judge(&humans, &bots, settings)
}

fn read_side(files: &[Found], side: &str) -> Result<Playtest> {
    let mut reader = Reader::default();
    // A table that is named twice must not count twice.
    let mut seen = BTreeSet::new();
    for Found { path, name } in files.iter().filter(|found| seen.insert(&found.path)) {
        if path == Path::new("-") {
            reader.add("standard input", io::stdin().lock())?;
        } else {
            let file = File::open(path).map_err(|cause| Error::read(name.as_ref(), cause))?;
            reader.add(name, file)?;
        }
    }
    reader.finish(side)
}
