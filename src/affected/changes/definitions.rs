//! What a change to an `.asmdef`, an `.asmref` or a package's version does to assemblies.

use std::collections::BTreeSet;

use super::{ChangeReader, Widening};
use crate::affected::graph::{EdgeKind, Node};
use crate::project::{FileId, ProjectIndex};
use crate::unity::assemblies::{Assembly, AssemblyId};
use crate::unity::kind::Kind;
use crate::unity::paths;
use crate::unity::project::Place;

impl ChangeReader<'_> {
    /// `changed` is the definition at `path`, or its `.meta`.
    pub(super) fn read_definition(&mut self, path: &str, changed: FileId) {
        let merged = self.sources.merged;
        let is_asmdef = paths::split_extension(path).1.eq_ignore_ascii_case("asmdef");
        let guids: BTreeSet<_> = merged.versions(path).map(|it| merged.file(it).guid).collect();
        for assembly in merged.versions(path).filter_map(|it| merged.file(it).assembly) {
            self.mark_compiled(assembly, changed);
            let name = &merged.assemblies.all[assembly].name;
            let (before, now) = (named(&merged.comparison.base, name), named(merged.head, name));
            let is_compiled_alike =
                match before.zip(now).map(|(a, b)| (&a.definition, &b.definition)) {
                    Some((Some(before), Some(now))) => {
                        guids.len() == 1 && before.differs_only_in_references(now)
                    }
                    _ => false,
                };
            // The scripts that an asmref moves are found with all other moved scripts.
            if !merged.comparison.is_diff || (is_asmdef && !is_compiled_alike) {
                self.mark_assembly(assembly, changed, Widening::Definition);
            } else if is_asmdef {
                self.mark_users_of_changed_references(assembly, changed);
            }
        }
    }

    /// A reference that comes or goes matters only to code that names a type of that assembly.
    fn mark_users_of_changed_references(&mut self, assembly: AssemblyId, changed: FileId) {
        let (merged, symbols, graph) =
            (self.sources.merged, self.sources.symbols, &self.dependencies.graph);
        let references = |index: &'_ ProjectIndex| -> BTreeSet<String> {
            let own = named(index, &merged.assemblies.all[assembly].name);
            own.iter()
                .flat_map(|it| &it.references)
                .map(|&it| index.assemblies.all[it].name.clone())
                .collect()
        };
        let differing = &references(&merged.comparison.base) ^ &references(merged.head);
        if differing.is_empty() {
            return;
        }
        let is_differing: Vec<bool> =
            merged.assemblies.all.iter().map(|it| differing.contains(&it.name)).collect();
        let assembly_of = |node| match node {
            Node::Member(id) => Some(symbols.types[symbols.members[id].owner].assembly),
            Node::TypeNamed(id) | Node::TypeMade(id) | Node::TypeReflected(id) => {
                Some(symbols.types[id].assembly)
            }
            _ => None,
        };
        for edge in graph.edges().iter().filter(|it| it.kind == EdgeKind::Code) {
            let user = graph.node(edge.from);
            if assembly_of(user) == Some(assembly)
                && assembly_of(graph.node(edge.to)).is_some_and(|it| is_differing[it])
            {
                self.mark(user, changed);
            }
        }
    }

    /// Unchanged scripts that a changed definition puts into another assembly.
    pub(super) fn add_moved_scripts(&mut self) {
        let (merged, symbols) = (self.sources.merged, self.sources.symbols);
        for (former, file) in
            merged.former_files().filter(|(_, it)| it.location.kind == Kind::Script)
        {
            let Some(now) = merged
                .head
                .find(&file.path)
                .filter(|&it| merged.file(it).assembly != file.assembly)
            else {
                continue;
            };
            let is_above =
                |definition: &&str| paths::below(&file.path, paths::parent(definition)).is_some();
            let definitions = merged
                .comparison
                .changes
                .iter()
                .map(|it| it.path.as_str())
                .filter(|it| Kind::of(it) == Kind::Definition);
            let cause = definitions.filter(is_above).max_by_key(|it| paths::parent(it).len());
            if self.is_ignored(cause.unwrap_or(&file.path)) {
                continue;
            }
            let cause = cause.and_then(|it| merged.versions(it).next());
            for id in [former, now] {
                merged
                    .file(id)
                    .compiled_into()
                    .into_iter()
                    .for_each(|it| self.mark_compiled(it, cause.unwrap_or(id)));
                symbols.script_of(id).into_iter().for_each(|it| self.mark_added_or_removed(it));
            }
        }
    }

    /// `versionDefines` turn the version in a `package.json` into code.
    pub(super) fn read_package_version(&mut self, changed: FileId) {
        let merged = self.sources.merged;
        let location = merged.file(changed).location;
        let package = match location.place {
            Place::Package(index) if location.package_manifest && merged.is_at_head(changed) => {
                &merged.head.project.packages[index]
            }
            _ => return,
        };
        for (id, assembly) in merged.assemblies.all.iter().enumerate() {
            let mut defines = assembly.definition.iter().flat_map(|it| &it.version_defines);
            if defines.any(|it| it.name == package.name && !it.expression.is_empty()) {
                self.mark_assembly(id, changed, Widening::PackageVersion);
                self.changes.reaches_game = true;
            }
        }
    }
}

fn named<'i>(index: &'i ProjectIndex, name: &str) -> Option<&'i Assembly> {
    index.assemblies.all.iter().find(|it| it.name == name)
}
