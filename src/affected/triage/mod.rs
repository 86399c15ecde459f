//! Sorts the changed files into those that affect the whole project, those to trace, and the harmless.

mod causes;

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::code::Code;
use super::graph::Graph;
use super::world::{FileId, World};
use super::{Changed, Fallback, Settings, Snapshot};
use crate::files::Glob;
use crate::unity::assemblies::AssemblyId;
use crate::unity::facts::Facts;
use crate::unity::kind::{self, Kind};
use crate::unity::paths;
use crate::unity::project::{MANIFEST, Place};

#[derive(Debug, Default)]
pub struct Triage {
    /// Each of these makes everything run.
    pub everything: Vec<Fallback>,
    pub traced: Vec<FileId>,
    /// Assemblies that a file affects in a way that the graph does not hold.
    pub directly: Vec<(FileId, AssemblyId)>,
    pub changed_assemblies: BTreeSet<AssemblyId>,
    pub reaches_game: bool,
    pub warnings: Vec<String>,
}

pub struct Judge<'a> {
    pub snapshot: &'a Snapshot,
    pub settings: &'a Settings<'a>,
    pub world: &'a World<'a>,
    pub code: &'a Code<'a>,
    pub graph: &'a Graph<'a>,
    pub rules: &'a [(&'a [Glob], Vec<AssemblyId>)],
}

/// The start of a sentence about the file, and the way to avoid the full run.
struct Cause(String, Option<String>);

fn quoted(path: &str) -> String {
    // A glob would take these for wildcards.
    let literal = |c: char| {
        if "[]{}*?".contains(c) { format!("[{c}]") } else { c.to_string() }
    };
    serde_json::Value::from(path.chars().map(literal).collect::<String>()).to_string()
}

/// The config lines that narrow a change to `path`.
pub fn by_rule(path: &str) -> Option<String> {
    let path = quoted(path);
    Some(format!(
        "add `ignore: [{path}]` under `affected`, with `rules: [{{paths: [{path}], select: [ASSEMBLY]}}]` for any tests that it can break."
    ))
}

