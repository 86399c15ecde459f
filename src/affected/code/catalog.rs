//! The test assemblies and their fixtures.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::heirs::Heirs;
use crate::affected::world::{FileId, World};
use crate::affected::{Fixture, Run, TestAssembly};
use crate::unity::assemblies::{Assembly, AssemblyId};
use crate::unity::csharp::{Condition, Script, Type};
use crate::unity::definition::INCLUDE_TESTS;

const TEST_ATTRIBUTES: [&str; 5] = ["Test", "TestCase", "TestCaseSource", "Theory", "UnityTest"];
/// What an attribute of the project's own derives from, if it makes tests.
const TEST_ATTRIBUTE_BASES: [&str; 8] = [
    "TestAttribute",
    "TestCaseAttribute",
    "TestCaseSourceAttribute",
    "TheoryAttribute",
    "UnityTestAttribute",
    "ITestBuilder",
    "ISimpleTestBuilder",
    "IImplyFixture",
];
/// Base classes further up than this are not followed.
const MAX_ANCESTORS: usize = 100;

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

/// A class with all its parts.
struct Class<'a> {
    assembly: AssemblyId,
    parts: Vec<(FileId, &'a Script, &'a Type)>,
    tests: Vec<Test<'a>>,
}

#[derive(Clone, Copy)]
struct Test<'a> {
    name: &'a str,
    condition: Condition,
    explicit: bool,
}

impl<'a> Class<'a> {
    fn first(&self) -> &'a Type {
        self.parts[0].2
    }

    fn any(&self, holds: impl Fn(&Type) -> bool) -> bool {
        self.parts.iter().any(|part| holds(part.2))
    }
}

