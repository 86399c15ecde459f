//! The edges for traced calls: to the files that they load, and to the types that their scans find.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Edges;
use super::paths::Wanted;
use crate::affected::Sources;
use crate::affected::calls::{self, Target, TracedCall, TypeScan, TypeTest};
use crate::affected::graph::{Ability, EdgeKind, Node};
use crate::project::{MemberId, ScriptId, Symbols, TypeId, is_interface_name};
use crate::unity::assemblies::AssemblyId;
use crate::unity::csharp::Api;
use crate::unity::project::Place;

/// A call that lists or reads files in a place that only a run would tell.
pub struct UnknownPlace {
    /// The script and the position of the call.
    pub site: (ScriptId, usize),
    /// A test makes the call if it reaches this member and `condition`.
    pub holder: MemberId,
    pub condition: Option<Node>,
}

pub fn add(
    sources: Sources,
    build_scenes: Node,
    edges: &mut Edges,
    wanted: &mut Wanted,
) -> Vec<UnknownPlace> {
    let mut scans =
        Scans { sources, groups: FxHashMap::default(), of_assemblies: FxHashMap::default() };
    let mut unknown = Vec::new();
    for call in calls::trace(sources) {
        let script = sources.symbols.members[call.holder].script;
        let (to, kind) = match &call.target {
            Target::Name(key) => (wanted.name(sources, script, *key, edges), EdgeKind::Reference),
            Target::Described(listing) => {
                wanted.listing(sources, script, listing, EdgeKind::Reference, edges)
            }
            Target::Possible(listing) => {
                wanted.listing(sources, script, listing, EdgeKind::Listing, edges)
            }
            Target::BuildScenes => (build_scenes, EdgeKind::Listing),
            Target::Types(scan) => (scans.group(scan, script, edges), EdgeKind::Discovery),
            Target::Node(node) => (*node, EdgeKind::Discovery),
            Target::Unknown => {
                unknown.push(UnknownPlace {
                    site: call.site,
                    holder: call.holder,
                    condition: call.condition,
                });
                continue;
            }
        };
        let kind = if only_inspects(sources, &call, kind) { EdgeKind::Inspection } else { kind };
        edges.add_if(Node::Member(call.holder), call.condition, to, kind);
        if let Some(from) = cautious_source(sources, &call) {
            edges.add(from, to, EdgeKind::AssemblyLoads);
        }
    }
    unknown
}

/// Whether the call is editor code that looks at files, or at all types, and is not seen to run them.
fn only_inspects(sources: Sources, call: &TracedCall, kind: EdgeKind) -> bool {
    let member = &sources.symbols.members[call.holder];
    let is_running = |at| {
        matches!(
            member.source.word(at),
            Some("CreateInstance" | "Invoke" | "CreateDelegate" | "AddComponent")
        )
    };
    let is_unaimed = matches!(
        call.target,
        Target::Types(TypeScan::Everything | TypeScan::Assemblies(_))
            | Target::Node(Node::Ability(_))
    );
    is_in_editor(sources, call)
        && (kind == EdgeKind::Listing
            || (is_unaimed && !member.declaration.body.clone().any(is_running)))
}

/// Whether only the editor can make the call.
fn is_in_editor(sources: Sources, call: &TracedCall) -> bool {
    matches!(call.api, Api::FindAssets | Api::AllAssets | Api::LoadAsset)
        || sources.is_editor_code(call.holder)
}

/// Selection by assembly does not rely on a path of members to the call. What game code names counts
/// for its whole assembly, and what it lists for every user of its type.
fn cautious_source(sources: Sources, call: &TracedCall) -> Option<Node> {
    let member = &sources.symbols.members[call.holder];
    let script = &sources.symbols.scripts[member.script];
    let is_in_package = sources.merged.file(script.file).location.place != Place::Assets;
    match call.target {
        _ if !sources.loads_for_assembly(script.file)
            || !matches!(call.condition, None | Some(Node::Member(_))) =>
        {
            None
        }
        Target::Name(_) | Target::Described(_) => Some(Node::AssemblyWhole(script.assembly)),
        _ if is_in_editor(sources, call) => None,
        Target::Possible(_) | Target::BuildScenes if !is_in_package => {
            Some(Node::TypeNamed(member.owner))
        }
        Target::Types(TypeScan::Filtered(_)) => Some(Node::TypeNamed(member.owner)),
        _ => None,
    }
}

/// One node for each distinct scan.
struct Scans<'s> {
    sources: Sources<'s>,
    /// By the scan, and by the assembly of the test code that makes it.
    groups: FxHashMap<(TypeScan, Option<AssemblyId>), Node>,
    /// The types of an assembly that are test code, or that are not.
    of_assemblies: FxHashMap<(AssemblyId, bool), Node>,
}

impl Scans<'_> {
    fn group(&mut self, scan: &TypeScan, script: ScriptId, edges: &mut Edges) -> Node {
        let Sources { merged, symbols, inventory } = self.sources;
        let scanner = &symbols.scripts[script];
        let test_assembly = inventory.is_test_code(scanner.file).then_some(scanner.assembly);
        if let Some(&known) = self.groups.get(&(scan.clone(), test_assembly)) {
            return known;
        }
        let targets: Vec<Node> = match scan {
            TypeScan::Filtered(tests) => {
                let found = tests.iter().flat_map(|test| passing(symbols, test));
                // To make a fixture would be to run its tests.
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
            // Only a test looks at test code. Otherwise one edited test would select all that scan.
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

/// What derives from an outside type is not known: Unity's `Button` is a `Selectable`.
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
