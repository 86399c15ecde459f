//! Compares each level's predicted human pass rate with its band. Start at [`judge`].

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU64;

use super::warning::Warning;
use super::{Level, Report, Verdict, findings, predict};
use crate::config::{Band, FailOn};
use crate::error::Result;
use crate::input::playtest::{Build, Players, Playtest, level_name};
use crate::report::{Finding, Status};
use crate::stats::calibration::{Fit, expit};

/// The group of a finding that is about the whole gate, and not about one level.
pub const GROUP: &str = "difficulty";
/// The default of `min_attempts`.
pub const MIN_ATTEMPTS: NonZeroU64 = NonZeroU64::new(5).unwrap();

pub struct Settings<'a> {
    /// The band of each level, by the level's name.
    pub targets: &'a BTreeMap<String, Band>,
    /// The human attempts that a level needs to take part in the fit.
    pub min_attempts: NonZeroU64,
    pub fail_on: FailOn,
    /// The one build that `ci` judges. With `None`, as in `calibrate`, every build is judged.
    pub judged_version: Option<&'a str>,
}

/// Gives one finding for each band in each judged build.
pub fn judge(
    humans: &Playtest,
    bots: &Playtest,
    settings: &Settings,
) -> Result<(Report, Vec<Finding>)> {
    let (mut report, fit) = predict::predict(humans, bots, settings.min_attempts.get())?;
    if let Some(version) = settings.judged_version {
        report.gated_version = Some(version.to_owned());
        report.curve = curve(&fit);
    }
    let bands =
        settings.targets.iter().map(|(level, band)| (level_name(level).into_owned(), *band));
    let bands: BTreeMap<String, Band> = bands.collect();
    let mut findings = judge_levels(&mut report, &bands, settings.fail_on);
    report.unplayed = unplayed_levels(&report, &bands);
    findings.extend(report.unplayed.iter().map(|it| findings::of_unplayed_level(it, &report)));
    report.warn(unfinished_attempts(Players::Humans, humans.builds.iter()));
    report.warn(unfinished_attempts(Players::Bots, builds_in_use(bots, &report)));
    report.warn(doubts_about_the_fit(&report, &fit));
    report.ok = findings.iter().all(|finding| finding.status != Status::Failed);
    Ok((report, findings))
}

/// Fills in the band and the verdict of each judged level that has a band.
fn judge_levels(
    report: &mut Report,
    bands: &BTreeMap<String, Band>,
    fail_on: FailOn,
) -> Vec<Finding> {
    let with_version = report.spans_builds();
    let mut findings = Vec::new();
    for level in &mut report.levels {
        if report.gated_version.as_ref().is_none_or(|version| *version == level.game_version)
            && let Some(&band) = bands.get(&level.level)
        {
            let verdict = verdict(level, band, fail_on);
            (level.target, level.verdict) = (Some([band.low, band.high]), Some(verdict));
            findings.push(findings::of_level(level, verdict, &report.model, with_version));
        }
    }
    findings
}

/// `fail_on` decides how much it takes to fail. To be on target always takes the whole interval.
fn verdict(level: &Level, band: Band, fail_on: FailOn) -> Verdict {
    let wanted = band.low / 100.0..=band.high / 100.0;
    let interval = level.interval_ends();
    let [lowest, highest] = match fail_on {
        FailOn::Interval => interval,
        FailOn::Estimate => [level.predicted; 2],
    };
    if highest < *wanted.start() {
        Verdict::TooHard
    } else if lowest > *wanted.end() {
        Verdict::TooEasy
    } else if interval.iter().all(|end| wanted.contains(end)) {
        Verdict::OnTarget
    } else {
        Verdict::Inconclusive
    }
}

/// The bots' builds that are judged, or that calibrate the model.
fn builds_in_use<'a>(
    bots: &'a Playtest,
    report: &Report,
) -> impl Iterator<Item = &'a Build> + use<'a> {
    let calibrating = report.levels.iter().filter(|level| level.calibration);
    let calibrating: BTreeSet<String> = calibrating.map(|it| it.game_version.clone()).collect();
    let judged = report.gated_version.clone();
    bots.builds.iter().filter(move |build| {
        judged.as_ref().is_none_or(|it| *it == build.version)
            || calibrating.contains(&build.version)
    })
}

fn unfinished_attempts<'a>(
    players: Players,
    builds: impl Iterator<Item = &'a Build>,
) -> Option<Warning> {
    let (mut by_level, mut finished) = (BTreeMap::<&str, u64>::new(), 0_u64);
    for build in builds {
        finished = build.levels.iter().fold(finished, |sum, it| sum.saturating_add(it.1.attempts));
        for (level, attempts) in &build.unfinished {
            *by_level.entry(level).or_default() += attempts;
        }
    }
    let mut levels: Vec<(String, u64)> =
        by_level.into_iter().map(|(it, n)| (it.to_owned(), n)).collect();
    levels.sort_by_key(|(_, attempts)| Reverse(*attempts));
    (!levels.is_empty()).then_some(Warning::UnfinishedAttempts { players, finished, levels })
}

/// The levels that have a band, and that no bot finished in a judged build.
fn unplayed_levels(report: &Report, bands: &BTreeMap<String, Band>) -> Vec<String> {
    let played: BTreeSet<&String> = report.gated_levels().map(|it| &it.level).collect();
    let mut unplayed: Vec<String> =
        bands.keys().filter(|name| !played.contains(name)).cloned().collect();
    alphanumeric_sort::sort_str_slice(&mut unplayed);
    unplayed
}

fn doubts_about_the_fit(report: &Report, fit: &Fit) -> Vec<Warning> {
    let mut warnings = Vec::new();
    if fit.slope().low <= 0.0 {
        warnings.push(Warning::SlopeNotPositive(fit.slope()));
    }
    let with_version = report.spans_builds();
    let extrapolated = report.gated_levels().filter(|level| level.extrapolated);
    let levels: Vec<String> = extrapolated.map(|level| level.name(with_version)).collect();
    if !levels.is_empty() {
        warnings.push(Warning::Extrapolated { levels });
    }
    warnings
}

/// The points from which `report.html` draws the fit. They are evenly spaced in logits, which puts
/// more of them near 0% and 100%, where the curve bends.
fn curve(fit: &Fit) -> Vec<[f64; 4]> {
    let point = |step: i32| {
        let x = f64::from(step) / 5.0;
        let (bot, rate) = (expit(x), fit.predict(x));
        [bot, rate.estimate, rate.low, rate.high].map(|it| (it * 1e4).round() / 1e4)
    };
    (-25..=25).map(point).collect()
}
