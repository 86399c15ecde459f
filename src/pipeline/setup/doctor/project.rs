//! Checks the Unity project: its tests, its Test Framework, and what selection cannot see in it.

use super::{Check, or_failure, workflows};
use crate::affected::{Plan, test_framework};
use crate::error::{Code, Error, Result};
use crate::job::Context;
use crate::pipeline::setup::plan_everything;
use crate::pipeline::setup::repository::Repository;
use crate::words::{count, listed};

/// These checks, followed by those of the workflows, which have to fit the project.
pub fn check(context: &Context) -> Result<Vec<Check>> {
    let plan = plan_everything(context, None)?;
    let repository = Repository::read(context, plan.project.as_deref().unwrap_or_default())?;
    let mut checks = match &plan.project {
        Some(folder) => {
            let mut checks = tests(context, &plan, folder);
            checks.extend(test_framework(context, &repository));
            checks.extend(outside_tests(context, &repository));
            checks.extend(selection_limits(&plan));
            checks
        }
        None => vec![Check::warn(
            "project",
            "no Unity project was found",
            "Set `project:` to its folder.",
        )],
    };
    checks.extend(or_failure("workflow", workflows::check(context, &repository, &plan)));
    Ok(checks)
}

fn tests(context: &Context, plan: &Plan, folder: &str) -> Vec<Check> {
    let found = format!(
        "{folder} has {} with {}",
        count(plan.all_tests.len(), "test assembly"),
        count(plan.known_tests, "test")
    );
    let (has_tests, gate_is_on) = (!plan.all_tests.is_empty(), context.config.tests.is_on());
    let mut checks = vec![Check::ok("project", found)];
    if has_tests && !gate_is_on {
        checks.push(Check::warn(
            "tests",
            "the project has tests, but the config judges no test results",
            "Set `tests.results` or `tests.command`.",
        ));
    }
    checks.extend(left_out_tests(plan));
    checks
}

/// `init` limits `tests.modes` to the modes that have tests. If a team later writes its first test in
/// the other mode, CI would never run it. So every test that the config leaves out is pointed out.
fn left_out_tests(plan: &Plan) -> Option<Check> {
    (plan.left_out.tests > 0).then(|| {
        Check::warn(
            "tests",
            format!(
                "the config leaves out {}, which this pipeline never runs",
                count(plan.left_out.tests, "test")
            ),
            "If that is not intended, change `tests.modes`, `tests.exclude` or `tests.categories`.",
        )
    })
}

/// An old Test Framework does not refuse a filter that it does not know. It runs the wrong tests.
fn test_framework(context: &Context, repository: &Repository) -> Vec<Check> {
    const NAME: &str = "test-framework";
    let version = repository.test_framework_version.as_ref();
    let Some(version) = version.filter(|_| context.config.tests.is_on()) else {
        return Vec::new();
    };
    let lacking = test_framework::too_old(version, &context.config);
    if lacking.is_empty() {
        return vec![Check::ok(NAME, format!("version {version} can do all that the config asks"))];
    }
    let failure = |feature: &test_framework::Feature| {
        let oldest = feature.oldest();
        let message = format!("the project has version {version}, but {feature} needs {oldest}");
        let fix = format!(
            "Update com.unity.test-framework to {oldest} or later in Packages/manifest.json."
        );
        Check::fail(NAME, &Error::new(Code::Config, message).with_hint(fix))
    };
    lacking.iter().map(failure).collect()
}

fn outside_tests(context: &Context, repository: &Repository) -> Option<Check> {
    let packages = &repository.outside_testables;
    (context.config.tests.is_on() && !packages.is_empty()).then(|| {
        Check::warn(
            "testables",
            format!("a full run also runs the tests of {}, which no count here includes", listed(packages, 3)),
            "If you do not want them, remove the package from `testables` in Packages/manifest.json.",
        )
    })
}

/// What selection cannot trace in this project. It is the same for every change, so it is listed
/// here once, and not in every comment.
fn selection_limits(plan: &Plan) -> Vec<Check> {
    let warnings = plan.warnings.iter();
    let warnings =
        warnings.map(|warning| Check::warn("assemblies", warning, "See docs/selection.md."));
    let blind_spots = plan.blind_spots.iter().map(|spot| {
        Check::warn(
            "blind-spots",
            format!(
                "{}:{} finds files with {}, so a change to those files does not select the tests that use it",
                spot.file, spot.line, spot.call
            ),
            format!("If those files matter to a test, add under `affected.rules`: {}", spot.rule),
        )
    });
    warnings.chain(blind_spots).collect()
}
