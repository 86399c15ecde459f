//! Selection from start to finish. Start at [`Analysis::new`] and [`Analysis::plan`].

mod chains;
mod impact;
mod walks;

use std::collections::BTreeSet;
use std::fmt;

use super::changes::{ChangedNode, Changes, FullRun, FullRunCause};
use super::edges::{self, Dependencies, Rule, StartupCause};
use super::graph::{Reach, Walker};
use super::inventory::Suite;
use super::{CheckPlan, Fallback, PLAN_VERSION, Plan, Reason, Run, Sources, TestAssembly, suite};
use crate::config::{Affected, Check, Granularity, Tests};
use crate::unity::assemblies::AssemblyId;
use crate::unity::paths;
use walks::{Hit, Walks};

pub struct Settings<'a> {
    pub affected: &'a Affected,
    pub tests: &'a Tests,
    pub checks: &'a [Check],
    /// The config's path in the repository.
    pub config_file: Option<&'a str>,
    /// Whether a path is a result, sample, baseline or report, and so no part of the game.
    pub is_evidence: &'a dyn Fn(&str) -> bool,
    /// A reason to select everything, whatever changed.
    pub everything: Option<&'a str>,
}

/// One change in the graph of its project. Plans of either granularity are made from it.
pub struct Analysis<'a> {
    sources: Sources<'a>,
    settings: &'a Settings<'a>,
    rules: Vec<Rule<'a>>,
    dependencies: Dependencies,
    changes: Changes,
    /// What runs, or is loaded, before every test.
    startup: Reach,
}

/// A submodule in the project that is not checked out.
struct AbsentSubmodule<'a>(&'a str);

impl fmt::Display for AbsentSubmodule<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "The submodule {} is not checked out, so its tests and assets were not traced; check out with submodules.",
            self.0
        )
    }
}

