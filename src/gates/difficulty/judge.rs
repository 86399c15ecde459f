//! Compares each level's predicted human pass rate with its band. Start at [`judge`].

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU64;

use super::warning::Warning;
use super::{Level, Report, Verdict, builds, findings, predict};
use crate::config::{Band, FailOn};
use crate::error::Result;
use crate::input::playtest::Playtest;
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
    /// Set by `ci`, where older builds only calibrate the model. `calibrate` judges every build.
    pub newest_only: bool,
}

/// Gives one finding for each band in each judged build.
pub fn judge(
    humans: &Playtest,
    bots: &Playtest,
    settings: &Settings,
) -> Result<(Report, Vec<Finding>)> {
    let (mut report, fit) = predict::predict(humans, bots, settings.min_attempts.get())?;
    if settings.newest_only {
        let newest = builds::newest(&bots.builds);
        report.gated_version = newest.map(|build| build.version.clone());
        report.warn(newest.and_then(|build| builds::played_later(&bots.builds, build)));
        report.curve = curve(&fit);
    }
    let mut findings = judge_levels(&mut report, settings);
    report.unplayed = unplayed_levels(&report, settings);
    findings.extend(report.unplayed.iter().map(|it| findings::of_unplayed_level(it, &report)));
    report.warn(doubts_about_the_fit(&report, &fit));
    report.ok = findings.iter().all(|finding| finding.status != Status::Failed);
    Ok((report, findings))
}

/// Fills in the band and the verdict of each judged level that has a band.
fn judge_levels(report: &mut Report, settings: &Settings) -> Vec<Finding> {
    let with_version = report.spans_builds();
    let mut findings = Vec::new();
    for level in &mut report.levels {
        if report.gated_version.as_ref().is_none_or(|version| *version == level.game_version)
            && let Some(&band) = settings.targets.get(&level.level)
        {
            let verdict = verdict(level, band, settings.fail_on);
            (level.target, level.verdict) = (Some([band.low, band.high]), Some(verdict));
            findings.push(findings::of_level(level, verdict, with_version));
        }
    }
    findings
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

/// The levels that have a band, and that no bot finished in a judged build.
fn unplayed_levels(report: &Report, settings: &Settings) -> Vec<String> {
    let played: BTreeSet<&String> = report.gated_levels().map(|it| &it.level).collect();
    let mut unplayed: Vec<String> =
        settings.targets.keys().filter(|name| !played.contains(name)).cloned().collect();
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
