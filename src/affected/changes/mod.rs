//! Turns the changed files into changed nodes of the graph, or into reasons to run everything.
//!
//! Start at [`Changes::new`]. `scripts.rs` compares scripts member by member, `definitions.rs` does
//! assembly definitions, `settings.rs` the project's settings, and `untraceable.rs` has all that cannot be traced.

mod definitions;
mod full_run;
mod scripts;
mod settings;
mod untraceable;

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::fmt;

use rustc_hash::FxHashSet;

pub use full_run::{FullRun, FullRunCause, quoted_glob};
pub use scripts::Widening;

use super::edges::{Dependencies, Rule, is_documentation};
use super::graph::{Ability, EdgeLists, Node};
use super::{Settings, Sources};
use crate::files::Glob;
use crate::project::FileId;
use crate::unity::assemblies::AssemblyId;
use crate::unity::kind::Kind;
use crate::unity::paths;

#[derive(Default)]
pub struct Changes {
    /// Each of these makes everything run.
    pub full_runs: Vec<FullRun>,
    pub nodes: Vec<ChangedNode>,
    /// The assemblies that Unity has to compile again.
    pub assemblies: BTreeSet<AssemblyId>,
    /// Whether Unity has to compile although no assembly in particular changed.
    pub needs_compile: bool,
    /// Whether anything changed that can reach the game, unlike documentation or test code.
    pub reaches_game: bool,
    pub warnings: Vec<MissingFile>,
}

/// A test that reaches `node` is affected by the change to `file`.
#[derive(Clone, Copy)]
pub struct ChangedNode {
    pub node: Node,
    pub file: FileId,
    /// Whether it counts only with `granularity: assembly`.
    pub is_by_assembly: bool,
    /// Why the change counts for more than the members that differ.
    pub widening: Option<Widening>,
}

/// A file that the user listed as changed, and that neither revision has.
pub struct MissingFile(String);

impl fmt::Display for MissingFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = &self.0;
        if Kind::of(path) == Kind::Script {
            write!(
                f,
                "{path} does not exist, so only its folder tells what it affected; use --base to trace a deleted script."
            )
        } else {
            write!(
                f,
                "{path} does not exist, so it was taken for a deleted file; list one path on each line, starting at the repository's root."
            )
        }
    }
}

impl Changes {
    pub fn new(
        sources: Sources,
        settings: &Settings,
        rules: &[Rule],
        dependencies: &Dependencies,
    ) -> Self {
        let mut reader = ChangeReader {
            sources,
            settings,
            rules,
            dependencies,
            post_processors: sources.merged.assemblies.post_processors(),
            users: OnceCell::new(),
            changes: Self::default(),
        };
        let changed = &sources.merged.comparison.changes;
        changed.iter().for_each(|change| reader.read(&change.path));
        reader.add_moved_scripts();
        reader.add_broken_files();
        reader.add_player_builds();
        let mut changes = reader.changes;
        changes.reaches_game |= !changes.full_runs.is_empty();
        changes
    }
}

struct ChangeReader<'r> {
    sources: Sources<'r>,
    settings: &'r Settings<'r>,
    rules: &'r [Rule<'r>],
    dependencies: &'r Dependencies,
    /// For each assembly, the IL post-processor that it is a part of.
    post_processors: Vec<Option<AssemblyId>>,
    /// The edges that name or list files, by the node that they end at.
    users: OnceCell<EdgeLists>,
    changes: Changes,
}

/// A pattern for a file covers its `.meta` too.
fn is_listed(globs: &[Glob], path: &str) -> bool {
    let described = path.strip_suffix(".meta");
    globs.iter().any(|glob| glob.covers(path) || described.is_some_and(|it| glob.covers(it)))
}