struct Classes<'a> {
    all: Vec<Class<'a>>,
    /// The base class of each, if the project has it, and whether another could be meant.
    bases: Vec<Option<(usize, bool)>>,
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
            if class.any(|it| it.has("SetUpFixture")) {
                files().for_each(|file| {
                    this.set_ups
                        .entry(file)
                        .or_default()
                        .push(&class.first().namespace)
                });
                this.test_code.extend(files());
            }
            this.test_code
                .extend(files().filter(|_| !class.tests.is_empty()));
            if let Some(fixture) = classes.fixture(world, index) {
                this.with_fixtures.extend(files());
                let suite = suites
                    .entry(class.assembly)
                    .or_insert_with(|| Suite::new(world, class.assembly));
                if classes
                    .lineage(index)
                    .any(|it| it.any(|part| part.is_renamed))
                {
                    suite.obstacle = Some((
                        class.parts[0].0,
                        "has a fixture whose name only a run can tell",
                    ));
                }
                suite.assembly.fixtures.push(fixture);
                suite.parts.push(files().collect());
            }
        }
        this.test_code.extend(&this.with_fixtures);
        this.add_unclear(world, &mut suites);
        suites
            .into_values()
            .for_each(|suite| this.admit(world, suite));
        this.suites
            .sort_by(|a, b| a.assembly.name.cmp(&b.assembly.name));
        this
    }

    /// Marks test code, and the test assemblies that may hold more than was found.
    fn add_unclear(&mut self, world: &World, suites: &mut BTreeMap<AssemblyId, Suite>) {
        let dependents = world.assemblies.dependents();
        let for_tests: Vec<bool> = world
            .assemblies
            .all
            .iter()
            .map(Assembly::is_for_tests)
            .collect();
        let mut unused: BTreeMap<AssemblyId, FileId> = BTreeMap::new();
        for (file, node) in world.files.iter().enumerate() {
            let Some(id) = node.compiled_into() else {
                continue;
            };
            self.test_code.extend(for_tests[id].then_some(file));
            if !world.is_at_head(file) {
                let had_tests = world
                    .find(node.path)
                    .is_some_and(|now| self.test_code.contains(&now));
                self.test_code.extend(had_tests.then_some(file));
                continue;
            }
            let asks_for_tests = || {
                world.assemblies.all[id]
                    .definition
                    .is_some_and(|it| it.references_tests())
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
            suites
                .entry(id)
                .or_insert_with(|| Suite::new(world, id))
                .obstacle = Some((file, why));
        }
        // It asks for NUnit and helps no other assembly, so its tests may take a form that is unknown here.
        for (id, file) in unused {
            let obstacle = Some((
                file,
                "is in a test assembly with no fixture that could be found",
            ));
            suites.entry(id).or_insert_with(|| Suite {
                obstacle,
                ..Suite::new(world, id)
            });
        }
    }

    fn admit(&mut self, world: &World, mut suite: Suite) {
        let assembly = &world.assemblies.all[suite.id];
        let name = assembly.name;
        let settings = world.setting("ProjectSettings.asset");
        let everywhere = settings
            .and_then(|it| it.asset())
            .is_some_and(|it| it.tests_everywhere);
        let sees_nunit = everywhere
            || assembly.editor_only
            || assembly.definition.is_some_and(|it| it.references_tests());
        let package = assembly.package.map(|index| &world.project.packages[index]);
        let excuse = match (assembly.definition, package) {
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
        let constraints = assembly
            .definition
            .into_iter()
            .flat_map(|it| &it.define_constraints);
        let always = |it: &String| {
            it.is_empty() || it == INCLUDE_TESTS || (it == "UNITY_EDITOR" && assembly.editor_only)
        };
        let certain = sees_nunit && constraints.into_iter().all(always);
        let mut fixtures: Vec<_> = suite
            .assembly
            .fixtures
            .drain(..)
            .zip(suite.parts.drain(..))
            .collect();
        fixtures.sort_by(|a, b| a.0.name.cmp(&b.0.name));
        fixtures
            .iter_mut()
            .for_each(|(fixture, _)| fixture.has_tests &= certain);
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

impl<'a> Classes<'a> {
    fn new(world: &World<'a>, heirs: &Heirs<'a>) -> Self {
        let custom = heirs.of(&TEST_ATTRIBUTE_BASES);
        let custom: FxHashSet<&str> = custom
            .iter()
            .map(|(_, it)| it.name.strip_suffix("Attribute").unwrap_or(&it.name))
            .collect();
        let mut all: Vec<Class> = Vec::new();
        let mut ids = FxHashMap::default();
        for &(file, assembly, script) in world.scripts.iter().filter(|it| world.is_at_head(it.0)) {
            let mut class_of = |declared: &'a Type| {
                let key = (
                    assembly,
                    &declared.namespace,
                    &declared.outer,
                    &declared.name,
                    declared.is_generic,
                );
                let id = *ids.entry(key).or_insert(all.len());
                if id == all.len() {
                    all.push(Class {
                        assembly,
                        parts: Vec::new(),
                        tests: Vec::new(),
                    });
                }
                all[id].parts.push((file, script, declared));
                id
            };
            let classes: Vec<Option<usize>> = script
                .outline
                .types
                .iter()
                .map(|it| it.is_class.then(|| class_of(it)))
                .collect();
            let for_tests = world.assemblies.all[assembly].is_for_tests();
            let mut uses_nunit = None;
            for member in script
                .outline
                .members
                .iter()
                .filter(|it| !it.attributes.is_empty())
            {
                let has = |test: &dyn Fn(&str) -> bool| member.attributes.iter().any(|it| test(it));
                let mut uses_nunit = || {
                    for_tests
                        || *uses_nunit.get_or_insert_with(|| {
                            script.source.mentions("NUnit") || script.source.mentions("TestTools")
                        })
                };
                let condition = if has(&|it| custom.contains(it))
                    || (has(&|it| TEST_ATTRIBUTES.contains(&it)) && uses_nunit())
                {
                    member.condition
                } else if for_tests && has(&|it| it.ends_with("Test") || it.ends_with("TestCase")) {
                    // Probably a package's own kind of test.
                    Condition::Sometimes
                } else {
                    continue;
                };
                if let (Some(class), Some(name)) =
                    (classes[member.owner], script.source.word(member.at))
                {
                    all[class].tests.push(Test {
                        name,
                        condition,
                        explicit: has(&|it| it == "Explicit"),
                    });
                }
            }
        }
        let mut by_name: FxHashMap<(&str, bool), Vec<usize>> = FxHashMap::default();
        for (id, class) in all.iter().enumerate() {
            by_name
                .entry((&class.first().name, class.first().is_generic))
                .or_default()
                .push(id);
        }
        let bases = (0..all.len())
            .map(|id| base_of(world, &all, &by_name, id))
            .collect();
        Self { all, bases }
    }

    /// The class, and then each class above it.
    fn ancestry(&self, class: usize) -> impl Iterator<Item = usize> + Clone {
        std::iter::successors(Some(class), |&it| Some(self.bases[it]?.0)).take(MAX_ANCESTORS)
    }

    fn lineage(&self, class: usize) -> impl Iterator<Item = &Class<'a>> + Clone {
        self.ancestry(class).map(|it| &self.all[it])
    }

    fn fixture(&self, world: &World, id: usize) -> Option<Fixture> {
        let class = &self.all[id];
        let lineage = self.lineage(id);
        let has = |attribute| lineage.clone().any(|it| it.any(|part| part.has(attribute)));
        let is_marked = || has("TestFixture") || has("TestFixtureSource");
        let assembly = &world.assemblies.all[class.assembly];
        let mut tests: Vec<Test> = lineage.clone().flat_map(|it| &it.tests).copied().collect();
        if (tests.is_empty()
            && !(assembly.is_for_tests() && self.may_inherit_tests(id, is_marked())))
            || class.any(|it| it.is_abstract)
            || (class.first().is_generic && !is_marked())
        {
            return None;
        }
        // An override is the same test, and the nearest one counts.
        tests.sort_by_key(|test| test.name);
        tests.dedup_by_key(|test| test.name);
        let holds = if assembly.editor_only {
            Condition::InEditor
        } else {
            Condition::Always
        };
        let is_sure = !self
            .ancestry(id)
            .any(|it| self.bases[it].is_some_and(|(_, doubt)| doubt));
        let sure_tests = if is_sure { &tests } else { &class.tests };
        let (file, script, declared) = class.parts[0];
        Some(Fixture {
            name: declared.full_name(),
            file: world.files[file].path.to_owned(),
            line: script.source.line(declared.at),
            tests: tests.len(),
            selected: false,
            has_tests: sure_tests
                .iter()
                .any(|it| it.condition <= holds && !it.explicit)
                && class.any(|it| it.condition <= holds)
                && !has("Explicit"),
            explicit: tests.iter().any(|it| it.explicit),
            chain: Vec::new(),
        })
    }

    /// Whether a class looks like a fixture, and has a base that the repository does not hold.
    fn may_inherit_tests(&self, id: usize, is_marked: bool) -> bool {
        let is_interface = |name: &str| matches!(name.as_bytes(), [b'I', b'A'..=b'Z', ..]);
        let top = self.lineage(id).last().into_iter().flat_map(|it| &it.parts);
        let mut unknown = top
            .filter_map(|part| Some(part.2.bases.first()?.0.as_str()))
            .filter(|it| !is_interface(it));
        let endings = [
            "Test",
            "Tests",
            "Fixture",
            "Spec",
            "Specs",
            "Suite",
            "TestBase",
            "TestsBase",
            "FixtureBase",
        ];
        let is_like_tests = |name: &str| endings.iter().any(|it| name.ends_with(it));
        unknown.any(|base| {
            !["MonoBehaviour", "ScriptableObject"].contains(&base)
                && !base.ends_with("Behaviour")
                && (is_marked || is_like_tests(base) || is_like_tests(&self.all[id].first().name))
        })
    }
}

/// The nearest visible class with the base's name, and whether another is as near.
fn base_of(
    world: &World,
    all: &[Class],
    by_name: &FxHashMap<(&str, bool), Vec<usize>>,
    id: usize,
) -> Option<(usize, bool)> {
    let class = &all[id];
    let mut candidates = Vec::new();
    for &(file, script, declared) in &class.parts {
        let named = declared
            .bases
            .iter()
            .filter_map(|(name, generic)| by_name.get(&(name, *generic)));
        for &base in named
            .flatten()
            .filter(|&&it| it != id && world.assemblies.sees(class.assembly, all[it].assembly))
        {
            let namespace = &all[base].first().namespace;
            let encloses = declared
                .namespace
                .strip_prefix(namespace)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
            let nearness = if encloses {
                2 + 2 * namespace.len() + usize::from(all[base].parts[0].0 == file)
            } else {
                usize::from(
                    script
                        .source
                        .mentions(namespace.rsplit('.').next().unwrap_or_default()),
                )
            };
            candidates.push((nearness, !all[base].tests.is_empty(), base));
        }
    }
    let &(nearest, _, base) = candidates.iter().max()?;
    Some((
        base,
        candidates.iter().any(|it| it.0 == nearest && it.2 != base),
    ))
}
