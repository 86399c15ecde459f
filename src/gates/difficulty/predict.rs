//! Fits the model to the levels that both humans and bots played, and predicts the human pass rate
//! of every level that the bots played. Start at [`predict`].

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;

use alphanumeric_sort::compare_str;

use super::report::{LeaveOneOut, Level, Model, Report};
use super::warning::Warning;
use crate::error::{Code, Error, Result};
use crate::input::playtest::{Count, Playtest};
use crate::input::text::listed;
use crate::stats::calibration::{self, Fit, MIN_POINTS, Point};
use crate::stats::extent;

/// The leave-one-out check takes time that grows with the square of this.
const MAX_CALIBRATION_LEVELS: usize = 3000;

/// A level of one build that the bots played.
struct PlayedLevel<'a> {
    version: &'a str,
    level: &'a str,
    bot: Count,
    bot_unfinished: u64,
    human: Option<Count>,
}

impl PlayedLevel<'_> {
    fn bot_logit(&self) -> f64 {
        calibration::logit(self.bot.passed, self.bot.attempts).0
    }

    /// `None` unless the panel played the level often enough for it to take part in the fit.
    fn calibration_point(&self, min_attempts: u64) -> Option<Point> {
        let human = self.human.filter(|human| human.attempts >= min_attempts)?;
        let (y, variance) = calibration::logit(human.passed, human.attempts);
        Some(Point { x: self.bot_logit(), y, variance })
    }

    /// An attempt that never ends may be a log that was cut off, which says nothing about the level.
    /// It may also be a bot that got stuck, which is a failure. The interval covers both readings.
    fn interval(&self, fit: &Fit) -> [f64; 2] {
        let Count { attempts, passed } = self.bot;
        let left_out = fit.predict_from_counts(passed, attempts);
        let as_failures =
            fit.predict_from_counts(passed, attempts.saturating_add(self.bot_unfinished));
        [left_out.low.min(as_failures.low), left_out.high.max(as_failures.high)]
    }

    /// `fitted_range` holds the bot logits of the calibration levels.
    fn predicted(&self, fit: &Fit, fitted_range: &RangeInclusive<f64>, min_attempts: u64) -> Level {
        let rate = fit.predict(self.bot_logit());
        Level {
            game_version: self.version.to_owned(),
            level: self.level.to_owned(),
            bot_pass_rate: self.bot.rate(),
            bot_attempts: self.bot.attempts,
            bot_unfinished: self.bot_unfinished,
            predicted: rate.estimate,
            ci: [rate.low, rate.high],
            interval: Some(self.interval(fit)),
            calibration: self.calibration_point(min_attempts).is_some(),
            human_pass_rate: self.human.map(Count::rate),
            human_attempts: self.human.map(|human| human.attempts),
            extrapolated: !fitted_range.contains(&self.bot_logit()),
            target: None,
            verdict: None,
        }
    }
}

/// Returns the report, still without bands and verdicts, and the fit.
pub fn predict(humans: &Playtest, bots: &Playtest, min_attempts: u64) -> Result<(Report, Fit)> {
    let played = join(humans, bots);
    let (bot_counts, points): (Vec<Count>, Vec<Point>) =
        played.iter().filter_map(|it| Some((it.bot, it.calibration_point(min_attempts)?))).unzip();
    if points.len() < MIN_POINTS {
        return Err(too_few(points.len(), min_attempts, humans, bots));
    }
    let fit = fit(&points, &bot_counts)?;
    let (lowest, highest) = extent(points.iter().map(|it| it.x));
    let levels = played.iter().map(|it| it.predicted(&fit, &(lowest..=highest), min_attempts));
    let mut report = Report {
        model: Model {
            a: fit.intercept(),
            b: fit.slope().estimate,
            tau: fit.tau(),
            calibration_levels: points.len(),
        },
        leave_one_out: calibration::leave_one_out(&points).map(|held| LeaveOneOut {
            levels: held.levels,
            inside_interval: held.inside,
            median_abs_error: held.median_error,
        }),
        levels: levels.collect(),
        bad_lines: humans.bad_lines + bots.bad_lines,
        ..Report::default()
    };
    report.warn(humans.warnings.iter().chain(&bots.warnings));
    report.warn(panel_levels_without_bots(humans, &played));
    Ok((report, fit))
}

