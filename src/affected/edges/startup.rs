//! What acts before every test: load hooks, and the assets that the project's settings refer to.
//!
//! A change that one of these reaches makes everything run. `settings.rs` finds those assets.

use rustc_hash::FxHashMap;

use super::{Edges, settings};
use crate::affected::Sources;
use crate::affected::graph::{EdgeKind, Node, NodeId};
use crate::project::{FileId, MemberId, Symbols, TypeId};

/// Attributes that make Unity run a method, or a class's static constructor, before any test.
const HOOK_ATTRIBUTES: [&str; 8] = [
    "InitializeOnLoad",
    "InitializeOnLoadMethod",
    "InitializeOnEnterPlayMode",
    "RuntimeInitializeOnLoadMethod",
    "DidReloadScripts",
    "PostProcessScene",
    "ModuleInitializer",
    "ScriptedImporter",
];
/// Base types whose subclasses Unity makes and calls before any test, or around each.
const HOOK_BASES: [&str; 7] = [
    "AssetPostprocessor",
    "AssetModificationProcessor",
    "ScriptedImporter",
    "IProcessSceneWithReport",
    "ICustomBootstrap",
    "ILPostProcessor",
    "ITestRunCallback",
];
/// Why something runs, or is loaded, before every test.
#[derive(Clone, Copy, Debug)]
pub enum StartupCause {
    /// A load hook of this sort, in this script.
    Hook(&'static str, FileId),
    /// This settings file refers to it.
    Settings(FileId),
}

/// Returns the node that leads to all that acts before every test, and what each of its targets stands for.
/// `named` tells for each file whether code or an asset names it.
pub fn add(
    sources: Sources,
    named: &[bool],
    edges: &mut Edges,
) -> (Node, FxHashMap<NodeId, StartupCause>) {
    let mut causes = hooks(sources.symbols, edges);
    causes.extend(settings::add(sources, named, edges));
    keep_hooks_from_drawing(sources, edges);
    let startup = edges.group(causes.iter().map(|&(node, _)| node), EdgeKind::Discovery);
    (startup, causes.into_iter().map(|(node, cause)| (edges.numbering.id(node), cause)).collect())
}

/// A load hook may register a method that draws a toolbar or a window, but only a person makes it run.
fn keep_hooks_from_drawing(sources: Sources, edges: &mut Edges) {
    let (symbols, numbering) = (sources.symbols, edges.numbering);
    let draws = |&id: &MemberId| {
        symbols.names[symbols.members[id].name].text.ends_with("GUI") && sources.is_editor_code(id)
    };
    let mut is_drawing = vec![false; numbering.count()];
    (0..symbols.members.len())
        .filter(draws)
        .for_each(|id| is_drawing[numbering.id(Node::Member(id)).index()] = true);
    for edge in
        edges.list.iter_mut().filter(|it| it.kind == EdgeKind::Code && is_drawing[it.to.index()])
    {
        edge.kind = EdgeKind::EditorAction;
    }
}

/// The nodes for an object of the type on which Unity may call anything.
fn whole_type(symbols: &Symbols, id: TypeId) -> Vec<Node> {
    let members = symbols.lineage(id).flat_map(|it| &symbols.types[it].members);
    [Node::TypeMade(id)].into_iter().chain(members.map(|&it| Node::Member(it))).collect()
}

fn hooks(symbols: &Symbols, edges: &mut Edges) -> Vec<(Node, StartupCause)> {
    let mut found = Vec::new();
    let mut add = |hook, script: usize, targets: Vec<Node>| {
        found.push((
            edges.group(targets, EdgeKind::Discovery),
            StartupCause::Hook(hook, symbols.scripts[script].file),
        ));
    };
    for (id, symbol) in symbols.types.iter().enumerate() {
        let script = symbol.parts[0].0;
        if let Some(hook) = HOOK_BASES.into_iter().find(|it| symbol.derives_from(&[it])) {
            add(hook, script, whole_type(symbols, id));
        } else if let Some(hook) = HOOK_ATTRIBUTES.into_iter().find(|it| symbol.has(it)) {
            add(hook, script, vec![Node::TypeNamed(id)]);
        }
    }
    for (id, member) in
        symbols.members.iter().enumerate().filter(|(_, it)| !it.declaration.attributes.is_empty())
    {
        if let Some(hook) = HOOK_ATTRIBUTES.into_iter().find(|it| member.declaration.has(it)) {
            add(hook, member.script, vec![Node::Member(id)]);
        }
    }
    for (id, script) in symbols.scripts.iter().enumerate() {
        let outline = &script.script.outline;
        if outline.assembly_attributes.iter().any(|it| it.name == "TestRunCallback") {
            add("TestRunCallback", id, vec![Node::AssemblyUsed(script.assembly)]);
        }
        // In a script that could not be outlined, the name of a hook anywhere is taken for a hook.
        let mut hooks = HOOK_ATTRIBUTES.into_iter().chain(HOOK_BASES).filter(|_| outline.unclear);
        if let Some(hook) = hooks.find(|it| script.script.source.mentions(it)) {
            add(hook, id, vec![Node::FileLoaded(script.file)]);
        }
    }
    found
}
