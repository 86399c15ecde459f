//! The report for a terminal or a job's log.

use anstyle::Style;

use super::model::Audience;
use super::{Finding, Report, Status, Table, Tone, impact, selection_text};
use crate::console::{GREEN, RED, YELLOW};
use crate::words::shortened;

const MAX_PROBLEMS: usize = 100;
const MAX_DETAIL_LINES: usize = 25;

/// Paragraphs, each with its style. The verdict comes first, as in the comment.
pub fn render(report: &Report) -> Vec<(Style, String)> {
    let style = match report.tone() {
        Tone::Good => GREEN,
        Tone::Doubtful => YELLOW,
        Tone::Bad => RED,
        Tone::Plain => Style::new().bold(),
    };
    let mut problems: Vec<String> = report.problems().take(MAX_PROBLEMS).map(problem).collect();
    let more = report.problems().count() - problems.len();
    problems
        .extend((more > 0).then(|| format!("... and {more} more, in junit.xml and report.html")));
    let selection = Table {
        title: selection_text::report_summary(&report.affected),
        notes: selection_text::report_reasons(&report.affected),
        ..Table::default()
    };
    let tables = report.sections().map(|it| &it.table).chain([&selection]).map(Table::to_text);
    let paragraphs = [
        problems.join("\n"),
        impact::sentences(&report.affected).join("\n"),
        report.notes_beyond_headline(Audience::Terminal).join("\n"),
    ]
    .into_iter()
    .chain(tables);
    let paragraphs =
        paragraphs.filter(|text| !text.is_empty()).map(|text| (Style::new(), format!("\n{text}")));
    [(style, format!("{}: {}", report.title(), report.headline))]
        .into_iter()
        .chain(paragraphs)
        .collect()
}

fn problem(finding: &Finding) -> String {
    let label = if finding.status == Status::Failed { "FAILED" } else { finding.label() };
    let detail = finding.detail.lines().take(MAX_DETAIL_LINES);
    let lines: Vec<String> =
        finding.summary.lines().chain(detail).map(|line| shortened(line, 500)).collect();
    format!("[{label}] {}: {}", shortened(&finding.title(), 500), lines.join("\n    "))
}
