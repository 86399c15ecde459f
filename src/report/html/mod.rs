//! report.html: one file with no script and nothing to fetch.

mod axis;
mod chart;
mod difficulty;
mod perf;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use serde::Serialize;

use self::chart::{Chart, Strips};
use super::{Report, Table, Verdict, markdown, selection};
use crate::console;
use crate::error::{Code, Error, Result};
use crate::gates::{Finding, Status};
use crate::words::shortened;

const TEMPLATE: &str = include_str!("../../../templates/report.html.j2");

/// Problems, or rows of one table. A browser is slow past this, and report.json has the rest.
const MAX_SHOWN: usize = 5000;
const MAX_DETAIL_CHARACTERS: usize = 10_000;

pub fn render(report: &Report) -> Result<String> {
    let page = || {
        let mut environment = Environment::new();
        let mut syntax = SyntaxConfig::builder();
        environment.set_syntax(syntax.trim_blocks(true).lstrip_blocks(true).build()?);
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_auto_escape_callback(|_| AutoEscape::Html);
        environment.set_formatter(|out, _, value| match value.as_str() {
            Some(text) if !value.is_safe() => Ok(out.write_str(&escaped(text))?),
            _ => Ok(write!(out, "{value}")?),
        });
        environment.template_from_str(TEMPLATE)?.render(Serde(&Page::of(report)))
    };
    page().map_err(|cause| Error::new(Code::Bug, "cannot render report.html").caused_by(cause))
}

/// Safe as an element's text and inside a quoted attribute.
fn escaped(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    // Secrets go first, while they are still spelled as they were.
    for c in console::redact(text).chars() {
        match c {
            '&' => safe.push_str("&amp;"),
            '<' => safe.push_str("&lt;"),
            '>' => safe.push_str("&gt;"),
            '"' => safe.push_str("&quot;"),
            '\'' => safe.push_str("&#39;"),
            '\r' => {}
            '\n' | '\t' => safe.push(c),
            c if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => safe.push('\u{fffd}'),
            c => safe.push(c),
        }
    }
    safe
}

/// What the template sees. Every text is plain, and a `tone` is a colour's class.
#[derive(Serialize)]
struct Page<'a> {
    verdict: &'static str,
    tone: &'static str,
    headline: &'a str,
    commits: Vec<(&'static str, &'a str)>,
    run_url: Option<String>,
    problems: Vec<Problem<'a>>,
    more_problems: usize,
    warnings: &'a [String],
    test_counts: Vec<(usize, &'static str, &'static str)>,
    test_notes: &'a [String],
    sections: Vec<Section>,
    selection: String,
    selection_lines: Vec<String>,
    version: &'static str,
}

#[derive(Serialize)]
struct Problem<'a> {
    status: &'static str,
    tone: &'static str,
    title: String,
    summary: String,
    detail: String,
    file: Option<&'a str>,
    line: Option<u32>,
}

/// A performance check, or the difficulty gate.
#[derive(Serialize)]
struct Section {
    table: Table,
    /// The class of each cell.
    classes: Vec<Vec<&'static str>>,
    strips: Option<Strips>,
    chart: Option<Chart>,
    cards: Vec<Card>,
}

/// The charts of one metric.
#[derive(Serialize)]
struct Card {
    title: String,
    tone: &'static str,
    why: String,
    is_open: bool,
    charts: Vec<Chart>,
}

impl<'a> Page<'a> {
    fn of(report: &'a Report) -> Self {
        let (tests, plan) = (&report.tests, &report.affected);
        let test_counts = [
            (tests.failed, "failed", "bad"),
            (tests.flaky, "flaky", "open"),
            (tests.passed, "passed", "good"),
            (tests.inconclusive, "inconclusive", "plain"),
            (tests.skipped, "skipped", "plain"),
        ];
        let commits = [("base", &plan.base), ("head", &plan.head)].into_iter();
        let commit = |(name, id): (_, &'a Option<String>)| Some((name, id.as_deref()?));
        let checks = report.perf.iter().filter_map(perf::section);
        Self {
            verdict: report.verdict.title(),
            tone: match report.verdict {
                Verdict::Passed => "good",
                Verdict::Inconclusive => "open",
                Verdict::Failed | Verdict::Error => "bad",
            },
            headline: &report.headline,
            commits: commits.filter_map(commit).collect(),
            run_url: report.run_url.as_deref().and_then(markdown::link_target),
            problems: report.problems().take(MAX_SHOWN).map(Problem::of).collect(),
            more_problems: report.problems().skip(MAX_SHOWN).count(),
            warnings: &report.warnings,
            test_counts: test_counts.into_iter().filter(|it| it.0 > 0).collect(),
            test_notes: &tests.notes,
            sections: checks.chain(report.difficulty.iter().map(difficulty::section)).collect(),
            selection: selection::summary(plan),
            selection_lines: selection::lines(plan),
            version: env!("CARGO_PKG_VERSION"),
        }
    }
}

impl<'a> Problem<'a> {
    fn of(finding: &'a Finding) -> Self {
        let (status, tone) = match finding.status {
            Status::Failed => ("failed", "bad"),
            Status::Error => (finding.code.map_or("error", Code::name), "bad"),
            Status::Inconclusive => ("inconclusive", "open"),
            Status::NotJudged => ("not judged", "plain"),
            Status::Notice | Status::Passed => ("note", "plain"),
        };
        // A secret that is cut in two would no longer be recognised.
        let bounded = |text: &str| shortened(&console::redact(text), MAX_DETAIL_CHARACTERS);
        Self {
            status,
            tone,
            title: finding.title(),
            summary: bounded(&finding.summary),
            detail: bounded(finding.detail.trim_end()),
            file: finding.file.as_deref(),
            line: finding.line,
        }
    }
}

impl Section {
    fn new(
        mut table: Table,
        strips: Option<Strips>,
        chart: Option<Chart>,
        cards: Vec<Card>,
    ) -> Self {
        let more = table.rows.len().saturating_sub(MAX_SHOWN);
        table.rows.truncate(MAX_SHOWN);
        table.notes.extend((more > 0).then(|| format!("{more} more rows are in report.json.")));
        let classes = |row: &Vec<String>| {
            let cells = table.columns.iter().zip(row);
            cells.map(|(column, cell)| cell_class(column, cell)).collect()
        };
        Self { classes: table.rows.iter().map(classes).collect(), table, strips, chart, cards }
    }
}

/// Tables are plain text, so a verdict's colour comes from its words.
fn cell_class(column: &str, cell: &str) -> &'static str {
    let says = |words: &[&str]| words.iter().any(|word| cell.contains(word));
    match column {
        "History" => "spark",
        "Verdict" if says(&["slower", "breaks", "too "]) => "bad",
        "Verdict" if says(&["inconclusive", "accepted", "may break"]) => "open",
        "Verdict" if says(&["same", "faster", "within", "on target"]) => "good",
        _ => "",
    }
}

#[cfg(test)]
mod tests;
