//! report.html, and other pages in its style. Each is one file with no script and nothing to fetch.

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use serde::Serialize;

use super::chart::{Chart, Strips};
use super::table::CellStyle;
use super::{
    Card, Cell, Finding, Overview, Report, Section, Status, Tone, impact, markdown, selection_text,
};
use crate::console;
use crate::error::{Code, Error, Result};
use crate::words::{short_commit, shortened};

const TEMPLATE: &str = include_str!("../../templates/report.html.j2");

/// Problems, or rows of one table. A browser is slow past this, and report.json has the rest.
pub const MAX_SHOWN: usize = 5000;
const MAX_DETAIL_CHARACTERS: usize = 10_000;

/// A page of sections that is about no single run, such as the history's.
#[derive(Debug, Default)]
pub struct StandalonePage {
    pub title: &'static str,
    pub tone: Tone,
    pub headline: String,
    pub overviews: Vec<Overview>,
    pub sections: Vec<Section>,
    pub warnings: Vec<String>,
}

pub fn render(report: &Report) -> Result<String> {
    fill_template(&Page::of(report))
}

pub fn render_page(page: &StandalonePage) -> Result<String> {
    fill_template(&Page {
        verdict: page.title,
        tone: page.tone,
        headline: &page.headline,
        warnings: &page.warnings,
        overviews: page.overviews.iter().collect(),
        sections: page.sections.iter().map(SectionView::of).collect(),
        version: env!("CARGO_PKG_VERSION"),
        ..Page::default()
    })
}

fn fill_template(page: &Page) -> Result<String> {
    let html = || {
        let mut environment = Environment::new();
        let mut syntax = SyntaxConfig::builder();
        environment.set_syntax(syntax.trim_blocks(true).lstrip_blocks(true).build()?);
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_auto_escape_callback(|_| AutoEscape::Html);
        environment.set_formatter(|out, _, value| match value.as_str() {
            Some(text) if !value.is_safe() => Ok(out.write_str(&escaped(text))?),
            _ => Ok(write!(out, "{value}")?),
        });
        environment.template_from_str(TEMPLATE)?.render(Serde(page))
    };
    html().map_err(|cause| Error::new(Code::Bug, "cannot render the HTML page").caused_by(cause))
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
            c if console::changes_direction(c) => safe.push('\u{fffd}'),
            c => safe.push(c),
        }
    }
    safe
}

/// What the template sees. Every text is plain, and is escaped as it is written.
#[derive(Default, Serialize)]
struct Page<'a> {
    verdict: &'static str,
    tone: Tone,
    headline: &'a str,
    commits: Vec<(&'static str, &'a str)>,
    run_url: Option<String>,
    problems: Vec<Problem<'a>>,
    more_problems: usize,
    warnings: &'a [String],
    overviews: Vec<&'a Overview>,
    sections: Vec<SectionView<'a>>,
    impact: Vec<String>,
    selection: String,
    selection_lines: Vec<String>,
    version: &'static str,
}

#[derive(Serialize)]
struct Problem<'a> {
    status: &'static str,
    tone: Tone,
    title: String,
    summary: String,
    detail: String,
    file: Option<&'a str>,
    line: Option<u32>,
}

/// A [`Section`], with its table cut to the rows that are shown.
#[derive(Serialize)]
struct SectionView<'a> {
    title: &'a str,
    columns: &'a [String],
    rows: Vec<Vec<CellView<'a>>>,
    notes: Vec<String>,
    strips: Option<&'a Strips>,
    chart: Option<&'a Chart>,
    cards: &'a [Card],
}

#[derive(Serialize)]
struct CellView<'a> {
    text: &'a str,
    /// A class of the template's style sheet.
    class: &'static str,
}

impl<'a> Page<'a> {
    fn of(report: &'a Report) -> Self {
        let plan = &report.affected;
        let commits = [("base", &plan.base), ("head", &plan.head)].into_iter();
        let commit =
            |(name, id): (_, &'a Option<String>)| Some((name, short_commit(id.as_deref()?)));
        Self {
            verdict: report.title(),
            tone: report.tone(),
            headline: &report.headline,
            commits: commits.filter_map(commit).collect(),
            run_url: report.run_url.as_deref().and_then(markdown::link_target),
            problems: report.problems().take(MAX_SHOWN).map(Problem::of).collect(),
            more_problems: report.problems().skip(MAX_SHOWN).count(),
            warnings: &report.warnings,
            overviews: report.overviews().collect(),
            sections: report.sections().map(SectionView::of).collect(),
            impact: impact::sentences(plan),
            selection: selection_text::report_summary(plan),
            selection_lines: selection_text::report_reasons(plan),
            version: env!("CARGO_PKG_VERSION"),
        }
    }
}

impl<'a> Problem<'a> {
    fn of(finding: &'a Finding) -> Self {
        let tone = match finding.status {
            Status::Failed | Status::Error => Tone::Bad,
            Status::Inconclusive => Tone::Doubtful,
            Status::NotJudged | Status::Notice | Status::Passed => Tone::Plain,
        };
        // A secret that is cut in two would no longer be recognised.
        let bounded = |text: &str| shortened(&console::redact(text), MAX_DETAIL_CHARACTERS);
        Self {
            status: finding.label(),
            tone,
            title: finding.title(),
            summary: bounded(&finding.summary),
            detail: bounded(finding.detail.trim_end()),
            file: finding.file.as_deref(),
            line: finding.line,
        }
    }
}

impl<'a> SectionView<'a> {
    fn of(section: &'a Section) -> Self {
        let table = &section.table;
        let more = table.rows.len().saturating_sub(MAX_SHOWN);
        let cut_note = (more > 0).then(|| format!("{more} more rows are in report.json."));
        let rows = table.rows.iter().take(MAX_SHOWN);
        Self {
            title: &table.title,
            columns: &table.columns,
            rows: rows.map(|row| row.iter().map(CellView::of).collect()).collect(),
            notes: table.notes.iter().cloned().chain(cut_note).collect(),
            strips: section.strips.as_ref(),
            chart: section.chart.as_ref(),
            cards: &section.cards,
        }
    }
}

impl<'a> CellView<'a> {
    fn of(cell: &'a Cell) -> Self {
        let class = match cell.style {
            CellStyle::Text | CellStyle::Verdict(Tone::Plain) => "",
            CellStyle::Verdict(Tone::Good) => "good",
            CellStyle::Verdict(Tone::Doubtful) => "open",
            CellStyle::Verdict(Tone::Bad) => "bad",
            CellStyle::Sparkline => "spark",
        };
        Self { text: &cell.text, class }
    }
}