impl Judge<'_> {
    pub fn triage(&self) -> Triage {
        let mut triage = Triage::default();
        let post_processors = self.world.assemblies.post_processors();
        for change in &self.snapshot.changes {
            self.judge(change, &post_processors, &mut triage);
        }
        for &(path, assembly) in &self.world.regrouped {
            if !self.is_listed(&self.settings.affected.ignore, path) {
                triage
                    .directly
                    .extend(self.world.versions(path).next().map(|file| (file, assembly)));
                triage.changed_assemblies.insert(assembly);
            }
        }
        if triage.reaches_game || !triage.changed_assemblies.is_empty() {
            self.add_broken(&mut triage);
        }
        triage.reaches_game |= !triage.everything.is_empty();
        triage
    }

    fn is_listed(&self, globs: &[Glob], path: &str) -> bool {
        let described = path.strip_suffix(".meta");
        globs.iter().any(|glob| glob.covers(path) || described.is_some_and(|it| glob.covers(it)))
    }

    fn judge(&self, change: &Changed, post_processors: &[Option<AssemblyId>], triage: &mut Triage) {
        let (world, affected, path) = (self.world, self.settings.affected, change.path.as_str());
        let mut everything = |Cause(what, avoid): Cause| {
            triage.everything.push(Fallback {
                file: Some(path.to_owned()),
                why: format!("{path} {what}, so everything runs"),
                avoid,
            });
        };
        if self.settings.config_file == Some(path) {
            return everything(Cause("configures the selection".to_owned(), None));
        }
        if self.is_listed(&affected.run_all, path) {
            return everything(Cause("matches `affected.run_all`".to_owned(), None));
        }
        let files: Vec<FileId> = world.versions(path).collect();
        let rules: Vec<_> =
            self.rules.iter().filter(|(globs, _)| self.is_listed(globs, path)).collect();
        let is_ignored = self.is_listed(&affected.ignore, path);
        let cause = if is_ignored {
            None
        } else {
            let whole_project = self.whole_project(change, &files, post_processors);
            whole_project.or_else(|| self.unclaimed(change, &files).filter(|_| rules.is_empty()))
        };
        cause.into_iter().for_each(&mut everything);
        if affected
            .rules
            .iter()
            .any(|rule| self.is_listed(&rule.paths, path) && self.names_outside(rule))
        {
            everything(Cause(
                "matches a rule for an assembly that is not in the repository".to_owned(),
                None,
            ));
        }
        for &file in files.iter().take(1) {
            let selected = rules.iter().flat_map(|(_, selected)| selected);
            triage.directly.extend(selected.map(|&assembly| (file, assembly)));
        }
        triage.reaches_game |= rules.iter().any(|(_, selected)| !selected.is_empty());
        if !is_ignored {
            self.trace(change, &files, triage);
        }
    }

    fn names_outside(&self, rule: &crate::config::Rule) -> bool {
        rule.select.iter().any(|name| self.world.assemblies.all.iter().all(|it| it.name != *name))
    }

    fn trace(&self, change: &Changed, files: &[FileId], triage: &mut Triage) {
        let world = self.world;
        triage.traced.extend(files);
        for &file in files {
            let subject = world.files[file].subject.unwrap_or(file);
            let node = &world.files[subject];
            let is_code = matches!(node.location.kind, Kind::Script | Kind::Definition)
                && node.location.imported;
            triage.changed_assemblies.extend(node.assembly.filter(|_| is_code));
            let is_for_tests = self.code.catalog.is_test_code(subject)
                || node.assembly.is_some_and(|it| world.assemblies.all[it].is_for_tests());
            let is_inert = node.location.kind == Kind::Documentation
                || (!is_code
                    && kind::is_in_documentation(world.project.place(paths::parent(node.path)).1))
                || node.location.package_manifest
                || world.is_folder_meta(file);
            triage.reaches_game |= node.location.imported && !is_for_tests && !is_inert;
            if node.compiled_into().is_some() && matches!(node.facts, Facts::Unread) {
                triage.warnings.push(format!(
                    "{} does not exist, so only its folder tells what it affected; use --base to trace a deleted script.",
                    node.path
                ));
            }
        }
        for assembly in self.generated_into(&change.path) {
            triage.directly.extend(files.first().map(|&file| (file, assembly)));
            triage.changed_assemblies.insert(assembly);
        }
        // An entry that was added, dropped or renamed behaves differently for whatever loads it.
        let entries = |file: Option<FileId>| -> FxHashSet<_> {
            file.and_then(|it| world.files[it].asset())
                .into_iter()
                .flat_map(|it| &it.addressables)
                .collect()
        };
        let (now, before) = (
            entries(world.find(&change.path)),
            entries(world.earlier(&change.path).filter(|_| self.snapshot.is_diff)),
        );
        let mut touched: Vec<FileId> = now
            .symmetric_difference(&before)
            .filter_map(|it| self.graph.assets.get(&it.guid).copied())
            .collect();
        touched.sort_unstable();
        for entry in touched {
            let folder = world.files[entry].path.strip_suffix(".meta");
            triage.traced.extend(folder.map_or(entry..entry + 1, |it| world.below(it)));
        }
        if let (Place::Package(index), true) =
            (change.location.place, change.location.package_manifest)
        {
            // `versionDefines` turn a package's version into code.
            let name = &world.project.packages[index].name;
            for (id, assembly) in world.assemblies.all.iter().enumerate() {
                let mut defines =
                    assembly.definition.as_ref().into_iter().flat_map(|it| &it.version_defines);
                if defines.any(|it| it.name == *name && !it.expression.is_empty()) {
                    triage.directly.extend(files.first().map(|&file| (file, id)));
                    triage.changed_assemblies.insert(id);
                    triage.reaches_game = true;
                }
            }
        }
    }

    /// The assemblies into which the import of an asset writes a script, committed or not.
    fn generated_into(&self, path: &str) -> impl Iterator<Item = AssemblyId> {
        let (world, asset) = (self.world, path.strip_suffix(".meta").unwrap_or(path));
        world.versions(&format!("{asset}.meta")).filter_map(move |file| {
            let Facts::Meta(meta) = world.files[file].facts else {
                return None;
            };
            let script = match meta.generates.as_deref()? {
                "" => asset.to_owned(),
                near if near.starts_with('.') => paths::resolve(paths::parent(asset), near)?,
                rooted if rooted.starts_with("Assets/") || rooted.starts_with("Packages/") => {
                    paths::join(&world.project.folder, rooted)
                }
                inner => paths::join(&world.project.folder, &format!("Assets/{inner}")),
            };
            world.assemblies.owner(world.project, paths::parent(&script))
        })
    }

    /// With a definition or the manifest broken the graph is incomplete, and Unity will refuse the project.
    fn add_broken(&self, triage: &mut Triage) {
        let project = self.world.project;
        let manifest = paths::join(&project.folder, MANIFEST);
        let manifest =
            project.broken_manifest.then_some((manifest.as_str(), "is not valid JSON".to_owned()));
        let definitions = self
            .world
            .assemblies
            .problems
            .iter()
            .map(|(path, why)| (path.as_str(), why.to_string()));
        triage.everything.extend(definitions.chain(manifest).map(|(path, why)| Fallback {
            file: Some(path.to_owned()),
            why: format!("{path} {why}, so everything runs"),
            avoid: Some("correct the file, which Unity would refuse too.".to_owned()),
        }));
    }
}
