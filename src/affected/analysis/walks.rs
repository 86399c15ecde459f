//! Walks the graph from every fixture, and keeps what the plan needs of that.

use rayon::prelude::*;

use super::Analysis;
use crate::affected::changes::ChangedNode;
use crate::affected::graph::{Node, NodeId, Reach, Step, Walker};
use crate::config::Granularity;

pub struct Walks {
    /// For each suite and each of its starts, the nearest change that it reaches. By assembly a suite
    /// has one start. By fixture it has one for each, and one more if some may not have been found.
    pub hits: Vec<Vec<Option<Hit>>>,
    /// For each changed node, whether any test reaches it.
    pub is_tested: Vec<bool>,
    /// For each call on an unknown place, the suites and starts that make it.
    pub unknown_place_users: Vec<Vec<(usize, usize)>>,
}

pub struct Hit {
    pub changed: ChangedNode,
    /// From the changed node back to the fixture.
    pub steps: Vec<Step>,
}

/// A node to walk from: the one with the index `index` among those of the suite `suite`.
#[derive(Clone, Copy)]
struct Start {
    suite: usize,
    index: usize,
    node: NodeId,
}

impl Walks {
    pub fn new(analysis: &Analysis, granularity: Granularity) -> Self {
        let Analysis { dependencies, changes, startup, sources, .. } = analysis;
        let (graph, places) = (&dependencies.graph, &dependencies.unknown_places);
        let walker =
            if granularity == Granularity::Assembly { Walker::Assembly } else { Walker::Fixture };
        let mut starts = Vec::new();
        for (suite, fixtures) in dependencies.starts.fixtures.iter().enumerate() {
            if walker == Walker::Assembly {
                starts.push(Start { suite, index: 0, node: dependencies.starts.suites[suite] });
                continue;
            }
            // Fixtures that could not be found may be anywhere in the assembly's code.
            let known = &sources.inventory.suites[suite];
            let unknown = known.obstacle.map(|_| dependencies.starts.assemblies[known.id]);
            starts.extend(
                fixtures.iter().copied().chain(unknown).enumerate().map(|(index, node)| Start {
                    suite,
                    index,
                    node,
                }),
            );
        }
        let changed: Vec<(NodeId, ChangedNode)> =
            changes.nodes.iter().map(|&it| (graph.id(it.node), it)).collect();
        let counts = |it: &ChangedNode| walker == Walker::Assembly || !it.is_by_assembly;

        let walk_batch = |batch: &[Start]| {
            let nodes: Vec<NodeId> = batch.iter().map(|it| it.node).collect();
            let reach = Reach::new(graph, walker, &nodes, Some(startup));
            let reached: Vec<_> = changed
                .iter()
                .filter(|(node, it)| counts(it) && reach.starts_at(*node) != 0)
                .collect();
            let hit = |start: usize| {
                let distances = reached
                    .iter()
                    .filter_map(|(node, it)| Some((reach.distance(*node, start)?, *node, *it)));
                let (_, node, changed) = distances.min_by_key(|(distance, ..)| *distance)?;
                Some(Hit { changed, steps: reach.path(node, start) })
            };
            let hits: Vec<Option<Hit>> = (0..batch.len()).map(hit).collect();
            let is_tested: Vec<bool> = changed
                .iter()
                .map(|(node, _)| reach.starts_at(*node) | startup.starts_at(*node) != 0)
                .collect();
            let at = |node: Node| reach.starts_at(graph.id(node));
            let users: Vec<u64> = places
                .iter()
                .map(|it| at(Node::Member(it.holder)) & it.condition.map_or(u64::MAX, at))
                .collect();
            (hits, is_tested, users)
        };
        let batches: Vec<_> = starts.par_chunks(Reach::MAX_STARTS).map(walk_batch).collect();

        let mut walks = Self {
            hits: dependencies.starts.fixtures.iter().map(|_| Vec::new()).collect(),
            is_tested: vec![false; changed.len()],
            unknown_place_users: vec![Vec::new(); places.len()],
        };
        for (batch, (hits, is_tested, users)) in starts.chunks(Reach::MAX_STARTS).zip(batches) {
            batch.iter().zip(hits).for_each(|(start, hit)| walks.hits[start.suite].push(hit));
            walks.is_tested.iter_mut().zip(is_tested).for_each(|(all, here)| *all |= here);
            for (all, bits) in walks.unknown_place_users.iter_mut().zip(users) {
                all.extend(
                    batch
                        .iter()
                        .enumerate()
                        .filter(|(bit, _)| bits >> bit & 1 == 1)
                        .map(|(_, it)| (it.suite, it.index)),
                );
            }
        }
        walks
    }
}
