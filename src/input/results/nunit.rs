//! NUnit 3 XML, as Unity's Test Framework writes it.

use super::{Case, Outcome, Results, seconds};
use crate::error::Result;
use crate::input::xml::{Element, Event, Walker};

/// An open suite or case.
struct Node {
    case: Case,
    is_case: bool,
    /// Failures found before it opened, to tell its own from those of its children.
    failures_before: usize,
    /// The open elements inside it.
    inner: Vec<String>,
}

pub fn read(root: &Element<'_>, walker: &mut Walker<'_>) -> Result<Results> {
    let mut results = Results::default();
    let mut failures = 0;
    let mut open = vec![Node {
        case: suite(root, &Case::default()),
        is_case: false,
        failures_before: 0,
        inner: Vec::new(),
    }];
    while let Some(node) = open.last_mut() {
        match walker.next_event()? {
            Some(Event::Open(element))
                if matches!(element.name.as_str(), "test-suite" | "test-case") =>
            {
                let is_case = element.name == "test-case";
                let case = if is_case {
                    case(&element, &node.case, walker)?
                } else {
                    suite(&element, &node.case)
                };
                open.push(Node { case, is_case, failures_before: failures, inner: Vec::new() });
            }
            Some(Event::Open(element)) => {
                if element.name == "property" {
                    property(&element, node);
                }
                node.inner.push(element.name);
            }
            Some(Event::Text(text)) => append(node, &text),
            Some(Event::Close) if node.inner.pop().is_some() => {}
            Some(Event::Close) | None => {
                let Some(node) = open.pop() else { break };
                let failed = node.case.outcome == Outcome::Failed;
                if node.is_case {
                    failures += usize::from(failed);
                    results.cases.push(node.case);
                } else if failed && failures == node.failures_before && fails_alone(&node.case) {
                    failures += 1;
                    results.suite_failures.push(node.case);
                }
            }
        }
    }
    Ok(results)
}

/// NUnit's stock message for a failed child stays on a suite after a retry has passed.
fn fails_alone(suite: &Case) -> bool {
    !suite.message.contains("One or more child tests") || suite.message.contains("TearDown")
}

fn suite(element: &Element<'_>, parent: &Case) -> Case {
    let kind = element.attribute("type").unwrap_or_default();
    let name = element.attribute("name").unwrap_or_default();
    let full_name = element.attribute("fullname").unwrap_or_else(|| name.clone());
    let result = element.attribute("result").unwrap_or_default();
    let by_child =
        result.contains("(Child)") || element.attribute("site").is_some_and(|site| site == "Child");
    let cancelled = result.contains("Cancelled")
        || element.attribute("label").is_some_and(|label| label == "Cancelled");
    let failed =
        result.starts_with("Failed") && (cancelled || !(by_child || element.name == "test-run"));
    Case {
        assembly: if kind == "Assembly" {
            Some(assembly_name(&name))
        } else {
            parent.assembly.clone()
        },
        class: if kind == "TestFixture" { full_name.clone() } else { parent.class.clone() },
        platform: parent.platform.clone(),
        host: if kind == "Assembly" { host(&full_name) } else { parent.host.clone() },
        outcome: if failed { Outcome::Failed } else { Outcome::Passed },
        message: if cancelled { "The run was cancelled. ".to_owned() } else { String::new() },
        name,
        full_name,
        ..Case::default()
    }
}

/// Unity names no operating system, but the assembly's path shows it.
fn host(assembly_path: &str) -> Option<String> {
    let name = match assembly_path.as_bytes() {
        [_, b':', ..] | [b'\\', ..] => "Windows",
        _ if ["/Users/", "/Volumes/", "/private/"]
            .iter()
            .any(|top| assembly_path.starts_with(top)) =>
        {
            "macOS"
        }
        [b'/', ..] => "Linux",
        _ => return None,
    };
    Some(name.to_owned())
}

fn assembly_name(suite_name: &str) -> String {
    let file = suite_name.rsplit(['/', '\\']).next().unwrap_or(suite_name);
    file.strip_suffix(".dll").or_else(|| file.strip_suffix(".DLL")).unwrap_or(file).to_owned()
}

fn case(element: &Element<'_>, parent: &Case, walker: &Walker<'_>) -> Result<Case> {
    let name =
        element.attribute("name").or_else(|| element.attribute("fullname")).unwrap_or_default();
    let result = element.attribute("result").unwrap_or_default();
    let outcome = match result
        .split([':', '('])
        .next()
        .unwrap_or_default()
        .trim()
        .to_lowercase()
        .as_str()
    {
        "passed" | "warning" => Outcome::Passed,
        "failed" => Outcome::Failed,
        "skipped" => Outcome::Skipped,
        "inconclusive" => Outcome::Inconclusive,
        _ => return Err(walker.error(format!("test `{name}` has the unknown result `{result}`"))),
    };
    let full_name = element.attribute("fullname");
    // `classname` is the declaring class, which for an inherited test is not the fixture.
    let class = Some(parent.class.clone())
        .filter(|class| !class.is_empty())
        .or_else(|| Some(full_name.as_ref()?.strip_suffix(&name)?.strip_suffix('.')?.to_owned()))
        .or_else(|| element.attribute("classname"))
        .unwrap_or_default();
    Ok(Case {
        full_name: full_name.unwrap_or_else(|| super::junit::full_name(&class, &name)),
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

fn property(element: &Element<'_>, node: &mut Node) {
    let value = element.attribute("value");
    match element.attribute("name").as_deref() {
        Some("platform") if !node.is_case && node.case.class.is_empty() => {
            node.case.platform = value
        }
        // Unity's -retry runs a test again only after it failed, and counts the tries from 0.
        Some("retryIteration") => {
            node.case.failed_tries = value.and_then(|n| n.parse().ok()).unwrap_or(0)
        }
        _ => {}
    }
}

fn append(node: &mut Node, text: &str) {
    let field = match node.inner.as_slice() {
        [kind, part] if part == "message" && (kind == "failure" || kind == "reason") => {
            &mut node.case.message
        }
        [kind, part] if part == "stack-trace" && kind == "failure" => &mut node.case.stack_trace,
        [part] if part == "output" && node.is_case => &mut node.case.output,
        _ => return,
    };
    field.push_str(text);
}
