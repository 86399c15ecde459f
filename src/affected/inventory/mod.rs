//! The project's tests: which assemblies Unity runs, their fixtures, and which scripts are test code.
//!
//! Start at [`Inventory::new`]. `fixtures.rs` decides what a fixture is, and `categories.rs` reads
//! NUnit's categories.

mod categories;
mod fixtures;

use std::collections::BTreeMap;
use std::fmt;

use rustc_hash::FxHashSet;

use super::{Run, TestAssembly};
use crate::project::{FileId, Merged, Symbols, TypeId};
use crate::unity::assemblies::AssemblyId;
use crate::unity::definition::INCLUDE_TESTS;
use fixtures::FixtureReader;

pub struct Inventory {
    /// The assemblies whose tests Unity runs, sorted by name, with nothing selected.
    pub suites: Vec<Suite>,
    pub never_run: Vec<NeverRun>,
    /// The classes with `[SetUpFixture]`, removed ones included.
    pub set_up_classes: Vec<TypeId>,
    /// The test methods of the changed scripts, at base and at head.
    pub in_changed_scripts: Vec<DeclaredTest>,
    /// For each assembly, whether its definition says that it is for tests.
    for_tests: Vec<bool>,
    with_fixtures: FxHashSet<FileId>,
    test_code: FxHashSet<FileId>,
}

pub struct Suite {
    pub id: AssemblyId,
    pub assembly: TestAssembly,
    /// The classes of each fixture. `Tests` and `Tests<T>` are one fixture to Unity's filter.
    pub classes: Vec<Vec<TypeId>>,
    /// The script that keeps the assembly from being run fixture by fixture.
    pub obstacle: Option<(FileId, Indivisible)>,
}

pub struct DeclaredTest {
    /// `Namespace.Class.Method`.
    pub name: String,
    pub is_at_head: bool,
    pub is_ignored: bool,
}

/// Why an assembly may hold fixtures that cannot be named. Worded as the rest of a sentence about a script.
#[derive(Clone, Copy, Debug)]
pub enum Indivisible {
    RenamedFixture,
    UnclearScript,
    UnreadableScript,
    NoFixtureFound,
}

impl fmt::Display for Indivisible {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::RenamedFixture => "has a fixture whose name only a run can tell",
            Self::UnclearScript => "could not be understood as C#",
            Self::UnreadableScript => "could not be read",
            Self::NoFixtureFound => "is in a test assembly with no fixture that could be found",
        })
    }
}

/// An assembly with tests that Unity does not run in the editor.
pub struct NeverRun {
    pub id: AssemblyId,
    name: String,
    cause: NeverRunCause,
}

enum NeverRunCause {
    NotTestable { package: String },
    NotForEditor,
}

impl fmt::Display for NeverRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.name;
        match &self.cause {
            NeverRunCause::NotTestable { package } => write!(
                f,
                "The tests of {name} never run, because their package is not testable; add \"{package}\" to `testables` in Packages/manifest.json."
            ),
            NeverRunCause::NotForEditor => write!(
                f,
                "The tests of {name} never run in the editor, because its platforms leave out Editor; include that platform, or run them in a player with no filter."
            ),
        }
    }
}

impl Inventory {
    pub fn new(merged: &Merged, symbols: &Symbols) -> Self {
        let reader = FixtureReader::new(merged, symbols);
        let mut inventory = Self {
            suites: Vec::new(),
            never_run: Vec::new(),
            set_up_classes: Vec::new(),
            in_changed_scripts: reader.tests_of_changed_scripts(),
            for_tests: merged.assemblies.all.iter().map(|it| it.is_for_tests()).collect(),
            with_fixtures: FxHashSet::default(),
            test_code: FxHashSet::default(),
        };
        let mut suites: BTreeMap<AssemblyId, Suite> = BTreeMap::new();
        for (id, class) in symbols.types.iter().enumerate() {
            let files = || class.parts.iter().map(|&(script, _)| symbols.scripts[script].file);
            let sets_up = symbols.lineage(id).any(|it| symbols.types[it].has("SetUpFixture"));
            inventory.set_up_classes.extend(sets_up.then_some(id));
            if sets_up || reader.declares_tests(id) {
                inventory.test_code.extend(files());
            }
            let Some(fixture) = reader.fixture(id) else {
                continue;
            };
            inventory.with_fixtures.extend(files());
            let suite =
                suites.entry(class.assembly).or_insert_with(|| Suite::new(merged, class.assembly));
            let mut parts = symbols.lineage(id).flat_map(|it| &symbols.types[it].parts);
            if parts.any(|(_, part)| part.is_renamed) {
                suite.obstacle = files().next().map(|file| (file, Indivisible::RenamedFixture));
            }
            suite.assembly.fixtures.push(fixture);
            suite.classes.push(vec![id]);
        }
        inventory.test_code.extend(&inventory.with_fixtures);
        let for_tests = &inventory.for_tests;
        let helpers =
            merged.files().filter(|(_, it)| it.compiled_into().is_some_and(|id| for_tests[id]));
        inventory.test_code.extend(helpers.map(|(id, _)| id));
        add_unknown_tests(merged, for_tests, &mut suites);
        suites.into_values().for_each(|suite| inventory.admit(merged, suite));
        inventory.suites.sort_by(|a, b| a.assembly.name.cmp(&b.assembly.name));
        inventory
    }

