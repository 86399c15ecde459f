//! The nodes from which tests are walked, and the edges between and from assemblies.

use rustc_hash::FxHashSet;

use super::{Edges, is_documentation};
use crate::affected::graph::{Ability, EdgeKind, Node, NodeId};
use crate::affected::inventory::Suite;
use crate::affected::{Mode, Sources};
use crate::files::Glob;
use crate::project::{FileId, MemberId, TypeId};
use crate::unity::assemblies::AssemblyId;
use crate::unity::csharp::Condition;
use crate::unity::kind::Kind;
use crate::unity::paths;

/// An entry of `affected.rules`: the files at `paths` matter to `assemblies`.
pub struct Rule<'c> {
    pub paths: &'c [Glob],
    pub assemblies: Vec<AssemblyId>,
}

pub struct Starts {
    /// For each suite of the inventory, the node of each fixture.
    pub fixtures: Vec<Vec<NodeId>>,
    /// For each suite, a node that leads to all of its tests.
    pub suites: Vec<NodeId>,
    /// For each assembly, a node that leads to all of its code.
    pub assemblies: Vec<NodeId>,
}

/// `named` tells for each file whether code or an asset names it.
pub fn add(sources: Sources, rules: &[Rule], named: &[bool], edges: &mut Edges) -> Starts {
    let Sources { merged, symbols, inventory } = sources;
    let mut all_code = Vec::new();
    for (id, assembly) in merged.assemblies.all.iter().enumerate() {
        for &used in &assembly.references {
            edges.add(
                Node::AssemblyReferenced(id),
                Node::AssemblyReferenced(used),
                EdgeKind::Ownership,
            );
            edges.add(Node::AssemblyWhole(id), Node::AssemblyWhole(used), EdgeKind::SameAssembly);
        }
        all_code.push(start(id, edges));
    }
    for script in &symbols.scripts {
        let code = script
            .types
            .iter()
            .map(|&it| Node::TypeMade(it))
            .chain(script.members().map(Node::Member));
        code.for_each(|it| edges.add(all_code[script.assembly], it, EdgeKind::Discovery));
    }
    add_unknown_scripts(sources, &all_code, edges);
    add_test_folders(sources, named, edges);
    add_rules(sources, rules, edges);

    let mut starts = Starts { fixtures: Vec::new(), suites: Vec::new(), assemblies: Vec::new() };
    for suite in &inventory.suites {
        let (whole, fixtures) = (start(suite.id, edges), fixture_starts(sources, suite, edges));
        let unknown = suite.obstacle.map(|_| all_code[suite.id]);
        fixtures
            .iter()
            .copied()
            .chain(unknown)
            .for_each(|it| edges.add(whole, it, EdgeKind::Discovery));
        starts.suites.push(edges.numbering.id(whole));
        starts.fixtures.push(fixtures.into_iter().map(|it| edges.numbering.id(it)).collect());
    }
    starts.assemblies = all_code.into_iter().map(|it| edges.numbering.id(it)).collect();
    starts
}

/// A new node for some code of `assembly`.
fn start(assembly: AssemblyId, edges: &mut Edges) -> Node {
    let node = edges.numbering.add_group();
    edges.add(node, Node::AssemblyWhole(assembly), EdgeKind::SameAssembly);
    edges.add(node, Node::AssemblyReferenced(assembly), EdgeKind::Ownership);
    node
}

fn fixture_starts(sources: Sources, suite: &Suite, edges: &mut Edges) -> Vec<Node> {
    let Sources { symbols, inventory, .. } = sources;
    let set_ups = inventory
        .set_up_classes
        .iter()
        .copied()
        .filter(|&it| symbols.types[it].assembly == suite.id);
    let set_ups: Vec<TypeId> = set_ups.collect();
    let is_fixture: FxHashSet<TypeId> = suite.classes.iter().flatten().copied().collect();
    let mut starts = Vec::new();
    for (fixture, classes) in suite.assembly.fixtures.iter().zip(&suite.classes) {
        let node = start(suite.id, edges);
        // A `[SetUpFixture]` runs around the fixtures of its namespace and of those inside it.
        let is_around = |&&set_up: &&TypeId| {
            let namespace = &symbols.types[set_up].first().namespace;
            namespace.is_empty()
                || fixture.name.strip_prefix(namespace).is_some_and(|it| it.starts_with('.'))
        };
        let members =
            classes.iter().flat_map(|&it| &symbols.types[it].members).map(|&it| Node::Member(it));
        let made =
            classes.iter().chain(set_ups.iter().filter(is_around)).map(|&it| Node::TypeMade(it));
        members.chain(made).for_each(|it| edges.add(node, it, EdgeKind::Discovery));
        // A test often declares types beside its fixture for the game's code to find by a scan.
        let scripts = classes
            .iter()
            .flat_map(|&it| &symbols.types[it].parts)
            .map(|&(it, _)| &symbols.scripts[it]);
        let helpers = scripts.flat_map(|it| &it.types).filter(|it| !is_fixture.contains(*it));
        for &helper in helpers {
            edges.add_if(
                node,
                Node::Ability(Ability::ListsTypes),
                Node::TypeReflected(helper),
                EdgeKind::Discovery,
            );
        }
        if suite.assembly.mode == Mode::PlayMode {
            edges.add(node, Node::Ability(Ability::EntersPlayMode), EdgeKind::Discovery);
        }
        starts.push(node);
    }
    starts
}

