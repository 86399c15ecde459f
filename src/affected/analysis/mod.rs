//! Selection from start to finish: the graph, the walk over it, and the plan.

mod reasons;

use std::collections::BTreeSet;

use super::code::Code;
use super::code::catalog::Suite;
use super::graph::{Graph, Reach, Walk};
use super::triage::{Judge, Triage};
use super::world::World;
use super::{
    CheckPlan, Fallback, Mode, PLAN_VERSION, Plan, Reason, Run, Snapshot, TestAssembly, arguments,
};
use crate::config::{Affected, Check, Granularity};
use crate::files::Glob;
use crate::unity::assemblies::AssemblyId;
use crate::unity::paths;

pub struct Settings<'a> {
    pub affected: &'a Affected,
    pub checks: &'a [Check],
    /// The config's path in the repository.
    pub config_file: Option<&'a str>,
    /// Whether a path is a result, sample, baseline or report, and so no part of the game.
    pub is_evidence: &'a dyn Fn(&str) -> bool,
    /// A reason to select everything, whatever changed.
    pub everything: Option<&'a str>,
}

pub struct Analysis<'a> {
    snapshot: &'a Snapshot,
    settings: &'a Settings<'a>,
    world: World<'a>,
    code: Code<'a>,
    graph: Graph<'a>,
    rules: Vec<(&'a [Glob], Vec<AssemblyId>)>,
    triage: Triage,
}

impl<'a> Analysis<'a> {
    pub fn new(snapshot: &'a Snapshot, settings: &'a Settings<'a>) -> Self {
        let world = World::new(snapshot);
        let code = Code::new(&world);
        let graph = Graph::new(&world, &code);
        let ids = |names: &[String]| names.iter().filter_map(|name| id_of(&world, name)).collect();
        let rules: Vec<_> = settings
            .affected
            .rules
            .iter()
            .map(|rule| (&rule.paths[..], ids(&rule.select)))
            .collect();
        let triage =
            Judge { snapshot, settings, world: &world, code: &code, graph: &graph, rules: &rules }
                .triage();
        Self { snapshot, settings, world, code, graph, rules, triage }
    }

    /// The assemblies of both base and head.
    pub fn assembly_names(&self) -> impl Iterator<Item = &str> {
        self.world.assemblies.all.iter().map(|it| it.name.as_str())
    }

    /// Whether the project may have assemblies that could not be seen.
    pub fn may_lack_assemblies(&self) -> bool {
        let project = &self.snapshot.project;
        project.has_outside_tests
            || project.broken_manifest
            || !self.snapshot.absent_submodules.is_empty()
            || !self.world.assemblies.problems.is_empty()
    }

    /// Whether every changed file that Unity imports is a script or a script's `.meta`, and one is.
    pub fn is_code_only(&self) -> bool {
        let mut imported =
            self.snapshot.changes.iter().filter(|it| it.location.imported).peekable();
        imported.peek().is_some()
            && imported.all(|it| it.path.ends_with(".cs") || it.path.ends_with(".cs.meta"))
    }

    pub fn plan(&self, granularity: Granularity) -> Plan {
        // 1. Walk by assemblies. That answer bounds the finer one, and decides the performance checks.
        let coarse = self.walk(Granularity::Assembly);
        let mut fallbacks = self.triage.everything.clone();
        fallbacks.extend(self.settings.everything.map(|why| Fallback {
            file: None,
            why: format!("Everything runs, because {why}"),
            avoid: None,
        }));
        let run_all = !fallbacks.is_empty();
        let fine =
            (granularity == Granularity::Fixture && !run_all).then(|| self.walk(granularity));
        let mut plan = self.outline(&coarse, run_all);

        // 2. Select the tests that were reached.
        let mut guesses = BTreeSet::new();
        for suite in &self.code.catalog.suites {
            let mut assembly = suite.assembly.clone();
            let chain = match (fallbacks.first(), coarse.nearest(suite.id), &fine) {
                (Some(cause), ..) => Some(vec![
                    cause.file.clone().unwrap_or_else(|| cause.why.clone()),
                    assembly.name.clone(),
                ]),
                (None, None, _) => None,
                (None, Some(node), None) => {
                    Some(self.select_whole(&mut assembly, &coarse, node, &mut guesses))
                }
                (None, Some(_), Some(fine)) => {
                    self.select_fixtures(suite, &mut assembly, fine, &mut guesses)
                }
            };
            plan.reasons
                .extend(chain.map(|chain| Reason { assembly: assembly.name.clone(), chain }));
            plan.test_assemblies.push(assembly);
        }
        plan.all_tests = plan.test_assemblies.iter().map(|it| it.name.clone()).collect();
        plan.known_tests =
            plan.test_assemblies.iter().flat_map(|it| &it.fixtures).map(|it| it.tests).sum();

        // 3. Put the selection into Unity's arguments.
        if run_all {
            plan.select_everything();
            plan.unmapped = fallbacks
                .iter()
                .filter_map(|it| it.file.clone())
                .collect::<BTreeSet<_>>()
                .into_iter()
                .collect();
        } else {
            write_arguments(&mut plan);
            plan.blind_spots = self.blind_spots();
        }
        fallbacks.extend(guesses);
        plan.fallbacks = fallbacks;
        plan
    }

