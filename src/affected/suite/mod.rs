//! Fits a plan to the tests that a team's pipeline really runs.
//!
//! Many pipelines run one mode only, or leave out a slow category. `tests.modes`, `tests.exclude`
//! and `tests.categories` say so. Start at [`shape`]: it takes those tests out of the plan, so that
//! they are neither counted nor awaited, and writes Unity's arguments for the rest.

mod categories;

use serde::{Deserialize, Serialize};

use super::arguments::{self, ASSEMBLY_NAMES, TEST_CATEGORY, TEST_FILTER, value_of};
use super::{Fixture, Mode, ModePlan, Plan, Run};
use crate::config::{Check, TestMode, Tests};
use crate::files::Glob;
use categories::{CategoryFilter, Inclusion};

/// The category of Unity Performance Testing's `[Performance]` attribute.
const PERFORMANCE: &str = "Performance";

/// What this pipeline never runs. It is stored with the plan, because every filter that is written
/// later, such as a shard's, has to leave out the same.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct LeftOut {
    pub modes: Vec<Mode>,
    /// The assemblies of `tests.exclude`, by name.
    pub assemblies: Vec<String>,
    /// Patterns of `-testFilter` for the globs of `tests.exclude`. They catch the assemblies that are
    /// not in the repository, and whose names are therefore unknown.
    pub assembly_patterns: Vec<String>,
    /// The value of `-testCategory`.
    pub categories: String,
    /// How many test methods of the repository all this leaves out.
    pub tests: usize,
}

/// Finishes a plan whose assemblies and fixtures are marked as selected, or which is `run_all`.
pub fn shape(plan: &mut Plan, settings: &Tests, checks: &[Check]) {
    let count_tests = |plan: &Plan| -> usize { fixtures(plan).map(|it| it.tests).sum() };
    let tests_before = count_tests(plan);
    let categories = CategoryFilter::new(&settings.categories);
    plan.left_out = LeftOut::new(plan, settings, &categories);
    remove_left_out_tests(plan, settings, &categories);
    plan.all_tests = plan.test_assemblies.iter().map(|it| it.name.clone()).collect();
    plan.known_tests = count_tests(plan);
    plan.left_out.tests = tests_before - plan.known_tests;
    if plan.run_all {
        plan.select_everything();
    } else {
        write_arguments(plan);
        skip_checks_whose_tests_do_not_run(plan, checks);
    }
    plan.reasons.retain(|reason| plan.assemblies.contains(&reason.assembly));
}

fn fixtures(plan: &Plan) -> impl Iterator<Item = &Fixture> {
    plan.test_assemblies.iter().flat_map(|assembly| &assembly.fixtures)
}

fn is_excluded(settings: &Tests, assembly: &str) -> bool {
    // Unity compares the names of assemblies without regard to case.
    let matches =
        |glob: &Glob| glob.matches(assembly) || glob.as_str().eq_ignore_ascii_case(assembly);
    settings.exclude.iter().any(matches)
}

impl LeftOut {
    fn new(plan: &Plan, settings: &Tests, categories: &CategoryFilter) -> Self {
        let is_listed = |mode: &Mode| {
            settings.modes.contains(match mode {
                Mode::EditMode => &TestMode::EditMode,
                Mode::PlayMode => &TestMode::PlayMode,
            })
        };
        let known = plan.test_assemblies.iter().map(|it| it.name.as_str());
        let mut assemblies: Vec<&str> = known.filter(|name| is_excluded(settings, name)).collect();
        let (globs, names): (Vec<&str>, Vec<&str>) = settings
            .exclude
            .iter()
            .map(Glob::as_str)
            .partition(|it| it.contains(['*', '?', '[', '{']));
        assemblies.extend(names);
        assemblies.sort_unstable();
        assemblies.dedup();
        assemblies.retain(|name| arguments::is_writable(name));
        let may_match_more = plan.has_outside_tests || plan.project.is_none();
        let globs = globs.into_iter().filter(|_| may_match_more);
        Self {
            modes: Mode::BOTH.into_iter().filter(|mode| !is_listed(mode)).collect(),
            assemblies: assemblies.into_iter().map(str::to_owned).collect(),
            assembly_patterns: globs.filter_map(arguments::assemblies_matching).collect(),
            categories: categories.argument(),
            tests: 0,
        }
    }

    /// `filter`, changed so that it runs nothing that is left out.
    pub fn restrict(&self, filter: ModePlan) -> ModePlan {
        if filter.run == Run::None {
            return filter;
        }
        let (names, patterns) =
            (value_of(ASSEMBLY_NAMES, &filter.args), value_of(TEST_FILTER, &filter.args));
        // A filter that lists the assemblies to run has no need to exclude others.
        let lists_assemblies = !names.is_empty() && !names.starts_with('!');
        let args = match lists_assemblies {
            true => self.args(names.to_owned(), patterns.to_owned()),
            false => self.args(
                with_exclusions(names, &self.assemblies),
                with_exclusions(patterns, &self.assembly_patterns),
            ),
        };
        // If game-ci cannot pass a name, a wider run must still keep to the categories.
        let mut game_ci_args = arguments::game_ci(&args);
        if game_ci_args.is_empty() {
            game_ci_args = arguments::game_ci(&self.args(String::new(), String::new()));
        }
        ModePlan { args, game_ci_args, ..filter }
    }

