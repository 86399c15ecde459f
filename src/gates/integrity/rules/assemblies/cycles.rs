//! Finds the cycles among assemblies' references. An assembly is given by its index.

use rustc_hash::FxHashMap;

/// Assemblies that all reach each other by references.
pub struct Cycle {
    pub component: Vec<usize>,
    /// A shortest way from the first of them back to itself.
    pub path: Vec<usize>,
}

/// Finds the strongly connected components by Kosaraju's two searches. `edges` has the
/// references of each assembly.
pub fn find(edges: &[Vec<usize>]) -> Vec<Cycle> {
    let count = edges.len();
    let mut users = vec![Vec::new(); count];
    for (user, used) in edges.iter().enumerate() {
        used.iter().for_each(|&it| users[it].push(user));
    }
    let mut visited = vec![false; count];
    let finished: Vec<usize> =
        (0..count).flat_map(|it| post_order(edges, it, &mut visited)).collect();
    visited.fill(false);
    let components = finished.into_iter().rev().map(|it| post_order(&users, it, &mut visited));
    let cycle = |mut component: Vec<usize>| {
        component.sort_unstable();
        Some(Cycle { path: shortest_cycle(edges, &component)?, component })
    };
    components.filter_map(cycle).collect()
}

/// The unvisited nodes that `start` reaches, each after everything that it reaches.
fn post_order(edges: &[Vec<usize>], start: usize, visited: &mut [bool]) -> Vec<usize> {
    let (mut order, mut open) = (Vec::new(), Vec::new());
    if !std::mem::replace(&mut visited[start], true) {
        open.push((start, edges[start].iter()));
    }
    while let Some((node, targets)) = open.last_mut() {
        match targets.find(|&&it| !std::mem::replace(&mut visited[it], true)) {
            Some(&next) => open.push((next, edges[next].iter())),
            None => {
                order.push(*node);
                open.pop();
            }
        }
    }
    order
}

/// A shortest cycle through the first node of the sorted `component`, by breadth-first search.
fn shortest_cycle(edges: &[Vec<usize>], component: &[usize]) -> Option<Vec<usize>> {
    let start = *component.first()?;
    let mut came_from: FxHashMap<usize, usize> = FxHashMap::default();
    let mut open = std::collections::VecDeque::from([start]);
    while let Some(node) = open.pop_front() {
        if edges[node].contains(&start) {
            let mut path: Vec<usize> =
                std::iter::successors(Some(node), |it| came_from.get(it).copied()).collect();
            path.reverse();
            return Some(path);
        }
        for &next in edges[node].iter().filter(|it| component.binary_search(it).is_ok()) {
            came_from.entry(next).or_insert_with(|| {
                open.push_back(next);
                node
            });
        }
    }
    None
}
