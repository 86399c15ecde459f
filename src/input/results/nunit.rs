//! Reads NUnit 3 XML, as Unity's Test Framework writes it.
//!
//! The file is a tree: the run, its assemblies, their namespaces and fixtures, and last the cases.
//! A case does not name its own assembly or mode, so it inherits them from the suites around it.

use super::{Case, Results, TestStatus, counter, full_name, seconds};
use crate::error::Result;
use crate::input::xml::{Element, Event, Walker};

/// A `<test-run>`, `<test-suite>` or `<test-case>` whose end has not been read yet.
struct OpenElement {
    kind: ElementKind,
    /// What is known of it so far. A suite uses the same fields as a case.
    result: Case,
    /// How many failures had been found when it opened. More at its end means that a child failed.
    failures_before: usize,
    /// How many cases had been read when it opened. The later ones are inside it.
    cases_before: usize,
    /// The path from it to the element being read, such as `failure`, `message`.
    inner_path: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ElementKind {
    Suite,
    Case,
}

/// The results so far, and the elements that are open, outermost first.
#[derive(Default)]
struct Reader {
    results: Results,
    open: Vec<OpenElement>,
    failures: usize,
}

/// Reads up to the end of `root`, which has just been opened.
pub fn read(root: &Element<'_>, walker: &mut Walker<'_>) -> Result<Results> {
    let mut reader = Reader::default();
    reader.results.ended_at = root.attribute("end-time").and_then(|time| seconds_since_1970(&time));
    reader.enter_suite(root, suite(root, &Case::default()));
    while let Some(current) = reader.open.last_mut() {
        match walker.next_event()? {
            Some(Event::Open(element)) if element.name == "test-suite" => {
                let suite = suite(&element, &current.result);
                reader.enter_suite(&element, suite);
            }
            Some(Event::Open(element)) if element.name == "test-case" => {
                let case = case(&element, &current.result, walker)?;
                reader.enter(ElementKind::Case, case);
            }
            Some(Event::Open(element)) => {
                if element.name == "property" {
                    current.add_property(&element);
                }
                current.inner_path.push(element.name);
            }
            Some(Event::Text(text)) => current.add_text(&text),
            Some(Event::Close) if current.inner_path.pop().is_some() => {}
            Some(Event::Close) | None => reader.leave(),
        }
    }
    Ok(reader.results)
}

/// From NUnit's `2021-01-19 20:51:34Z`, or from ISO 8601.
fn seconds_since_1970(time: &str) -> Option<i64> {
    chrono::DateTime::parse_from_rfc3339(time.trim()).ok().map(|time| time.timestamp())
}

impl Reader {
    fn enter_suite(&mut self, element: &Element<'_>, suite: Case) {
        let is_failed = element.attribute("result").is_some_and(|it| it.starts_with("Failed"));
        let declared = counter(element, "failed").max(usize::from(is_failed));
        // A suite's totals include those of the suites inside it.
        self.results.declared_failures = self.results.declared_failures.max(declared);
        self.enter(ElementKind::Suite, suite);
    }

    fn enter(&mut self, kind: ElementKind, result: Case) {
        let (failures_before, cases_before) = (self.failures, self.results.cases.len());
        self.open.push(OpenElement {
            kind,
            result,
            failures_before,
            cases_before,
            inner_path: Vec::new(),
        });
    }

    /// Ends the innermost open element. A failed suite is kept only if no failure inside it
    /// explains its own, so that one failure is not reported again by each suite above it.
    fn leave(&mut self) {
        let Some(closed) = self.open.pop() else { return };
        let has_failed = closed.result.outcome == TestStatus::Failed;
        let has_failed_child = self.failures > closed.failures_before;
        match closed.kind {
            ElementKind::Case => {
                self.failures += usize::from(has_failed);
                self.results.cases.push(closed.result);
            }
            ElementKind::Suite if has_failed && !has_failed_child => {
                if !only_blames_a_child(&closed.result) {
                    self.failures += 1;
                    self.results.suite_failures.push(closed.result);
                }
            }
            ElementKind::Suite if closed.result.stack_trace.is_empty() => {}
            ElementKind::Suite => {
                share_set_up_trace(&closed.result, &mut self.results.cases[closed.cases_before..]);
            }
        }
    }
}

/// When a `[OneTimeSetUp]` throws, NUnit fails every case of the suite, but puts the stack trace on
/// the suite alone. Each of those cases gets a copy of its start.
fn share_set_up_trace(suite: &Case, cases: &mut [Case]) {
    const MAX_COPIED_CHARS: usize = 2000;
    let trace = crate::words::shortened(&suite.stack_trace, MAX_COPIED_CHARS);
    for case in cases.iter_mut().filter(|case| case.outcome == TestStatus::Failed) {
        if case.stack_trace.trim().is_empty() && case.message.contains("OneTimeSetUp") {
            case.stack_trace.clone_from(&trace);
        }
    }
}

/// When a test fails and then passes on a retry, its suite keeps NUnit's stock message about a
/// failed child. That is no failure of the suite.
fn only_blames_a_child(suite: &Case) -> bool {
    suite.message.contains("One or more child tests") && !suite.message.contains("TearDown")
}

impl OpenElement {
    fn add_property(&mut self, property: &Element<'_>) {
        let value = property.attribute("value");
        // Below an assembly, a `platform` property may be the user's own.
        let is_above_fixtures = self.kind == ElementKind::Suite && self.result.class.is_empty();
        match property.attribute("name").as_deref() {
            Some("platform") if is_above_fixtures => self.result.platform = value,
            // Unity's -retry runs a test again only after it failed, and counts the tries from 0.
            Some("retryIteration") => {
                self.result.failed_tries = value.and_then(|n| n.parse().ok()).unwrap_or(0)
            }
            _ => {}
        }
    }

