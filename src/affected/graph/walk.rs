//! A breadth-first walk from the changed files to all that depends on them.
//!
//! Files come first among the nodes. After them each assembly has two, which both lead to the
//! assemblies that reference it. The first says that its tests are affected. The second says that any
//! of its scripts may be, and so leads on to the assets that carry them.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::reach::{Extent, Origin, Reach};
use super::{Graph, Tie};
use crate::affected::code::Code;
use crate::affected::code::reflection::Scan;
use crate::affected::world::{FileId, World};
use crate::config::Granularity;
use crate::files::Glob;
use crate::unity::assemblies::AssemblyId;
use crate::unity::kind::Kind;

pub struct Walk<'a> {
    world: &'a World<'a>,
    code: &'a Code<'a>,
    graph: &'a Graph<'a>,
    rules: &'a [(&'a [Glob], Vec<AssemblyId>)],
    granularity: Granularity,
    dependents: Vec<Vec<AssemblyId>>,
    scripts: Vec<Vec<FileId>>,
    reach: Reach,
    queue: VecDeque<usize>,
    changed: FxHashSet<FileId>,
    /// The assemblies that hold a changed file.
    edited: FxHashSet<AssemblyId>,
    /// The strongest tie by which each group has been followed.
    groups_done: Vec<Option<Tie>>,
    symbols_done: Vec<bool>,
    scans_left: Vec<usize>,
    /// Steps to assemblies that belong one level further on.
    deferred: VecDeque<(FileId, AssemblyId)>,
}

