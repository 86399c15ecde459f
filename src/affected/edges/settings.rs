//! The assets that Unity loads before every test, because the project's settings refer to them.
//!
//! Such are render pipelines, preloaded assets and fonts. A package that keeps its settings in
//! `Resources` loads those by itself too. That shows by nothing in the project naming the file.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Edges;
use super::abilities::is_addressables_setting;
use super::startup::StartupCause;
use crate::affected::Sources;
use crate::affected::graph::{EdgeKind, Node, NodeId};
use crate::project::{FileId, TypeId};
use crate::unity::kind::{self, Kind};
use crate::unity::paths;

/// Returns a node for each settings file, which leads to what is loaded because of it.
/// `named` tells for each file whether code or an asset names it.
pub fn add(sources: Sources, named: &[bool], edges: &mut Edges) -> Vec<(Node, StartupCause)> {
    let head = sources.merged.head;
    let of_packages = head.files.iter().enumerate();
    let of_packages = of_packages.filter(|(id, it)| {
        it.location.imported && kind::is_package_settings(&it.path) && !named[*id]
    });
    let roots = head
        .below(&paths::join(&head.project.folder, "ProjectSettings"))
        .chain(of_packages.map(|(id, _)| id));
    let mut preloads =
        Preloads { sources, seen: FxHashSet::default(), held_by: FxHashMap::default() };
    let mut found = Vec::new();
    for root in roots {
        let mut targets = preloads.follow(root);
        targets.extend(head.files[root].location.imported.then_some(Node::FileRead(root)));
        found.push((edges.group(targets, EdgeKind::Discovery), StartupCause::Settings(root)));
    }
    preloads.add_held_assets(edges);
    found
}

struct Preloads<'s> {
    sources: Sources<'s>,
    seen: FxHashSet<FileId>,
    /// The preloaded assets that are objects of one of the project's own classes.
    held_by: FxHashMap<TypeId, Vec<FileId>>,
}

impl Preloads<'_> {
    /// What is loaded because of the settings file `root`. It stops at an asset with one of the
    /// project's scripts, because what such an asset holds is only used through that script.
    fn follow(&mut self, root: FileId) -> Vec<Node> {
        let Sources { merged, symbols, .. } = self.sources;
        let (mut targets, mut open) = (Vec::new(), vec![root]);
        while let Some(id) = open.pop() {
            let file = merged.file(id);
            let Some(asset) = file.asset() else {
                continue;
            };
            let includes = asset.links.iter().filter(|_| file.location.kind == Kind::Linked);
            let includes = includes.filter_map(|it| paths::resolve(paths::parent(&file.path), it));
            let used = asset
                .guids
                .iter()
                .flat_map(|&it| merged.with_guid(it))
                .chain(includes.flat_map(|it| merged.versions(&it)));
            let (scripts, assets): (Vec<FileId>, Vec<FileId>) =
                used.partition(|&it| merged.file(it).location.kind == Kind::Script);
            targets.extend(scripts.iter().map(|&it| Node::FileLoaded(it)));
            if id != root && !scripts.is_empty() {
                let classes = scripts
                    .iter()
                    .filter_map(|&it| symbols.script_of(it))
                    .flat_map(|it| &symbols.scripts[it].types);
                classes.for_each(|&class| self.held_by.entry(class).or_default().push(id));
                continue;
            }
            for used in assets {
                let file = merged.file(used);
                let is_on_demand = file.location.kind == Kind::Scene
                    || is_addressables_setting(file)
                    || file.asset().is_some_and(|it| !it.addressables.is_empty());
                if !is_on_demand && self.seen.insert(used) {
                    targets.push(Node::FileRead(used));
                    open.push(used);
                }
            }
        }
        targets
    }

    /// Suppose that `GameSettings.asset` is preloaded, and holds prefabs. Code that names the class
    /// `GameSettings` can get at those, so it depends on them. The class's own code does not count,
    /// because some of it runs whenever Unity loads the asset.
    fn add_held_assets(&self, edges: &mut Edges) {
        let (symbols, numbering) = (self.sources.symbols, edges.numbering);
        if self.held_by.is_empty() {
            return;
        }
        let kinds = [Node::TypeNamed, Node::TypeMade, Node::TypeReflected];
        let classes: FxHashMap<NodeId, TypeId> = self
            .held_by
            .keys()
            .flat_map(|&class| kinds.map(|node| (numbering.id(node(class)), class)))
            .collect();
        let uses = edges
            .list
            .iter()
            .filter_map(|edge| Some((*classes.get(&edge.to)?, numbering.node(edge.from))));
        let outermost = |id: TypeId| symbols.types[id].outermost;
        let is_outside = |&(class, user): &(TypeId, Node)| match user {
            Node::Member(it) => outermost(symbols.members[it].owner) != outermost(class),
            _ => false,
        };
        for (class, user) in uses.filter(is_outside).collect::<Vec<_>>() {
            self.held_by[&class]
                .iter()
                .for_each(|&asset| edges.add(user, Node::FileLoaded(asset), EdgeKind::Listing));
        }
    }
}
