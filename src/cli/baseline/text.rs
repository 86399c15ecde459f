//! What `playcal-ci baseline` prints for people.

use crate::console::{self, GREEN, RED, YELLOW};
use crate::error::Result;
use crate::gates::perf::{CheckReport, amount, section};
use crate::history::{Baseline, Entry, Summary};
use crate::report::{Cell, Table};
use crate::report::{Finding, Status};
use crate::words::short_commit;

pub fn stats(title: String, baseline: &Baseline) -> String {
    let row = |(name, stats): (&str, Summary)| {
        let figures = [stats.mean, stats.p50, stats.p95, stats.p99, stats.max]
            .map(|value| amount(value, stats.unit));
        [name.to_owned(), stats.n.to_string()].into_iter().chain(figures).collect()
    };
    let rows = baseline.stats().into_iter().map(row).collect();
    table(title, &["Metric", "Samples", "Mean", "p50", "p95", "p99", "Max"], rows)
}

pub fn runs(baseline: &Baseline) -> String {
    let row = |entry: &Entry| {
        let commit = entry.recorded.commit.as_deref().map_or("-", short_commit);
        let key = entry.recorded.describe().unwrap_or_else(|| "-".to_owned());
        vec![entry.saved_at.clone(), commit.to_owned(), key, entry.recorded.source.clone()]
    };
    table(
        "Runs, oldest first".to_owned(),
        &["Saved", "Commit", "Key", "File"],
        baseline.entries.iter().map(row).collect(),
    )
}

pub fn table(title: String, columns: &[&str], rows: Vec<Vec<String>>) -> String {
    let columns = columns.iter().map(|&column| column.to_owned()).collect();
    let rows = rows.into_iter().map(|row| row.into_iter().map(Cell::from).collect()).collect();
    Table { title, columns, rows, ..Table::default() }.to_text()
}

/// The table, every finding that is not a plain pass, and last the verdict.
pub fn print_check(report: &CheckReport, findings: &[Finding]) -> Result<()> {
    if let Some(table) = section::table(report) {
        console::out(&(table.to_text() + "\n\n"))?;
    }
    let mut problems: Vec<&Finding> =
        findings.iter().filter(|finding| finding.status != Status::Passed).collect();
    problems.sort_by_key(|finding| finding.status);
    for finding in &problems {
        console::out(&format!("{}: {}", finding.title(), finding.summary))?;
        if finding.detail_is_output {
            console::out(&format!("  {}", finding.detail))?;
        }
    }
    let is_slower = report.verdict == crate::gates::perf::CheckVerdict::Slower;
    let (style, verdict) = match problems.first().map(|finding| finding.status) {
        Some(Status::Failed) if is_slower => (RED, "slower"),
        Some(Status::Failed) => (RED, "over budget"),
        Some(Status::Error) => (RED, "incomplete"),
        Some(Status::Inconclusive) => (YELLOW, "inconclusive"),
        _ if report.not_judged.is_some() => (YELLOW, "not judged"),
        _ if report.metrics.values().any(|metric| metric.accepted.is_some()) => {
            (GREEN, "slower, as accepted")
        }
        _ => (GREEN, "same or faster"),
    };
    console::out_styled(style, &format!("Verdict: {verdict}"))
}
