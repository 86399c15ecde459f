//! The report's first line: why the verdict is what it is, and what was not judged.

use super::{Report, Verdict};
use crate::gates::{Finding, Gate, Status};
use crate::words::{count, listed, shortened};

const MAX_NAMED: usize = 3;
const MAX_NOT_JUDGED: usize = 20;

pub fn of(report: &Report) -> String {
    // The error that gave the exit code.
    let leading =
        report.with_status(Status::Error).find(|finding| finding.exit().code() == report.exit_code);
    let reasons = match report.verdict {
        Verdict::Failed => failures(report),
        Verdict::Error => {
            leading.iter().map(|finding| shortened(first_line(&finding.summary), 200)).collect()
        }
        Verdict::Inconclusive => {
            let open = titles(report.with_status(Status::Inconclusive));
            [vec![format!("the evidence does not settle {open}")], passes(report)].concat()
        }
        Verdict::Passed => passes(report),
    };
    let line = format!("{}.", reasons.join("; "));
    let errors = report.with_status(Status::Error).filter(|&finding| Some(finding) != leading);
    let errors = errors
        .filter(|finding| finding.gate != Gate::Run)
        .map(|finding| format!("{} (error)", title(finding)));
    let left_out = report
        .with_status(Status::NotJudged)
        .map(|finding| format!("{} ({})", title(finding), gist(&finding.summary, 60)));
    let mut names: Vec<String> = errors.chain(left_out).collect();
    names.dedup();
    if names.is_empty() {
        line
    } else {
        format!("{line} Not judged: {}.", listed(&names, MAX_NOT_JUDGED))
    }
}

fn failures(report: &Report) -> Vec<String> {
    let of =
        |gate: Gate| report.with_status(Status::Failed).filter(move |finding| finding.gate == gate);
    // A finding about missing results names no test.
    let (missing, failed): (Vec<&Finding>, Vec<&Finding>) =
        of(Gate::Tests).partition(|finding| finding.subject.is_empty());
    let mut reasons = Vec::new();
    reasons.extend((!failed.is_empty()).then(|| format!("{} failed", count(failed.len(), "test"))));
    reasons.extend(
        (!missing.is_empty())
            .then(|| format!("no test results for {}", titles(missing.into_iter()))),
    );
    for (gate, lead) in [
        (Gate::Perf, "performance fails in"),
        (Gate::Difficulty, "difficulty is off target in"),
        (Gate::Run, "the run fails in"),
    ] {
        reasons.extend(of(gate).next().map(|_| format!("{lead} {}", titles(of(gate)))));
    }
    reasons
}

fn passes(report: &Report) -> Vec<String> {
    let passed = |gate: Gate| {
        report.with_status(Status::Passed).filter(|finding| finding.gate == gate).count()
    };
    let parts = [
        (report.tests.passed, "test", "passed"),
        (report.tests.flaky, "test", "flaky"),
        (passed(Gate::Perf), "metric", "within tolerance"),
        (passed(Gate::Difficulty), "level", "on target"),
    ];
    let parts = parts.iter().filter(|(number, ..)| *number > 0);
    let mut reasons: Vec<String> =
        parts.map(|(number, noun, state)| format!("{} {state}", count(*number, noun))).collect();
    if reasons.is_empty() && report.verdict == Verdict::Passed {
        let is_idle = report.affected.launches().is_empty();
        reasons.push(
            if is_idle { "the change cannot break a test" } else { "no gate failed" }.to_owned(),
        );
    }
    reasons
}

fn title(finding: &Finding) -> String {
    shortened(&finding.title(), 120)
}

fn titles<'a>(findings: impl Iterator<Item = &'a Finding>) -> String {
    listed(findings.map(title), MAX_NAMED)
}

/// Without a last clause that only leads on to the next line.
fn first_line(text: &str) -> &str {
    let line = text.lines().next().unwrap_or_default();
    line.strip_suffix(':').and_then(|it| it.rsplit_once(": ")).map_or(line, |(start, _)| start)
}

/// A sentence's first clause.
fn gist(sentence: &str, most: usize) -> String {
    let ends = [": ", "; ", ". ", ", "].into_iter().filter_map(|mark| sentence.find(mark));
    shortened(sentence[..ends.min().unwrap_or(sentence.len())].trim_end_matches('.'), most)
}
