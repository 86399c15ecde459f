//! The changes that cannot be traced to some tests, and so make everything run.

use super::{ChangeReader, FullRunCause};
use crate::affected::edges::is_documentation;
use crate::affected::graph::{Edge, Evidence, Node};
use crate::project::{File, FileId};
use crate::unity::assemblies::DefinitionProblem;
use crate::unity::facts::Facts;
use crate::unity::kind::{self, Kind};
use crate::unity::project::{MANIFEST, Place};
use crate::unity::{paths, settings};

impl ChangeReader<'_> {
    /// Why a change to `path` may affect any test. `versions` are its versions at head and base.
    pub(super) fn untraceable(&self, path: &str, versions: &[FileId]) -> Option<FullRunCause> {
        let merged = self.sources.merged;
        let (project, location) = (&merged.head.project, merged.file(versions[0]).location);
        let described = path.strip_suffix(".meta").unwrap_or(path);
        let inner = paths::below(path, &project.folder);
        let is_folder_meta = versions.iter().any(|&it| merged.is_folder_meta(it));
        let link =
            versions.iter().find_map(|&it| merged.file(it).link).filter(|_| project.overlaps(path));
        let is_setting = location.place == Place::Settings
            && location.kind != Kind::Documentation
            && !paths::name(path).starts_with('.');
        let is_project_path = ["Assets", "Packages", "ProjectSettings"]
            .iter()
            .any(|it| paths::below(path, it).is_some());
        Some(match (link, Kind::of(described)) {
            (Some(link), _) => FullRunCause::Link(link),
            _ if inner == Some("ProjectSettings/ProjectVersion.txt") => FullRunCause::UnityVersion,
            _ if inner == Some(MANIFEST) || inner == Some("Packages/packages-lock.json") => {
                FullRunCause::Packages
            }
            _ if project.tarballs.iter().any(|it| it == path) => FullRunCause::PackageArchive,
            _ if is_setting => FullRunCause::ProjectSettings,
            _ if is_project_path && inner.is_none() && self.is_unknown(path) => {
                FullRunCause::NotFromRoot
            }
            _ if !location.imported => return None,
            _ if location.package_manifest && !self.differs_only_in_description(path) => {
                FullRunCause::PackageDependencies
            }
            _ if kind::in_plugin_bundle(&format!("{described}/")) => FullRunCause::Plugin,
            (_, Kind::Plugin) if !is_folder_meta => FullRunCause::Plugin,
            (_, Kind::CompilerSetting) if !is_folder_meta => FullRunCause::CompilerSettings,
            _ => {
                return versions
                    .iter()
                    .copied()
                    .chain(merged.versions(described))
                    .find_map(|it| self.untraceable_version(it));
            }
        })
    }

    /// Whether a `package.json` is known to differ only in versions and descriptions.
    fn differs_only_in_description(&self, path: &str) -> bool {
        let merged = self.sources.merged;
        let essentials = |file: Option<FileId>| match file.map(|it| &merged.file(it).facts) {
            Some(Facts::Package(fields)) => {
                Some(settings::package_essentials(fields, &merged.head.project.packages))
            }
            _ => None,
        };
        let now = essentials(merged.head.find(path));
        merged.comparison.is_diff && now.is_some() && now == essentials(merged.former(path))
    }

    fn untraceable_version(&self, id: FileId) -> Option<FullRunCause> {
        let merged = self.sources.merged;
        let file = merged.file(id);
        let is_code = matches!(file.location.kind, Kind::Script | Kind::Definition);
        let assembly = file.assembly.filter(|_| is_code);
        if let Some(obstacle) =
            file.obstacle().filter(|_| is_code || file.location.kind == Kind::Meta)
        {
            return Some(FullRunCause::Unreadable(obstacle));
        }
        if let Facts::Definition(read) = &file.facts
            && let Err(why) = read.as_ref()
        {
            // One that is broken at the head is named with all other broken files.
            return (!merged.is_at_head(id)).then(|| FullRunCause::BrokenAtBase(why.clone()));
        }
        if let Some(processor) = assembly.and_then(|it| self.post_processors[it]) {
            return Some(FullRunCause::PostProcessor(
                merged.assemblies.all[processor].name.clone(),
            ));
        }
        if assembly.is_some_and(|it| merged.assemblies.is_outside(it)) {
            return Some(FullRunCause::JoinsOutsideAssembly);
        }
        self.is_gone_without_trace(id, file).then_some(FullRunCause::GoneWithoutBase)
    }

    /// Whether neither revision has a file at `path`.
    pub(super) fn is_unknown(&self, path: &str) -> bool {
        let comparison = self.sources.merged.comparison;
        comparison.head.find(path).or(comparison.base.find(path)).is_none()
    }

    /// Whether the user listed an asset that neither revision has, so that its GUID is not known.
    fn is_gone_without_trace(&self, id: FileId, file: &File) -> bool {
        let merged = self.sources.merged;
        let kind = Kind::of(file.path.strip_suffix(".meta").unwrap_or(&file.path));
        self.is_unknown(&file.path)
            && self.is_unknown(&format!("{}.meta", file.path))
            && !matches!(kind, Kind::Script | Kind::Documentation)
            && !merged.is_folder_meta(id)
    }

    /// A file that nothing is seen to use may be read through a path that is built at run time.
    pub(super) fn unclaimed(&self, path: &str, versions: &[FileId]) -> Option<FullRunCause> {
        let merged = self.sources.merged;
        let file = merged.file(versions[0]);
        let location = file.location;
        let name = paths::name(path);
        let (_, inner) = merged.head.project.place(paths::parent(path));
        let cause = match location.place {
            Place::Beside
                if !kind::is_housekeeping(&paths::join(inner, name))
                    && !paths::is_hidden(inner) =>
            {
                FullRunCause::UnclaimedBesideAssets
            }
            _ if location.imported
                && location.kind == Kind::Unknown
                && !kind::is_housekeeping(name) =>
            {
                FullRunCause::UnclaimedType
            }
            _ => return None,
        };
        let is_in_package_docs = location.place != Place::Assets
            && location.imported
            && kind::is_in_documentation(inner);
        let is_harmless =
            is_documentation(file) || is_in_package_docs || (self.settings.is_evidence)(path);
        (!is_harmless && !versions.iter().any(|&it| self.is_claimed(it))).then_some(cause)
    }

    /// Whether it is known who uses the file `id`.
    fn is_claimed(&self, id: FileId) -> bool {
        let (merged, inventory) = (self.sources.merged, self.sources.inventory);
        // An editor tool's mention proves nothing, since tools name many files that they never read.
        // For a file that Unity does not import, game code has to name it and not merely list it.
        let is_proof = |(user, evidence): (FileId, Evidence)| {
            let is_tool =
                merged.file(user).compiled_into().is_some() && merged.is_editor_only(user);
            inventory.is_test_code(user)
                || (!is_tool && (merged.file(id).location.imported || evidence == Evidence::Names))
        };
        merged.meta_of(id).is_some_and(|it| it.scripted)
            || self.sources.test_folder_of(id).is_some()
            || self.users_of(id).into_iter().any(is_proof)
    }

    /// The scripts and assets that name or list the file `id`.
    pub(super) fn users_of(&self, id: FileId) -> Vec<(FileId, Evidence)> {
        let (symbols, graph) = (self.sources.symbols, &self.dependencies.graph);
        let incoming = self
            .users
            .get_or_init(|| graph.incoming(|edge| edge.kind.rule().evidence != Evidence::None));
        let file_of = |edge: &Edge| match graph.node(edge.from) {
            Node::FileLoaded(file) => Some(file),
            Node::Member(member) => Some(symbols.scripts[symbols.members[member].script].file),
            Node::TypeNamed(class) => Some(symbols.scripts[symbols.types[class].parts[0].0].file),
            _ => None,
        };
        let mut users = Vec::new();
        for edge in [Node::FileRead(id), Node::FileLoaded(id)]
            .into_iter()
            .flat_map(|it| incoming.of(graph.id(it)))
        {
            // A name or a listing is a node between the file and its users.
            let before = incoming.of(edge.from).iter().filter(|_| file_of(edge).is_none());
            users.extend(
                before
                    .chain([edge])
                    .filter_map(file_of)
                    .map(|user| (user, edge.kind.rule().evidence)),
            );
        }
        users
    }

    /// With a definition or the manifest broken the graph is incomplete, and Unity will refuse the project.
    pub(super) fn add_broken_files(&mut self) {
        let head = self.sources.merged.head;
        if !self.changes.reaches_game && self.changes.assemblies.is_empty() {
            return;
        }
        let manifest = (
            paths::join(&head.project.folder, MANIFEST),
            DefinitionProblem::Unreadable("is not valid JSON".to_owned()),
        );
        for (path, problem) in head
            .assemblies
            .problems
            .iter()
            .cloned()
            .chain(head.project.broken_manifest.then_some(manifest))
        {
            self.run_everything(&path, FullRunCause::Broken(problem));
        }
    }
}
