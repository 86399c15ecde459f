//! The pull request's comment, in Markdown.
//!
//! Forges limit a comment's length. So [`render`] fills in the template again and again, with
//! tighter [`Limits`] each time, until the text fits.

use std::io;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior, Value};
use serde::Serialize;

use super::model::Audience;
use super::{Finding, Report, Status, Table, Verdict, impact, markdown, selection_text};
use crate::console;
use crate::error::{Code, Error, Result};
use crate::words::{short_commit, shortened};

const BUILT_IN: &str = include_str!("../../templates/comment.md.j2");

/// GitHub allows 65,536 characters and GitLab more. This leaves room for the hidden marker.
pub const MAX_BYTES: usize = 64_000;
pub const MAX_TEMPLATE_BYTES: u64 = crate::files::MIB;
/// How many instructions a template may execute, so that one cannot loop for ever.
/// The built-in template takes about 40 for each table row.
const MAX_FUEL: u64 = 2_000_000;
/// One instruction can write a long text, so the fuel alone does not bound a template's output.
const MAX_OUTPUT_BYTES: usize = 32 << 20;

/// How much of the report a comment shows.
#[derive(Clone, Copy)]
struct Limits {
    problems: usize,
    /// How many of the problems keep their detail, such as a stack trace.
    details: usize,
    /// Table rows, over all tables.
    rows: usize,
    /// Entries of each list of notes, reasons or warnings.
    lines: usize,
    /// The length of any one text.
    characters: usize,
}

/// From generous to tight. What a reviewer needs least shrinks first: lists, table rows and stack
/// traces go before the problems do.
#[rustfmt::skip]
const LIMITS: [Limits; 7] = [
    Limits { problems: 500, details: 50, rows: 500, lines: 200, characters: 2000 },
    Limits { problems: 500, details: 20, rows: 100, lines: 30, characters: 1000 },
    Limits { problems: 200, details: 10, rows: 30, lines: 10, characters: 600 },
    Limits { problems: 100, details: 5, rows: 15, lines: 5, characters: 400 },
    Limits { problems: 30, details: 2, rows: 5, lines: 3, characters: 300 },
    Limits { problems: 5, details: 0, rows: 0, lines: 0, characters: 200 },
    Limits { problems: 0, details: 0, rows: 0, lines: 0, characters: 100 },
];

/// The comment, in at most `max_bytes`. If the user's `template` is too long even under the
/// tightest limits, the built-in template is used.
pub fn render(report: &Report, template: Option<&str>, max_bytes: usize) -> Result<String> {
    let environment = environment()?;
    for source in template.into_iter().chain([BUILT_IN]) {
        let compiled = environment.template_from_str(source).map_err(template_error)?;
        // Converting the whole report takes time, and the built-in template does not use it.
        let report_json = Value::from(Serde((source != BUILT_IN).then_some(report)));
        for limits in LIMITS {
            let variables = Variables::of(report, report_json.clone(), limits);
            let mut output = BoundedOutput::default();
            compiled.render_captured_to(Serde(&variables), &mut output).map_err(template_error)?;
            let text = console::redact(String::from_utf8_lossy(&output.0).trim_end()) + "\n";
            if text.len() <= max_bytes {
                return Ok(text);
            }
        }
    }
    Ok(format!("**{}**\n", report.title()))
}

/// Collects what a template writes, and fails once that is more than [`MAX_OUTPUT_BYTES`].
#[derive(Default)]
struct BoundedOutput(Vec<u8>);

impl io::Write for BoundedOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > MAX_OUTPUT_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Finds a template's syntax errors.
pub fn check(template: &str) -> Result<()> {
    environment()?.template_from_str(template).map(drop).map_err(template_error)
}

fn environment() -> Result<Environment<'static>> {
    let mut environment = Environment::new();
    environment.set_syntax(
        SyntaxConfig::builder()
            .trim_blocks(true)
            .lstrip_blocks(true)
            .build()
            .map_err(template_error)?,
    );
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_fuel(Some(MAX_FUEL));
    environment.set_auto_escape_callback(|_| AutoEscape::Custom("markdown".into()));
    environment.set_formatter(|out, _, value| {
        let text = if value.is_none() { String::new() } else { value.to_string() };
        Ok(out.write_str(&if value.is_safe() { text } else { markdown::inline(&text) })?)
    });
    environment
        .add_filter("code_block", |text: &str| Value::from_safe_string(markdown::code_block(text)));
    Ok(environment)
}

fn template_error(cause: minijinja::Error) -> Error {
    if cause.kind() == minijinja::ErrorKind::WriteFailure {
        let message =
            format!("the comment template writes more than {} MiB", MAX_OUTPUT_BYTES >> 20);
        return Error::new(Code::Limit, message);
    }
    let code =
        if cause.kind() == minijinja::ErrorKind::OutOfFuel { Code::Limit } else { Code::Template };
    let detail = cause.detail().map(|detail| format!(": {detail}")).unwrap_or_default();
    Error::new(code, format!("the comment template fails: {}{detail}", cause.kind()))
        .at_line(cause.line())
}