/// `bot_counts` are those of the levels that `points` stand for.
fn fit(points: &[Point], bot_counts: &[Count]) -> Result<Fit> {
    if points.len() > MAX_CALIBRATION_LEVELS {
        let message = format!("there are more than {MAX_CALIBRATION_LEVELS} calibration levels");
        return Err(Error::new(Code::Limit, message).with_hint("Leave out the oldest builds."));
    }
    // 10 of 10 and 20 of 20 have different logits, because half a failure is added to each. A line
    // through such points would mean nothing, so it is the rates that have to differ.
    let rates_differ = bot_counts.iter().any(|count| count.rate() != bot_counts[0].rate());
    Fit::new(points).filter(|_| rates_differ).ok_or_else(|| {
        let message =
            "the bots' pass rates are all equal on the calibration levels, so they predict nothing";
        Error::new(Code::Calibration, message)
    })
}

fn panel_levels_without_bots(humans: &Playtest, played: &[PlayedLevel]) -> Option<Warning> {
    let total: usize = humans.builds.iter().map(|build| build.levels.len()).sum();
    let count = total - played.iter().filter(|level| level.human.is_some()).count();
    (count > 0).then_some(Warning::PanelLevelsWithoutBots { count, total })
}

/// Every level that the bots played, with the humans' count for the same level of the same build.
/// The order is natural: level 9 comes before level 10.
fn join<'a>(human: &'a Playtest, bot: &'a Playtest) -> Vec<PlayedLevel<'a>> {
    // A table may leave out the version, if the humans and the bots have each played one build.
    let versionless = matches!((&human.builds[..], &bot.builds[..]),
        ([a], [b]) if a.version.is_empty() || b.version.is_empty());
    let version_key = |version: &'a str| if versionless { "" } else { version };
    let mut humans = HashMap::new();
    for build in &human.builds {
        let levels = build.levels.iter();
        humans.extend(levels.map(|(level, count)| ((version_key(&build.version), level), *count)));
    }
    let mut played = Vec::new();
    for build in &bot.builds {
        played.extend(build.levels.iter().map(|(level, count)| PlayedLevel {
            version: &build.version,
            level,
            bot: *count,
            bot_unfinished: build.unfinished.get(level).copied().unwrap_or(0),
            human: humans.get(&(version_key(&build.version), level)).copied(),
        }));
    }
    played.sort_by(|a, b| compare_str(a.version, b.version).then(compare_str(a.level, b.level)));
    played
}

/// The usual cause is that the humans and the bots played different builds, so the hint lists them.
fn too_few(found: usize, min_attempts: u64, human: &Playtest, bot: &Playtest) -> Error {
    let message = format!(
        "the model needs at least {MIN_POINTS} levels with bot attempts and {min_attempts} or more \
         human attempts in the same game version, and there are {found}"
    );
    let error = Error::new(Code::Calibration, message);
    let bots: BTreeSet<&str> = bot.builds.iter().map(|it| it.version.as_str()).collect();
    if human.builds.iter().any(|it| bots.contains(it.version.as_str())) {
        return error;
    }
    let versions = |side: &Playtest| {
        let names = side.builds.iter().map(|it| it.version.as_str());
        listed(names.map(|name| if name.is_empty() { "no named version" } else { name }))
    };
    error.with_hint(format!(
        "The humans played {} and the bots played {}. Add the bots' runs of the build that the \
         panel played, and give tables a `game_version` column.",
        versions(human),
        versions(bot)
    ))
}
