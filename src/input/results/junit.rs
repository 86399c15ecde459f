//! Reads JUnit XML.
//!
//! The format has no specification, so this accepts what the common writers produce: nested suites,
//! a `status` attribute in place of a child element, and Maven Surefire's elements for retries.

use super::{Case, Results, TestStatus, counter, full_name, seconds};
use crate::error::Result;
use crate::input::xml::{Element, Event, Walker};

/// Reads up to the end of `root`, which has just been opened.
pub fn read(root: &Element<'_>, walker: &mut Walker<'_>) -> Result<Results> {
    let mut results = Results::default();
    // The names of the suites that are open, outermost first.
    let mut suites = vec![root.attribute("name").unwrap_or_default()];
    let mut declared_by_children: usize = 0;
    while let Some(suite) = suites.last() {
        match walker.next_event()? {
            Some(Event::Open(element)) => match element.name.as_str() {
                "testcase" => results.cases.push(read_case(&element, suite, walker)?),
                // Directly inside a suite, these report a failure of its set-up or teardown.
                "failure" | "error" => {
                    let mut failure =
                        Case { name: suite.clone(), full_name: suite.clone(), ..Case::default() };
                    read_child(&element, &mut failure, walker)?;
                    results.suite_failures.push(failure);
                }
                "testsuite" => {
                    if suites.len() == 1 {
                        declared_by_children =
                            declared_by_children.saturating_add(declared_failures(&element));
                    }
                    suites.push(element.attribute("name").unwrap_or_default());
                }
                _ => drop(text_within(walker)?),
            },
            Some(Event::Text(_)) => {}
            Some(Event::Close) | None => drop(suites.pop()),
        }
    }
    // Many writers leave the totals off the root.
    results.declared_failures = declared_failures(root).max(declared_by_children);
    Ok(results)
}

fn declared_failures(suite: &Element<'_>) -> usize {
    counter(suite, "failures").saturating_add(counter(suite, "errors"))
}

fn read_case(element: &Element<'_>, suite: &str, walker: &mut Walker<'_>) -> Result<Case> {
    let name = element.attribute("name").unwrap_or_default();
    let class = element.attribute("classname").unwrap_or_else(|| suite.to_owned());
    let outcome = match element.attribute("status").unwrap_or_default().to_lowercase().as_str() {
        "disabled" | "skipped" | "notrun" | "ignored" => TestStatus::Skipped,
        "failed" | "failure" | "fail" | "error" => TestStatus::Failed,
        "inconclusive" => TestStatus::Inconclusive,
        _ => TestStatus::Passed,
    };
    let seconds = seconds(element.attribute("time"));
    let mut case = Case {
        full_name: full_name(&class, &name),
        class,
        suite: suite.to_owned(),
        name,
        outcome,
        seconds,
        ..Case::default()
    };
    loop {
        match walker.next_event()? {
            Some(Event::Open(child)) => read_child(&child, &mut case, walker)?,
            Some(Event::Text(_)) => {}
            Some(Event::Close) | None => return Ok(case),
        }
    }
}

/// Adds one child element, such as `<failure>`, to `case`. A case that has both a failure and a skip
/// has failed, in whatever order they come.
fn read_child(child: &Element<'_>, case: &mut Case, walker: &mut Walker<'_>) -> Result<()> {
    let text = text_within(walker)?;
    match child.name.as_str() {
        "failure" | "error" => {
            if case.outcome != TestStatus::Failed {
                case.message.clear();
            }
            case.outcome = TestStatus::Failed;
            match child.attribute("message").filter(|message| !message.is_empty()) {
                Some(message) => {
                    add_line(&mut case.message, &message);
                    add_line(&mut case.stack_trace, &text);
                }
                None => add_line(&mut case.message, &text),
            }
        }
        "skipped" if case.outcome != TestStatus::Failed => {
            case.outcome = TestStatus::Skipped;
            case.message = child.attribute("message").unwrap_or(text);
        }
        "flakyFailure" | "flakyError" | "rerunFailure" | "rerunError" => case.failed_tries += 1,
        "system-out" | "system-err" => add_line(&mut case.output, &text),
        _ => {}
    }
    Ok(())
}

/// The text up to the end of the element that was just opened.
fn text_within(walker: &mut Walker<'_>) -> Result<String> {
    let (mut text, mut depth) = (String::new(), 1);
    while depth > 0 {
        match walker.next_event()? {
            Some(Event::Open(_)) => depth += 1,
            Some(Event::Text(piece)) => text.push_str(&piece),
            Some(Event::Close) | None => depth -= 1,
        }
    }
    Ok(text)
}

fn add_line(text: &mut String, line: &str) {
    if !text.is_empty() && !line.is_empty() {
        text.push('\n');
    }
    text.push_str(line);
}
