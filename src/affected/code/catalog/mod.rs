//! The test assemblies and their fixtures.

mod classes;

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::heirs::Heirs;
use crate::affected::world::{FileId, World};
use crate::affected::{Run, TestAssembly};
use crate::unity::assemblies::{Assembly, AssemblyId};
use crate::unity::definition::INCLUDE_TESTS;
use classes::Classes;

pub struct Catalog<'a> {
    /// The assemblies whose tests Unity runs, by name, with nothing selected.
    pub suites: Vec<Suite>,
    /// Assemblies with tests that Unity does not run, each with a sentence about it.
    pub never_run: Vec<(AssemblyId, String)>,
    /// The namespaces for which a script has a `[SetUpFixture]`.
    pub set_ups: FxHashMap<FileId, Vec<&'a str>>,
    with_fixtures: FxHashSet<FileId>,
    test_code: FxHashSet<FileId>,
}

pub struct Suite {
    pub id: AssemblyId,
    pub assembly: TestAssembly,
    /// The scripts of each fixture; a partial class has several.
    pub parts: Vec<Vec<FileId>>,
    /// The script that keeps it from being split, and the rest of a sentence about it.
    pub obstacle: Option<(FileId, &'static str)>,
}

impl<'a> Catalog<'a> {
    pub fn new(world: &World<'a>, heirs: &Heirs<'a>) -> Self {
        let classes = Classes::new(world, heirs);
        let mut this = Self {
            suites: Vec::new(),
            never_run: Vec::new(),
            set_ups: FxHashMap::default(),
            with_fixtures: FxHashSet::default(),
            test_code: FxHashSet::default(),
        };
        let mut suites: BTreeMap<AssemblyId, Suite> = BTreeMap::new();
        for (index, class) in classes.all.iter().enumerate() {
            let files = || class.parts.iter().map(|part| part.0);
            if classes.lineage(index).any(|it| it.any(|part| part.has("SetUpFixture"))) {
                files().for_each(|file| {
                    this.set_ups.entry(file).or_default().push(&class.first().namespace)
                });
                this.test_code.extend(files());
            }
            this.test_code.extend(files().filter(|_| !class.tests.is_empty()));
            if let Some(fixture) = classes.fixture(world, index) {
                this.with_fixtures.extend(files());
                let suite = suites
                    .entry(class.assembly)
                    .or_insert_with(|| Suite::new(world, class.assembly));
                if classes.lineage(index).any(|it| it.any(|part| part.is_renamed)) {
                    suite.obstacle =
                        Some((class.parts[0].0, "has a fixture whose name only a run can tell"));
                }
                suite.assembly.fixtures.push(fixture);
                suite.parts.push(files().collect());
            }
        }
        // One that the change removed or moved covered its old namespace.
        for &(file, _, script) in world.scripts.iter().filter(|it| !world.is_at_head(it.0)) {
            for former in script.outline.types.iter().filter(|it| it.has("SetUpFixture")) {
                this.set_ups.entry(file).or_default().push(&former.namespace);
            }
        }
        this.test_code.extend(&this.with_fixtures);
        this.add_unclear(world, &mut suites);
        suites.into_values().for_each(|suite| this.admit(world, suite));
        this.suites.sort_by(|a, b| a.assembly.name.cmp(&b.assembly.name));
        this
    }

    /// Marks test code, and the test assemblies that may hold more than was found.
    fn add_unclear(&mut self, world: &World, suites: &mut BTreeMap<AssemblyId, Suite>) {
        let dependents = world.assemblies.dependents();
        let for_tests: Vec<bool> =
            world.assemblies.all.iter().map(Assembly::is_for_tests).collect();
        let mut unused: BTreeMap<AssemblyId, FileId> = BTreeMap::new();
        for (file, node) in world.files.iter().enumerate() {
            let Some(id) = node.compiled_into() else {
                continue;
            };
            self.test_code.extend(for_tests[id].then_some(file));
            if !world.is_at_head(file) {
                let had_tests =
                    world.find(node.path).is_some_and(|now| self.test_code.contains(&now));
                self.test_code.extend(had_tests.then_some(file));
                continue;
            }
            let asks_for_tests = || {
                world.assemblies.all[id]
                    .definition
                    .as_ref()
                    .is_some_and(|it| it.references_tests() || it.is_editor_only())
            };
            let why = match node.script() {
                Some(script) if !script.outline.unclear => {
                    if for_tests[id]
                        && dependents[id]
                            .iter()
                            .all(|&it| world.assemblies.all[it].definition.is_none())
                        && asks_for_tests()
                    {
                        unused.entry(id).or_insert(file);
                    }
                    continue;
                }
                Some(script) if !script.source.mentions("NUnit") && !suites.contains_key(&id) => {
                    continue;
                }
                None if !for_tests[id] && !suites.contains_key(&id) => continue,
                Some(_) => "could not be understood as C#",
                None => "could not be read",
            };
            suites.entry(id).or_insert_with(|| Suite::new(world, id)).obstacle = Some((file, why));
        }
        // It asks for NUnit and helps no other assembly, so its tests may take a form that is unknown here.
        for (id, file) in unused {
            let obstacle =
                Some((file, "is in a test assembly with no fixture that could be found"));
            suites.entry(id).or_insert_with(|| Suite { obstacle, ..Suite::new(world, id) });
        }
    }