    fn walk(&self, granularity: Granularity) -> Reach {
        Walk::new(&self.world, &self.code, &self.graph, &self.rules, granularity)
            .run(&self.triage.traced, &self.triage.directly)
    }

    /// All of the plan but its tests.
    fn outline(&self, reach: &Reach, run_all: bool) -> Plan {
        let (world, triage) = (&self.world, &self.triage);
        let is_game_code =
            |file| reach.distance(file).is_some() && !self.code.catalog.is_test_code(file);
        let reaches_game = run_all
            || triage.reaches_game
            || world.scripts.iter().any(|it| world.is_at_head(it.0) && is_game_code(it.0));
        // An assembly that cannot be seen may be affected by anything.
        let is_affected = |name: &String| {
            id_of(world, name).map_or(reaches_game, |id| reach.nearest(id).is_some())
        };
        let check = |check: &Check| CheckPlan {
            name: check.name.to_string(),
            run: run_all
                || if check.when.is_empty() {
                    reaches_game
                } else {
                    check.when.iter().any(is_affected)
                },
        };
        let changed: BTreeSet<&str> = triage
            .changed_assemblies
            .iter()
            .map(|&id| world.assemblies.all[id].name.as_str())
            .collect();
        let never_run = &self.code.catalog.never_run;
        let missed = never_run
            .iter()
            .filter(|(id, _)| self.settings.everything.is_some() || reach.nearest(*id).is_some())
            .map(|(_, sentence)| sentence.clone());
        let absent = self.snapshot.absent_submodules.iter().filter(|_| reaches_game).map(|path| {
            format!("The submodule {path} is not checked out, so its tests and assets were not traced; check out with submodules.")
        });
        Plan {
            version: PLAN_VERSION,
            project: Some(paths::shown(&world.project.folder).to_owned()),
            changed_files: self.snapshot.changes.len(),
            compile: run_all || !changed.is_empty(),
            changed_assemblies: changed.into_iter().map(str::to_owned).collect(),
            reaches_game,
            checks: self.settings.checks.iter().map(check).collect(),
            warnings: triage.warnings.iter().cloned().chain(missed).chain(absent).collect(),
            ..Plan::default()
        }
    }

    fn select_whole(
        &self,
        assembly: &mut TestAssembly,
        reach: &Reach,
        node: usize,
        guesses: &mut BTreeSet<Fallback>,
    ) -> Vec<String> {
        assembly.selected = Run::All;
        assembly.fixtures.iter_mut().for_each(|fixture| fixture.selected = true);
        self.chain(reach, node, &assembly.name, guesses)
    }

    fn select_fixtures(
        &self,
        suite: &Suite,
        assembly: &mut TestAssembly,
        reach: &Reach,
        guesses: &mut BTreeSet<Fallback>,
    ) -> Option<Vec<String>> {
        let nearest = reach.nearest(suite.id)?;
        if let Some(node) = reach.whole(suite.id).or(suite.obstacle.map(|_| nearest)) {
            let on_path = reach
                .path(node)
                .into_iter()
                .find_map(|(it, _)| Some((it, *self.code.assembly_wide.get(&it)?)));
            if let Some((file, why)) = on_path.or(suite.obstacle) {
                let path = self.world.files[file].path;
                let why = format!("{path} {why}, so all of {} runs", assembly.name);
                guesses.insert(Fallback { file: Some(path.to_owned()), why, avoid: None });
            }
            return Some(self.select_whole(assembly, reach, node, guesses));
        }
        let mut first = None;
        for (fixture, parts) in assembly.fixtures.iter_mut().zip(&suite.parts) {
            if let Some(reached) =
                parts.iter().filter_map(|&part| Some((reach.distance(part)?, part))).min()
            {
                fixture.selected = true;
                fixture.chain = self.chain(reach, reached.1, &fixture.name, guesses);
                first = first.into_iter().chain([reached]).min();
            }
        }
        let (_, part) = first?;
        assembly.selected =
            if assembly.fixtures.iter().all(|it| it.selected) { Run::All } else { Run::Some };
        Some(self.chain(reach, part, &assembly.name, guesses))
    }
}

fn id_of(world: &World, name: &str) -> Option<AssemblyId> {
    world.assemblies.all.iter().position(|it| it.name == name)
}

fn write_arguments(plan: &mut Plan) {
    for mode in Mode::BOTH {
        let mut assemblies: Vec<&mut TestAssembly> =
            plan.test_assemblies.iter_mut().filter(|it| it.mode == mode).collect();
        *plan.modes.get_mut(mode) = arguments::for_mode(&mut assemblies, &mut plan.warnings);
    }
    for assembly in plan.test_assemblies.iter_mut().filter(|it| it.selected != Run::None) {
        let selected = || assembly.fixtures.iter().filter(|it| it.selected);
        plan.selected_tests += selected().map(|it| it.tests).sum::<usize>();
        assembly.has_tests = selected().any(|it| it.has_tests);
        plan.assemblies.push(assembly.name.clone());
    }
}