    /// Adds `suite` to those that Unity runs, or to those that it never does.
    fn admit(&mut self, merged: &Merged, mut suite: Suite) {
        let assembly = &merged.assemblies.all[suite.id];
        let package = assembly.package.map(|index| &merged.head.project.packages[index]);
        let cause = match (&assembly.definition, package) {
            (Some(definition), Some(package))
                if definition.needs_testable() && !package.testable =>
            {
                Some(NeverRunCause::NotTestable { package: package.name.clone() })
            }
            (Some(definition), _) if !definition.compiles_in_editor() => {
                Some(NeverRunCause::NotForEditor)
            }
            _ => None,
        };
        if let Some(cause) = cause {
            return self.never_run.push(NeverRun {
                id: suite.id,
                name: assembly.name.clone(),
                cause,
            });
        }

        // From Test Framework 1.3 on every assembly sees NUnit, so such tests are selected. With an
        // older one they cannot compile, so their results are not insisted on.
        let player_settings =
            merged.head.setting("ProjectSettings.asset").and_then(|it| it.asset());
        let sees_nunit = player_settings.is_some_and(|it| it.tests_everywhere)
            || assembly.editor_only
            || assembly.definition.as_ref().is_some_and(|it| it.references_tests());
        let always_holds = |constraint: &String| {
            ["", INCLUDE_TESTS].contains(&constraint.as_str())
                || (constraint == "UNITY_EDITOR" && assembly.editor_only)
        };
        let mut constraints = assembly.definition.iter().flat_map(|it| &it.define_constraints);
        if !(sees_nunit && constraints.all(always_holds)) {
            for fixture in &mut suite.assembly.fixtures {
                fixture.has_tests = false;
                fixture.methods.iter_mut().for_each(|method| method.certain = false);
            }
        }
        suite.sort_fixtures();
        suite.assembly.has_tests = suite.assembly.fixtures.iter().any(|it| it.has_tests);
        suite.assembly.divisible = suite.obstacle.is_none();
        self.suites.push(suite);
    }

    /// Whether a script holds tests or helps them.
    pub fn is_test_code(&self, file: FileId) -> bool {
        self.test_code.contains(&file)
    }

    pub fn is_for_tests(&self, assembly: AssemblyId) -> bool {
        self.for_tests[assembly]
    }

    pub fn has_suite(&self, assembly: AssemblyId) -> bool {
        self.suites.iter().any(|suite| suite.id == assembly)
    }

    pub fn has_fixtures(&self, file: FileId) -> bool {
        self.with_fixtures.contains(&file)
    }
}

/// Marks the assemblies that may hold tests which were not found.
fn add_unknown_tests(
    merged: &Merged,
    for_tests: &[bool],
    suites: &mut BTreeMap<AssemblyId, Suite>,
) {
    let mut first_scripts: BTreeMap<AssemblyId, FileId> = BTreeMap::new();
    for (id, file) in merged.head.files.iter().enumerate() {
        let Some(assembly) = file.compiled_into() else {
            continue;
        };
        first_scripts.entry(assembly).or_insert(id);
        let has_fixtures = || suites.contains_key(&assembly);
        let obstacle = match file.script() {
            Some(script) if !script.outline.unclear => continue,
            Some(script) if script.source.mentions("NUnit") || has_fixtures() => {
                Indivisible::UnclearScript
            }
            None if for_tests[assembly] || has_fixtures() => Indivisible::UnreadableScript,
            _ => continue,
        };
        suites.entry(assembly).or_insert_with(|| Suite::new(merged, assembly)).obstacle =
            Some((id, obstacle));
    }
    // An assembly that asks for NUnit and helps no other one has tests, in a form that is unknown here.
    let (assemblies, dependents) = (&merged.assemblies.all, merged.assemblies.dependents());
    for (id, script) in first_scripts.into_iter().filter(|&(id, _)| for_tests[id]) {
        let is_helper = dependents[id].iter().any(|&it| assemblies[it].definition.is_some());
        let definition = assemblies[id].definition.as_ref();
        if !is_helper && definition.is_some_and(|it| it.references_tests() || it.is_editor_only()) {
            let obstacle = Some((script, Indivisible::NoFixtureFound));
            suites.entry(id).or_insert_with(|| Suite { obstacle, ..Suite::new(merged, id) });
        }
    }
}

impl Suite {
    fn new(merged: &Merged, id: AssemblyId) -> Self {
        let assembly = &merged.assemblies.all[id];
        let assembly = TestAssembly {
            name: assembly.name.clone(),
            mode: assembly.mode(),
            selected: Run::None,
            has_tests: false,
            divisible: true,
            fixtures: Vec::new(),
        };
        Self { id, assembly, classes: Vec::new(), obstacle: None }
    }

    /// Sorts by name, and makes one fixture of classes that have the same.
    fn sort_fixtures(&mut self) {
        let mut fixtures: Vec<_> =
            self.assembly.fixtures.drain(..).zip(self.classes.drain(..)).collect();
        fixtures.sort_by(|a, b| a.0.name.cmp(&b.0.name));
        fixtures.dedup_by(|later, first| {
            let same = later.0.name == first.0.name;
            if same {
                first.0.tests += later.0.tests;
                first.0.methods.append(&mut later.0.methods);
                first.1.append(&mut later.1);
            }
            same
        });
        (self.assembly.fixtures, self.classes) = fixtures.into_iter().unzip();
    }
}
