//! The sentences that go with a metric's verdict: what changed, why that is the verdict, and what
//! to do next.

use super::advice::Advice;
use super::change::MetricChange;
use super::reason::Reason;
use crate::gates::perf::report::MetricReport;
use crate::gates::perf::wording::{list, number, percent};
use crate::words::{count, short_commit, with_full_stop};

pub fn without_baseline(report: &MetricReport) -> String {
    format!("{}, and there is no baseline to compare it with.", report.stands_at())
}

/// `exceeded` is the `up_to` of an `accept` entry that did not reach far enough.
pub fn sentences(
    report: &MetricReport,
    reason: &Reason,
    change: &MetricChange,
    exceeded: Option<f64>,
    advice: Option<Advice>,
) -> String {
    let (base, new) =
        (report.amount(report.levels.base.unwrap_or(0.0)), report.amount(report.levels.new));
    let mut text = format!("{} went from {base} to {new}", report.subject());
    if let (Some(size), Some([low, high])) = (report.change, report.ci95)
        && !report.statistic.is_rate()
    {
        text +=
            &format!(" ({}, 95% interval {} to {})", percent(size), percent(low), percent(high));
    }
    if let Some(accepted) = &report.accepted {
        let up_to = report.amount(accepted.up_to);
        return format!(
            "{text}, which is accepted up to {up_to}: {}",
            with_full_stop(&accepted.reason)
        );
    }
    text += &ending(report, reason, change);
    if let Some(up_to) = exceeded {
        text += &format!(" The `accept` entry allows only {}.", report.amount(up_to));
    }
    advice.into_iter().fold(text, |text, advice| format!("{text} {advice}"))
}

/// What follows "p95 went from 10 ms to 12 ms".
fn ending(report: &MetricReport, reason: &Reason, change: &MetricChange) -> String {
    let MetricChange { rule, family, difference, .. } = change;
    let tolerance = format!("the {}% tolerance", number(rule.tolerance * 100.0));
    let at = |commit: &Option<String>| {
        commit
            .as_deref()
            .map_or_else(String::new, |it| format!(", at commit {},", short_commit(it)))
    };
    match reason {
        Reason::PastTolerance if report.change.is_none() => ", and any clear rise from zero counts as slower.".to_owned(),
        Reason::PastTolerance => format!(", past {tolerance} by more than the noise."),
        Reason::Faster => format!(", better by more than {tolerance}."),
        Reason::WithinTolerance => format!(", no worse than {tolerance} allows."),
        Reason::WithinFloor => format!(", within the floor of {}.", report.amount(rule.floor)),
        Reason::NoClearRise => ", which is no clear rise.".to_owned(),
        Reason::TooFewSamples if difference.comparison().is_none() => {
            format!(", but {} is too few to tell a real change from noise.", count(report.runs[0], "pair"))
        }
        Reason::TooFewSamples => format!(
            ", but {} on one side is too few to tell a real change from noise.",
            count(report.n[0].min(report.n[1]), "sample")
        ),
        Reason::NoiseTooLarge => format!(". The runs vary too much to tell whether that is within {tolerance}."),
        Reason::AssumedNoise => format!(
            ". That is past {tolerance}, but there is only one run of each build, and two runs of the same build are assumed to differ by about {}%.",
            number(rule.noise * 100.0)
        ),
        Reason::ManyMetrics => {
            let judged = match family.checks {
                1 => count(family.metrics, "metric"),
                checks => format!("the metrics of {checks} scenarios"),
            };
            format!(". That is past {tolerance}, but only narrowly: with {judged} in the report, noise alone could push one of them this far.")
        }
        Reason::AsSlowAsBaselineRuns => format!(
            ". That is past {tolerance}, but the baseline also has runs this slow, so this job may just have had a slow machine."
        ),
        Reason::OtherProcessor(name) => format!(
            ". That is past {tolerance}, but no baseline run was made on this processor ({name}), which may just be slower."
        ),
        Reason::CrossedGap => ". The samples come in steps, as frame times do under vsync, so a few more slow ones make the percentile jump. There are not clearly more of them than in the baseline.".to_owned(),
        Reason::AlreadyOnBase(commit) => format!(
            ". That is past {tolerance}, but the default branch's latest run{} was already like this, so this change is probably not the cause.",
            at(commit)
        ),
        Reason::UndoesGain(commit) => format!(
            ". That is within {tolerance}, but the default branch's latest runs{} were far better. This change may undo that gain.",
            at(commit)
        ),
        Reason::Borderline => ". The baseline has as many frames that are only slightly shorter, so this may be noise. Set `hitch_ms` further from those frames.".to_owned(),
        Reason::NearAccepted(up_to) => format!(
            ". That is past the accepted {}, but by less than the noise. Raise `up_to` a little.",
            report.amount(*up_to)
        ),
        Reason::Implausible => ". That cannot be trusted, because a new capture looks broken: see the warning.".to_owned(),
        Reason::SlowOutlier { runs, figure } => format!(
            ". That leaves out {}, which measured {}, far worse than the other runs. Find out why, and measure again.",
            list(runs),
            report.amount(*figure)
        ),
        Reason::MaybeRenamed(old) => format!(
            ". That is past {tolerance}, but the baseline is that of `{old}`, which is only guessed to be the same thing under its old name."
        ),
    }
}
