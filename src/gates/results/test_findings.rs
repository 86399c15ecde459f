//! Words the findings about single tests: why each failed, where it threw and what it printed.
//!
//! One broken set-up can fail hundreds of cases. [`grouped`] makes those one entry of the report,
//! while `junit.xml` still lists every case.

use std::collections::HashMap;

use super::GATE;
use super::flaky::TestVerdict;
use super::merge::{Test, fixture_name};
use super::source_lines::{SourceLines, is_own_frame, throw_site};
use crate::input::log::without_private_data;
use crate::input::results::Case;
use crate::report::{Finding, Status};
use crate::words::{count, listed, shortened};

/// From this many on, tests that fail for one reason are one entry.
const SMALLEST_GROUP: usize = 5;
/// The limits of a finding's parts. Together they fit the room that the comment gives one finding.
const GIST_CHARS: usize = 300;
const MESSAGE_CHARS: usize = 600;
const TRACE_LINES: usize = 5;
const OUTPUT_LINES: usize = 8;
const LINE_CHARS: usize = 240;
const OUTPUT_CHARS: usize = 500;

/// The finding about one test.
pub fn of_test(
    test: &Test,
    verdict: &TestVerdict,
    failed_on_base: bool,
    sources: &SourceLines<'_>,
) -> Finding {
    let mut summary = verdict.to_string();
    if let Some(leg) = &test.matrix_leg {
        summary += &format!(" (on {leg})");
    }
    if failed_on_base && test.has_failed_result {
        summary += " (it fails on the base commit too)";
    }
    if test.has_failed_result || !test.case.message.trim().is_empty() {
        summary += &format!(": {}", gist(&test.case));
    }
    Finding {
        is_about_a_test_case: true,
        ..finding(&test.case, verdict.status(), summary, sources)
    }
}

/// The finding about a suite that failed although none of its cases did.
pub fn of_suite(suite: &Case, sources: &SourceLines<'_>) -> Finding {
    let summary = format!("failed outside its tests: {}", gist(suite));
    let mut finding = finding(suite, Status::Failed, summary, sources);
    if finding.subject.is_empty() {
        finding.subject = "the test run".to_owned();
    }
    finding
}

fn finding(case: &Case, status: Status, summary: String, sources: &SourceLines<'_>) -> Finding {
    let assembly = case.assembly.as_deref().unwrap_or_default();
    let (file, line) = sources.locate(case).unzip();
    let detail = detail(case);
    let finding = Finding::new(GATE, status, assembly, &case.full_name, summary);
    Finding { file, line, detail_is_output: !detail.is_empty(), ..finding.with_detail(detail) }
}

/// The start of the message, on one line.
fn gist(case: &Case) -> String {
    let words = case.message.split_whitespace().flat_map(|word| word.chars().chain([' ']));
    let line: String = words.take(GIST_CHARS).collect();
    if line.is_empty() { "no message".to_owned() } else { line.trim_end().to_owned() }
}

/// The message if the summary could not hold it, the top of the stack, and the end of the output.
fn detail(case: &Case) -> String {
    let mut lines = Vec::new();
    if case.message.len() >= GIST_CHARS {
        lines.push(shortened(case.message.trim_end(), MESSAGE_CHARS));
    }
    lines.extend(top_frames(&case.stack_trace));
    let output = end_of_output(&case.output);
    if !output.is_empty() {
        lines.push("The test's console output ended with:".to_owned());
        lines.extend(output);
    }
    lines.join("\n")
}

/// The first frames of the project's own code, or of any code if it has none.
fn top_frames(trace: &str) -> Vec<String> {
    let frames = trace.lines().filter(|frame| !frame.trim().is_empty());
    let mut shown: Vec<&str> =
        frames.clone().filter(|frame| is_own_frame(frame)).take(TRACE_LINES).collect();
    if shown.is_empty() {
        shown.extend(frames.take(TRACE_LINES));
    }
    shown.into_iter().map(quoted_line).collect()
}

fn end_of_output(output: &str) -> Vec<String> {
    // Unity Performance Testing stores its samples in the output, as lines that start with `##`.
    let printed =
        output.lines().rev().filter(|line| !line.trim().is_empty() && !line.starts_with("##"));
    let mut lines: Vec<String> = Vec::new();
    for line in printed.take(OUTPUT_LINES).map(quoted_line) {
        if lines.iter().map(String::len).sum::<usize>() >= OUTPUT_CHARS {
            break;
        }
        lines.insert(0, line);
    }
    lines
}

fn quoted_line(line: &str) -> String {
    shortened(&without_private_data(line.trim()), LINE_CHARS)
}

/// What two tests have in common if they failed for one reason.
#[derive(PartialEq, Eq, Hash)]
struct FailureReason<'a> {
    verdict: &'a TestVerdict,
    /// Without its numbers, which differ between the cases of a parameterised test.
    message: String,
    /// The file and line that threw. Without a stack trace, the fixture stands in for them.
    site: (&'a str, u32),
}

/// The findings of `tests`, in order, with each large group of one reason as one finding.
pub fn grouped<'a>(tests: impl Iterator<Item = (&'a Test, &'a TestVerdict)>) -> Vec<Finding> {
    let mut groups: Vec<Vec<&Finding>> = Vec::new();
    let mut positions: HashMap<FailureReason<'_>, usize> = HashMap::new();
    for (test, verdict) in tests {
        let case = &test.case;
        let reason = FailureReason {
            verdict,
            message: gist(case).replace(|c: char| c.is_ascii_digit(), ""),
            site: throw_site(case).unwrap_or((fixture_name(case), 0)),
        };
        let position = *positions.entry(reason).or_insert(groups.len());
        groups.resize_with(groups.len().max(position + 1), Vec::new);
        groups[position].extend(&test.finding);
    }
    let entries = |group: Vec<&Finding>| match group[..] {
        [first, ..] if group.len() >= SMALLEST_GROUP => vec![for_group(first, &group[1..])],
        _ => group.into_iter().cloned().collect(),
    };
    groups.into_iter().flat_map(entries).collect()
}

fn for_group(first: &Finding, others: &[&Finding]) -> Finding {
    let names = listed(others.iter().map(|it| shortened(&it.subject, 100)), 5);
    Finding {
        subject: format!("{} and {}", first.subject, count(others.len(), "more test")),
        detail: format!("{}\nFor the same reason: {names}", first.detail).trim_start().to_owned(),
        ..first.clone()
    }
}
