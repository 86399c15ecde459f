//! Checks that the selected tests have results.
//!
//! Unity exits with 0 when its filter matches nothing, so missing results are the only sign of that.
//! Start at [`check`].

use std::collections::HashSet;

use super::evidence::Evidence;
use super::merge::{ResultFile, WrittenBy, fixture_name};
use crate::affected::{Mode, Plan, Shard, TestAssembly};
use crate::input::results::{Case, TestStatus};

/// Something that should have results and has none. It fails the run.
#[derive(Clone, Debug)]
pub struct Gap {
    /// As `tests.missing` of the report lists it.
    pub name: String,
    pub mode: Mode,
    pub kind: GapKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GapKind {
    /// An assembly, a fixture or a shard.
    Tests,
    /// No test was selected, but Unity had to start to show that the scripts compile.
    CompileCheck,
    /// There is no Unity project to tell which tests exist, and none was executed.
    AnyTest,
}

#[derive(Debug, Default)]
pub struct MissingResults {
    pub gaps: Vec<Gap>,
    /// Fixtures that have no results although their assembly has some, and was meant to run whole.
    /// The source cannot show every reason why Unity leaves a fixture out, so these only warn.
    pub fixtures: Vec<String>,
}

pub fn check(evidence: &Evidence, plan: &Plan) -> MissingResults {
    let seen = NamesInResults::of(&evidence.files);
    let mut absent = MissingResults::default();
    for assembly in plan.awaited_assemblies() {
        let gap =
            |name: &str| Gap { name: name.to_owned(), mode: assembly.mode, kind: GapKind::Tests };
        if !seen.has_assembly(assembly) {
            absent.gaps.push(gap(&assembly.name));
            continue;
        }
        let awaited = assembly.fixtures.iter().filter(|it| it.selected && it.has_tests);
        let unseen = awaited.filter(|it| !seen.has_fixture(assembly, &it.name));
        // If Unity was given a filter of fixture names, a fixture without results may mean that we
        // wrote the filter wrongly, so it fails the run. Without such a filter it only warns.
        if plan.modes.get(assembly.mode).fixtures.is_empty() {
            absent.fixtures.extend(unseen.map(|it| it.name.clone()));
        } else {
            absent.gaps.extend(unseen.map(|it| gap(&it.name)));
        }
    }
    absent.gaps.extend(shard_gaps(plan, &seen, evidence.files.len()));
    if absent.gaps.is_empty() {
        absent.gaps.extend(start_gap(plan, &evidence.files, &seen));
    }
    absent
}

/// The assemblies and fixtures that the result files name.
#[derive(Default)]
struct NamesInResults<'a> {
    /// In lower case, because Unity compares assembly names that way.
    assemblies: HashSet<String>,
    fixtures: HashSet<(String, &'a str)>,
    /// JUnit names no assembly, so there a class stands for the fixture of the same name. Each comes
    /// with the mode of its file, if that is known.
    junit_names: HashSet<(Option<Mode>, String)>,
}

impl<'a> NamesInResults<'a> {
    fn of(files: &'a [ResultFile]) -> Self {
        let mut seen = Self::default();
        for file in files {
            let mut junit_classes = HashSet::new();
            for case in &file.results.cases {
                if let Some(assembly) = &case.assembly {
                    seen.assemblies.insert(assembly.to_lowercase());
                    seen.fixtures.insert((assembly.to_lowercase(), fixture_name(case)));
                } else if junit_classes.insert((&case.class, &case.suite)) {
                    seen.junit_names.extend(junit_names(case).map(|name| (file.mode, name)));
                }
            }
        }
        seen
    }

    fn has_assembly(&self, assembly: &TestAssembly) -> bool {
        self.assemblies.contains(&assembly.name.to_lowercase())
            || self.has_junit_name(assembly.mode, &assembly.name)
            || assembly.fixtures.iter().any(|it| self.has_fixture(assembly, &it.name))
    }

    fn has_fixture(&self, assembly: &TestAssembly, fixture: &str) -> bool {
        let class = fixture.rsplit('.').next().unwrap_or(fixture);
        self.fixtures.contains(&(assembly.name.to_lowercase(), fixture))
            || self.has_junit_name(assembly.mode, fixture)
            || self.has_junit_name(assembly.mode, class)
    }

