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
    /// For each node, the edges that start at it.
    outgoing: EdgeLists,
    /// For each node, the edges that it is the condition of.
    conditional: EdgeLists,
}

impl Graph {
    pub fn new(numbering: Numbering, edges: &[Edge]) -> Self {
        let nodes = numbering.count();
        let (outgoing, conditional) = rayon::join(
            || EdgeLists::new(nodes, edges, |edge| Some(edge.from)),
            || EdgeLists::new(nodes, edges, |edge| edge.condition),
        );
        Self { numbering, outgoing, conditional }
    }

    pub fn edges(&self) -> &[Edge] {
        &self.outgoing.edges
    }

    pub fn id(&self, node: Node) -> NodeId {
        self.numbering.id(node)
    }

    pub fn node(&self, id: NodeId) -> Node {
        self.numbering.node(id)
    }

    /// For each node, those of the edges that end at it which `wanted` accepts.
    pub fn incoming(&self, wanted: impl Fn(&Edge) -> bool) -> EdgeLists {
        EdgeLists::new(self.numbering.count(), self.edges(), |edge| wanted(edge).then_some(edge.to))
    }
}

/// A list of edges for each node, all in one allocation.
pub struct EdgeLists {
    /// Where each node's list starts in `edges`, and where the last one ends.
    starts: Vec<u32>,
    edges: Vec<Edge>,
}

impl EdgeLists {
    fn new(nodes: usize, all: &[Edge], key: impl Fn(&Edge) -> Option<NodeId>) -> Self {
        // A counting sort, which keeps the order of the edges.
        let mut starts = vec![0_u32; nodes + 1];
        all.iter().filter_map(&key).for_each(|node| starts[node.index()] += 1);
        for node in 1..=nodes {
            starts[node] += starts[node - 1];
        }
        let mut edges = all[..starts[nodes] as usize].to_vec();
        for edge in all.iter().rev() {
            if let Some(node) = key(edge) {
                starts[node.index()] -= 1;
                edges[starts[node.index()] as usize] = *edge;
            }
        }
        Self { starts, edges }
    }

    pub fn of(&self, node: NodeId) -> &[Edge] {
        &self.edges[self.starts[node.index()] as usize..self.starts[node.index() + 1] as usize]
    }
}
