//! Turns a check's report into findings, which decide the exit code. Start at [`findings`].

use super::GATE;
use super::not_judged::NotJudged;
use super::report::{BudgetVerdict, CheckReport, MetricReport, Verdict};
use super::settings::Settings;
use crate::config::Severity;
use crate::error::Code;
use crate::gates::unmeasured::Inherited;
use crate::report::{Finding, Status};

/// One finding for each metric, passed ones too, and one for each thing that was not judged.
pub fn findings(report: &CheckReport, settings: &Settings) -> Vec<Finding> {
    // When nothing was compared, the baselines of single metrics are not worth a mention.
    let in_part = report
        .partly_judged
        .iter()
        .filter(|why| report.not_judged.is_none() || !why.is_missing_baseline());
    let mut findings: Vec<Finding> = report
        .not_judged
        .iter()
        .chain(in_part)
        .map(|why| not_judged(&report.name, why, settings))
        .collect();

    // The one `accept` entry goes with the first finding that it would settle, and so does the
    // doubt about the base.
    let mut accept_entry = report.accept_entry.as_deref();
    let mut inherited = report.unmeasured_branch.as_deref().map(Inherited::Slowdown);
    let mut rows: Vec<(&String, &MetricReport)> = report.metrics.iter().collect();
    rows.sort_by_key(|(_, row)| row.rank());
    for (name, row) in &rows {
        let is_slower = row.is_unaccepted_slowdown();
        let mut finding = of_metric(&report.name, name, row, settings);
        if let Some(inherited) = inherited.take_if(|_| is_slower) {
            finding.summary += &format!(" {inherited}");
        }
        findings.push(with_accept_entry(finding, accept_entry.take_if(|_| is_slower), settings));
    }
    for (name, row) in rows {
        let status =
            if settings.fails_open_regressions() { Status::Failed } else { Status::Notice };
        for step in &row.open_regressions {
            let subject = format!("{name} (open regression)");
            let finding = Finding::new(
                GATE,
                status,
                &report.name,
                &subject,
                row.open_regression_sentence(step),
            );
            findings.push(with_accept_entry(finding, accept_entry.take(), settings));
        }
        if let Some(drift) = row.drift_sentence() {
            let subject = format!("{name} (drift)");
            findings.push(Finding::new(
                GATE,
                Status::Notice,
                &report.name,
                &subject,
                format!("It {drift}."),
            ));
        }
    }
    findings.extend(report.missing.iter().map(|name| missing(&report.name, name, settings)));
    findings
}

fn not_judged(check: &str, why: &NotJudged, settings: &Settings) -> Finding {
    let finding = Finding::new(GATE, Status::NotJudged, check, "", why.to_string())
        .with_short_reason(why.short_reason());
    let hint = format!(
        "A CI run on the default branch records a baseline, and so does `playcal-ci baseline save {check} FILE... --append`."
    );
    match settings.missing_baseline.filter(|_| why.is_missing_baseline()) {
        None => finding,
        Some(Severity::Warn) => finding.with_detail(hint),
        Some(Severity::Fail) => Finding {
            status: Status::Error,
            code: Some(Code::BaselineMissing),
            ..finding.with_detail(hint)
        },
    }
}

/// The status is the worse of the comparison's and the budget's, whose sentence comes first.
fn of_metric(check: &str, name: &str, row: &MetricReport, settings: &Settings) -> Finding {
    let comparison = row.levels.base.map(|_| {
        let status = match row.verdict {
            _ if row.accepted.is_some() => Status::Notice,
            Verdict::Slower => Status::Failed,
            Verdict::Inconclusive => Status::Inconclusive,
            Verdict::Faster | Verdict::Same => Status::Passed,
        };
        let onset = row
            .onset
            .as_ref()
            .filter(|it| it.commit.is_some())
            .map(|it| format!("It began {}.", it.place()));
        let sentences: Vec<String> =
            [row.why.clone()].into_iter().chain(row.markers_sentence()).chain(onset).collect();
        (status, sentences.join(" "))
    });
    let budget = row.budget.map(|budget| match budget.verdict {
        BudgetVerdict::Over => Status::Failed,
        BudgetVerdict::Inconclusive => Status::Inconclusive,
        BudgetVerdict::Within => Status::Passed,
    });
    let mut parts: Vec<(Status, String)> =
        comparison.into_iter().chain(budget.zip(row.budget_sentence())).collect();
    parts.sort_by_key(|(status, _)| *status);
    let status = parts.first().map_or(Status::NotJudged, |(status, _)| *status);
    let sentences: Vec<String> = parts.into_iter().map(|(_, sentence)| sentence).collect();
    Finding {
        blocking: status == Status::Inconclusive && settings.inconclusive == Severity::Fail,
        ..Finding::new(GATE, status, check, name, sentences.join(" "))
    }
}

fn with_accept_entry(finding: Finding, entry: Option<&str>, settings: &Settings) -> Finding {
    let Some(entry) = entry else {
        return finding;
    };
    let (what, lines) = match settings.check.accept.is_empty() {
        true => ("this to the check", format!("accept:\n  {entry}")),
        false => ("this line to the check's `accept` list", entry.to_owned()),
    };
    Finding {
        summary: format!("{} If that is intended, add {what}, with your reason:", finding.summary),
        detail: lines,
        detail_is_output: true,
        ..finding
    }
}

fn missing(check: &str, metric: &str, settings: &Settings) -> Finding {
    if !settings.requires(metric) {
        let summary = "vanished: the baseline has this metric, and the new runs do not";
        return Finding::new(GATE, Status::NotJudged, check, metric, summary)
            .with_short_reason("vanished");
    }
    let finding = Finding::new(
        GATE,
        Status::Error,
        check,
        metric,
        "This metric was asked for, and the new runs lack it.",
    );
    let hint = "Correct its name, or find out why it was not recorded.";
    Finding { code: Some(Code::SamplesMissing), ..finding.with_detail(hint) }
}
