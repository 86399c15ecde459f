//! The changes that make everything run.

use super::{Cause, Judge, by_rule};
use crate::affected::graph::Tie;
use crate::affected::world::FileId;
use crate::affected::{Changed, Link};
use crate::unity::assemblies::AssemblyId;
use crate::unity::facts::Facts;
use crate::unity::kind::{self, Kind};
use crate::unity::paths;
use crate::unity::project::{MANIFEST, Place};

/// Fields of a `package.json` that only the Package Manager's window shows.
const DESCRIPTIVE: [&str; 13] = [
    "version",
    "displayName",
    "description",
    "author",
    "keywords",
    "category",
    "license",
    "licensesUrl",
    "changelogUrl",
    "documentationUrl",
    "homepage",
    "repository",
    "samples",
];

impl Judge<'_> {
    pub(super) fn whole_project(
        &self,
        change: &Changed,
        files: &[FileId],
        post_processors: &[Option<AssemblyId>],
    ) -> Option<Cause> {
        let (project, path, location) = (self.world.project, change.path.as_str(), change.location);
        let described = path.strip_suffix(".meta").unwrap_or(path);
        let inner = paths::below(path, &project.folder);
        let is_folder_meta = files.iter().any(|&it| self.world.is_folder_meta(it));

        let avoidable = |what: &str| Some(Cause(what.to_owned(), by_rule(described)));
        match (change.link, Kind::of(described)) {
            (Some(Link::Submodule), _) if project.overlaps(path) => {
                avoidable("is a submodule in the project")
            }
            (Some(Link::Symlink), _) if project.overlaps(path) => {
                avoidable("is a symbolic link in the project")
            }
            _ if inner == Some("ProjectSettings/ProjectVersion.txt") => {
                avoidable("sets the Unity version")
            }
            _ if inner == Some(MANIFEST) || inner == Some("Packages/packages-lock.json") => {
                avoidable("says which packages the project has")
            }
            _ if project.tarballs.iter().any(|it| it == path) => {
                avoidable("is a package's archive")
            }
            (_, kind)
                if location.place == Place::Settings
                    && kind != Kind::Documentation
                    && !paths::name(path).starts_with('.') =>
            {
                avoidable("holds project settings")
            }
            _ if !location.imported => None,
            _ if location.package_manifest && !self.is_described_anew(path) => {
                avoidable("may change a package's dependencies")
            }
            _ if kind::in_plugin_bundle(path) => {
                avoidable("is part of a plugin that any code can call")
            }
            (_, Kind::Plugin)
                if !is_folder_meta || kind::in_plugin_bundle(&format!("{described}/")) =>
            {
                avoidable("is a plugin or an analyzer that any code can use")
            }
            (_, Kind::CompilerSetting) if !is_folder_meta => avoidable("holds compiler settings"),
            _ => files
                .iter()
                .find_map(|&file| self.by_content(file, post_processors))
                .and_then(|what| avoidable(&what)),
        }
    }

    /// Whether a `package.json` is known to differ only in its version and description.
    fn is_described_anew(&self, path: &str) -> bool {
        let essentials = |file: Option<FileId>| match file.map(|it| self.world.files[it].facts) {
            Some(Facts::Package(fields)) => Some(
                fields
                    .iter()
                    .filter(|(key, _)| !DESCRIPTIVE.contains(&key.as_str()))
                    .collect::<Vec<_>>(),
            ),
            _ => None,
        };
        let now = essentials(self.world.find(path));
        self.snapshot.is_diff && now.is_some() && now == essentials(self.world.earlier(path))
    }

    /// Why one version of an imported file affects everything.
    fn by_content(&self, file: FileId, post_processors: &[Option<AssemblyId>]) -> Option<String> {
        let world = self.world;
        let subject = world.files[file].subject.unwrap_or(file);
        let (own, node) = (&world.files[file], &world.files[subject]);
        let is_code = matches!(node.location.kind, Kind::Script | Kind::Definition);
        let assembly = node.assembly.filter(|_| is_code);
        if let Some(obstacle) =
            own.obstacle().filter(|_| is_code || own.location.kind == Kind::Meta)
        {
            return Some(obstacle.to_string());
        }
        if let Facts::Definition(read) = own.facts
            && let Err(why) = read.as_ref()
        {
            return (!world.is_at_head(file)).then(|| format!("{why} at the base"));
        }
        if let Some(hook) = self.code.hook(world, subject) {
            return Some(format!("has a load hook ({hook}) that runs around every test"));
        }
        let is_game_hook = |tie, holder| {
            tie == Tie::Named
                && self.code.hook(world, holder).is_some()
                && !world.is_editor_only(holder)
        };
        if !is_code && self.graph.has_dependents(world, self.code, subject, is_game_hook) {
            return Some("is named by a script with a load hook".to_owned());
        }
        if let Some(processor) = assembly.and_then(|it| post_processors[it]) {
            return Some(format!(
                "is part of the IL post-processor {}, which rewrites other assemblies",
                world.assemblies.all[processor].name
            ));
        }
        if assembly.is_some_and(|it| world.assemblies.is_outside(it)) {
            return Some("joins an assembly that is not in the repository".to_owned());
        }
        if let Some(&settings) = self
            .graph
            .always_loaded
            .get(&subject)
            .or_else(|| self.graph.always_loaded.get(self.graph.assets.get(&own.guid?)?))
        {
            return Some(format!("is loaded through {}", world.files[settings].path));
        }
        let is_unknown = !self.snapshot.is_diff
            && !world.is_at_head(file)
            && matches!(own.facts, Facts::Unread)
            && own.guid.is_none();
        let may_matter = match Kind::of(own.path.strip_suffix(".meta").unwrap_or(own.path)) {
            Kind::Script | Kind::Documentation => false,
            _ => !world.is_folder_meta(file) && world.find(&format!("{}.meta", own.path)).is_none(),
        };
        (is_unknown && may_matter)
            .then(|| "does not exist, and without --base nothing tells what used it".to_owned())
    }

    /// Unknown is not nothing: a file that nothing accounts for may be read by a path built at run time.
    pub(super) fn unclaimed(&self, change: &Changed, files: &[FileId]) -> Option<Cause> {
        let (world, location, path) = (self.world, change.location, change.path.as_str());
        let name = paths::name(path).to_ascii_lowercase();
        let (_, inner) = world.project.place(paths::parent(path));
        let what = match location.place {
            _ if location.kind == Kind::Documentation
                || kind::is_housekeeping(&paths::join(inner, &name)) && !location.imported =>
            {
                return None;
            }
            Place::Beside if !(self.settings.is_evidence)(path) && !paths::is_hidden(inner) => {
                "is in the project's folder and nothing claims it"
            }
            _ if !location.imported
                || (self.settings.is_evidence)(path) && location.kind == Kind::Unknown =>
            {
                return None;
            }
            _ if location.kind == Kind::Unknown
                && !kind::is_housekeeping(&name)
                && !kind::is_in_documentation(inner) =>
            {
                "is of an unknown type and nothing claims it"
            }
            _ if kind::is_package_settings(path) => {
                "looks like a package's settings and no code here loads it"
            }
            _ => return None,
        };
        let meta = format!("{path}.meta");
        let is_scripted = world
            .versions(&meta)
            .any(|it| matches!(world.files[it].facts, Facts::Meta(meta) if meta.scripted));
        // A file's name in an editor tool, or beside the project in any code but a test's, does not tell who reads it.
        let counts = |tie: Tie, holder: FileId| {
            let is_tool =
                world.files[holder].compiled_into().is_some() && world.is_editor_only(holder);
            let is_game = if location.imported { !is_tool } else { tie == Tie::Named };
            tie != Tie::Swept && (is_game || self.code.catalog.is_test_code(holder))
        };
        let is_claimed = |&file: &FileId| {
            self.graph.owner(world, file).is_some()
                || self.graph.has_dependents(world, self.code, file, counts)
        };
        (!is_scripted && !files.iter().any(is_claimed))
            .then(|| Cause(what.to_owned(), by_rule(path)))
    }
}
