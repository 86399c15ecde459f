//! The first `playcal.yml`: `templates/playcal.yml`, adapted to the repository.

use super::yaml_text::{self, YamlText};
use super::{Setup, WorkflowKind, additions};
use crate::affected::Mode;

const TEMPLATE: &str = include_str!("../../../../templates/playcal.yml");

pub fn render(setup: &Setup) -> String {
    let mut text = YamlText::new(TEMPLATE);
    text.set("project", &yaml_text::string(setup.project_path()));
    if setup.kind == WorkflowKind::NoUnity {
        text.remove_paragraph("tests:");
        text.remove_paragraph("history:");
        return text.into_string();
    }
    if setup.context.git.is_none() {
        text.set("store", "dir");
    }
    if let Some(mode) = only_mode(setup) {
        text.set("modes", &format!("[{mode}] # tests of the other mode are never run"));
    }
    if let Some(categories) = categories(setup) {
        text.set("categories", &yaml_text::list(categories));
    }
    let existing = setup.test_workflow.filter(|_| setup.kind == WorkflowKind::Existing);
    if let Some(results) = existing.and_then(|it| additions::results_left_in_place(setup, it)) {
        text.set("results", &yaml_text::list(&results));
        let logs =
            results.iter().filter_map(|glob| Some(format!("{}/*.log", glob.rsplit_once('/')?.0)));
        text.set("logs", &yaml_text::list(logs));
    }
    text.into_string()
}

/// The mode to limit the pipeline to: the only one that the team's workflow runs, or else the only
/// one that has tests.
pub fn only_mode(setup: &Setup) -> Option<Mode> {
    let of_workflow = setup.test_workflow.and_then(|workflow| workflow.modes());
    match of_workflow.as_ref().unwrap_or(&setup.modes_with_tests)[..] {
        [only] => Some(only),
        _ => None,
    }
}

/// The categories by which the team's workflow filters, if it does.
pub fn categories<'a>(setup: &Setup<'a>) -> Option<&'a [String]> {
    setup.test_workflow?.categories().filter(|categories| !categories.is_empty())
}
