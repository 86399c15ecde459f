//! The difficulty step: finds and reads both sides' files, and has them judged.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io;
use std::path::Path;

use super::GATE;
use crate::affected::Plan;
use crate::config::Difficulty;
use crate::error::{Code, Error, Result};
use crate::files::{Found, Glob};
use crate::gates::difficulty::{self, GROUP, MIN_ATTEMPTS, Report, Settings};
use crate::input::playtest::{Build, Playtest, Reader};
use crate::input::text::listed;
use crate::job::Context;
use crate::report::{Finding, Status};

/// The report's warnings are for the caller to pass on.
pub fn run(context: &Context, plan: &Plan) -> (Option<Report>, Vec<Finding>) {
    let Some(config) = &context.config.difficulty else {
        return (None, Vec::new());
    };
    judge(context, config, plan)
        .unwrap_or_else(|error| (None, vec![Finding::error(GATE, GROUP, &error)]))
}

fn judge(
    context: &Context,
    config: &Difficulty,
    plan: &Plan,
) -> Result<(Option<Report>, Vec<Finding>)> {
    let human = context.find(&config.human)?;
    let (bot, matches) = find_bots(context, &config.bot)?;
    let absent = match matches.iter().find(|it| it.files.is_empty()) {
        Some(unmatched) => Some(("bot", listed([unmatched.glob.as_str()]))),
        None => human.is_empty().then(|| ("human", listed(config.human.iter().map(Glob::as_str)))),
    };
    if let Some((side, globs)) = absent {
        return without_files(context, plan, side, &globs).map(|findings| (None, findings));
    }
    let settings = Settings {
        targets: &config.targets,
        min_attempts: config.min_attempts.unwrap_or(MIN_ATTEMPTS),
        fail_on: config.fail_on,
        newest_only: true,
    };
    let (humans, bots) = read_sides(&human, &bot)?;
    if let Some(barren) = matches.iter().find(|it| !bots.builds.iter().any(|b| it.tell_of(b))) {
        let (glob, reasons) = (barren.glob.as_str(), bots.warnings.join("; "));
        let message = format!("the bot files {glob} hold no valid event or count; {reasons}");
        return Err(Error::new(Code::Events, message));
    }
    let (mut report, findings) = difficulty::judge(&humans, &bots, &settings)?;
    let gated = bots.builds.iter().find(|it| report.gated_version.as_ref() == Some(&it.version));
    report.warnings.extend(gated.and_then(|build| pooling(build, &humans, &matches)));
    Ok((Some(report), findings))
}

/// Pattern by pattern, or the committed runs of the panel's build would stand in for absent new ones.
fn find_bots<'a>(context: &Context, globs: &'a [Glob]) -> Result<(Vec<Found>, Vec<Matches<'a>>)> {
    let mut bot: Vec<Found> = Vec::new();
    let mut positions = HashMap::new();
    let mut matches: Vec<Matches> = Vec::new();
    for glob in globs {
        let mut files = BTreeSet::new();
        for found in context.find(std::slice::from_ref(glob))? {
            let position = *positions.entry(found.path.clone()).or_insert(bot.len());
            files.insert(position);
            bot.extend((position == bot.len()).then_some(found));
        }
        matches.push(Matches { glob, files });
    }
    Ok((bot, matches))
}

/// The files of one pattern, as positions among all the bots' files.
struct Matches<'a> {
    glob: &'a Glob,
    files: BTreeSet<usize>,
}

impl Matches<'_> {
    fn tell_of(&self, build: &Build) -> bool {
        build.files.iter().any(|file| self.files.contains(file))
    }
}

fn without_files(context: &Context, plan: &Plan, side: &str, globs: &str) -> Result<Vec<Finding>> {
    let absent = format!("no {side} file matches {globs}");
    if !plan.reaches_game {
        Ok(Vec::new())
    } else if context.is_local_dry_run() {
        let summary = format!("not run: {absent}");
        Ok(vec![
            Finding::new(GATE, Status::NotJudged, GROUP, "", summary).with_short_reason("not run"),
        ])
    } else {
        Err(Error::new(Code::SamplesMissing, absent).with_hint(format!(
            "Produce or download the files before this step, or correct `difficulty.{side}`."
        )))
    }
}

/// A warning if new runs carry the version that the panel played, and so hide among its runs.
fn pooling(gated: &Build, humans: &Playtest, matches: &[Matches]) -> Option<String> {
    let globs: Vec<&str> =
        matches.iter().filter(|it| it.tell_of(gated)).map(|it| it.glob.as_str()).collect();
    (globs.len() > 1 && humans.builds.iter().any(|it| it.version == gated.version)).then(|| {
        format!(
            "the bot runs of {} are pooled, since all have the `game_version` that the panel \
             played, and that hides a change; give each build a version of its own",
            listed(globs)
        )
    })
}

/// A path of `-` is standard input.
pub fn judge_files(
    human: &[Found],
    bot: &[Found],
    settings: &Settings,
) -> Result<(Report, Vec<Finding>)> {
    let (humans, bots) = read_sides(human, bot)?;
    difficulty::judge(&humans, &bots, settings)
}

fn read_sides(human: &[Found], bot: &[Found]) -> Result<(Playtest, Playtest)> {
    let (mut humans, bots) = (read_side(human, "human")?, read_side(bot, "bot")?);
    let bot_paths: BTreeSet<_> = bot.iter().map(|found| &found.path).collect();
    if let Some(both) = human.iter().find(|found| bot_paths.contains(&found.path)) {
        let warning = format!("{} is among both the human and the bot files", both.name);
        humans.warnings.push(warning);
    }
    Ok((humans, bots))
}

fn read_side(files: &[Found], side: &str) -> Result<Playtest> {
    let mut reader = Reader::default();
    // A table that is named twice must not count twice.
    let mut seen = BTreeSet::new();
    let real = |found: &Found| found.path.canonicalize().unwrap_or_else(|_| found.path.clone());
    for Found { path, name } in files.iter().filter(|found| seen.insert(real(found))) {
        if path == Path::new("-") {
            reader.add("standard input", io::stdin().lock())?;
        } else {
            let file = File::open(path).map_err(|cause| Error::read(name.as_ref(), cause))?;
            reader.add(name, file)?;
        }
    }
    reader.finish(side)
}