/// What a template sees. `docs/report.md` lists it.
#[derive(Serialize)]
struct Variables {
    report: Value,
    icon: &'static str,
    verdict: &'static str,
    /// The verdict, or a more exact title for a pass, such as "Nothing was judged".
    title: &'static str,
    id: Option<String>,
    headline: String,
    problems: Vec<Problem>,
    more_problems: usize,
    impact: Vec<String>,
    notes: Vec<String>,
    /// `notes`, with the counts that the first line gives too.
    tests: Vec<String>,
    tables: Vec<TableVariables>,
    selection: String,
    reasons: Vec<String>,
    warnings: Vec<String>,
    commit: Option<String>,
    run_url: Option<Value>,
    html_url: Option<Value>,
}

#[derive(Serialize)]
struct TableVariables {
    #[serde(flatten)]
    table: Table,
    all_good: bool,
}

#[derive(Serialize)]
struct Problem {
    icon: &'static str,
    title: String,
    summary: String,
    /// One line, such as the next step.
    advice: String,
    /// Several lines, such as a stack trace.
    detail: String,
}

impl Variables {
    fn of(report: &Report, report_json: Value, limits: Limits) -> Self {
        let plan = &report.affected;
        let problems = report.problems().take(limits.problems).enumerate();
        let mut rows_left = limits.rows;
        // Every table keeps at least one row, so there can be no more tables than rows.
        let tables = report.sections().map(|section| section.table.clone()).take(limits.rows);
        let reasons = match report.stopped_before_unity {
            true => Vec::new(),
            false => selection_text::report_reasons(plan),
        };
        Self {
            report: report_json,
            icon: match report.verdict {
                Verdict::Passed if report.passes_with_warnings() => "⚠️",
                Verdict::Passed if report.judged_nothing() => icon(Status::NotJudged),
                Verdict::Passed => icon(Status::Passed),
                Verdict::Inconclusive => icon(Status::Inconclusive),
                Verdict::Failed => icon(Status::Failed),
                Verdict::Error => icon(Status::Error),
            },
            verdict: report.verdict.title(),
            title: report.title(),
            id: report.custom_id().map(str::to_owned),
            // The first line names everything that was not judged, so it gets more room than other texts.
            headline: shortened(&report.headline, limits.characters * 5),
            problems: problems
                .map(|(index, finding)| Problem::of(finding, index < limits.details, limits))
                .collect(),
            more_problems: report.problems().count().saturating_sub(limits.problems),
            impact: limits.fit(impact::sentences(plan)),
            notes: limits.fit(report.notes_beyond_headline(Audience::Comment)),
            tests: limits.fit(report.notes(Audience::Comment)),
            tables: tables
                .map(|table| TableVariables {
                    all_good: table.is_all_good(),
                    table: limits.fit_table(table, &mut rows_left),
                })
                .collect(),
            selection: selection_text::report_summary(plan),
            reasons: limits.fit(reasons),
            warnings: limits.fit(report.warnings.clone()),
            commit: plan.head.as_deref().map(|head| short_commit(head).to_owned()),
            run_url: link(report.run_url.as_deref()),
            html_url: link(report.html_url.as_deref()),
        }
    }
}

/// A web address as the target of a link, which is not escaped again.
fn link(url: Option<&str>) -> Option<Value> {
    url.and_then(markdown::link_target).map(Value::from_safe_string)
}

impl Problem {
    fn of(finding: &Finding, with_detail: bool, limits: Limits) -> Self {
        let (summary, rest) = finding.summary.split_once('\n').unwrap_or((&finding.summary, ""));
        let more = [rest, &finding.detail].join("\n");
        let more =
            shortened(if with_detail { more.trim_matches('\n') } else { "" }, limits.characters);
        let (advice, detail) = if finding.detail_is_output || more.contains('\n') {
            (String::new(), more)
        } else {
            (more, String::new())
        };
        let code = finding.code.map(|code| format!(" ({})", code.name())).unwrap_or_default();
        Self {
            icon: icon(finding.status),
            title: shortened(&finding.title(), limits.characters),
            summary: shortened(summary, limits.characters) + &code,
            advice,
            detail,
        }
    }
}

impl Limits {
    fn fit(self, lines: Vec<String>) -> Vec<String> {
        let more = (lines.len() > self.lines && self.lines > 0)
            .then(|| format!("… and {} more.", lines.len() - self.lines));
        lines
            .iter()
            .take(self.lines)
            .map(|line| shortened(line, self.characters))
            .chain(more)
            .collect()
    }

    /// Cuts a table to the rows that earlier tables have left over, but always keeps its first row.
    fn fit_table(self, mut table: Table, rows_left: &mut usize) -> Table {
        let shown = table.rows.len().min((*rows_left).max(1));
        *rows_left = rows_left.saturating_sub(shown);
        let hidden = table.rows.drain(shown..).count();
        let cells = table.rows.iter_mut().flatten().map(|cell| &mut cell.text);
        for text in cells.chain([&mut table.title]) {
            *text = shortened(text, self.characters);
        }
        table.notes = self.fit(table.notes);
        table.notes.extend((hidden > 0).then(|| format!("{hidden} more rows are in report.html.")));
        table
    }
}

fn icon(status: Status) -> &'static str {
    match status {
        Status::Failed => "❌",
        Status::Error => "🛑",
        Status::Inconclusive => "❔",
        Status::NotJudged => "⚪",
        Status::Notice => "ℹ️",
        Status::Passed => "✅",
    }
}
