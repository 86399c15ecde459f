//! `junit.xml`: every test, and one case for each finding of the other gates.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use quick_junit::{NonSuccessKind, TestCaseStatus, TestRerun, TestSuite};

use super::{Finding, Report, Status};
use crate::console;
use crate::error::{Code, Error, Exit, Result};
use crate::words::shortened;

const NAME: &str = "playcal-ci";
/// GitLab refuses a file over 30 MB, so long messages share this much.
const MAX_TEXT_CHARS: usize = 8_000_000;
const MAX_RERUNS: usize = 20;

/// A test that ran, as a gate hands it over for `junit.xml`.
#[derive(Debug)]
pub struct TestCase {
    pub suite: String,
    pub class: String,
    pub name: String,
    pub seconds: f64,
    pub result: TestCaseResult,
    /// Failed tries besides the one that `result` tells of.
    pub failed_tries: usize,
    /// The message of those tries.
    pub failed_try_message: String,
    /// What the test printed.
    pub output: String,
    /// The test's source file, from the repository's root.
    pub file: Option<String>,
}

#[derive(Debug)]
pub enum TestCaseResult {
    Passed,
    Failed(Explanation),
    /// It did not pass, and does not fail the run.
    Skipped(Explanation),
}

#[derive(Debug)]
pub struct Explanation {
    pub summary: String,
    pub detail: String,
}

pub fn render(report: &Report) -> Result<String> {
    let mut suites = Suites {
        room: (MAX_TEXT_CHARS / report.findings.len().max(1)).max(200),
        ..Suites::default()
    };
    for test in &report.test_cases {
        suites.add_test(test);
    }
    for finding in report.findings.iter().filter(|finding| !finding.is_about_a_test_case) {
        suites.add_finding(finding);
    }
    let mut junit = quick_junit::Report::new(NAME);
    junit.add_test_suites(suites.by_name.into_values());
    junit
        .to_string()
        .map_err(|cause| Error::new(Code::Bug, "cannot encode junit.xml").caused_by(cause))
}

/// Whether a file that begins with `start` is a `junit.xml` that playcal-ci wrote.
pub fn is_our_own(start: &[u8]) -> bool {
    String::from_utf8_lossy(start).contains(&format!("<testsuites name=\"{NAME}\""))
}

#[derive(Default)]
struct Suites {
    by_name: BTreeMap<String, TestSuite>,
    /// The last number that each flattened name was given.
    taken: HashMap<String, usize>,
    /// Characters for one message.
    room: usize,
}

impl Suites {
    fn add_test(&mut self, test: &TestCase) {
        let mut status = match &test.result {
            TestCaseResult::Passed => TestCaseStatus::success(),
            TestCaseResult::Failed(why) => {
                let failed = TestCaseStatus::non_success(NonSuccessKind::Failure);
                self.explained(failed, &why.summary, &why.detail)
            }
            TestCaseResult::Skipped(why) => {
                self.explained(TestCaseStatus::skipped(), &why.summary, &why.detail)
            }
        };
        let mut rerun = TestRerun::new(NonSuccessKind::Failure);
        rerun.set_message(text(&shortened(&test.failed_try_message, 300)));
        status.add_reruns(std::iter::repeat_n(rerun, test.failed_tries.min(MAX_RERUNS)));
        let mut case = self.case(&test.class, &test.name, status, test.file.as_deref());
        case.set_time(Duration::from_secs_f64(test.seconds));
        if !test.output.is_empty() {
            case.set_system_out(text(&shortened(&test.output, self.room)));
        }
        self.add(&test.suite, case);
    }

    fn add_finding(&mut self, finding: &Finding) {
        let suite = format!("playcal.{}", finding.gate);
        let (class, name) = match (finding.group.as_str(), finding.subject.as_str()) {
            (name, "") | ("", name) => (suite.clone(), name),
            (group, subject) => (format!("{suite}.{group}"), subject),
        };
        let mut case = self.case(&class, name, self.status(finding), finding.file.as_deref());
        if matches!(finding.status, Status::Passed | Status::Notice) {
            case.set_system_out(text(&finding.summary));
        }
        self.add(&suite, case);
    }

