//! Words the verdict on one level as a finding.

use super::{GATE, Level, Report, Verdict, percent};
use crate::report::{Finding, Status};

/// `with_version` puts the build beside the level's name.
pub fn of_level(level: &Level, verdict: Verdict, with_version: bool) -> Finding {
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

/// For a level that has a band, and no finished attempt by a bot.
pub fn of_unplayed_level(level: &str, report: &Report) -> Finding {
    let build = report.gated_version.as_ref().filter(|it| !it.is_empty());
    let build = build.map(|version| format!(" in {version}")).unwrap_or_default();
    let summary =
        format!("no bot played it: the level has a band, but no finished attempt{build}.");
    let subject = format!("level {level}");
    Finding::new(GATE, Status::NotJudged, "", &subject, summary)
        .with_short_reason("no bot played it")
        .with_detail("Have the bots play it, or correct its name among the targets.")
}
