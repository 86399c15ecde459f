//! The report's first line: why the verdict is what it is, and what was not judged.

use super::{Finding, GateName, Report, Status, Verdict};
use crate::words::{listed, shortened};

/// How many findings a clause names before it counts the rest.
const MAX_NAMED: usize = 3;
const MAX_NOT_JUDGED: usize = 20;

pub fn of(report: &Report) -> String {
    let deciding_error =
        report.with_status(Status::Error).find(|finding| finding.exit().code() == report.exit_code);
    let clauses: Vec<String> = match report.verdict {
        Verdict::Failed => failures(report).collect(),
        Verdict::Error => {
            deciding_error.iter().map(|error| shortened(first_line(&error.summary), 200)).collect()
        }
        Verdict::Inconclusive => {
            let open = titles_with_status(&report.findings, Status::Inconclusive);
            let doubt = open
                .map(|titles| format!("the measurements are too noisy to pass or fail {titles}"));
            doubt.into_iter().chain(failures(report)).chain(passes(report)).collect()
        }
        Verdict::Passed => {
            let clauses: Vec<String> = failures(report).chain(passes(report)).collect();
            if clauses.is_empty() { vec![why_nothing_to_tell(report).to_owned()] } else { clauses }
        }
    };
    let reasons = clauses.join("; ");
    match not_judged(report, deciding_error) {
        names if names.is_empty() => format!("{reasons}."),
        names => format!("{reasons}. Not judged: {}.", listed(&names, MAX_NOT_JUDGED)),
    }
}

/// The titles of the first few `findings` with this status, as a list in a clause.
/// `None` if no finding has it.
pub fn titles_with_status<'a>(
    findings: impl IntoIterator<Item = &'a Finding>,
    status: Status,
) -> Option<String> {
    titles_with_figures(findings, status, |_| None)
}

/// As [`titles_with_status`], with each finding's `figure` in brackets, if it has one.
pub fn titles_with_figures<'a>(
    findings: impl IntoIterator<Item = &'a Finding>,
    status: Status,
    figure: impl Fn(&Finding) -> Option<String>,
) -> Option<String> {
    let name = |finding| match figure(finding) {
        Some(figure) => format!("{} ({figure})", title(finding)),
        None => title(finding),
    };
    let mut matching = findings.into_iter().filter(|finding| finding.status == status).peekable();
    matching.peek()?;
    Some(listed(matching.map(name), MAX_NAMED))
}

fn failures(report: &Report) -> impl Iterator<Item = String> {
    report.views.iter().flat_map(|view| view.failures.clone())
}

fn passes(report: &Report) -> impl Iterator<Item = String> {
    report.views.iter().flat_map(|view| view.passes.clone())
}

/// The clause for a run that passes, and in which no gate has anything to count.
fn why_nothing_to_tell(report: &Report) -> &'static str {
    if !report.judged_nothing() {
        "nothing below fails the run"
    } else if report.affected.runs_tests() || report.affected.project.is_none() {
        "this run has no test results and no measurements"
    } else {
        "no test depends on the changed files"
    }
}

/// What got no verdict, each with a short reason. The first line already tells `deciding_error`.
fn not_judged(report: &Report, deciding_error: Option<&Finding>) -> Vec<String> {
    let errors = report
        .with_status(Status::Error)
        .filter(|&error| Some(error) != deciding_error && error.gate != GateName::RUN)
        .map(|error| format!("{} (error)", title(error)));
    let skipped =
        report.with_status(Status::NotJudged).map(|finding| match finding.short_reason.as_str() {
            "" => title(finding),
            reason => format!("{} ({})", title(finding), shortened(reason, 60)),
        });
    let mut names: Vec<String> = errors.chain(skipped).collect();
    names.dedup();
    names
}

fn title(finding: &Finding) -> String {
    shortened(&finding.title(), 120)
}

/// The first line of an error's message.
///
/// A message that quotes a command's output introduces it, as in "the build failed: it printed:".
/// The introduction is dropped, since the output is not shown here.
fn first_line(message: &str) -> &str {
    let line = message.lines().next().unwrap_or_default();
    line.strip_suffix(':').and_then(|it| it.rsplit_once(": ")).map_or(line, |(start, _)| start)
}