    fn has_junit_name(&self, mode: Mode, name: &str) -> bool {
        let name = name.replace('+', ".");
        [Some(mode), None].into_iter().any(|mode| self.junit_names.contains(&(mode, name.clone())))
    }
}

/// The names under which a JUnit case may give its fixture or assembly. Converters differ: one puts
/// it in `classname`, one in the suite's name, and one writes `Game.Tests.dll.` before it.
fn junit_names(case: &Case) -> impl Iterator<Item = String> {
    let suite = case.suite.split(['(', '<', '`']).next().unwrap_or_default();
    let names = [fixture_name(case), suite].into_iter().flat_map(|name| name.split(".dll"));
    names.map(|name| name.trim_matches('.').replace('+', ".")).filter(|name| !name.is_empty())
}

fn shard_gaps(plan: &Plan, seen: &NamesInResults<'_>, files: usize) -> Vec<Gap> {
    let reported: Vec<Option<bool>> =
        plan.shards.iter().map(|it| has_reported(it, plan, seen)).collect();
    // A shard with no known tests cannot be recognised by its cases. It counts as missing if there
    // are fewer result files than shards, and no other missing shard explains that.
    let lacks_a_file = files < plan.shards.len() && !reported.contains(&Some(false));
    let shards = plan.shards.iter().zip(reported).zip(1..);
    let silent = shards.filter(|((_, reported), _)| !reported.unwrap_or(!lacks_a_file));
    let gap = |((shard, _), number): ((&Shard, _), usize)| Gap {
        name: format!("shard {number} of {}", plan.shards.len()),
        mode: shard.mode,
        kind: GapKind::Tests,
    };
    silent.map(gap).collect()
}

/// Whether the results hold a test that only this shard runs. `None` if it is not known to run any.
fn has_reported(shard: &Shard, plan: &Plan, seen: &NamesInResults<'_>) -> Option<bool> {
    let own_fixtures: HashSet<&str> = shard.fixtures.iter().map(String::as_str).collect();
    let assemblies = plan.test_assemblies.iter().filter(|it| it.has_tests);
    let mut signs = Vec::new();
    for assembly in assemblies.filter(|it| shard.assemblies.contains(&it.name)) {
        let is_split =
            plan.shards.iter().filter(|it| it.assemblies.contains(&assembly.name)).count() > 1;
        if is_split {
            let own = assembly
                .fixtures
                .iter()
                .filter(|it| it.has_tests && own_fixtures.contains(it.name.as_str()));
            signs.extend(own.map(|fixture| seen.has_fixture(assembly, &fixture.name)));
        } else {
            signs.push(seen.has_assembly(assembly));
        }
    }
    signs.into_iter().max()
}

/// With no particular test to expect, there must still be a sign that Unity ran.
fn start_gap(plan: &Plan, files: &[ResultFile], seen: &NamesInResults<'_>) -> Option<Gap> {
    let mode = plan.launches().first()?.mode;
    if plan.project.is_none() {
        // Without a project nothing is known about the tests, so any that was executed will do.
        let mut cases = files.iter().flat_map(|file| &file.results.cases);
        let name = "any test".to_owned();
        return cases.all(|case| case.outcome == TestStatus::Skipped).then_some(Gap {
            name,
            mode,
            kind: GapKind::AnyTest,
        });
    }
    let has_unity_run = files.iter().any(is_from_unity)
        || plan.test_assemblies.iter().any(|assembly| seen.has_assembly(assembly));
    (!has_unity_run).then(|| Gap {
        name: "the compile check".to_owned(),
        mode,
        kind: GapKind::CompileCheck,
    })
}

/// False for the results of another program's tests, such as those of the game's backend.
fn is_from_unity(file: &ResultFile) -> bool {
    let cases = &file.results.cases;
    file.written_by != WrittenBy::OtherStep
        || file.mode.is_some()
        || cases.is_empty()
        || cases.iter().any(|case| case.platform.is_some())
}