    fn args(&self, names: String, patterns: String) -> Vec<String> {
        let categories = self.categories.clone();
        arguments::to_args([
            (ASSEMBLY_NAMES, names),
            (TEST_FILTER, patterns),
            (TEST_CATEGORY, categories),
        ])
    }
}

/// The `;`-separated `list`, with those of `excluded` that it does not exclude yet.
fn with_exclusions(list: &str, excluded: &[String]) -> String {
    let mut entries: Vec<String> = list.split_terminator(';').map(str::to_owned).collect();
    for exclusion in excluded.iter().map(|entry| format!("!{entry}")) {
        if !entries.contains(&exclusion) {
            entries.push(exclusion);
        }
    }
    entries.join(";")
}

fn remove_left_out_tests(plan: &mut Plan, settings: &Tests, categories: &CategoryFilter) {
    let left_out_modes = &plan.left_out.modes;
    plan.test_assemblies
        .retain(|it| !left_out_modes.contains(&it.mode) && !is_excluded(settings, &it.name));
    if categories.is_empty() {
        return;
    }
    plan.test_assemblies.retain_mut(|assembly| {
        let had_fixtures = !assembly.fixtures.is_empty();
        assembly.fixtures.retain_mut(|fixture| keep_included_methods(fixture, categories));
        assembly.has_tests &= assembly.fixtures.iter().any(|it| it.has_tests);
        if assembly.selected == Run::Some && !assembly.fixtures.iter().any(|it| it.selected) {
            assembly.selected = Run::None;
        }
        // An assembly that is not divisible may have tests that the source does not show.
        !(had_fixtures && assembly.fixtures.is_empty() && assembly.divisible)
    });
}

/// Returns whether any of the fixture may still run.
fn keep_included_methods(fixture: &mut Fixture, categories: &CategoryFilter) -> bool {
    if fixture.methods.is_empty() {
        // It inherits its tests from a class outside the repository.
        fixture.has_tests = false;
        return true;
    }
    fixture.methods.retain(|method| categories.inclusion_of(method) != Inclusion::Excluded);
    let mut included =
        fixture.methods.iter().filter(|it| categories.inclusion_of(it) == Inclusion::Included);
    fixture.has_tests &= included.any(|method| method.certain && !method.explicit);
    fixture.tests = fixture.methods.len();
    fixture.tests > 0
}

fn write_arguments(plan: &mut Plan) {
    for mode in Mode::BOTH {
        let mut assemblies: Vec<_> =
            plan.test_assemblies.iter_mut().filter(|it| it.mode == mode).collect();
        let filter = arguments::for_mode(&mut assemblies, &mut plan.warnings);
        *plan.modes.get_mut(mode) = plan.left_out.restrict(filter);
    }
    for assembly in plan.test_assemblies.iter_mut().filter(|it| it.selected != Run::None) {
        let selected = || assembly.fixtures.iter().filter(|it| it.selected);
        plan.selected_tests += selected().map(|it| it.tests).sum::<usize>();
        assembly.has_tests = selected().any(|it| it.has_tests);
        plan.assemblies.push(assembly.name.clone());
    }
}

/// How a full run starts `mode`. It is not started if it is left out or cannot have any test: that
/// would cost minutes, and before version 1.4.2 the Test Framework calls it an error.
pub(super) fn whole_mode(plan: &Plan, mode: Mode) -> ModePlan {
    let of_mode = plan.test_assemblies.iter().filter(|it| it.mode == mode);
    let assemblies: Vec<String> = of_mode.map(|it| it.name.clone()).collect();
    let may_have_tests = !assemblies.is_empty() || plan.has_outside_tests || plan.project.is_none();
    if !may_have_tests || plan.left_out.modes.contains(&mode) {
        return ModePlan::default();
    }
    plan.left_out.restrict(ModePlan { run: Run::All, assemblies, ..ModePlan::default() })
}

/// Some checks get their samples from Unity's performance tests. When the change reaches none of
/// those tests, they do not run, and their samples must not be expected.
fn skip_checks_whose_tests_do_not_run(plan: &mut Plan, checks: &[Check]) {
    let measures = |fixture: &&Fixture| {
        fixture.methods.iter().any(|method| method.categories.iter().any(|it| it == PERFORMANCE))
    };
    // `None` if the repository has no performance test, so that the samples come from elsewhere.
    if fixtures(plan).filter(measures).map(|it| it.selected).max() != Some(false) {
        return;
    }
    for (planned, check) in plan.checks.iter_mut().zip(checks) {
        let is_fed_by_tests = check.measure.is_none()
            && check.samples.iter().all(|glob| is_written_by_tests(glob.as_str()));
        planned.run &= !is_fed_by_tests;
    }
}

/// Whether a file of samples, or a glob for some, is one that a run of Unity's tests writes: the
/// test results themselves, or the JSON file of Unity Performance Testing.
pub fn is_written_by_tests(path: &str) -> bool {
    path.ends_with(".xml") || path.contains("PerformanceTestResults")
}
