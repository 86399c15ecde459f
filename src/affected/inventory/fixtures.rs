//! Which methods are tests, and which classes NUnit runs as fixtures.

use rustc_hash::FxHashSet;

use super::DeclaredTest;
use super::categories::CategoryReader;
use crate::affected::{Fixture, TestMethod};
use crate::project::{MemberId, Merged, ScriptId, Symbols, TypeId};
use crate::unity::csharp::{Condition, MemberKind, Modifier, Type, TypeKind};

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
/// How the name of a class with tests usually ends.
const FIXTURE_ENDINGS: [&str; 9] =
    ["Test", "Tests", "Fixture", "Spec", "Specs", "Suite", "TestBase", "TestsBase", "FixtureBase"];

pub struct FixtureReader<'s, 'a> {
    merged: &'s Merged<'s>,
    symbols: &'s Symbols<'a>,
    categories: CategoryReader<'s, 'a>,
    /// For each type, the test methods that it declares, each with the condition under which it is one.
    tests: Vec<Vec<(MemberId, Condition)>>,
}

impl<'s, 'a> FixtureReader<'s, 'a> {
    pub fn new(merged: &'s Merged, symbols: &'s Symbols<'a>) -> Self {
        let own_attributes =
            symbols.types.iter().filter(|it| it.derives_from(&TEST_ATTRIBUTE_BASES));
        let own_attributes: FxHashSet<&str> =
            own_attributes.map(|it| it.first().name.trim_end_matches("Attribute")).collect();
        // A game may have a `[Test]` of its own that has nothing to do with NUnit.
        let has_namesake = !symbols.types_named("TestAttribute").is_empty();
        let for_tests: Vec<bool> =
            merged.assemblies.all.iter().map(|it| it.is_for_tests()).collect();
        let mut tests = vec![Vec::new(); symbols.types.len()];
        for (id, member) in symbols.members.iter().enumerate() {
            let method = member.declaration;
            if method.kind != MemberKind::Method || method.attributes.is_empty() {
                continue;
            }
            let attributes = || method.attributes.iter().map(|it| it.name.as_str());
            let for_tests = for_tests[symbols.types[member.owner].assembly];
            let uses_nunit = || {
                for_tests
                    || !has_namesake
                    || ["NUnit", "TestTools"].iter().any(|it| member.source.mentions(it))
            };
            if attributes().any(|it| {
                own_attributes.contains(it) || (TEST_ATTRIBUTES.contains(&it) && uses_nunit())
            }) {
                tests[member.owner].push((id, method.condition));
            } else if for_tests
                && attributes().any(|it| it.ends_with("Test") || it.ends_with("TestCase"))
            {
                // Probably a package's own kind of test.
                tests[member.owner].push((id, Condition::Sometimes));
            }
        }
        Self { merged, symbols, categories: CategoryReader::new(symbols), tests }
    }

    pub fn declares_tests(&self, id: TypeId) -> bool {
        !self.tests[id].is_empty()
    }

    /// The declarations of a type that the head has.
    fn parts(&self, id: TypeId) -> impl Iterator<Item = (ScriptId, &'a Type)> + Clone {
        let parts = self.symbols.types[id].parts.iter().copied();
        parts.filter(|&(script, _)| self.symbols.scripts[script].is_at_head)
    }

    pub fn fixture(&self, id: TypeId) -> Option<Fixture> {
        let symbols = self.symbols;
        let (script, declared) = self.parts(id).next().filter(|it| it.1.kind == TypeKind::Class)?;
        let inherited_parts = symbols.lineage(id).flat_map(|it| self.parts(it));
        let has = |attribute| inherited_parts.clone().any(|(_, part)| part.has(attribute));
        let is_marked = || has("TestFixture") || has("TestFixtureSource");
        let is_at_head =
            |test: &(MemberId, _)| symbols.scripts[symbols.members[test.0].script].is_at_head;
        let mut tests: Vec<(MemberId, Condition)> = symbols
            .lineage(id)
            .flat_map(|it| &self.tests[it])
            .copied()
            .filter(is_at_head)
            .collect();
        let assembly = &self.merged.assemblies.all[symbols.types[id].assembly];
        if (tests.is_empty()
            && !(self.may_inherit_tests(id, is_marked()) && assembly.is_for_tests()))
            || self.parts(id).any(|(_, part)| part.modifiers.has(Modifier::Abstract))
            || (declared.arity > 0 && !is_marked())
        {
            return None;
        }

        // An override is the same test, and the nearest one counts.
        let name = |test: &(MemberId, _)| symbols.names[symbols.members[test.0].name].text;
        tests.sort_by_key(name);
        tests.dedup_by_key(|test| name(test));
        let holds = if assembly.editor_only { Condition::InEditor } else { Condition::Always };
        let is_compiled = self.parts(id).any(|(_, part)| part.condition <= holds);
        let has_doubtful_base = symbols.lineage(id).any(|it| self.has_doubtful_base(it));
        let of_class = self.categories.of_class(id, inherited_parts.clone());
        let method = |test: &(MemberId, Condition)| {
            let member = &symbols.members[test.0];
            let categories = self.categories.of_method(test.0, &of_class);
            TestMethod {
                name: name(test).to_owned(),
                categories: categories.names,
                categories_known: categories.are_complete,
                explicit: member.declaration.has("Explicit") || has("Explicit"),
                ignored: member.declaration.has("Ignore") || has("Ignore"),
                certain: is_compiled
                    && test.1 <= holds
                    && (member.owner == id || !has_doubtful_base),
            }
        };
        let methods: Vec<TestMethod> = tests.iter().map(method).collect();
        let script = &symbols.scripts[script];
        Some(Fixture {
            name: declared.full_name().replace('@', ""),
            file: self.merged.file(script.file).path.to_string(),
            line: script.script.source.line(declared.at),
            tests: methods.len(),
            selected: false,
            has_tests: methods.iter().any(|it| it.certain && !it.explicit),
            explicit: tests.iter().any(|it| symbols.members[it.0].declaration.has("Explicit")),
            chain: Vec::new(),
            methods,
        })
    }

    /// Whether more than one class could be the base of this one.
    fn has_doubtful_base(&self, id: TypeId) -> bool {
        let types = &self.symbols.types;
        types[id].bases.iter().filter(|&&it| types[it].first().kind == TypeKind::Class).count() > 1
    }

    /// Whether a class looks like a fixture, and has a base that the repository does not hold.
    fn may_inherit_tests(&self, id: TypeId, is_marked: bool) -> bool {
        let class = &self.symbols.types[id];
        let is_like_tests = |name: &str| FIXTURE_ENDINGS.iter().any(|it| name.ends_with(it));
        class.outside_class().is_some_and(|base| {
            base != "ScriptableObject"
                && !base.ends_with("Behaviour")
                && (is_marked || is_like_tests(base) || is_like_tests(&class.first().name))
        })
    }

    pub fn tests_of_changed_scripts(&self) -> Vec<DeclaredTest> {
        let declared = |&(id, _): &(MemberId, Condition)| {
            let member = &self.symbols.members[id];
            let script = &self.symbols.scripts[member.script];
            self.merged.comparison.change(&self.merged.file(script.file).path)?;
            let class = &script.script.outline.types[member.declaration.owner];
            Some(DeclaredTest {
                name: format!("{}.{}", class.full_name(), self.symbols.names[member.name].text),
                is_at_head: script.is_at_head,
                is_ignored: member.declaration.has("Ignore") || class.has("Ignore"),
            })
        };
        self.tests.iter().flatten().filter_map(declared).collect()
    }
}
