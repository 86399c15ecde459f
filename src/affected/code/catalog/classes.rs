//! Classes with their parts and bases put together, and which of them are fixtures.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::affected::Fixture;
use crate::affected::code::heirs::Heirs;
use crate::affected::world::{FileId, World};
use crate::unity::assemblies::AssemblyId;
use crate::unity::csharp::{Condition, Script, Type};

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

/// A class with all its parts.
pub struct Class<'a> {
    pub assembly: AssemblyId,
    pub parts: Vec<(FileId, &'a Script, &'a Type)>,
    pub tests: Vec<Test<'a>>,
}

#[derive(Clone, Copy)]
pub struct Test<'a> {
    name: &'a str,
    condition: Condition,
    explicit: bool,
}

impl<'a> Class<'a> {
    pub fn first(&self) -> &'a Type {
        self.parts[0].2
    }

    pub fn any(&self, holds: impl Fn(&Type) -> bool) -> bool {
        self.parts.iter().any(|part| holds(part.2))
    }
}

pub struct Classes<'a> {
    pub all: Vec<Class<'a>>,
    /// The base class of each, if the project has it, and whether another could be meant.
    bases: Vec<Option<(usize, bool)>>,
}

impl<'a> Classes<'a> {
    pub fn new(world: &World<'a>, heirs: &Heirs<'a>) -> Self {
        let custom = heirs.of(&TEST_ATTRIBUTE_BASES);
        let custom: FxHashSet<&str> = custom
            .iter()
            .map(|(_, it)| it.name.strip_suffix("Attribute").unwrap_or(&it.name))
            .collect();
        let mut types = world.scripts.iter().flat_map(|it| &it.2.outline.types);
        let has_own_attribute = types.any(|it| it.name == "TestAttribute");
        let mut all: Vec<Class> = Vec::new();
        let mut ids = FxHashMap::default();
        for &(file, assembly, script) in world.scripts.iter().filter(|it| world.is_at_head(it.0)) {
            let mut class_of = |declared: &'a Type| {
                let key = (
                    assembly,
                    &declared.namespace,
                    &declared.outer,
                    &declared.name,
                    declared.arity > 0,
                );
                let id = *ids.entry(key).or_insert(all.len());
                if id == all.len() {
                    all.push(Class { assembly, parts: Vec::new(), tests: Vec::new() });
                }
                all[id].parts.push((file, script, declared));
                id
            };
            let classes: Vec<Option<usize>> = script
                .outline
                .types
                .iter()
                .map(|it| (it.kind == crate::unity::csharp::TypeKind::Class).then(|| class_of(it)))
                .collect();
            let for_tests = world.assemblies.all[assembly].is_for_tests();
            let mut uses_nunit = None;
            for member in script
                .outline
                .members
                .iter()
                .filter(|it| it.parameters.is_some() && !it.attributes.is_empty())
            {
                let has =
                    |test: &dyn Fn(&str) -> bool| member.attributes.iter().any(|it| test(&it.name));
                let mut uses_nunit = || {
                    for_tests
                        || !has_own_attribute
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
            by_name.entry((&class.first().name, (class.first().arity > 0))).or_default().push(id);
        }
        let bases = (0..all.len()).map(|id| base_of(world, &all, &by_name, id)).collect();
        Self { all, bases }
    }

    /// The class, and then each class above it.
    fn ancestry(&self, class: usize) -> impl Iterator<Item = usize> + Clone {
        std::iter::successors(Some(class), |&it| Some(self.bases[it]?.0)).take(MAX_ANCESTORS)
    }

    pub fn lineage(&self, class: usize) -> impl Iterator<Item = &Class<'a>> + Clone {
        self.ancestry(class).map(|it| &self.all[it])
    }

    pub fn fixture(&self, world: &World, id: usize) -> Option<Fixture> {
        let class = &self.all[id];
        let lineage = self.lineage(id);
        let has = |attribute| lineage.clone().any(|it| it.any(|part| part.has(attribute)));
        let is_marked = || has("TestFixture") || has("TestFixtureSource");
        let assembly = &world.assemblies.all[class.assembly];
        let mut tests: Vec<Test> = lineage.clone().flat_map(|it| &it.tests).copied().collect();
        if (tests.is_empty()
            && !(assembly.is_for_tests() && self.may_inherit_tests(id, is_marked())))
            || class.any(|it| it.modifiers.has(crate::unity::csharp::Modifier::Abstract))
            || ((class.first().arity > 0) && !is_marked())
        {
            return None;
        }
        // An override is the same test, and the nearest one counts.
        tests.sort_by_key(|test| test.name);
        tests.dedup_by_key(|test| test.name);
        let holds = if assembly.editor_only { Condition::InEditor } else { Condition::Always };
        let is_sure = !self.ancestry(id).any(|it| self.bases[it].is_some_and(|(_, doubt)| doubt));
        let sure_tests = if is_sure { &tests } else { &class.tests };
        let (file, script, declared) = class.parts[0];
        Some(Fixture {
            name: declared.full_name(),
            file: world.files[file].path.to_owned(),
            line: script.source.line(declared.at),
            tests: tests.len(),
            selected: false,
            has_tests: sure_tests.iter().any(|it| it.condition <= holds && !it.explicit)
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
            .filter_map(|part| Some(part.2.bases.first()?.name.as_str()))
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
            .filter_map(|it| by_name.get(&(&it.name, script.source.arity(it.at) != Some(0))));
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
                    script.source.mentions(namespace.rsplit('.').next().unwrap_or_default()),
                )
            };
            candidates.push((nearness, !all[base].tests.is_empty(), base));
        }
    }
    let &(nearest, _, base) = candidates.iter().max()?;
    Some((base, candidates.iter().any(|it| it.0 == nearest && it.2 != base)))
}