    fn admit(&mut self, world: &World, mut suite: Suite) {
        let assembly = &world.assemblies.all[suite.id];
        let name = &assembly.name;
        let settings = world.setting("ProjectSettings.asset");
        let everywhere = settings.and_then(|it| it.asset()).is_some_and(|it| it.tests_everywhere);
        let sees_nunit = everywhere
            || assembly.editor_only
            || assembly.definition.as_ref().is_some_and(|it| it.references_tests());
        let package = assembly.package.map(|index| &world.project.packages[index]);
        let excuse = match (&assembly.definition, package) {
            (Some(definition), Some(package))
                if definition.needs_testable() && !package.testable =>
            {
                Some(format!(
                    "The tests of {name} never run, because their package is not testable; add \"{}\" to `testables` in Packages/manifest.json.",
                    package.name
                ))
            }
            (Some(definition), _) if !definition.compiles_in_editor() => Some(format!(
                "The tests of {name} never run in the editor, because its platforms leave out Editor; include that platform, or run them in a player with no filter."
            )),
            (None, _) if !sees_nunit && settings.is_none_or(|it| it.obstacle().is_none()) => {
                Some(format!(
                    "The tests of {name} never run, because that assembly cannot see NUnit; move them into a test assembly."
                ))
            }
            _ => None,
        };
        if let Some(excuse) = excuse {
            return self.never_run.push((suite.id, excuse));
        }
        let constraints =
            assembly.definition.as_ref().into_iter().flat_map(|it| &it.define_constraints);
        let always = |it: &String| {
            it.is_empty() || it == INCLUDE_TESTS || (it == "UNITY_EDITOR" && assembly.editor_only)
        };
        let certain = sees_nunit && constraints.into_iter().all(always);
        let mut fixtures: Vec<_> =
            suite.assembly.fixtures.drain(..).zip(suite.parts.drain(..)).collect();
        fixtures.sort_by(|a, b| a.0.name.cmp(&b.0.name));
        fixtures.iter_mut().for_each(|(fixture, _)| fixture.has_tests &= certain);
        // `Tests` and `Tests<T>` are one to a filter.
        fixtures.dedup_by(|later, first| {
            let same = later.0.name == first.0.name;
            if same {
                first.0.tests += later.0.tests;
                first.1.append(&mut later.1);
            }
            same
        });
        (suite.assembly.fixtures, suite.parts) = fixtures.into_iter().unzip();
        suite.assembly.has_tests = suite.assembly.fixtures.iter().any(|it| it.has_tests);
        suite.assembly.divisible = suite.obstacle.is_none();
        self.suites.push(suite);
    }

    /// Whether a script holds tests or helps them.
    pub fn is_test_code(&self, file: FileId) -> bool {
        self.test_code.contains(&file)
    }

    pub fn has_fixtures(&self, file: FileId) -> bool {
        self.with_fixtures.contains(&file)
    }
}

impl Suite {
    fn new(world: &World, id: AssemblyId) -> Self {
        let assembly = &world.assemblies.all[id];
        Self {
            id,
            assembly: TestAssembly {
                name: assembly.name.to_owned(),
                mode: assembly.mode(),
                selected: Run::None,
                has_tests: false,
                divisible: true,
                fixtures: Vec::new(),
            },
            parts: Vec::new(),
            obstacle: None,
        }
    }
}
