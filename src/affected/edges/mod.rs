//! Builds the dependency graph of a project. Each file here finds one family of edges.
//!
//! | File | Edges |
//! |---|---|
//! | `members.rs` | When a member runs: by its name, or as soon as its type is used |
//! | `mentions/` | The types, names and strings that code spells |
//! | `calls.rs` | What calls that load files or use reflection can reach |
//! | `scans.rs` | The types that a scan by reflection finds |
//! | `assets.rs` | What an asset refers to, and the scripts that it carries |
//! | `files/` | The files that a name, an address or a listing stands for |
//! | `abilities.rs` | What Unity runs for a test that asks for it: inspectors, menu items, systems |
//! | `startup.rs`, `settings.rs` | What acts before every test: load hooks, and the assets of the settings |
//! | `assemblies.rs` | From fixtures to their classes and assemblies, and between assemblies |

mod abilities;
mod assemblies;
mod assets;
mod calls;
mod files;
mod members;
mod mentions;
mod scans;
mod settings;
mod startup;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use assemblies::{Rule, Starts};
pub use assets::scenes_of;
pub use calls::UnknownPlace;
pub use files::is_documentation;
pub use members::runs_with_type;
pub use startup::StartupCause;

use super::Sources;
use super::graph::{Edge, EdgeKind, Graph, Node, NodeId, Numbering};
use files::Wanted;

/// The graph, and the nodes in it from which walks start.
pub struct Dependencies {
    pub graph: Graph,
    /// Leads to all that runs, or is loaded, before every test.
    pub startup: NodeId,
    /// Each node that `startup` leads to directly, and what it stands for.
    pub startup_causes: FxHashMap<NodeId, StartupCause>,
    pub starts: Starts,
    /// Leads to the scenes of the build.
    pub build_scenes: Node,
    pub unknown_places: Vec<UnknownPlace>,
}

pub fn build(sources: Sources, rules: &[Rule]) -> Dependencies {
    let Sources { merged, symbols, .. } = sources;
    let numbering = Numbering::new(merged.file_count(), merged.assemblies.all.len(), symbols);
    let mut edges = Edges::new(numbering);
    let mut wanted = Wanted::default();

    // 1. Code and assets. What the scripts spell is most of the work, and the rest is done beside it.
    let (mentions, (build_scenes, unknown_places)) = rayon::join(
        || {
            let scripts = symbols.scripts.par_iter().enumerate().filter(|(_, it)| it.is_at_head);
            scripts.map(|(id, _)| mentions::read(sources, numbering, id)).collect::<Vec<_>>()
        },
        || {
            members::add(sources, &mut edges);
            abilities::add(sources, &mut edges);
            assets::add(sources, &mut edges, &mut wanted);
            let build_scenes = assets::build_scenes(sources, &mut edges);
            (build_scenes, calls::add(sources, build_scenes, &mut edges, &mut wanted))
        },
    );
    edges.list.reserve(mentions.iter().map(|it| it.edges.list.len()).sum());
    for script in mentions {
        edges.list.extend(script.edges.list);
        wanted.add_strings(sources, script.strings, &mut edges);
    }

    // 2. The files that those ask for by name.
    wanted.link_files(sources, &mut edges);

    // 3. The starts. These look at which files something names, so they come last.
    let named = edges.named_files(merged.file_count());
    let (startup, startup_causes) = startup::add(sources, &named, &mut edges);
    let starts = assemblies::add(sources, rules, &named, &mut edges);
    let startup = edges.numbering.id(startup);
    let graph = Graph::new(edges.numbering, &edges.list);
    Dependencies { graph, startup, startup_causes, starts, build_scenes, unknown_places }
}

/// Edges that are being collected.
struct Edges {
    numbering: Numbering,
    list: Vec<Edge>,
}

impl Edges {
    fn new(numbering: Numbering) -> Self {
        Self { numbering, list: Vec::new() }
    }

    fn add(&mut self, from: Node, to: Node, kind: EdgeKind) {
        self.add_if(from, None, to, kind);
    }

    /// An edge that counts only for a test that reaches `condition` too.
    fn add_if(&mut self, from: Node, condition: impl Into<Option<Node>>, to: Node, kind: EdgeKind) {
        let id = |node| self.numbering.id(node);
        self.list.push(Edge {
            from: id(from),
            to: id(to),
            condition: condition.into().map(id),
            kind,
        });
    }

    /// A new node that leads to each of `targets`.
    fn group(&mut self, targets: impl IntoIterator<Item = Node>, kind: EdgeKind) -> Node {
        let group = self.numbering.add_group();
        targets.into_iter().for_each(|target| self.add(group, target, kind));
        group
    }

    /// For each file, whether some code or asset means that very file.
    fn named_files(&self, files: usize) -> Vec<bool> {
        let mut named = vec![false; files];
        for edge in self.list.iter().filter(|it| it.kind == EdgeKind::Reference) {
            if let Node::FileLoaded(file) = self.numbering.node(edge.to) {
                named[file] = true;
            }
        }
        named
    }
}
