//! Checks the Unity project: its tests, its Test Framework, and what selection cannot see in it.

use super::{Check, or_failure, workflows};
use crate::affected::{BlindSpot, Plan, test_framework};
use crate::config::Config;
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
    let assemblies = count(plan.all_tests.len(), "test assembly");
    // The plan lists only the assemblies that the config runs, and the project may have more.
    let found = match plan.left_out.tests {
        0 => format!("{folder} has {assemblies} with {}", count(plan.known_tests, "test")),
        left_out => format!(
            "{folder} has {}, of which the config runs {}, in {assemblies}",
            count(plan.known_tests + left_out, "test"),
            plan.known_tests
        ),
    };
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
    if !version.starts_with(|c: char| c.is_ascii_digit()) {
        let needed = oldest_usable_version(&context.config);
        let message = format!(
            "not checked, as {version} names no version; the config needs {needed} or later"
        );
        return vec![Check::ok(NAME, message)];
    }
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

fn oldest_usable_version(config: &Config) -> &'static str {
    let mut versions = test_framework::needed_by(config).into_iter().map(|it| it.oldest());
    versions.find(|version| test_framework::too_old(version, config).is_empty()).unwrap_or_default()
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
    warnings.chain(blind_spots(&plan.blind_spots)).collect()
}

/// A game with a few plug-ins has a dozen of these. They share one entry, so that they do not bury
/// the other warnings.
fn blind_spots(spots: &[BlindSpot]) -> Option<Check> {
    const MOST_FILES: usize = 5;
    let example = &spots.first()?.rule;
    let first_of_each_file = spots.chunk_by(|one, next| one.file == next.file).map(|all| &all[0]);
    let places = first_of_each_file
        .map(|spot| format!("{}:{}", spot.file.rsplit('/').next().unwrap_or_default(), spot.line));
    let message = format!(
        "selection cannot tell which files are found by {}, so a change to those files does not select the tests that use them: {}",
        count(spots.len(), "call"),
        listed(places, MOST_FILES)
    );
    let fix = match spots {
        [_] => format!("If those files matter to a test, add under `affected.rules`: {example}"),
        _ => "If those files matter to a test, add a rule under `affected.rules`. `playcal-ci doctor --json` has each call, with its rule.".to_owned(),
    };
    Some(Check { blind_spots: spots.to_vec(), ..Check::warn("blind-spots", message, fix) })
}
