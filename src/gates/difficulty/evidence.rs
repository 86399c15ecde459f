//! Finds and reads the humans' and the bots' files, and hands them to [`judge`](super::judge).
//!
//! `ci` starts at [`run`], which takes the files from the config's patterns. `calibrate` starts at
//! [`judge_files`].

use std::collections::{BTreeSet, HashMap};

use super::warning::Warning;
use super::{GATE, GROUP, MIN_ATTEMPTS, Report, Settings, builds, judge};
use crate::config::Difficulty;
use crate::error::{Code, Error, Result};
use crate::files::{self, Found, Glob};
use crate::gates::Inputs;
use crate::input::playtest::{self, Build, Players, Playtest, Reader};
use crate::input::text::listed;
use crate::job::Context;
use crate::job::freshness::Freshness;
use crate::report::Finding;

/// The report is `None` when the gate is off, or had nothing that it could judge.
pub fn run(inputs: &Inputs<'_>) -> (Option<Report>, Vec<Finding>) {
    let Some(config) = &inputs.context.config.difficulty else {
        return (None, Vec::new());
    };
    judge_configured(inputs, config)
        .unwrap_or_else(|error| (None, vec![Finding::error(GATE, GROUP, &error)]))
}

fn judge_configured(
    inputs: &Inputs<'_>,
    config: &Difficulty,
) -> Result<(Option<Report>, Vec<Finding>)> {
    let context = inputs.context;
    let human_files = context.find(&config.human)?;
    let bot_files = BotFiles::find(context, &config.bot)?;
    if let Some(pattern) = bot_files.patterns.iter().find(|it| it.files.is_empty()) {
        let unmatched = std::slice::from_ref(pattern.glob);
        return Ok((None, without_files(inputs, Players::Bots, unmatched)?));
    }
    if human_files.is_empty() {
        return Ok((None, without_files(inputs, Players::Humans, &config.human)?));
    }
    let (humans, bots) = read_both(&human_files, &bot_files.all)?;
    bot_files.refuse_patterns_without_data(&bots)?;

    let last_pattern = bot_files.patterns.last();
    let is_in_last_pattern = |build: &Build| last_pattern.is_some_and(|it| it.has_runs_of(build));
    let judged = builds::choose(&bots, &humans, is_in_last_pattern);
    let settings = Settings {
        targets: &config.targets,
        min_attempts: config.min_attempts.unwrap_or(MIN_ATTEMPTS),
        fail_on: config.fail_on,
        judged_version: judged.map(|build| build.version.as_str()),
    };
    let (mut report, findings) = judge(&humans, &bots, &settings)?;
    if let Some(judged) = judged {
        report.warn(builds::overlooked(&bots, &humans, judged));
        report.warn(bot_files.not_from_this_job(judged, inputs));
        report.warn(bot_files.pooled_with_the_panels_build(judged, &humans));
    }
    Ok((Some(report), findings))
}

/// The bots' files, and which pattern of the config found each.
///
/// One pattern usually finds committed runs of the build that the panel played, and another finds
/// this job's runs. If the second finds nothing, the first must not be judged in its place. So each
/// pattern has to have data of its own.
struct BotFiles<'a> {
    all: Vec<Found>,
    patterns: Vec<Pattern<'a>>,
}

struct Pattern<'a> {
    glob: &'a Glob,
    /// Indices into [`BotFiles::all`], as in [`Build::files`].
    files: BTreeSet<usize>,
}

impl Pattern<'_> {
    fn has_runs_of(&self, build: &Build) -> bool {
        build.files.iter().any(|file| self.files.contains(file))
    }
}

impl<'a> BotFiles<'a> {
    fn find(context: &Context, globs: &'a [Glob]) -> Result<Self> {
        let (mut all, mut patterns, mut index_by_path) = (Vec::new(), Vec::new(), HashMap::new());
        for glob in globs {
            let mut files = BTreeSet::new();
            for found in context.find(std::slice::from_ref(glob))? {
                let index = index_by_path.entry(found.path.clone()).or_insert_with(|| {
                    all.push(found);
                    all.len() - 1
                });
                files.insert(*index);
            }
            patterns.push(Pattern { glob, files });
        }
        Ok(Self { all, patterns })
    }

