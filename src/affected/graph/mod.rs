//! The dependency graph: what running one thing can lead to.
//!
//! An edge points from what runs to what it uses, so a test is affected if a path leads from its
//! fixture to something that changed. `node.rs` has the kinds of node, `edge.rs` the kinds of edge,
//! and `walk.rs` follows them. The graph is filled in by `affected::edges`.

mod edge;
mod node;
mod walk;

pub use edge::{Edge, EdgeKind, Evidence, Walker};
pub use node::{Ability, Node, NodeId, Numbering};
pub use walk::{Reach, Step};

pub struct Graph {
    pub numbering: Numbering,
    pub edges: Vec<Edge>,
    /// For each node, the edges that start at it.
    outgoing: EdgeLists,
    /// For each node, the edges that it is the condition of.
    conditional: EdgeLists,
}

impl Graph {
    pub fn new(numbering: Numbering, edges: Vec<Edge>) -> Self {
        let nodes = numbering.count();
        let (outgoing, conditional) = rayon::join(
            || EdgeLists::new(nodes, &edges, |edge| Some(edge.from)),
            || EdgeLists::new(nodes, &edges, |edge| edge.condition),
        );
        Self { numbering, edges, outgoing, conditional }
    }

    pub fn id(&self, node: Node) -> NodeId {
        self.numbering.id(node)
    }

    pub fn node(&self, id: NodeId) -> Node {
        self.numbering.node(id)
    }

    /// For each node, those of the edges that end at it which `wanted` accepts.
    pub fn incoming(&self, wanted: impl Fn(&Edge) -> bool) -> EdgeLists {
        EdgeLists::new(self.numbering.count(), &self.edges, |edge| wanted(edge).then_some(edge.to))
    }
}

/// A list of edges for each node, all in one allocation.
pub struct EdgeLists {
    /// Where each node's list starts in `indexes`, and where the last one ends.
    starts: Vec<u32>,
    indexes: Vec<u32>,
}

impl EdgeLists {
    fn new(nodes: usize, edges: &[Edge], key: impl Fn(&Edge) -> Option<NodeId>) -> Self {
        // A counting sort, which keeps the order of the edges.
        let mut starts = vec![0_u32; nodes + 1];
        edges.iter().filter_map(&key).for_each(|node| starts[node.index()] += 1);
        for node in 1..=nodes {
            starts[node] += starts[node - 1];
        }
        let mut indexes = vec![0; starts[nodes] as usize];
        for (index, edge) in edges.iter().enumerate().rev() {
            if let Some(node) = key(edge) {
                starts[node.index()] -= 1;
                indexes[starts[node.index()] as usize] = index as u32;
            }
        }
        Self { starts, indexes }
    }

    pub fn of<'g>(&'g self, graph: &'g Graph, node: NodeId) -> impl Iterator<Item = &'g Edge> {
        let range = self.starts[node.index()] as usize..self.starts[node.index() + 1] as usize;
        self.indexes[range].iter().map(|&index| &graph.edges[index as usize])
    }
}