/// A script that could not be outlined or read may declare what any user of its assembly calls.
fn add_unknown_scripts(Sources { merged, .. }: Sources, all_code: &[Node], edges: &mut Edges) {
    for (id, file) in merged.head.files.iter().enumerate() {
        let Some(assembly) =
            file.compiled_into().filter(|_| file.script().is_none_or(|it| it.outline.unclear))
        else {
            continue;
        };
        edges.add(Node::AssemblyReferenced(assembly), Node::FileLoaded(id), EdgeKind::Code);
        edges.add(Node::AssemblyUsed(assembly), Node::FileLoaded(id), EdgeKind::Code);
        if file.script().is_none() {
            let seen = merged.assemblies.all[assembly].references.iter().chain([&assembly]);
            seen.for_each(|&it| {
                edges.add(Node::FileLoaded(id), all_code[it], EdgeKind::Unreadable)
            });
        }
    }
}

/// A test may build the path of any file in its assembly's folder at run time.
fn add_test_folders(sources: Sources, named: &[bool], edges: &mut Edges) {
    let merged = sources.merged;
    for (id, file) in merged.files() {
        let Some(assembly) = sources.test_folder_of(id) else {
            continue;
        };
        let target = if file.location.kind == Kind::Script {
            Node::FileRead(id)
        } else {
            Node::FileLoaded(id)
        };
        edges.add(Node::AssemblyWhole(assembly), target, EdgeKind::SameAssembly);
        // If some code names the file, only the fixtures that reach that code load what it refers to.
        let target = if named[id] { Node::FileRead(id) } else { target };
        edges.add(Node::AssemblyReferenced(assembly), target, EdgeKind::Ownership);
    }
}

/// A rule also fires when a change reaches an asset that it matches.
fn add_rules(Sources { merged, .. }: Sources, rules: &[Rule], edges: &mut Edges) {
    for rule in rules {
        let assets = merged.files().filter(|(_, it)| it.location.kind != Kind::Script);
        let matching = assets.filter(|(_, it)| rule.paths.iter().any(|glob| glob.covers(&it.path)));
        let group = edges.group(matching.map(|(id, _)| Node::FileLoaded(id)), EdgeKind::Ownership);
        for &assembly in &rule.assemblies {
            edges.add(Node::AssemblyReferenced(assembly), group, EdgeKind::Ownership);
            edges.add(Node::AssemblyWhole(assembly), group, EdgeKind::SameAssembly);
        }
    }
}

impl Sources<'_> {
    /// The test assembly, or helper of tests, that has the file `id` in its folder without compiling it.
    pub fn test_folder_of(&self, id: FileId) -> Option<AssemblyId> {
        let file = self.merged.file(id);
        let owner = file.assembly?;
        let assembly = &self.merged.assemblies.all[owner];
        // `Assembly-CSharp` owns whatever is left of `Assets`, which is not a folder of tests even
        // if some lie in it.
        let has_own_folder = assembly.definition.is_some() || assembly.editor_only;
        let is_no_test_data = || match file.location.kind {
            Kind::Script | Kind::Definition => file.location.imported,
            Kind::Meta => file.subject.is_some() || self.merged.is_folder_meta(id),
            // Other sorts of document may well be a test's data.
            _ if is_documentation(file) => {
                let extension = paths::split_extension(&file.path).1.to_ascii_lowercase();
                file.location.imported && matches!(extension.as_str(), "md" | "markdown" | "")
            }
            _ => paths::name(&file.path).starts_with('.') && !file.path.contains("~/"),
        };
        let holds_tests = self.inventory.is_for_tests(owner)
            || (has_own_folder && self.inventory.has_suite(owner));
        (holds_tests && !is_no_test_data()).then_some(owner)
    }

    /// Whether only the editor compiles the member `id`.
    pub fn is_editor_code(&self, id: MemberId) -> bool {
        let member = &self.symbols.members[id];
        member.declaration.condition == Condition::InEditor
            || self.merged.is_editor_only(self.symbols.scripts[member.script].file)
    }

    /// Whether an asset that the script `id` names counts for its whole assembly. A fixture loads
    /// only for itself, and editor tools name many assets that they never touch in a test run.
    pub fn loads_for_assembly(&self, id: FileId) -> bool {
        !self.inventory.has_fixtures(id)
            && (!self.merged.is_editor_only(id) || self.inventory.is_test_code(id))
    }
}
