//! From both sides' counts to a prediction for every level.

use std::collections::{BTreeSet, HashMap};

use alphanumeric_sort::compare_str;

use super::report::{LeaveOneOut, Level, Model, Report};
use crate::error::{Code, Error, Result};
use crate::input::playtest::{Count, Playtest};
use crate::input::text::listed;
use crate::stats::calibration::{self, Fit, MIN_POINTS, Point};

/// Leaving each out in turn takes time that grows with the square of this.
const MAX_CALIBRATION_LEVELS: usize = 3000;

struct Played<'a> {
    version: &'a str,
    level: &'a str,
    bot: Count,
    human: Option<Count>,
}

impl Played<'_> {
    fn x(&self) -> f64 {
        calibration::logit(self.bot.passed, self.bot.attempts).0
    }

    fn point(&self, min_attempts: u64) -> Option<Point> {
        let human = self.human.filter(|human| human.attempts >= min_attempts)?;
        let (y, variance) = calibration::logit(human.passed, human.attempts);
        Some(Point { x: self.x(), y, variance })
    }
}

/// The report before any band is judged, and the fit.
pub fn predict(human: &Playtest, bot: &Playtest, min_attempts: u64) -> Result<(Report, Fit)> {
    let played = join(human, bot);
    let calibrating = || played.iter().filter(|it| it.point(min_attempts).is_some());
    let points: Vec<Point> = played.iter().filter_map(|it| it.point(min_attempts)).collect();
    if points.len() < MIN_POINTS {
        return Err(too_few(points.len(), min_attempts, human, bot));
    } else if points.len() > MAX_CALIBRATION_LEVELS {
        let message = format!("there are more than {MAX_CALIBRATION_LEVELS} calibration levels");
        return Err(Error::new(Code::Limit, message).with_hint("Leave out the oldest builds."));
    }
    // Equal rates from unequal numbers of attempts have logits that differ, but mean nothing.
    let rates: BTreeSet<u64> = calibrating().map(|it| it.bot.rate().to_bits()).collect();
    let fit = Fit::new(&points).filter(|_| rates.len() > 1).ok_or_else(|| {
        let message =
            "the bots' pass rates are all equal on the calibration levels, so they predict nothing";
        Error::new(Code::Calibration, message)
    })?;
    let lowest = points.iter().map(|it| it.x).fold(f64::INFINITY, f64::min);
    let highest = points.iter().map(|it| it.x).fold(f64::NEG_INFINITY, f64::max);
    let level = |played: &Played| {
        let rate = fit.predict(played.x());
        Level {
            game_version: played.version.to_owned(),
            level: played.level.to_owned(),
            bot_pass_rate: played.bot.rate(),
            bot_attempts: played.bot.attempts,
            predicted: rate.estimate,
            ci: [rate.low, rate.high],
            calibration: played.point(min_attempts).is_some(),
            human_pass_rate: played.human.map(Count::rate),
            human_attempts: played.human.map(|human| human.attempts),
            extrapolated: !(lowest..=highest).contains(&played.x()),
            target: None,
            verdict: None,
        }
    };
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
        levels: played.iter().map(level).collect(),
        bad_lines: human.bad_lines + bot.bad_lines,
        warnings: human.warnings.iter().chain(&bot.warnings).map(ToString::to_string).collect(),
        ..Report::default()
    };
    let by_humans: usize = human.builds.iter().map(|build| build.levels.len()).sum();
    let unmatched = by_humans - played.iter().filter(|it| it.human.is_some()).count();
    if unmatched > 0 {
        report.warnings.push(format!(
            "no bot played {unmatched} of the panel's {by_humans} levels in the same game version, \
             so those calibrate nothing"
        ));
    }
    Ok((report, fit))
}

/// Every level that the bots played, in natural order.
fn join<'a>(human: &'a Playtest, bot: &'a Playtest) -> Vec<Played<'a>> {
    // A table may leave out the version while the other side has played only one.
    let versionless = matches!((&human.builds[..], &bot.builds[..]),
        ([a], [b]) if a.version.is_empty() || b.version.is_empty());
    let shared = |version: &'a str| if versionless { "" } else { version };
    let mut humans = HashMap::new();
    for build in &human.builds {
        let levels = build.levels.iter();
        humans.extend(levels.map(|(level, count)| ((shared(&build.version), level), *count)));
    }
    let mut played = Vec::new();
    for build in &bot.builds {
        played.extend(build.levels.iter().map(|(level, count)| Played {
            version: &build.version,
            level,
            bot: *count,
            human: humans.get(&(shared(&build.version), level)).copied(),
        }));
    }
    played.sort_by(|a, b| compare_str(a.version, b.version).then(compare_str(a.level, b.level)));
    played
}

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
