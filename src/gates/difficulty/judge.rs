//! Compares each level's predicted human pass rate with its target band.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU64;

use super::{Level, Report, Verdict, builds, percent, predict};

use super::GATE;
use crate::config::{Band, FailOn};
use crate::error::Result;
use crate::input::playtest::Playtest;
use crate::input::text::listed;
use crate::report::{Finding, Status};
use crate::stats::calibration::Fit;

/// The group of this gate's findings.
pub const GROUP: &str = "difficulty";
pub const MIN_ATTEMPTS: NonZeroU64 = NonZeroU64::new(5).unwrap();

pub struct Settings<'a> {
    pub targets: &'a BTreeMap<String, Band>,
    pub min_attempts: NonZeroU64,
    pub fail_on: FailOn,
    /// Older builds only calibrate the model; their levels are not judged.
    pub newest_only: bool,
}

/// One finding for each band and judged build.
pub fn judge(
    human: &Playtest,
    bot: &Playtest,
    settings: &Settings,
) -> Result<(Report, Vec<Finding>)> {
    let (mut report, fit) = predict::predict(human, bot, settings.min_attempts.get())?;
    let gated = builds::newest(&bot.builds).filter(|_| settings.newest_only);
    report.gated_version = gated.map(|build| build.version.clone());
    report.warnings.extend(gated.and_then(|build| builds::played_later(&bot.builds, build)));
    let with_version = report.spans_builds();
    let mut findings = Vec::new();
    for level in &mut report.levels {
        if gated.is_none_or(|build| build.version == level.game_version)
            && let Some(&band) = settings.targets.get(&level.level)
        {
            let verdict = verdict(level, band, settings.fail_on);
            (level.target, level.verdict) = (Some([band.low, band.high]), Some(verdict));
            findings.push(finding(level, verdict, with_version));
        }
    }
    let played: BTreeSet<&String> = report.gated_levels().map(|it| &it.level).collect();
    let unplayed = settings.targets.keys().filter(|it| !played.contains(it));
    report.unplayed = unplayed.cloned().collect();
    alphanumeric_sort::sort_str_slice(&mut report.unplayed);
    findings.extend(report.unplayed.iter().map(|level| unplayed_finding(level, &report)));
    report.warnings.extend(doubts(&report, &fit));
    if settings.newest_only {
        report.curve = curve(&fit);
    }
    report.ok = findings.iter().all(|it| it.status != Status::Failed);
    Ok((report, findings))
}

fn verdict(level: &Level, band: Band, fail_on: FailOn) -> Verdict {
    let (low, high) = (band.low / 100.0, band.high / 100.0);
    let [least, most] = match fail_on {
        FailOn::Interval => level.ci,
        FailOn::Estimate => [level.predicted; 2],
    };
    if most < low {
        Verdict::TooHard
    } else if least > high {
        Verdict::TooEasy
    } else if (low..=high).contains(&level.predicted) {
        Verdict::OnTarget
    } else {
        Verdict::Inconclusive
    }
}

fn finding(level: &Level, verdict: Verdict, with_version: bool) -> Finding {
    let prediction = format!(
        "{} of human attempts are predicted to pass (95% interval {})",
        percent(level.predicted),
        level.interval()
    );
    let band = level.band().unwrap_or_default();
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
            format!("{prediction}: outside the band of {band}, but the interval reaches into it."),
        ),
    };
    let bots = percent(level.bot_pass_rate);
    let mut detail = format!("The bots passed {bots} of {} attempts.", level.bot_attempts);
    if verdict == Verdict::Inconclusive {
        detail.push_str(" More panel attempts, on more levels, narrow the interval.");
    }
    let subject = format!("level {}", level.name(with_version));
    Finding::new(GATE, status, "", &subject, summary).with_detail(detail)
}

fn unplayed_finding(level: &str, report: &Report) -> Finding {
    let build = report.gated_version.as_ref().filter(|it| !it.is_empty());
    let build = build.map(|version| format!(" in {version}")).unwrap_or_default();
    let summary =
        format!("no bot played it: the level has a band, but no finished attempt{build}.");
    let subject = format!("level {level}");
    Finding::new(GATE, Status::NotJudged, "", &subject, summary)
        .with_short_reason("no bot played it")
        .with_detail("Have the bots play it, or correct its name among the targets.")
}

/// Reasons to trust the predictions less.
fn doubts(report: &Report, fit: &Fit) -> Vec<String> {
    let mut doubts = Vec::new();
    let slope = fit.slope();
    if slope.low <= 0.0 {
        doubts.push(format!(
            "the slope is not clearly positive ({:.2}, 95% interval {:.2} to {:.2}), so the bots \
             may say little about humans",
            slope.estimate, slope.low, slope.high
        ));
    }
    let with_version = report.spans_builds();
    let outside = report.gated_levels().filter(|level| level.extrapolated);
    let outside: Vec<String> = outside.map(|level| level.name(with_version)).collect();
    if !outside.is_empty() {
        let levels = if outside.len() == 1 { "level" } else { "levels" };
        doubts.push(format!(
            "the bots' pass rate is outside the calibrated range in {levels} {}, where the \
             prediction is an extrapolation",
            listed(&outside)
        ));
    }
    doubts
}

/// Evenly spaced in logits, and so denser towards 0% and 100%, where the curve bends.
fn curve(fit: &Fit) -> Vec<[f64; 4]> {
    let point = |step: i32| {
        let x = f64::from(step) / 5.0;
        let (bot, rate) = (crate::stats::calibration::expit(x), fit.predict(x));
        [bot, rate.estimate, rate.low, rate.high].map(|it| (it * 1e4).round() / 1e4)
    };
    (-25..=25).map(point).collect()
}
