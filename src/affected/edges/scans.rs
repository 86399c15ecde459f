//! The types that code finds when it scans assemblies by reflection. Start at [`Scans::group`].

use rustc_hash::{FxHashMap, FxHashSet};

use super::Edges;
use crate::affected::Sources;
use crate::affected::calls::{TypeScan, TypeTest};
use crate::affected::graph::{Ability, EdgeKind, Node};
use crate::project::{ScriptId, Symbols, TypeId, is_interface_name};
use crate::unity::assemblies::AssemblyId;

/// One node for each distinct scan.
pub struct Scans<'s> {
    sources: Sources<'s>,
    /// By the scan, and by the assembly of the test code that makes it.
    groups: FxHashMap<(TypeScan, Option<AssemblyId>), Node>,
    /// The types of an assembly that are test code, or that are not.
    of_assemblies: FxHashMap<(AssemblyId, bool), Node>,
}

impl<'s> Scans<'s> {
    pub fn new(sources: Sources<'s>) -> Self {
        Self { sources, groups: FxHashMap::default(), of_assemblies: FxHashMap::default() }
    }

    /// The node that leads to the types which `scan` finds when code of `script` makes it.
    pub fn group(&mut self, scan: &TypeScan, script: ScriptId, edges: &mut Edges) -> Node {
        let Sources { merged, symbols, inventory } = self.sources;
        let scanner = &symbols.scripts[script];
        let test_assembly = inventory.is_test_code(scanner.file).then_some(scanner.assembly);
        if let Some(&known) = self.groups.get(&(scan.clone(), test_assembly)) {
            return known;
        }
        let targets: Vec<Node> = match scan {
            TypeScan::Filtered(tests) => {
                let found = tests.iter().flat_map(|test| passing(symbols, test));
                // A fixture that is made counts as running all its tests. So a scan finds one only
                // if the scan is itself test code, in an assembly that references the fixture's.
                let is_fixture = |id: TypeId| {
                    inventory.has_fixtures(symbols.scripts[symbols.types[id].parts[0].0].file)
                        && symbols.types[id].outer.is_none()
                };
                let may_see = |id: TypeId| {
                    test_assembly
                        .is_some_and(|it| merged.assemblies.sees(it, symbols.types[id].assembly))
                };
                found
                    .filter(|&it| !is_fixture(it) || may_see(it))
                    .map(Node::TypeReflected)
                    .collect()
            }
            TypeScan::Assemblies(assemblies) => {
                let halves = assemblies.iter().flat_map(|&it| [(it, false), (it, true)]);
                halves
                    .map(|(assembly, of_tests)| self.of_assembly(assembly, of_tests, edges))
                    .collect()
            }
            // A scan finds test code only if the scan is itself test code that references it.
            // Otherwise, to edit one test would select every test that reaches any scan.
            TypeScan::Everything => {
                let all = 0..merged.assemblies.all.len();
                let seen = all
                    .clone()
                    .filter(|&it| test_assembly.is_some_and(|own| merged.assemblies.sees(own, it)));
                let halves = all.map(|it| (it, false)).chain(seen.map(|it| (it, true)));
                halves
                    .map(|(assembly, of_tests)| self.of_assembly(assembly, of_tests, edges))
                    .collect()
            }
        };
        let group = edges.group(targets, EdgeKind::Discovery);
        self.groups.insert((scan.clone(), test_assembly), group);
        group
    }

    /// The node for the types of `assembly` that are test code, or for those that are not.
    /// The first call makes these nodes for all assemblies.
    fn of_assembly(&mut self, assembly: AssemblyId, of_tests: bool, edges: &mut Edges) -> Node {
        let Sources { merged, symbols, inventory } = self.sources;
        if self.of_assemblies.is_empty() {
            for key in (0..merged.assemblies.all.len()).flat_map(|it| [(it, false), (it, true)]) {
                self.of_assemblies.insert(key, edges.group([], EdgeKind::Discovery));
            }
            for (id, symbol) in symbols.types.iter().enumerate() {
                let is_test = inventory.is_test_code(symbols.scripts[symbol.parts[0].0].file);
                let group = self.of_assemblies[&(symbol.assembly, is_test)];
                edges.add(group, Node::TypeNamed(id), EdgeKind::Discovery);
                edges.add_if(
                    group,
                    Node::Ability(Ability::CreatesObjects),
                    Node::TypeReflected(id),
                    EdgeKind::Discovery,
                );
            }
        }
        self.of_assemblies[&(assembly, of_tests)]
    }
}

/// The types that pass `test`.
fn passing(symbols: &Symbols, test: &TypeTest) -> Vec<TypeId> {
    let all = 0..symbols.types.len();
    match test {
        TypeTest::DerivesFrom(base) => all.filter(|&it| may_derive(symbols, it, base)).collect(),
        TypeTest::HasAttribute(class) => {
            let subclasses = all.clone().filter(|&it| derives(symbols, it, class));
            let names = subclasses
                .map(|it| symbols.types[it].first().name.as_str())
                .chain([class.as_str()]);
            let names: FxHashSet<&str> =
                names.map(|it| it.strip_suffix("Attribute").unwrap_or(it)).collect();
            let is_marked = |id: TypeId| {
                let symbol = &symbols.types[id];
                let of_members = symbol
                    .members
                    .iter()
                    .flat_map(|&it| &symbols.members[it].declaration.attributes);
                let mut attributes =
                    symbol.parts.iter().flat_map(|(_, part)| &part.attributes).chain(of_members);
                attributes.any(|it| names.contains(it.name.as_str()))
            };
            all.filter(|&it| symbols.lineage(it).any(is_marked)).collect()
        }
    }
}

fn derives(symbols: &Symbols, id: TypeId, base: &str) -> bool {
    symbols.types[id].derives_from(&[base])
        || symbols.lineage(id).any(|it| symbols.types[it].first().name == base)
}

/// Whether the type `id` may derive from `base`. The bases of a type outside the project are not
/// known: a subclass of Unity's `Button` is a `Selectable` too, and nothing here shows that.
fn may_derive(symbols: &Symbols, id: TypeId, base: &str) -> bool {
    let is_outside = || symbols.name_id(base).is_none_or(|it| symbols.names[it].types.is_empty());
    let may_lead_there = |&other: &&str| match other {
        "MonoBehaviour" => ["Behaviour", "Component"].contains(&base),
        "ScriptableObject" | "Attribute" | "Exception" | "IDisposable" | "IEquatable" => false,
        _ => is_interface_name(base) || !is_interface_name(other),
    };
    derives(symbols, id, base)
        || (symbols.types[id].outside_bases.iter().any(may_lead_there) && is_outside())
}