impl ChangeReader<'_> {
    fn mark(&mut self, node: Node, file: FileId) {
        self.changes.nodes.push(ChangedNode { node, file, is_by_assembly: false, widening: None });
    }

    fn mark_by_assembly(&mut self, node: Node, file: FileId) {
        self.changes.nodes.push(ChangedNode { node, file, is_by_assembly: true, widening: None });
    }

    /// `file` makes Unity compile `assembly` again. By assembly, that is enough to run its tests.
    fn mark_compiled(&mut self, assembly: AssemblyId, file: FileId) {
        self.changes.assemblies.insert(assembly);
        self.mark_by_assembly(Node::AssemblyWhole(assembly), file);
    }

    /// `file` may change what any code of `assembly` does.
    fn mark_assembly(&mut self, assembly: AssemblyId, file: FileId, why: Widening) {
        self.mark_compiled(assembly, file);
        for node in [Node::AssemblyReferenced(assembly), Node::AssemblyUsed(assembly)] {
            self.changes.nodes.push(ChangedNode {
                node,
                file,
                is_by_assembly: false,
                widening: Some(why),
            });
        }
    }

    fn run_everything(&mut self, path: &str, cause: FullRunCause) {
        self.changes.full_runs.push(FullRun { path: path.to_owned(), cause, chain: Vec::new() });
    }

    fn is_ignored(&self, path: &str) -> bool {
        is_listed(&self.settings.affected.ignore, path)
    }

    fn read(&mut self, path: &str) {
        // 1. What the config says.
        if self.settings.config_file == Some(path) {
            return self.run_everything(path, FullRunCause::Config);
        }
        if is_listed(&self.settings.affected.run_all, path) {
            return self.run_everything(path, FullRunCause::ListedInRunAll);
        }
        let versions: Vec<FileId> = self.sources.merged.versions(path).collect();
        let Some(&file) = versions.first() else {
            // It was added and removed again without a commit.
            return;
        };
        let has_rule = self.apply_rules(path, file);
        if self.is_ignored(path) {
            return;
        }

        // 2. What cannot be traced.
        // Spaces, commas and quotes hint at a list in a form that was not understood.
        let deserves_warning = Kind::of(path) == Kind::Script || path.contains([' ', ',', '"']);
        if deserves_warning && self.is_unknown(path) {
            self.changes.warnings.push(MissingFile(path.to_owned()));
        }
        if !self.read_setting(path, file) {
            let unclaimed = || if has_rule { None } else { self.unclaimed(path, &versions) };
            if let Some(cause) = self.untraceable(path, &versions).or_else(unclaimed) {
                self.run_everything(path, cause);
            }
        }

        // 3. What can.
        versions.iter().for_each(|&it| self.mark(Node::FileRead(it), it));
        let described = path.strip_suffix(".meta").unwrap_or(path);
        let subjects: Vec<FileId> = self.sources.merged.versions(described).collect();
        self.changes.reaches_game |= subjects
            .iter()
            .chain(subjects.is_empty().then_some(&file))
            .any(|&it| self.is_part_of_game(it));
        match Kind::of(described) {
            _ if !self.sources.merged.file(file).location.imported => {}
            Kind::Script if described == path => self.read_script(path),
            Kind::Script => self.read_script_meta(file, &subjects),
            Kind::Definition => self.read_definition(described, file),
            _ => self.read_asset(described, file, &subjects),
        }
    }

    /// Returns whether any rule of the config matches `path`.
    fn apply_rules(&mut self, path: &str, file: FileId) -> bool {
        let mut has_rule = false;
        let (rules, written) = (self.rules, &self.settings.affected.rules);
        for (rule, written) in rules.iter().zip(written).filter(|(it, _)| is_listed(it.paths, path))
        {
            has_rule = true;
            self.changes.reaches_game |= !rule.assemblies.is_empty();
            if rule.assemblies.len() < written.select.len() {
                self.run_everything(path, FullRunCause::RuleForOutsideAssembly);
            }
            for &assembly in &rule.assemblies {
                self.mark_by_assembly(Node::AssemblyWhole(assembly), file);
                self.mark(Node::AssemblyReferenced(assembly), file);
            }
        }
        has_rule
    }

    fn is_part_of_game(&self, id: FileId) -> bool {
        let Sources { merged, inventory, .. } = self.sources;
        let file = merged.file(id);
        let is_for_tests = inventory.is_test_code(id)
            || file.assembly.is_some_and(|it| inventory.is_for_tests(it));
        if file.location.imported && !is_documentation(file) {
            return !is_for_tests && !file.location.package_manifest && !merged.is_folder_meta(id);
        }
        // A document, or a file that Unity does not import, if the game reads it all the same.
        let is_game_code = |user: FileId| {
            merged.file(user).compiled_into().is_some() && !inventory.is_test_code(user)
        };
        self.users_of(id).into_iter().any(|(user, _)| is_game_code(user))
    }

    /// `changed` is the asset at `path` or its `.meta`, and `versions` are the asset's.
    fn read_asset(&mut self, path: &str, changed: FileId, versions: &[FileId]) {
        let merged = self.sources.merged;
        versions.iter().for_each(|&it| self.mark(Node::FileRead(it), changed));
        self.read_package_version(changed);
        for assembly in
            versions.iter().filter_map(|&it| self.generated_into(path, it)).collect::<Vec<_>>()
        {
            self.mark_assembly(assembly, changed, Widening::GeneratedScript);
        }
        // An Addressables entry that was added, dropped or renamed matters to whatever loads it.
        let entries = |file: Option<FileId>| -> FxHashSet<_> {
            file.and_then(|it| merged.file(it).asset())
                .into_iter()
                .flat_map(|it| &it.addressables)
                .collect()
        };
        let before = entries(merged.former(path).filter(|_| merged.comparison.is_diff));
        let now = entries(merged.head.find(path));
        let touched: BTreeSet<FileId> =
            now.symmetric_difference(&before).flat_map(|it| merged.with_guid(it.guid)).collect();
        for entry in touched {
            let inside = merged
                .file(entry)
                .path
                .strip_suffix(".meta")
                .into_iter()
                .flat_map(|it| merged.below(it));
            inside.chain([entry]).for_each(|it| self.mark(Node::FileRead(it), changed));
        }
    }

    /// The assembly into which the import of an asset writes a script, committed or not.
    fn generated_into(&self, path: &str, version: FileId) -> Option<AssemblyId> {
        let head = self.sources.merged.head;
        let script = match self.sources.merged.meta_of(version)?.generates.as_deref()? {
            "" => path.to_owned(),
            near if near.starts_with('.') => paths::resolve(paths::parent(path), near)?,
            rooted if rooted.starts_with("Assets/") || rooted.starts_with("Packages/") => {
                paths::join(&head.project.folder, rooted)
            }
            inner => paths::join(&head.project.folder, &format!("Assets/{inner}")),
        };
        head.assemblies.owner(&head.project, paths::parent(&script))
    }

    /// A test that builds a player depends on the whole game.
    fn add_player_builds(&mut self) {
        let first = self
            .changes
            .nodes
            .iter()
            .map(|it| it.file)
            .find(|&it| self.changes.reaches_game && self.is_part_of_game(it));
        first.into_iter().for_each(|file| self.mark(Node::Ability(Ability::BuildsPlayer), file));
    }
}