    fn add_text(&mut self, text: &str) {
        let field = match self.inner_path.as_slice() {
            [outer, inner] if inner == "message" && (outer == "failure" || outer == "reason") => {
                &mut self.result.message
            }
            [outer, inner] if inner == "stack-trace" && outer == "failure" => {
                &mut self.result.stack_trace
            }
            // A suite's output repeats that of its cases.
            [only] if only == "output" && self.kind == ElementKind::Case => &mut self.result.output,
            _ => return,
        };
        field.push_str(text);
    }
}

/// A suite, from its attributes and what it inherits. Its outcome is `Failed` only if the
/// attributes place the failure in the suite itself.
fn suite(element: &Element<'_>, parent: &Case) -> Case {
    let name = element.attribute("name").unwrap_or_default();
    let mut suite = Case {
        full_name: element.attribute("fullname").unwrap_or_else(|| name.clone()),
        name,
        class: parent.class.clone(),
        assembly: parent.assembly.clone(),
        platform: parent.platform.clone(),
        host: parent.host.clone(),
        ..Case::default()
    };
    match element.attribute("type").as_deref() {
        Some("Assembly") => {
            suite.assembly = Some(assembly_name(&suite.name));
            suite.host = operating_system(&suite.full_name);
        }
        Some("TestFixture") => suite.class = suite.full_name.clone(),
        _ => {}
    }
    // The root writes label and site into its result, as in `Failed(Child)`. Suites have attributes.
    let result = element.attribute("result").unwrap_or_default();
    let is_cancelled =
        result.contains("Cancelled") || element.attribute("label").as_deref() == Some("Cancelled");
    let sums_up_children = element.name == "test-run"
        || result.contains("(Child)")
        || element.attribute("site").as_deref() == Some("Child");
    if result.starts_with("Failed") && (is_cancelled || !sums_up_children) {
        suite.outcome = TestStatus::Failed;
    }
    if is_cancelled {
        suite.message = "The run was cancelled. ".to_owned();
    }
    suite
}

/// Unity names no operating system in its results, but the shape of the assembly's path shows it.
fn operating_system(assembly_path: &str) -> Option<String> {
    const MACOS_FOLDERS: [&str; 3] = ["/Users/", "/Volumes/", "/private/"];
    let name = match assembly_path.as_bytes() {
        [_, b':', ..] | [b'\\', ..] => "Windows",
        _ if MACOS_FOLDERS.iter().any(|top| assembly_path.starts_with(top)) => "macOS",
        [b'/', ..] => "Linux",
        _ => return None,
    };
    Some(name.to_owned())
}

/// An assembly's suite is named after its file, sometimes with the whole path.
fn assembly_name(suite_name: &str) -> String {
    let file = suite_name.rsplit(['/', '\\']).next().unwrap_or(suite_name);
    file.strip_suffix(".dll").or_else(|| file.strip_suffix(".DLL")).unwrap_or(file).to_owned()
}

fn case(element: &Element<'_>, parent: &Case, walker: &Walker<'_>) -> Result<Case> {
    let name =
        element.attribute("name").or_else(|| element.attribute("fullname")).unwrap_or_default();
    let result = element.attribute("result").unwrap_or_default();
    let outcome = outcome(&result)
        .ok_or_else(|| walker.error(format!("test `{name}` has the unknown result `{result}`")))?;
    let class = fixture_of(element, parent, &name).unwrap_or_default();
    Ok(Case {
        full_name: element.attribute("fullname").unwrap_or_else(|| full_name(&class, &name)),
        class,
        name,
        assembly: parent.assembly.clone(),
        platform: parent.platform.clone(),
        host: parent.host.clone(),
        outcome,
        seconds: seconds(element.attribute("duration")),
        ..Case::default()
    })
}

/// The outcome in a `result` attribute, which may go on with a label or a site: `Failed:Error`.
fn outcome(result: &str) -> Option<TestStatus> {
    match result.split([':', '(']).next()?.trim().to_lowercase().as_str() {
        "passed" | "warning" => Some(TestStatus::Passed),
        "failed" => Some(TestStatus::Failed),
        "skipped" => Some(TestStatus::Skipped),
        "inconclusive" => Some(TestStatus::Inconclusive),
        _ => None,
    }
}

/// The full name of the fixture that ran a case. The `classname` attribute is the last resort,
/// because for an inherited test it names the base class that declares the method.
fn fixture_of(case: &Element<'_>, parent: &Case, case_name: &str) -> Option<String> {
    if !parent.class.is_empty() {
        return Some(parent.class.clone());
    }
    let full_name = case.attribute("fullname").unwrap_or_default();
    let before_name = full_name.strip_suffix(case_name).and_then(|it| it.strip_suffix('.'));
    before_name.map(str::to_owned).or_else(|| case.attribute("classname"))
}