    fn status(&self, finding: &Finding) -> TestCaseStatus {
        let status = match finding.status {
            Status::Passed | Status::Notice => return TestCaseStatus::success(),
            Status::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
            _ if finding.exit() == Exit::Ok => TestCaseStatus::skipped(),
            _ => TestCaseStatus::non_success(NonSuccessKind::Failure),
        };
        self.explained(status, &finding.summary, &finding.detail)
    }

    /// GitLab shows only an element's text, and other tools only its message.
    fn explained(&self, mut status: TestCaseStatus, summary: &str, detail: &str) -> TestCaseStatus {
        status.set_message(text(&shortened(summary.lines().next().unwrap_or_default(), 500)));
        status.set_description(text(&shortened(
            format!("{summary}\n{detail}").trim_end(),
            self.room,
        )));
        status
    }

    /// GitLab merges cases whose names are equal once their punctuation is flattened.
    fn case(
        &mut self,
        class: &str,
        name: &str,
        status: TestCaseStatus,
        file: Option<&str>,
    ) -> quick_junit::TestCase {
        let (class, name) = (text(class).replace('\n', " "), text(name).replace('\n', " "));
        let flattened = |name: &str| {
            format!("{class} {name}").replace(|c: char| !c.is_ascii_alphanumeric(), "_")
        };
        let mut unique = name.clone();
        while self.taken.contains_key(&flattened(&unique)) {
            let number = self.taken.entry(flattened(&name)).or_insert(1);
            *number += 1;
            unique = format!("{name} ({number})");
        }
        self.taken.insert(flattened(&unique), 1);
        let mut case = quick_junit::TestCase::new(unique, status);
        case.set_classname(class);
        if let Some(file) = file {
            case.extra.insert("file".into(), text(file).into());
        }
        case
    }

    fn add(&mut self, suite: &str, case: quick_junit::TestCase) {
        let suite =
            self.by_name.entry(suite.to_owned()).or_insert_with(|| TestSuite::new(text(suite)));
        suite.add_test_case(case);
    }
}

/// quick-junit drops tabs, lets an escape character swallow what follows, and passes U+FFFE, which XML forbids.
fn text(raw: &str) -> String {
    let is_unwritable =
        |c: char| (c.is_control() && c != '\n') || matches!(c, '\u{fffe}' | '\u{ffff}');
    console::redact(raw)
        .replace("\r\n", "\n")
        .replace('\t', "    ")
        .replace(is_unwritable, "\u{fffd}")
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::report::{GateName, awkward_text};

    #[test]
    fn any_text_stays_text_and_names_stay_unique() {
        let samples = awkward_text::samples(2000);
        let finding = |sample: &String| {
            Finding::new(GateName::RUN, Status::Failed, "g", sample, format!("<{sample}>"))
        };
        let report =
            Report { findings: samples.iter().map(finding).collect(), ..Report::default() };
        let xml = render(&report).unwrap();
        let document = roxmltree::Document::parse(&xml).unwrap();
        let cases: Vec<_> =
            document.descendants().filter(|node| node.has_tag_name("testcase")).collect();
        let flattened = |name: &str| name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let names: HashSet<String> =
            cases.iter().map(|case| flattened(case.attribute("name").unwrap())).collect();
        assert_eq!(names.len(), samples.len());
        let printable = |text: &str| {
            text.replace(
                |c: char| c.is_control() || c == ' ' || ('\u{fffd}'..='\u{ffff}').contains(&c),
                "",
            )
        };
        for (case, sample) in cases.iter().zip(&samples) {
            let failure = case.first_element_child().unwrap();
            assert_eq!(printable(failure.text().unwrap()), printable(&format!("<{sample}>")));
        }
    }
}
