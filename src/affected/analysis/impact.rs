//! What a change does that its diff does not show. The pull request's comment tells the reviewer.

use std::collections::{BTreeMap, BTreeSet};

use super::Analysis;
use super::walks::Walks;
use crate::affected::edges::scenes_of;
use crate::affected::graph::{EdgeKind, Node};
use crate::affected::{Impact, LargeFile, UntestedCode};
use crate::project::{FileId, MemberId};
use crate::unity::kind::Kind;

/// An added file of this size makes every clone slower for good.
const LARGE_FILE_BYTES: u64 = 10_000_000;

impl Analysis<'_> {
    pub(super) fn impact(&self, walks: &Walks) -> Impact {
        let merged = self.sources.merged;
        let holders = self.assets_holding_changes();
        let settings = merged.head.setting("EditorBuildSettings.asset").and_then(|it| it.asset());
        let is_disabled = |path: &str| {
            settings
                .iter()
                .flat_map(|it| &it.build_scenes)
                .any(|it| !it.enabled && path.ends_with(&it.path))
        };
        let in_build: BTreeSet<FileId> =
            settings.into_iter().flat_map(|it| scenes_of(merged, it)).collect();
        let of_kind = |kind| {
            holders
                .iter()
                .copied()
                .filter(move |&it| merged.is_at_head(it) && merged.file(it).location.kind == kind)
        };
        let scenes =
            of_kind(Kind::Scene).filter(|it| in_build.contains(it)).map(|it| self.path(it));
        let large = merged.comparison.changes.iter().filter_map(|change| {
            let size = change.added_size.filter(|it| it.bytes >= LARGE_FILE_BYTES)?;
            Some(LargeFile { path: change.path.clone(), bytes: size.bytes, lfs: size.is_in_lfs })
        });
        let mut impact = Impact {
            build_scenes: scenes.filter(|it| !is_disabled(it)).collect(),
            prefabs: of_kind(Kind::Prefab).count(),
            untested: self.untested(walks),
            large_files: large.collect(),
            ..Impact::default()
        };
        impact.large_files.sort_by_key(|it| std::cmp::Reverse(it.bytes));
        if merged.comparison.is_diff {
            self.add_test_changes(&mut impact);
        }
        impact
    }

    /// The changed assets and scripts, and the assets that hold one of them at any remove.
    fn assets_holding_changes(&self) -> BTreeSet<FileId> {
        let (merged, graph) = (self.sources.merged, &self.dependencies.graph);
        let changed = self.changes.nodes.iter().filter(|it| !it.is_by_assembly).filter_map(|it| {
            match it.node {
                Node::FileRead(file) => {
                    (merged.file(file).location.kind != Kind::Script).then_some(file)
                }
                Node::FileLoaded(file) => Some(file),
                Node::Member(_) | Node::TypeNamed(_) => Some(it.file),
                _ => None,
            }
        });
        let mut holders: BTreeSet<FileId> = changed.collect();
        if holders.is_empty() {
            return holders;
        }
        let is_asset = |node| matches!(graph.node(node), Node::FileLoaded(_));
        let incoming =
            graph.incoming(|edge| edge.kind == EdgeKind::Reference && is_asset(edge.from));
        let mut open: Vec<FileId> = holders.iter().copied().collect();
        while let Some(file) = open.pop() {
            for edge in incoming.of(graph.id(Node::FileLoaded(file))) {
                if let Node::FileLoaded(holder) = graph.node(edge.from) {
                    open.extend(holders.insert(holder).then_some(holder));
                }
            }
        }
        holders
    }

    /// The added or changed members of game code that no test reaches.
    fn untested(&self, walks: &Walks) -> Vec<UntestedCode> {
        let (symbols, inventory) = (self.sources.symbols, self.sources.inventory);
        let mut by_file: BTreeMap<FileId, BTreeMap<MemberId, bool>> = BTreeMap::new();
        for (changed, &is_tested) in self.changes.nodes.iter().zip(&walks.is_tested) {
            if let Node::Member(id) = changed.node {
                let (member, script) =
                    (&symbols.members[id], &symbols.scripts[symbols.members[id].script]);
                let has_code = member.declaration.body.len() > 1
                    && !member.declaration.stores_value(member.source);
                if script.is_at_head
                    && script.file == changed.file
                    && has_code
                    && !inventory.is_test_code(script.file)
                {
                    by_file.entry(script.file).or_default().insert(id, is_tested);
                }
            }
        }
        let untested = by_file.into_iter().filter_map(|(file, members)| {
            let untested: Vec<MemberId> =
                members.iter().filter(|(_, is_tested)| !**is_tested).map(|(&id, _)| id).collect();
            let first = &symbols.members[*untested.first()?];
            let mut names: Vec<String> = untested.iter().map(|&it| self.member_name(it)).collect();
            names.dedup();
            Some(UntestedCode {
                file: self.path(file),
                line: first.source.line(first.declaration.at),
                members: names,
            })
        });
        untested.collect()
    }

    fn add_test_changes(&self, impact: &mut Impact) {
        let declared = &self.sources.inventory.in_changed_scripts;
        let at = |head: bool| -> BTreeMap<&String, bool> {
            declared
                .iter()
                .filter(|it| it.is_at_head == head)
                .map(|it| (&it.name, it.is_ignored))
                .collect()
        };
        let (before, now) = (at(false), at(true));
        impact.tests_added =
            now.keys().filter(|it| !before.contains_key(*it)).map(|&it| it.clone()).collect();
        impact.tests_removed =
            before.keys().filter(|it| !now.contains_key(*it)).map(|&it| it.clone()).collect();
        let newly_ignored = now
            .iter()
            .filter(|(name, is_ignored)| **is_ignored && before.get(*name) != Some(&true));
        impact.tests_ignored = newly_ignored.map(|(&name, _)| name.clone()).collect();
    }
}
