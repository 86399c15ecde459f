//! Finds all that some starting nodes reach.
//!
//! Each node has one bit for each start, so that 64 fixtures are walked at once. Bits are passed along
//! edges until nothing changes. They are only ever added, so the result does not depend on the order.

use std::collections::VecDeque;

use super::{Edge, EdgeKind, Graph, Node, NodeId, Walker};

/// The edges of a node with more than this many are followed last. It only affects speed.
const HUB_EDGES: usize = 200;

/// What up to [`Reach::MAX_STARTS`] starting nodes reach.
pub struct Reach {
    /// For each node, the starts that reach it.
    bits: Vec<u64>,
    /// Each time that a node gained bits, in order.
    arrivals: Vec<Arrival>,
    /// For each node, its last arrival.
    last_arrival: Vec<Option<u32>>,
}

struct Arrival {
    bits: u64,
    distance: u32,
    /// The node that passed the bits on, and how. `None` at a start.
    by: Option<(NodeId, EdgeKind)>,
    /// The same node's arrival before this one.
    earlier: Option<u32>,
}

/// A node on a path, and the edge by which the path came to it.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub node: NodeId,
    pub by: Option<EdgeKind>,
}

impl Reach {
    pub const MAX_STARTS: usize = u64::BITS as usize;

    /// Walks from each of `starts`. `before` is the walk of the load hooks, which have run by then.
    /// It can supply one side of an edge with a condition: a hook may make an object whose method a
    /// test then calls.
    pub fn new(graph: &Graph, walker: Walker, starts: &[NodeId], before: Option<&Reach>) -> Self {
        let nodes = graph.numbering.count();
        let reach =
            Self { bits: vec![0; nodes], arrivals: Vec::new(), last_arrival: vec![None; nodes] };
        let mut walk = Walk {
            graph,
            walker,
            before,
            reach,
            unsent: vec![0; nodes],
            queue: VecDeque::new(),
            hubs: VecDeque::new(),
        };
        for (index, &start) in starts.iter().enumerate() {
            walk.arrive(start, 1 << index, None);
        }
        while let Some(node) = walk.queue.pop_front().or_else(|| walk.hubs.pop_front()) {
            walk.leave(node);
        }
        walk.reach
    }

    /// The starts that reach `node`, as bits.
    pub fn starts_at(&self, node: NodeId) -> u64 {
        self.bits[node.index()]
    }

    /// About how many steps `node` lies from the start with the index `start`, if that reaches it.
    pub fn distance(&self, node: NodeId, start: usize) -> Option<u32> {
        self.arrival(node, start).map(|it| self.arrivals[it].distance)
    }

    fn arrival(&self, node: NodeId, start: usize) -> Option<usize> {
        let earlier = |&it: &u32| self.arrivals[it as usize].earlier;
        let arrivals = std::iter::successors(self.last_arrival[node.index()], earlier);
        arrivals.map(|it| it as usize).find(|&it| self.arrivals[it].bits >> start & 1 == 1)
    }

    /// The way back from `node` to the start with the index `start`.
    pub fn path(&self, node: NodeId, start: usize) -> Vec<Step> {
        let (mut path, mut next) = (Vec::new(), Some(node));
        while let Some(node) = next {
            let by = self.arrival(node, start).and_then(|it| self.arrivals[it].by);
            path.push(Step { node, by: by.map(|(_, kind)| kind) });
            next = by.map(|(before, _)| before);
        }
        path
    }
}

struct Walk<'g> {
    graph: &'g Graph,
    walker: Walker,
    before: Option<&'g Reach>,
    reach: Reach,
    /// For each node, the bits that it has not passed on yet. Such a node is in `queue` or `hubs`.
    unsent: Vec<u64>,
    queue: VecDeque<NodeId>,
    /// Nodes with many edges wait here until `queue` is empty. By then most starts that reach such
    /// a node have arrived, and what lies behind it is walked once for all of them.
    hubs: VecDeque<NodeId>,
}

impl Walk<'_> {
    fn follows(&self, edge: &Edge) -> bool {
        edge.kind.rule().followed_by.contains(&self.walker)
    }

    fn has_all(&self, node: NodeId, bits: u64) -> bool {
        bits & !self.reach.starts_at(node) == 0
    }

    fn was_reached_before(&self, node: NodeId) -> bool {
        self.before.is_some_and(|it| it.starts_at(node) != 0)
    }

    /// Whether the earlier walk supplies the condition of `edge`, such as an object that a hook made.
    fn has_earlier_condition(&self, edge: &Edge) -> bool {
        edge.kind == EdgeKind::Dispatch
            && edge.condition.is_some_and(|it| self.was_reached_before(it))
    }

    /// Whether the earlier walk supplies the source of `edge`. A loop that a hook started may call a
    /// method on a test's object, if that is dispatched or if the hook's code names the object's class.
    fn has_earlier_source(&self, edge: &Edge) -> bool {
        let names_class = || match edge.condition.map(|it| self.graph.node(it)) {
            Some(Node::TypeMade(class)) => {
                self.was_reached_before(self.graph.id(Node::TypeNamed(class)))
            }
            _ => false,
        };
        self.was_reached_before(edge.from)
            && (edge.kind == EdgeKind::Dispatch || (edge.kind == EdgeKind::Code && names_class()))
    }

    fn arrive(&mut self, node: NodeId, bits: u64, by: Option<(NodeId, EdgeKind)>) {
        let (reach, index) = (&mut self.reach, node.index());
        let new = bits & !reach.bits[index];
        if new == 0 {
            return;
        }
        reach.bits[index] |= new;
        let before = by.and_then(|(from, _)| reach.last_arrival[from.index()]);
        let distance = before.map_or(0, |it| reach.arrivals[it as usize].distance + 1);
        let earlier = reach.last_arrival[index].replace(reach.arrivals.len() as u32);
        reach.arrivals.push(Arrival { bits: new, distance, by, earlier });
        if self.unsent[index] == 0 {
            let edges = self.graph.outgoing.of(node).len() + self.graph.conditional.of(node).len();
            let queue = if edges > HUB_EDGES { &mut self.hubs } else { &mut self.queue };
            queue.push_back(node);
        }
        self.unsent[index] |= new;
    }

    fn leave(&mut self, node: NodeId) {
        let graph = self.graph;
        let bits = std::mem::take(&mut self.unsent[node.index()]);
        for edge in graph.outgoing.of(node) {
            if self.has_all(edge.to, bits) {
                continue;
            }
            let condition = edge.condition.filter(|_| !self.has_earlier_condition(edge));
            let allowed = condition.map_or(bits, |it| bits & self.reach.starts_at(it));
            if allowed != 0 && self.follows(edge) {
                self.arrive(edge.to, allowed, Some((node, edge.kind)));
            }
        }
        for edge in graph.conditional.of(node) {
            if self.has_all(edge.to, bits) {
                continue;
            }
            let walked = bits & self.reach.starts_at(edge.from);
            let is_from_hook = self.has_earlier_source(edge);
            if (walked != 0 || is_from_hook) && self.follows(edge) {
                self.arrive(edge.to, walked, Some((edge.from, edge.kind)));
                // Where only the earlier walk came to the edge's source, the way back is through `node`.
                self.arrive(edge.to, if is_from_hook { bits } else { 0 }, Some((node, edge.kind)));
            }
        }
    }
}
