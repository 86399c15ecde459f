//! Sorts the changed files into those that affect the whole project, those to trace, and the harmless.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::Code;
use super::graph::{Graph, Tie};
use super::world::{FileId, World};
use super::{Changed, Fallback, Link, Settings, Snapshot};
use crate::files::Glob;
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

/// What has to be worked out only once for all changes.
struct Background {
    post_processors: Vec<Option<AssemblyId>>,
    /// Assets that Unity loads because a settings file refers to them, each with that file.
    always_loaded: FxHashMap<FileId, FileId>,
}

/// The start of a sentence about the file, and the way to avoid the full run.
struct Cause(String, Option<String>);

fn quoted(path: &str) -> String {
    // A glob would take these for wildcards.
    let literal = |c: char| {
        if "[]{}*?".contains(c) {
            format!("[{c}]")
        } else {
            c.to_string()
        }
    };
    serde_json::Value::from(path.chars().map(literal).collect::<String>()).to_string()
}

fn by_rule(path: &str) -> Option<String> {
    let path = quoted(path);
    Some(format!(
        "add `ignore: [{path}]` under `affected`, with `rules: [{{paths: [{path}], select: [ASSEMBLY]}}]` for any tests that it can break."
    ))
}

impl Judge<'_> {
    pub fn triage(&self) -> Triage {
        let mut triage = Triage::default();
        let background = Background {
            post_processors: self.world.assemblies.post_processors(),
            always_loaded: self.always_loaded(),
        };
        for change in &self.snapshot.changes {
            self.judge(change, &background, &mut triage);
        }
        for &(path, assembly) in &self.world.regrouped {
            if !self.is_listed(&self.settings.affected.ignore, path) {
                triage.directly.extend(
                    self.world
                        .versions(path)
                        .next()
                        .map(|file| (file, assembly)),
                );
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
        globs
            .iter()
            .any(|glob| glob.covers(path) || described.is_some_and(|it| glob.covers(it)))
    }

    fn judge(&self, change: &Changed, background: &Background, triage: &mut Triage) {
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
        let rules: Vec<_> = self
            .rules
            .iter()
            .filter(|(globs, _)| self.is_listed(globs, path))
            .collect();
        let is_ignored = self.is_listed(&affected.ignore, path);
        let cause = if is_ignored {
            None
        } else {
            let whole_project = self.whole_project(change, &files, background);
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
            triage
                .directly
                .extend(selected.map(|&assembly| (file, assembly)));
        }
        triage.reaches_game |= rules.iter().any(|(_, selected)| !selected.is_empty());
        if !is_ignored {
            self.trace(change, &files, triage);
        }
    }

    fn names_outside(&self, rule: &crate::config::Rule) -> bool {
        rule.select
            .iter()
            .any(|name| self.world.assemblies.all.iter().all(|it| it.name != name))
    }

    fn trace(&self, change: &Changed, files: &[FileId], triage: &mut Triage) {
        let world = self.world;
        triage.traced.extend(files);
        for &file in files {
            let subject = world.files[file].subject.unwrap_or(file);
            let node = &world.files[subject];
            let is_code = matches!(node.location.kind, Kind::Script | Kind::Definition)
                && node.location.imported;
            triage
                .changed_assemblies
                .extend(node.assembly.filter(|_| is_code));
            let is_for_tests = self.code.catalog.is_test_code(subject)
                || node
                    .assembly
                    .is_some_and(|it| world.assemblies.all[it].is_for_tests());
            let is_inert = node.location.kind == Kind::Documentation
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
        // An entry that was added, dropped or renamed behaves differently for whatever loads it.
        let entries = |file: Option<FileId>| -> FxHashSet<_> {
            file.and_then(|it| world.files[it].asset())
                .into_iter()
                .flat_map(|it| &it.addressables)
                .collect()
        };
        let (now, before) = (
            entries(world.find(&change.path)),
            entries(
                world
                    .earlier(&change.path)
                    .filter(|_| self.snapshot.is_diff),
            ),
        );
        let mut touched: Vec<FileId> = now
            .symmetric_difference(&before)
            .filter_map(|it| self.graph.assets.get(&it.guid).copied())
            .collect();
        touched.sort_unstable();
        for entry in touched {
            let folder = world.files[entry].path.strip_suffix(".meta");
            triage
                .traced
                .extend(folder.map_or(entry..entry + 1, |it| world.below(it)));
        }
        if let (Place::Package(index), true) =
            (change.location.place, change.location.package_manifest)
        {
            // `versionDefines` turn a package's version into code.
            let name = &world.project.packages[index].name;
            for (id, assembly) in world.assemblies.all.iter().enumerate() {
                let mut defines = assembly
                    .definition
                    .into_iter()
                    .flat_map(|it| &it.version_defines);
                if defines.any(|it| it.name == *name && !it.expression.is_empty()) {
                    triage
                        .directly
                        .extend(files.first().map(|&file| (file, id)));
                    triage.changed_assemblies.insert(id);
                    triage.reaches_game = true;
                }
            }
        }
    }

    fn whole_project(
        &self,
        change: &Changed,
        files: &[FileId],
        background: &Background,
    ) -> Option<Cause> {
        let (project, path, location) = (self.world.project, change.path.as_str(), change.location);
        let described = path.strip_suffix(".meta").unwrap_or(path);
        let inner = paths::below(path, &project.folder);
        let is_folder_meta = files.iter().any(|&it| self.world.is_folder_meta(it));
        let fixed = |what: &str| Some(Cause(what.to_owned(), None));
        let avoidable = |what: &str| Some(Cause(what.to_owned(), by_rule(described)));
        match (change.link, Kind::of(described)) {
            (Some(Link::Submodule), _) if project.overlaps(path) => {
                avoidable("is a submodule in the project")
            }
            (Some(Link::Symlink), _) if project.overlaps(path) => {
                avoidable("is a symbolic link in the project")
            }
            _ if inner == Some("ProjectSettings/ProjectVersion.txt") => {
                fixed("sets the Unity version")
            }
            _ if inner == Some(MANIFEST) || inner == Some("Packages/packages-lock.json") => {
                fixed("says which packages the project has")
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
                .find_map(|&file| self.by_content(file, background))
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
    fn by_content(&self, file: FileId, background: &Background) -> Option<String> {
        let world = self.world;
        let subject = world.files[file].subject.unwrap_or(file);
        let (own, node) = (&world.files[file], &world.files[subject]);
        let is_code = matches!(node.location.kind, Kind::Script | Kind::Definition);
        let assembly = node.assembly.filter(|_| is_code);
        if let Some(obstacle) = own
            .obstacle()
            .filter(|_| is_code || own.location.kind == Kind::Meta)
        {
            return Some(obstacle.to_string());
        }
        if let Facts::Definition(read) = own.facts
            && let Err(why) = read.as_ref()
        {
            return (!world.is_at_head(file)).then(|| format!("{why} at the base"));
        }
        if let Some(hook) = self.code.hook(world, subject) {
            return Some(format!(
                "has a load hook ({hook}) that runs around every test"
            ));
        }
        if let Some(processor) = assembly.and_then(|it| background.post_processors[it]) {
            return Some(format!(
                "is part of the IL post-processor {}, which rewrites other assemblies",
                world.assemblies.all[processor].name
            ));
        }
        if assembly.is_some_and(|it| world.assemblies.is_outside(it)) {
            return Some("joins an assembly that is not in the repository".to_owned());
        }
        if let Some(&settings) = background.always_loaded.get(&subject).or_else(|| {
            background
                .always_loaded
                .get(self.graph.assets.get(&own.guid?)?)
        }) {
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

    /// The assets that settings files lead to. Scenes and Addressables are loaded on demand.
    fn always_loaded(&self) -> FxHashMap<FileId, FileId> {
        let world = self.world;
        let settings = world.below(&paths::join(&world.project.folder, "ProjectSettings"));
        let mut open: Vec<(FileId, FileId)> = settings.map(|file| (file, file)).collect();
        let earlier = self
            .snapshot
            .changes
            .iter()
            .filter_map(|it| world.earlier(&it.path));
        let earlier: FxHashMap<_, _> = earlier
            .filter_map(|file| Some((world.files[file].guid?, file)))
            .collect();
        let mut loaded = FxHashMap::default();
        while let Some((file, root)) = open.pop() {
            for guid in world.files[file]
                .asset()
                .into_iter()
                .flat_map(|it| &it.guids)
            {
                let Some(&used) = self.graph.assets.get(guid).or_else(|| earlier.get(guid)) else {
                    continue;
                };
                let node = &world.files[used];
                let is_on_demand = node.location.kind == Kind::Scene
                    || node.asset().is_some_and(|it| !it.addressables.is_empty());
                if !is_on_demand && !loaded.contains_key(&used) {
                    loaded.insert(used, root);
                    open.push((used, root));
                }
            }
        }
        loaded
    }

    /// Unknown is not nothing: a file that nothing accounts for may be read by a path built at run time.
    fn unclaimed(&self, change: &Changed, files: &[FileId]) -> Option<Cause> {
        let (world, location, path) = (self.world, change.location, change.path.as_str());
        let name = paths::name(path).to_ascii_lowercase();
        let (_, inner) = world.project.place(paths::parent(path));
        let is_settings = |name: &str| {
            ["settings", "config", "preferences"]
                .iter()
                .any(|it| name.contains(it))
        };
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
            _ if location.kind == Kind::Unknown && !kind::is_housekeeping(&name) => {
                "is of an unknown type and nothing claims it"
            }
            _ if name.ends_with(".asset")
                && is_settings(&name)
                && inner.split('/').any(|it| it == "Resources") =>
            {
                "looks like a package's settings and no code here loads it"
            }
            _ => return None,
        };
        let meta = format!("{path}.meta");
        let is_scripted = world
            .versions(&meta)
            .any(|it| matches!(world.files[it].facts, Facts::Meta(meta) if meta.scripted));
        // Beside the project, a bare file name in some tool's code is no evidence that the game reads it.
        let counts = |tie: Tie, holder: FileId| {
            location.imported || tie == Tie::Named || self.code.catalog.is_test_code(holder)
        };
        let is_claimed = |&file: &FileId| {
            self.graph.owner(world, file).is_some()
                || self.graph.has_dependents(world, self.code, file, counts)
        };
        (!is_scripted && !files.iter().any(is_claimed))
            .then(|| Cause(what.to_owned(), by_rule(path)))
    }

    /// With a definition or the manifest broken the graph is incomplete, and Unity will refuse the project.
    fn add_broken(&self, triage: &mut Triage) {
        let project = self.world.project;
        let manifest = paths::join(&project.folder, MANIFEST);
        let manifest = project
            .broken_manifest
            .then(|| (manifest.as_str(), "is not valid JSON"));
        let definitions = self
            .world
            .assemblies
            .problems
            .iter()
            .map(|(path, why)| (*path, why.as_str()));
        triage
            .everything
            .extend(definitions.chain(manifest).map(|(path, why)| Fallback {
                file: Some(path.to_owned()),
                why: format!("{path} {why}, so everything runs"),
                avoid: Some("correct the file, which Unity would refuse too.".to_owned()),
            }));
    }
}
