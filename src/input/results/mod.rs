//! Reads test results: the NUnit 3 XML that Unity writes, and JUnit XML.
//!
//! Start at [`read`], which tells the two formats apart by the root element. Both become a flat
//! list of test cases. Tests are counted from that list, because the totals that these files
//! declare are often wrong. Only the declared number of failures is kept, to check the list against.

mod junit;
mod nunit;

use serde::{Deserialize, Serialize};

use super::xml::{Element, Event, Walker};
use crate::error::{Code, Error, Result};

pub const MAX_BYTES: u64 = 512 * crate::files::MIB;
pub const MAX_CASES: usize = 1_000_000;

/// The contents of one results file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Results {
    pub cases: Vec<Case>,
    /// Suites that failed although none of their cases did, such as in a `[OneTimeTearDown]`.
    pub suite_failures: Vec<Case>,
    /// How many failures the file claims in its totals, or 1 if it only calls a suite failed.
    pub declared_failures: usize,
    /// When the run ended, in seconds since 1970. Only NUnit gives a time with its zone.
    pub ended_at: Option<i64>,
}

impl Results {
    /// How many of the failures that the file declares are explained by what it lists. A test that
    /// passed on a retry explains one, because runners leave its first failure in their totals.
    pub fn listed_failures(&self) -> usize {
        let of_case = |case: &Case| {
            case.failed_tries.saturating_add(usize::from(case.outcome == TestStatus::Failed))
        };
        self.cases.iter().map(of_case).fold(self.suite_failures.len(), usize::saturating_add)
    }
}

/// One execution of one test.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Case {
    /// The fixture's full name. May be empty.
    pub class: String,
    /// In JUnit, the name of the suite around the case. Some converters put the fixture there.
    pub suite: String,
    /// The method's name with its arguments, such as `Hits("axe",1)`.
    pub name: String,
    pub full_name: String,
    /// The assembly's name without `.dll`. JUnit files name no assembly.
    pub assembly: Option<String>,
    /// `EditMode`, `PlayMode` or a player's platform, as the file has it.
    pub platform: Option<String>,
    /// The operating system that ran the test, if the assembly's path shows it.
    pub host: Option<String>,
    pub outcome: TestStatus,
    pub seconds: f64,
    pub message: String,
    pub stack_trace: String,
    /// What the test wrote to the console.
    pub output: String,
    /// How often the test failed before this result, when the runner itself retried it.
    pub failed_tries: usize,
}

/// How one execution ended. The worst comes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TestStatus {
    Failed,
    Inconclusive,
    #[default]
    Passed,
    Skipped,
}

/// Like [`read`], for the bytes of a file.
pub fn read_bytes(mut bytes: Vec<u8>) -> Result<Option<Results>> {
    // Unity copies a test's console output into the file as it is, NUL characters included. They
    // would make the file look binary. In UTF-16 they are half of every character, and must stay.
    let start = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii_start();
    if matches!(start, [b'<', second, ..] if *second != 0) && bytes.contains(&0) {
        bytes.iter_mut().filter(|byte| **byte == 0).for_each(|byte| *byte = b' ');
    }
    read(&super::text::decode(&bytes)?)
}

/// The results in `text`, or `None` if it is XML of another kind, such as a coverage report.
pub fn read(text: &str) -> Result<Option<Results>> {
    // Count the cases before parsing, so that a file with too many is refused without using memory.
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
        all.declared_failures = all.declared_failures.saturating_add(results.declared_failures);
        all.ended_at = all.ended_at.max(results.ended_at);
    }
    all.map(Some).ok_or_else(|| Error::new(Code::Results, "the file is empty"))
}

/// `Class.Method`. Some runners put the class into the test's name already.
fn full_name(class: &str, name: &str) -> String {
    if class.is_empty() || name.strip_prefix(class).is_some_and(|rest| rest.starts_with('.')) {
        name.to_owned()
    } else {
        format!("{class}.{name}")
    }
}

/// An attribute that counts tests, or 0 if it is absent or no number.
fn counter(element: &Element<'_>, name: &str) -> usize {
    element.attribute(name).and_then(|text| text.trim().parse().ok()).unwrap_or(0)
}

/// A duration attribute in seconds, or 0 if it is absent or absurd.
///
/// Unity writes durations in the machine's culture (`0,25`), and some JUnit writers group
/// thousands (`1,234.5`). So a comma is the decimal mark only where there is no point.
fn seconds(text: Option<String>) -> f64 {
    let text = text.unwrap_or_default();
    let plain = text.replace(',', if text.contains('.') { "" } else { "." });
    plain.trim().parse().ok().filter(|value| (0.0..1e9).contains(value)).unwrap_or(0.0)
}

#[cfg(test)]
mod tests;