impl<'a> Walk<'a> {
    pub fn new(
        world: &'a World<'a>,
        code: &'a Code<'a>,
        graph: &'a Graph<'a>,
        rules: &'a [(&'a [Glob], Vec<AssemblyId>)],
        granularity: Granularity,
    ) -> Self {
        let assemblies = world.assemblies.all.len();
        let mut scripts = vec![Vec::new(); assemblies];
        for (file, node) in world.head().iter().enumerate() {
            if let Some(assembly) = node.compiled_into() {
                scripts[assembly].push(file);
            }
        }
        // Between whole assemblies, a scan of everything by game code would tie them all together.
        let counts =
            |&index: &usize| granularity == Granularity::Fixture || graph.scans[index].is_aimed();
        Self {
            world,
            code,
            graph,
            rules,
            granularity,
            dependents: world.assemblies.dependents(),
            scripts,
            reach: Reach::new(world.files.len(), assemblies),
            queue: VecDeque::new(),
            changed: FxHashSet::default(),
            edited: FxHashSet::default(),
            groups_done: vec![None; graph.groups.bound()],
            symbols_done: vec![false; code.symbols.count()],
            scans_left: (0..graph.scans.len()).filter(counts).collect(),
            deferred: VecDeque::new(),
        }
    }

    /// Walks from the `changed` files, and from assemblies that a changed file affects `directly`.
    pub fn run(mut self, changed: &[FileId], directly: &[(FileId, AssemblyId)]) -> Reach {
        for &file in changed {
            self.changed.extend([file].into_iter().chain(self.world.files[file].subject));
            self.edited.extend(self.world.files[file].assembly);
            self.visit(file, Origin::Changed);
        }
        for &(file, assembly) in directly {
            self.edited.insert(assembly);
            self.visit(self.reach.node(assembly, self.extent(assembly)), Origin::Only(file));
        }
        loop {
            let next = self.queue.front().and_then(|&node| self.reach.distance(node));
            let is_due =
                |&(file, _): &(FileId, _)| next.is_none() || self.reach.distance(file) <= next;
            if let Some((file, assembly)) = self.deferred.front().copied().filter(is_due) {
                self.deferred.pop_front();
                self.visit_assembly(assembly, Extent::Tests, file);
            } else if let Some(node) = self.queue.pop_front() {
                match self.reach.assembly(node) {
                    Some((assembly, extent)) => self.leave_assembly(assembly, extent, node),
                    None => self.leave_file(node),
                }
            } else {
                return self.reach;
            }
        }
    }

    fn visit(&mut self, node: usize, origin: Origin) {
        let script_of = self.world.files.get(node).and_then(|it| it.compiled_into());
        if self.reach.add(node, origin, script_of) {
            self.queue.push_back(node);
        }
    }

    fn visit_assembly(&mut self, assembly: AssemblyId, extent: Extent, from: usize) {
        self.visit(self.reach.node(assembly, extent), Origin::Node(from));
    }

    /// Game code may call anything in its assembly unseen. Names are trusted between tests' helpers.
    fn extent(&self, assembly: AssemblyId) -> Extent {
        if self.world.assemblies.all[assembly].is_for_tests() {
            Extent::Tests
        } else {
            Extent::Code
        }
    }

    fn leave_assembly(&mut self, assembly: AssemblyId, extent: Extent, node: usize) {
        for index in 0..self.dependents[assembly].len() {
            self.visit_assembly(self.dependents[assembly][index], extent, node);
        }
        if extent == Extent::Code {
            for script in std::mem::take(&mut self.scripts[assembly]) {
                self.visit(script, Origin::Node(node));
            }
        }
    }

    fn leave_file(&mut self, file: FileId) {
        let (world, code, graph) = (self.world, self.code, self.graph);
        let node = &world.files[file];
        let is_changed = self.changed.contains(&file);
        if let Some(assembly) = node.compiled_into() {
            self.leave_script(file, assembly, is_changed);
        } else if let Some(assembly) = node
            .assembly
            .filter(|_| node.location.kind == Kind::Definition && node.location.imported)
        {
            self.visit_assembly(assembly, Extent::Code, file);
        }
        if let Some(subject) = node.subject {
            self.visit(subject, Origin::Node(file));
        }
        let is_done = |group: super::Group| self.groups_done[group.0 as usize].is_some();
        let groups = graph.dependents(world, code, file, is_changed, is_done);
        let is_named = groups.iter().any(|&(_, tie)| tie == Tie::Named);
        for (group, tie) in groups {
            let done = &mut self.groups_done[group.0 as usize];
            if *done == Some(tie) || *done == Some(Tie::Named) {
                continue;
            }
            *done = Some(tie);
            for holder in graph.groups.members(group) {
                self.follow(file, holder, tie);
            }
        }
        // Fixture by fixture, an untouched file that something names is left to whatever names it.
        let belongs = is_changed || !is_named || self.granularity == Granularity::Assembly;
        if let Some(assembly) = graph.owner(world, file).filter(|_| belongs) {
            self.visit_assembly(assembly, Extent::Tests, file);
        }
        if is_changed || node.location.kind != Kind::Script {
            let rules =
                self.rules.iter().filter(|(globs, _)| globs.iter().any(|it| it.covers(node.path)));
            rules
                .flat_map(|(_, selected)| selected)
                .for_each(|&assembly| self.visit_assembly(assembly, self.extent(assembly), file));
        }
    }

    fn follow(&mut self, file: FileId, holder: FileId, tie: Tie) {
        let origin = if tie == Tie::Unknown { Origin::Guessed(file) } else { Origin::Node(file) };
        self.visit(holder, origin);
        let Some(assembly) = self.world.files[holder].compiled_into() else {
            return;
        };
        // Game code that loads an asset behaves as if it had been edited. A fixture is the end of the
        // line, and editor tools name many assets that they never touch in a test run.
        let catalog = &self.code.catalog;
        let is_tool = self.world.is_editor_only(holder) && !catalog.is_test_code(holder);
        if tie == Tie::Named
            && self.granularity == Granularity::Assembly
            && !catalog.has_fixtures(holder)
            && !is_tool
        {
            self.deferred.push_back((holder, assembly));
        }
    }

    fn leave_script(&mut self, file: FileId, assembly: AssemblyId, is_changed: bool) {
        let (world, code, graph) = (self.world, self.code, self.graph);
        let is_opaque =
            world.files[file].script().is_none() || code.assembly_wide.contains_key(&file);
        if is_opaque {
            self.visit_assembly(assembly, Extent::Code, file);
        } else if is_changed && self.granularity == Granularity::Assembly {
            let extent = if code.catalog.is_test_code(file) { Extent::Tests } else { Extent::Code };
            self.visit_assembly(assembly, extent, file);
        }
        for &symbol in code.symbols.declared_by(file) {
            if !std::mem::replace(&mut self.symbols_done[symbol], true) {
                code.symbols
                    .users(symbol)
                    .iter()
                    .for_each(|&user| self.visit(user, Origin::Node(file)));
            }
        }
        for namespace in code.catalog.set_ups.get(&file).into_iter().flatten() {
            let suites = code.catalog.suites.iter().filter(|it| it.id == assembly);
            for (fixture, parts) in suites.flat_map(|it| it.assembly.fixtures.iter().zip(&it.parts))
            {
                if namespace.is_empty()
                    || fixture
                        .name
                        .strip_prefix(namespace)
                        .is_some_and(|rest| rest.starts_with('.'))
                {
                    parts.iter().for_each(|&part| self.visit(part, Origin::Node(file)));
                }
            }
        }
        // One registry in game code would otherwise answer for every assembly that a change merely passes.
        let is_passed = self.granularity == Granularity::Assembly
            && !self.edited.contains(&assembly)
            && self.reach.is_reached_by_assembly(file);
        let finds = |scan: &Scan| (scan.is_test || !is_passed) && scan.finds(world, code, file);
        let mut left = std::mem::take(&mut self.scans_left);
        for index in left.extract_if(.., |&mut index| finds(&graph.scans[index])) {
            self.visit(graph.scans[index].scanner, Origin::Node(file));
        }
        self.scans_left = left;
    }
}
