//! Test results: NUnit 3 and JUnit XML. Only the cases count; the totals in these files mislead.

mod junit;
mod nunit;

use serde::{Deserialize, Serialize};

use super::xml::{Event, Walker};
use crate::error::{Code, Error, Result};

pub const MAX_BYTES: u64 = 512 * crate::files::MIB;
pub const MAX_CASES: usize = 1_000_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Results {
    pub cases: Vec<Case>,
    /// Suites that failed on their own account, such as in a one-time teardown.
    pub suite_failures: Vec<Case>,
}

/// One execution of one test.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Case {
    /// The fixture's full name. May be empty.
    pub class: String,
    /// With its arguments.
    pub name: String,
    pub full_name: String,
    /// Without `.dll`. JUnit names none.
    pub assembly: Option<String>,
    /// `EditMode`, `PlayMode` or a player's platform, as the file has it.
    pub platform: Option<String>,
    /// The operating system, where the file gives it away.
    pub host: Option<String>,
    pub outcome: Outcome,
    pub seconds: f64,
    pub message: String,
    pub stack_trace: String,
    pub output: String,
    /// Failed tries before this one that the file records inside the case.
    pub failed_tries: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Failed,
    Inconclusive,
    #[default]
    Passed,
    Skipped,
}

/// `None` for XML of another kind, such as a coverage report.
pub fn read(text: &str) -> Result<Option<Results>> {
    // Counted first, so that a refusal costs no memory.
    let tags = ["<test-case", "<testcase"].map(|tag| text.matches(tag).count());
    if tags.iter().sum::<usize>() > MAX_CASES {
        return Err(Error::new(
            Code::Limit,
            format!("more than the limit of {MAX_CASES} test cases"),
        ));
    }
    let mut walker = Walker::new(text, Code::Results);
    let mut all: Option<Results> = None;
    // Files that were joined with `cat` have several roots.
    while let Some(event) = walker.next_event()? {
        let results = match event {
            Event::Open(root) => match root.name.as_str() {
                "test-run" | "test-suite" => nunit::read(&root, &mut walker)?,
                "testsuites" | "testsuite" => junit::read(&root, &mut walker)?,
                "test-results" => {
                    return Err(walker.error("this is NUnit 2 XML; NUnit 3 or JUnit is needed"));
                }
                _ if all.is_none() => return Ok(None),
                other => {
                    return Err(walker.error(format!("unexpected <{other}> after the results")));
                }
            },
            Event::Text(text) if all.is_none() && !text.trim().is_empty() => {
                return Err(Error::new(Code::Results, "the file is not XML").at_line(1));
            }
            Event::Text(_) | Event::Close => continue,
        };
        let all = all.get_or_insert_default();
        all.cases.extend(results.cases);
        all.suite_failures.extend(results.suite_failures);
    }
    all.map(Some).ok_or_else(|| Error::new(Code::Results, "the file is empty"))
}

/// Unity writes durations in the machine's culture, and some JUnit writers group thousands.
fn seconds(text: Option<String>) -> f64 {
    let text = text.unwrap_or_default();
    let plain = text.replace(',', if text.contains('.') { "" } else { "." });
    plain.trim().parse().ok().filter(|value| (0.0..1e9).contains(value)).unwrap_or(0.0)
}

#[cfg(test)]
mod tests;
