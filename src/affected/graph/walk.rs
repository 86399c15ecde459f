//! Finds all that some starting nodes reach.
//!
//! Each node has one bit for each start, so that 64 fixtures are walked at once. Bits are passed along
//! edges until nothing changes. They are only ever added, so the result does not depend on the order.

use std::collections::VecDeque;

use super::{Edge, EdgeKind, Graph, Node, NodeId, Walker};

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

    /// Walks from each of `starts`. What `before` reached can complete an edge with a condition for
    /// any of them: a load hook may make an object whose method a test then calls.
    pub fn new(graph: &Graph, walker: Walker, starts: &[NodeId], before: Option<&Reach>) -> Self {
        let nodes = graph.numbering.count();
        let reach =
            Self { bits: vec![0; nodes], arrivals: Vec::new(), last_arrival: vec![None; nodes] };
        let mut walk =
            Walk { graph, walker, before, reach, unsent: vec![0; nodes], queue: VecDeque::new() };
        for (index, &start) in starts.iter().enumerate() {
            walk.arrive(start, 1 << index, None);
        }
        while let Some(node) = walk.queue.pop_front() {
            walk.leave(node);
        }
        walk.reach
    }

    /// The starts that reach `node`, as bits.
    pub fn starts_at(&self, node: NodeId) -> u64 {
        self.bits[node.index()]
    }

    /// When the start with the index `start` first came to `node`. Lower is nearer.
    pub fn arrival(&self, node: NodeId, start: usize) -> Option<usize> {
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
    /// For each node, the bits that it has not passed on yet. Such a node is in `queue`.
    unsent: Vec<u64>,
    queue: VecDeque<NodeId>,
}

impl Walk<'_> {
    fn follows(&self, edge: &Edge) -> bool {
        edge.kind.rule().followed_by.contains(&self.walker)
    }

    fn was_reached_before(&self, node: NodeId) -> bool {
        // What a load hook finds by reflection is its own. It does not make a test reflect.
        self.before.is_some_and(|it| it.starts_at(node) != 0)
            && !matches!(self.graph.node(node), Node::Ability(_))
    }

    fn arrive(&mut self, node: NodeId, bits: u64, by: Option<(NodeId, EdgeKind)>) {
        let (reach, index) = (&mut self.reach, node.index());
        let new = bits & !reach.bits[index];
        if new == 0 {
            return;
        }
        reach.bits[index] |= new;
        let earlier = reach.last_arrival[index].replace(reach.arrivals.len() as u32);
        reach.arrivals.push(Arrival { bits: new, by, earlier });
        if self.unsent[index] == 0 {
            self.queue.push_back(node);
        }
        self.unsent[index] |= new;
    }

    fn leave(&mut self, node: NodeId) {
        let graph = self.graph;
        let bits = std::mem::take(&mut self.unsent[node.index()]);
        for edge in graph.outgoing.of(graph, node) {
            let condition = edge.condition.filter(|&it| !self.was_reached_before(it));
            let allowed = condition.map_or(bits, |it| bits & self.reach.starts_at(it));
            if allowed & !self.reach.starts_at(edge.to) != 0 && self.follows(edge) {
                self.arrive(edge.to, allowed, Some((node, edge.kind)));
            }
        }
        for edge in graph.conditional.of(graph, node) {
            let walked = bits & self.reach.starts_at(edge.from);
            let is_open = self.was_reached_before(edge.from);
            if (walked != 0 || is_open) && self.follows(edge) {
                self.arrive(edge.to, walked, Some((edge.from, edge.kind)));
                // Where only the earlier walk came to the edge's source, the way back is through `node`.
                self.arrive(edge.to, if is_open { bits } else { 0 }, Some((node, edge.kind)));
            }
        }
    }
}
