//! Words the verdict on one level as a finding, with what to do about it.

use super::report::Model;
use super::{GATE, Level, Report, Verdict, percent};
use crate::report::{Finding, Status};
use crate::stats::calibration::expit;
use crate::words::count;

/// With more attempts than this, the bots' sampling error is seldom what makes an interval wide.
const ENOUGH_BOT_ATTEMPTS: u64 = 100;

/// `with_version` puts the build beside the level's name.
pub fn of_level(level: &Level, verdict: Verdict, model: &Model, with_version: bool) -> Finding {
    let (predicted, interval) = (percent(level.predicted), level.interval_text());
    let band = level.band().unwrap_or_default();
    let prediction =
        format!("{predicted} of human attempts are predicted to pass (95% interval {interval})");
    let (status, summary) = match verdict {
        Verdict::TooHard => {
            (Status::Failed, format!("too hard: {prediction}, below the band of {band}."))
        }
        Verdict::TooEasy => {
            (Status::Failed, format!("too easy: {prediction}, above the band of {band}."))
        }
        Verdict::OnTarget => (Status::Passed, format!("{prediction}, inside the band of {band}.")),
        Verdict::Inconclusive => (
            Status::Inconclusive,
            format!(
                "may be {}: {prediction}, and that interval lies partly outside the band of {band}.",
                possible_faults(level)
            ),
        ),
    };
    let mut detail = bots_result(level);
    match verdict {
        Verdict::TooHard | Verdict::TooEasy => {
            detail.push_str(" If that is intended, change the level's band in the targets.");
        }
        Verdict::Inconclusive => detail.push_str(how_to_settle(level, model)),
        Verdict::OnTarget => {}
    }
    let subject = format!("level {}", level.name(with_version));
    Finding::new(GATE, status, "", &subject, summary).with_detail(detail)
}

fn bots_result(level: &Level) -> String {
    let (rate, attempts) = (percent(level.bot_pass_rate), level.bot_attempts);
    let passed = format!("The bots passed {rate} of {attempts} attempts.");
    match level.bot_unfinished {
        0 => passed,
        more => format!("{passed} {} never ended.", count(more as usize, "more attempt")),
    }
}

/// The sides on which the interval leaves the band.
fn possible_faults(level: &Level) -> &'static str {
    let [low, high] = level.interval_ends().map(|rate| rate * 100.0);
    let [band_low, band_high] = level.target.unwrap_or_default();
    match (low < band_low, high > band_high) {
        (true, true) => "too hard or too easy",
        (true, false) => "too hard",
        (false, _) => "too easy",
    }
}

/// The step that would narrow the interval most.
fn how_to_settle(level: &Level, model: &Model) -> &'static str {
    // More than one attempt in ten is a bot that gets stuck, and not a log that was cut off.
    if level.bot_unfinished > level.bot_attempts / 10 {
        " Find out why the bots do not finish, or have them log `level_fail` when they give up."
    } else if is_band_too_narrow(level, model) {
        " Bots predict people too loosely for a band this narrow, however much data there is. \
         Widen the band, or improve the bots."
    } else if level.bot_attempts < ENOUGH_BOT_ATTEMPTS {
        " More bot attempts at this level would narrow the interval."
    } else {
        " More attempts by the panel, on more levels, would narrow the interval."
    }
}

/// With endless data the interval would still span 1.96 tau on each side of the prediction.
fn is_band_too_narrow(level: &Level, model: &Model) -> bool {
    let logit = (level.predicted / (1.0 - level.predicted)).ln();
    let least_width = expit(logit + 1.96 * model.tau) - expit(logit - 1.96 * model.tau);
    level.target.is_some_and(|[low, high]| least_width * 100.0 > high - low)
}

/// For a level that has a band, and no finished attempt by a bot.
pub fn of_unplayed_level(level: &str, report: &Report) -> Finding {
    let build = report.gated_version.as_ref().filter(|version| !version.is_empty());
    let build = build.map(|version| format!(" in build {version}")).unwrap_or_default();
    let summary = format!("no bot played it to the end{build}, so its band was not checked.");
    Finding::new(GATE, Status::NotJudged, "", &format!("level {level}"), summary)
        .with_short_reason("no bot played it")
        .with_detail("Have the bots play it, or correct its name among the targets.")
}
