//! Results that should exist. Unity exits with 0 after running nothing, so absence is the only sign.

use std::collections::HashSet;

use super::GATE;
use super::{Evidence, Excuse, ResultFile, fixture_name};
use crate::affected::{Mode, Plan, Run, Shard, TestAssembly};
use crate::input::results::Outcome;
use crate::report::{Finding, Status};

const NEXT_STEP: &str = "Look in Unity's log for a compile error or a crash, and check that `tests.results` matches the files that it wrote.";

struct Gap {
    name: String,
    mode: Mode,
    summary: String,
}

/// The names of what is missing, and the findings about it.
pub fn check(evidence: &Evidence, plan: &Plan) -> (Vec<String>, Vec<Finding>) {
    let seen = Seen::of(&evidence.files);
    let mut gaps = selection_gaps(plan, &seen);
    gaps.extend(shard_gaps(plan, &seen));
    if gaps.is_empty() {
        gaps.extend(launch_gap(plan, &seen));
    }
    let (mut missing, mut findings, mut not_run) = (Vec::new(), Vec::new(), Vec::new());
    for Gap { name, mode, summary } in gaps {
        match evidence.excused.iter().find(|(excused, _)| *excused == mode) {
            Some((_, Excuse::NotRun)) => not_run.push(name),
            Some((_, Excuse::Broken)) => missing.push(name),
            None => {
                findings.push(
                    Finding::new(GATE, Status::Failed, &name, "", summary).with_detail(NEXT_STEP),
                );
                missing.push(name);
            }
        }
    }
    if !not_run.is_empty() {
        let summary = format!("not run: a real run expects results for {}", not_run.join(", "));
        findings.push(
            Finding::new(GATE, Status::NotJudged, "tests", "", summary)
                .with_short_reason("not run"),
        );
    }
    (missing, findings)
}

#[derive(Default)]
struct Seen<'a> {
    files: usize,
    any_executed: bool,
    /// In lower case, as Unity matches them.
    assemblies: HashSet<String>,
    fixtures: HashSet<(String, &'a str)>,
    /// JUnit names no assembly, so an executed test there stands for all of them.
    unnamed: Vec<Option<Mode>>,
    unnamed_fixtures: HashSet<&'a str>,
}

impl<'a> Seen<'a> {
    fn of(files: &'a [ResultFile]) -> Self {
        let mut seen = Self::default();
        for file in files.iter().filter(|file| !file.stale) {
            seen.files += 1;
            for case in &file.results.cases {
                let executed = case.outcome != Outcome::Skipped;
                seen.any_executed |= executed;
                if let Some(assembly) = &case.assembly {
                    seen.assemblies.insert(assembly.to_lowercase());
                    seen.fixtures.insert((assembly.to_lowercase(), fixture_name(case)));
                    continue;
                }
                seen.unnamed_fixtures.insert(fixture_name(case));
                if executed && !seen.unnamed.contains(&file.mode) {
                    seen.unnamed.push(file.mode);
                }
            }
        }
        seen
    }

    fn has_assembly(&self, assembly: &TestAssembly) -> bool {
        self.assemblies.contains(&assembly.name.to_lowercase())
    }

    fn has_fixture(&self, assembly: &TestAssembly, fixture: &str) -> bool {
        self.fixtures.contains(&(assembly.name.to_lowercase(), fixture))
            || self.unnamed_fixtures.contains(fixture)
    }

    fn has_unnamed(&self, mode: Mode) -> bool {
        self.unnamed.iter().any(|made_for| made_for.is_none_or(|made_for| made_for == mode))
    }
}

fn selection_gaps(plan: &Plan, seen: &Seen<'_>) -> Vec<Gap> {
    let mut gaps = Vec::new();
    for assembly in
        plan.test_assemblies.iter().filter(|it| it.selected != Run::None && it.has_tests)
    {
        let mode = assembly.mode;
        let gap = |name: &str| Gap {
            name: name.to_owned(),
            mode,
            summary: format!("was selected, but no {mode} result names it, so its tests never ran"),
        };
        if !seen.has_assembly(assembly) {
            gaps.extend((!seen.has_unnamed(mode)).then(|| gap(&assembly.name)));
        } else if !plan.modes.get(mode).fixtures.is_empty() {
            let expected = assembly.fixtures.iter().filter(|it| it.selected && it.has_tests);
            gaps.extend(
                expected.filter(|it| !seen.has_fixture(assembly, &it.name)).map(|it| gap(&it.name)),
            );
        }
    }
    gaps
}

fn shard_gaps(plan: &Plan, seen: &Seen<'_>) -> Vec<Gap> {
    let mut known = plan.test_assemblies.iter().flat_map(|assembly| &assembly.fixtures);
    let names_tell =
        seen.unnamed.is_empty() || known.any(|it| seen.unnamed_fixtures.contains(it.name.as_str()));
    let reported: Vec<Option<bool>> = (plan.shards.iter())
        .map(|shard| has_reported(shard, plan, seen).filter(|_| names_tell))
        .collect();
    // Where the contents cannot tell, each shard still owes a file.
    let too_few_files = seen.files < plan.shards.len() && !reported.contains(&Some(false));
    let total = plan.shards.len();
    let gap = |(index, (shard, reported)): (usize, (&Shard, &Option<bool>))| {
        let summary = match reported {
            Some(false) => format!(
                "has no results; it runs {} tests of {}",
                shard.mode,
                shard.assemblies.join(", ")
            ),
            None if too_few_files => {
                format!("may have no results: {total} shards wrote only {} files", seen.files)
            }
            _ => return None,
        };
        Some(Gap { name: format!("shard {} of {total}", index + 1), mode: shard.mode, summary })
    };
    plan.shards.iter().zip(&reported).enumerate().filter_map(gap).collect()
}

/// `None` when the shard is not known to hold any test.
fn has_reported(shard: &Shard, plan: &Plan, seen: &Seen<'_>) -> Option<bool> {
    let named = |shard: &Shard, assembly: &TestAssembly| shard.assemblies.contains(&assembly.name);
    let own: HashSet<&str> = shard.fixtures.iter().map(String::as_str).collect();
    let mut signs = Vec::new();
    for assembly in plan.test_assemblies.iter().filter(|it| named(shard, it) && it.has_tests) {
        let is_split = plan.shards.iter().filter(|other| named(other, assembly)).count() > 1;
        let fixtures = assembly
            .fixtures
            .iter()
            .filter(|it| it.has_tests && (!is_split || own.contains(it.name.as_str())));
        signs.extend(fixtures.map(|fixture| seen.has_fixture(assembly, &fixture.name)));
        signs.extend((!is_split).then(|| seen.has_assembly(assembly)));
    }
    signs.into_iter().max()
}

/// Even with no test to expect, Unity has to start once to show that the project compiles.
fn launch_gap(plan: &Plan, seen: &Seen<'_>) -> Option<Gap> {
    let (name, summary) = if plan.project.is_none() && plan.runs_tests() && !seen.any_executed {
        ("any test", "no test was executed")
    } else if seen.files == 0 && (plan.compile || plan.runs_tests()) {
        (
            "the compile check",
            "Unity wrote no results file, so nothing shows that the project compiles",
        )
    } else {
        return None;
    };
    let mode = plan.launches().first().map_or(Mode::EditMode, |launch| launch.mode);
    Some(Gap { name: name.to_owned(), mode, summary: summary.to_owned() })
}