    fn refuse_patterns_without_data(&self, bots: &Playtest) -> Result<()> {
        let has_data = |pattern: &Pattern| bots.builds.iter().any(|it| pattern.has_runs_of(it));
        let Some(pattern) = self.patterns.iter().find(|pattern| !has_data(pattern)) else {
            return Ok(());
        };
        let reasons: Vec<String> = bots.warnings.iter().map(ToString::to_string).collect();
        let (glob, reasons) = (pattern.glob.as_str(), reasons.join("; "));
        let message = format!("the bot files {glob} hold no valid event or count; {reasons}");
        Err(Error::new(Code::Events, message))
    }

    /// In CI, runs that were committed or left over say nothing about the change that is judged.
    fn not_from_this_job(&self, judged: &Build, inputs: &Inputs<'_>) -> Option<Warning> {
        if !inputs.plan.reaches_game || !inputs.context.is_in_ci() {
            return None;
        }
        let files: Vec<Found> =
            judged.files.iter().filter_map(|&it| self.all.get(it)).cloned().collect();
        let freshness = Freshness::of(inputs.context, inputs.change, &files);
        let stale: Option<Vec<_>> = files.iter().map(|file| freshness.check(file, None)).collect();
        stale.map(Warning::NotFromThisJob)
    }

    /// Runs are added up by version. If this job's runs have the version that the panel played,
    /// they are added to the old runs of that version, which dilutes any change.
    fn pooled_with_the_panels_build(&self, judged: &Build, humans: &Playtest) -> Option<Warning> {
        let patterns = self.patterns.iter().filter(|pattern| pattern.has_runs_of(judged));
        let patterns: Vec<String> = patterns.map(|it| it.glob.as_str().to_owned()).collect();
        let panel_played_it = builds::is_played_by(humans, judged);
        (patterns.len() > 1 && panel_played_it).then_some(Warning::PooledRuns { patterns })
    }
}

/// What to report when `globs` match no file.
fn without_files(inputs: &Inputs<'_>, players: Players, globs: &[Glob]) -> Result<Vec<Finding>> {
    let Inputs { context, plan, unity_stop, .. } = *inputs;
    let absent = format!("no {players} file matches {}", listed(globs.iter().map(Glob::as_str)));
    if !plan.reaches_game {
        // The workflow had no reason to run the bots.
        Ok(Vec::new())
    } else if context.is_local_dry_run() {
        Ok(vec![Finding::not_judged(GATE, GROUP, "not run", &absent)])
    } else if let (Some(stop), Players::Bots) = (unity_stop, players) {
        Ok(vec![stop.finding(GATE, GROUP, "runs of the bots")])
    } else {
        Err(Error::new(Code::SamplesMissing, absent).with_hint(format!(
            "Produce or download the files before this step, or correct `difficulty.{players}`."
        )))
    }
}

/// A path of `-` is standard input.
pub fn judge_files(
    human_files: &[Found],
    bot_files: &[Found],
    settings: &Settings,
) -> Result<(Report, Vec<Finding>)> {
    let (humans, bots) = read_both(human_files, bot_files)?;
    judge(&humans, &bots, settings)
}

fn read_both(human_files: &[Found], bot_files: &[Found]) -> Result<(Playtest, Playtest)> {
    let mut humans = read(human_files, Players::Humans)?;
    let bots = read(bot_files, Players::Bots)?;
    let bot_paths: BTreeSet<_> = bot_files.iter().map(|found| &found.path).collect();
    if let Some(file) = human_files.iter().find(|found| bot_paths.contains(&found.path)) {
        humans.warnings.push(playtest::Warning::FileOfHumansAndBots(file.name.clone()));
    }
    Ok((humans, bots))
}

fn read(files: &[Found], players: Players) -> Result<Playtest> {
    let mut reader = Reader::default();
    // The rows of tables add up, so a table that is named twice must be read only once.
    let mut seen = BTreeSet::new();
    let real_path =
        |found: &Found| found.path.canonicalize().unwrap_or_else(|_| found.path.clone());
    for Found { path, name } in files.iter().filter(|found| seen.insert(real_path(found))) {
        let name = if files::is_stdin(path) { "standard input" } else { name };
        reader.add(name, files::open_or_stdin(path)?)?;
    }
    reader.finish(players)
}
