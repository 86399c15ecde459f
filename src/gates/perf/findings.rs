//! What a check's report means for the run: one finding for each metric, passed ones too.

use super::GATE;
use super::report::{BudgetVerdict, CheckReport, MetricReport, Verdict};
use super::settings::Settings;
use crate::config::Severity;
use crate::error::Code;
use crate::report::{Finding, Status};

pub fn findings(report: &CheckReport, settings: &Settings) -> Vec<Finding> {
    let finding = |status, subject: &str, summary: String| Finding {
        blocking: status == Status::Inconclusive && settings.inconclusive == Severity::Fail,
        ..Finding::new(GATE, status, &report.name, subject, summary)
    };
    let mut findings = Vec::new();
    let in_part = report.partly_judged.iter().filter(|_| report.not_judged.is_none());
    for why in report.not_judged.iter().chain(in_part) {
        let unjudged =
            finding(Status::NotJudged, "", why.clone()).with_short_reason(first_clause(why));
        let hint = format!(
            "A CI run on the default branch records a baseline, and so does `playcal-ci baseline save {} FILE... --append`.",
            report.name
        );
        findings.push(match settings.missing_baseline {
            None => unjudged,
            Some(Severity::Warn) => unjudged.with_detail(hint),
            Some(Severity::Fail) => Finding {
                status: Status::Error,
                code: Some(Code::BaselineMissing),
                ..unjudged.with_detail(hint)
            },
        });
    }
    for (name, metric) in &report.metrics {
        let (status, summary) = outcome(metric);
        let step = metric.step_sentence().map(|step| format!("It {step}."));
        findings.push(finding(status, name, summary).with_detail(step.unwrap_or_default()));
        let drift = metric.drift_sentence().map(|drift| format!("It {drift}."));
        findings
            .extend(drift.map(|drift| finding(Status::Notice, &format!("{name} (drift)"), drift)));
    }
    for name in &report.missing {
        findings.push(if settings.asks_for(name) {
            let absent = finding(
                Status::Error,
                name,
                "This metric was asked for, and the new runs lack it.".to_owned(),
            );
            let hint = "Correct its name, or find out why it was not recorded.";
            Finding { code: Some(Code::SamplesMissing), ..absent.with_detail(hint) }
        } else {
            finding(
                Status::NotJudged,
                name,
                "vanished: the baseline has this metric, and the new runs do not".to_owned(),
            )
            .with_short_reason("vanished")
        });
    }
    findings
}

fn first_clause(sentence: &str) -> &str {
    let ends = [": ", "; ", ". ", ", "].into_iter().filter_map(|mark| sentence.find(mark));
    sentence[..ends.min().unwrap_or(sentence.len())].trim_end_matches('.')
}

/// The worse of the comparison and the budget, with its sentence first.
fn outcome(metric: &MetricReport) -> (Status, String) {
    let compared = metric.levels.base.map(|_| match metric.verdict {
        _ if metric.accepted.is_some() => Status::Notice,
        Verdict::Slower => Status::Failed,
        Verdict::Inconclusive => Status::Inconclusive,
        Verdict::Faster | Verdict::Same => Status::Passed,
    });
    let budget = metric.budget.map(|budget| match budget.verdict {
        BudgetVerdict::Over => Status::Failed,
        BudgetVerdict::Inconclusive => Status::Inconclusive,
        BudgetVerdict::Within => Status::Passed,
    });
    let mut parts: Vec<(Status, String)> = compared
        .map(|status| (status, metric.why.clone()))
        .into_iter()
        .chain(budget.zip(metric.budget_sentence()))
        .collect();
    parts.sort_by_key(|(status, _)| *status);
    let status = parts.first().map_or(Status::NotJudged, |(status, _)| *status);
    (status, parts.into_iter().map(|(_, sentence)| sentence).collect::<Vec<String>>().join(" "))
}
