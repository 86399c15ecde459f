//! What a walk reached, and by which way.

use crate::affected::world::FileId;
use crate::unity::assemblies::AssemblyId;

/// Which of an assembly's two nodes is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Tests,
    Code,
}

/// How a node was first reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Changed,
    /// From a changed file that counts for nothing else.
    Only(FileId),
    Node(usize),
    /// From a node that it may refer to, since it cannot be read.
    Guessed(usize),
}

pub struct Reach {
    origins: Vec<Option<(Origin, u32)>>,
    files: usize,
    /// For each assembly, the first of its scripts that was reached.
    nearest: Vec<Option<usize>>,
}

impl Reach {
    /// The number of steps from a changed file.
    pub fn distance(&self, node: usize) -> Option<u32> {
        self.origins[node].map(|(_, distance)| distance)
    }

    pub(super) fn new(files: usize, assemblies: usize) -> Self {
        Self { origins: vec![None; files + 2 * assemblies], files, nearest: vec![None; assemblies] }
    }

    pub(super) fn node(&self, assembly: AssemblyId, extent: Extent) -> usize {
        self.files + 2 * assembly + usize::from(extent == Extent::Code)
    }

    /// `None` for a file's node.
    pub fn assembly(&self, node: usize) -> Option<(AssemblyId, Extent)> {
        let index = node.checked_sub(self.files)?;
        Some((index / 2, [Extent::Tests, Extent::Code][index % 2]))
    }

    /// Whether `node` was first reached only as a part of its assembly.
    pub(super) fn is_reached_by_assembly(&self, node: usize) -> bool {
        matches!(self.origins[node], Some((Origin::Node(before), _)) if before >= self.files)
    }

    /// False if `node` had been reached before.
    pub(super) fn add(
        &mut self,
        node: usize,
        origin: Origin,
        script_of: Option<AssemblyId>,
    ) -> bool {
        if self.origins[node].is_some() {
            return false;
        }
        let distance = match origin {
            Origin::Changed => 0,
            Origin::Only(_) => 1,
            Origin::Node(before) | Origin::Guessed(before) => {
                self.distance(before).map_or(0, |it| it + 1)
            }
        };
        self.origins[node] = Some((origin, distance));
        if let Some(assembly) = script_of {
            self.nearest[assembly].get_or_insert(node);
        }
        true
    }

    /// The nearer of the assembly's nodes, if all its tests are affected.
    pub fn whole(&self, assembly: AssemblyId) -> Option<usize> {
        let nodes = [Extent::Tests, Extent::Code].map(|extent| self.node(assembly, extent));
        let reached = nodes.into_iter().filter_map(|node| Some((self.distance(node)?, node)));
        reached.min().map(|(_, node)| node)
    }

    /// The node through which any of the assembly's code is affected soonest.
    pub fn nearest(&self, assembly: AssemblyId) -> Option<usize> {
        let script = self.nearest[assembly];
        let is_nearer = |&node: &usize| {
            script.is_none_or(|it| self.distance(node) <= self.distance(it).map(|it| it + 1))
        };
        self.whole(assembly).filter(is_nearer).or(script)
    }

    /// The nodes from a changed file to `node`, each with the way it was reached.
    pub fn path(&self, node: usize) -> Vec<(usize, Origin)> {
        let step = |node: usize| Some((node, self.origins[node]?.0));
        let before = |&(_, origin): &(usize, Origin)| match origin {
            Origin::Changed => None,
            Origin::Only(file) => Some((file, Origin::Changed)),
            Origin::Node(before) | Origin::Guessed(before) => step(before),
        };
        let mut path: Vec<_> = std::iter::successors(step(node), before).collect();
        path.reverse();
        path
    }
}