impl<'a> Analysis<'a> {
    pub(super) fn new(sources: Sources<'a>, settings: &'a Settings<'a>) -> Self {
        let rule = |rule: &'a crate::config::Rule| Rule {
            paths: &rule.paths,
            assemblies: rule.select.iter().filter_map(|name| id_of(sources, name)).collect(),
        };
        let rules: Vec<Rule> = settings.affected.rules.iter().map(rule).collect();
        let dependencies = edges::build(sources, &rules);
        let changes = Changes::new(sources, settings, &rules, &dependencies);
        let startup =
            Reach::new(&dependencies.graph, Walker::Startup, &[dependencies.startup], None);
        let mut analysis = Self { sources, settings, rules, dependencies, changes, startup };
        let at_startup = analysis.changes_at_startup();
        analysis.changes.full_runs.extend(at_startup);
        analysis
    }

    /// A change that a load hook or the settings reach is there in every test.
    fn changes_at_startup(&self) -> Vec<FullRun> {
        let Dependencies { graph, startup_causes, .. } = &self.dependencies;
        let mut known: BTreeSet<String> =
            self.changes.full_runs.iter().map(|it| it.path.clone()).collect();
        let changed = self.changes.nodes.iter().filter(|it| !it.is_by_assembly);
        let reached = changed.filter(|it| self.startup.starts_at(graph.id(it.node)) != 0);
        let full_run = |&changed: &ChangedNode| {
            let path = Some(self.path(changed.file)).filter(|it| known.insert(it.clone()))?;
            let steps = self.startup.path(graph.id(changed.node), 0);
            let (cause, file) = match *steps.iter().find_map(|it| startup_causes.get(&it.node))? {
                StartupCause::Hook(hook, file) => {
                    (FullRunCause::LoadHook { hook, script: self.path(file) }, file)
                }
                StartupCause::Settings(file) if path.starts_with(&self.path(file)) => {
                    (FullRunCause::PackageSettings, file)
                }
                StartupCause::Settings(file) => {
                    (FullRunCause::LoadedBySettings(self.path(file)), file)
                }
            };
            Some(FullRun {
                path,
                cause,
                chain: self.chain_of_members(&Hit { changed, steps }, &self.path(file)),
            })
        };
        reached.filter_map(full_run).collect()
    }

    /// The assemblies of both base and head.
    pub fn assembly_names(&self) -> impl Iterator<Item = &str> {
        self.sources.merged.assemblies.all.iter().map(|it| it.name.as_str())
    }

    /// Whether the project may have assemblies that could not be seen.
    pub fn may_lack_assemblies(&self) -> bool {
        let comparison = self.sources.merged.comparison;
        let head = &comparison.head;
        head.project.has_outside_tests
            || head.project.broken_manifest
            || !comparison.absent_submodules.is_empty()
            || !head.assemblies.problems.is_empty()
    }

    /// Whether a run with no filter may execute tests that are not among the known ones.
    fn has_outside_tests(&self) -> bool {
        let is_test_library =
            |path: &str| path.ends_with(".dll") && paths::name(path).contains("Test");
        let mut files = self.sources.merged.head.files.iter();
        self.may_lack_assemblies()
            || files.any(|it| it.location.imported && is_test_library(&it.path))
    }

    /// The changed files that lie where Unity imports from.
    fn imported_changes(&self) -> impl Iterator<Item = &str> {
        let merged = self.sources.merged;
        let paths = merged.comparison.changes.iter().map(|it| it.path.as_str());
        paths.filter(|path| merged.versions(path).any(|it| merged.file(it).location.imported))
    }

    /// Whether every changed file that Unity imports is a script or a script's `.meta`, and one is.
    pub fn is_code_only(&self) -> bool {
        let mut imported = self.imported_changes().peekable();
        imported.peek().is_some()
            && imported.all(|it| it.ends_with(".cs") || it.ends_with(".cs.meta"))
    }

    /// Whether a filter on paths would start Unity: something changed in what it imports or in its settings.
    pub fn passes_path_filter(&self) -> bool {
        let merged = self.sources.merged;
        let is_watched = |path: &str| {
            let inner = paths::below(path, &merged.head.project.folder).unwrap_or_default();
            ["Assets", "Packages", "ProjectSettings"]
                .iter()
                .any(|it| paths::below(inner, it).is_some())
        };
        self.imported_changes().next().is_some()
            || merged.comparison.changes.iter().any(|it| is_watched(&it.path))
    }

    pub fn plan(&self, granularity: Granularity) -> Plan {
        // 1. Walk from every fixture, and see which of them reach a change.
        let walks = Walks::new(self, granularity);
        let mut fallbacks: Vec<Fallback> =
            self.changes.full_runs.iter().map(FullRun::fallback).collect();
        let everything = |why| Fallback {
            file: None,
            why: format!("Everything runs, because {why}"),
            ..Fallback::default()
        };
        fallbacks.extend(self.settings.everything.map(everything));
        let mut plan = self.outline(!fallbacks.is_empty());

        // 2. Select those, each with its chain.
        let mut notes = BTreeSet::new();
        for (index, suite) in self.sources.inventory.suites.iter().enumerate() {
            let mut assembly = suite.assembly.clone();
            let chain = match fallbacks.first() {
                Some(cause) => Some(vec![
                    cause.file.clone().unwrap_or_else(|| cause.why.clone()),
                    assembly.name.clone(),
                ]),
                None => {
                    self.select(suite, &walks.hits[index], granularity, &mut assembly, &mut notes)
                }
            };
            plan.reasons
                .extend(chain.map(|chain| Reason { assembly: assembly.name.clone(), chain }));
            plan.test_assemblies.push(assembly);
        }

        // 3. Leave out what the pipeline never runs, and put the rest into Unity's arguments.
        suite::shape(&mut plan, self.settings.tests, self.settings.checks);
        let files: BTreeSet<String> = fallbacks.iter().filter_map(|it| it.file.clone()).collect();
        plan.unmapped = files.into_iter().collect();

        // 4. Say what else the change reaches, and what could not be seen.
        plan.blind_spots = self.blind_spots(&walks, &plan);
        plan.impact = self.impact(&walks);
        plan.fallbacks = fallbacks.into_iter().chain(notes).collect();
        plan
    }

    /// All of the plan but its tests.
    fn outline(&self, run_all: bool) -> Plan {
        let (Sources { merged, inventory, .. }, changes) = (self.sources, &self.changes);
        let reaches_game = run_all || changes.reaches_game;
        // An assembly that cannot be seen may be affected by anything.
        let is_affected = |name: &String| {
            id_of(self.sources, name).map_or(reaches_game, |id| self.reaches_change(id))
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
        let changed: BTreeSet<&String> =
            changes.assemblies.iter().map(|&id| &merged.assemblies.all[id].name).collect();
        let never_run = inventory
            .never_run
            .iter()
            .filter(|it| self.settings.everything.is_some() || self.reaches_change(it.id));
        let absent = merged.comparison.absent_submodules.iter().filter(|_| reaches_game);
        let warnings = (changes.warnings.iter().map(ToString::to_string))
            .chain(never_run.map(ToString::to_string))
            .chain(absent.map(|path| AbsentSubmodule(path).to_string()));
        Plan {
            version: PLAN_VERSION,
            run_all,
            project: Some(paths::shown(&merged.head.project.folder).to_owned()),
            changed_files: merged.comparison.changes.len(),
            compile: run_all || changes.needs_compile || !changed.is_empty(),
            changed_assemblies: changed.into_iter().cloned().collect(),
            reaches_game,
            has_outside_tests: self.has_outside_tests(),
            checks: self.settings.checks.iter().map(check).collect(),
            warnings: warnings.collect(),
            ..Plan::default()
        }
    }

    /// Whether any code of `assembly` reaches a change, by the cautious measure.
    fn reaches_change(&self, assembly: AssemblyId) -> bool {
        let Dependencies { graph, starts, .. } = &self.dependencies;
        let reach = Reach::new(graph, Walker::Assembly, &[starts.assemblies[assembly]], None);
        self.changes.nodes.iter().any(|it| reach.starts_at(graph.id(it.node)) != 0)
    }

    /// Marks what is selected of `suite` in `assembly`, and returns the shortest chain to it.
    fn select(
        &self,
        suite: &Suite,
        hits: &[Option<Hit>],
        granularity: Granularity,
        assembly: &mut TestAssembly,
        notes: &mut BTreeSet<Fallback>,
    ) -> Option<Vec<String>> {
        let nearest = hits.iter().flatten().min_by_key(|it| it.steps.len())?;
        let is_whole = granularity == Granularity::Assembly || suite.obstacle.is_some();
        for (index, fixture) in assembly.fixtures.iter_mut().enumerate() {
            if let Some(hit) =
                hits.get(index).and_then(Option::as_ref).or(is_whole.then_some(nearest))
            {
                fixture.selected = true;
                fixture.chain = self.chain_of_members(hit, &fixture.name);
            }
        }
        assembly.selected =
            if assembly.fixtures.iter().all(|it| it.selected) { Run::All } else { Run::Some };
        if granularity == Granularity::Assembly {
            notes.extend(self.guesses(nearest));
        } else {
            notes.extend(hits.iter().flatten().flat_map(|it| self.guesses(it)));
            notes.extend(suite.obstacle.map(|(file, why)| {
                let path = &self.sources.merged.file(file).path;
                Fallback {
                    file: Some(path.to_string()),
                    why: format!("{path} {why}, so all of {} runs", assembly.name),
                    ..Fallback::default()
                }
            }));
        }
        Some(self.chain_of_files(nearest, &assembly.name))
    }
}

fn id_of(sources: Sources, name: &str) -> Option<AssemblyId> {
    sources.merged.assemblies.all.iter().position(|it| it.name == name)
}
