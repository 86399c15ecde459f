//! Who depends on a file, by GUID, by name or by listing it.

mod by_path;
mod index;
mod reach;
mod settings;
mod walk;

use rustc_hash::{FxHashMap, FxHashSet};

pub use reach::{Origin, Reach};
pub use walk::Walk;

use super::code::Code;
use super::code::listing::Listing;
use super::code::loads::{self, Need};
use super::code::reflection::Scan;
use super::world::{FileId, Node, World};
use crate::unity::assemblies::AssemblyId;
use crate::unity::assets::Guid;
use crate::unity::facts::Facts;
use crate::unity::kind::Kind;
use crate::unity::names::{self, Key};
use crate::unity::paths;
use crate::unity::project::Place;
use by_path::folder_keys;
use index::{Group, Groups};

/// How a group of files comes to depend on one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tie {
    /// They hold its GUID or its name.
    Named,
    /// They can list or load it.
    Listed,
    /// They list every file of the project, which says nothing of who uses this one.
    Swept,
    /// They cannot be read, so they may refer to it.
    Unknown,
}

#[derive(Default)]
pub struct Graph<'a> {
    groups: Groups,
    by_guid: FxHashMap<Guid, Group>,
    /// Names in test code, which alone can mean documentation, source text or a folder.
    by_test_name: FxHashMap<Key, Group>,
    by_name: FxHashMap<Key, Group>,
    /// Assets that hold a C# type by its name.
    by_type: FxHashMap<&'a str, Group>,
    /// By the deepest folder that holds all of a listing's matches.
    listings: FxHashMap<String, Vec<(Listing, Tie, Group)>>,
    scene_loaders: Option<Group>,
    /// `None` when the build settings cannot be read.
    build_scenes: Option<FxHashSet<Guid>>,
    unreadable: Option<Group>,
    addresses: FxHashMap<Guid, Vec<&'a str>>,
    /// The GUIDs of the folders that something refers to, by path.
    folders: FxHashMap<&'a str, Guid>,
    /// Whether the other files in an assembly's folder belong to its tests.
    owns_files: Vec<bool>,
    pub assets: FxHashMap<Guid, FileId>,
    /// Assets that Unity loads for every test, each with the settings file that leads to it.
    pub always_loaded: FxHashMap<FileId, FileId>,
    /// The scripts through which code can get at a preloaded asset's contents.
    by_preload: FxHashMap<FileId, Group>,
    scans: Vec<Scan>,
    /// The script that is answerable, the script with the call, and the call's position.
    pub blind_spots: Vec<(FileId, FileId, usize)>,
}

impl<'a> Graph<'a> {
    pub fn new(world: &World<'a>, code: &Code) -> Self {
        let (mut this, needs) =
            rayon::join(|| Self::of_references(world), || loads::find(world, code));
        this.add_code(world, code, needs);
        this.add_settings(world, code);
        let folders = world.head().iter().filter(|it| it.location.kind == Kind::Meta);
        let folders = folders.filter_map(|it| Some((it.path.strip_suffix(".meta")?, it.guid?)));
        this.folders = folders.filter(|(_, guid)| this.by_guid.contains_key(guid)).collect();
        this.owns_files = world.assemblies.all.iter().map(|it| it.is_for_tests()).collect();
        for suite in &code.catalog.suites {
            // All that is left of `Assets` is no test's folder.
            let assembly = &world.assemblies.all[suite.id];
            this.owns_files[suite.id] |= assembly.definition.is_some() || assembly.editor_only;
        }
        this
    }

    fn of_references(world: &World<'a>) -> Self {
        let mut this = Self::default();
        this.assets.reserve(world.files.len() / 2);
        for (file, node) in world.files.iter().enumerate().filter(|it| it.1.location.imported) {
            for entry in node.asset().into_iter().flat_map(|it| &it.addressables) {
                this.addresses
                    .entry(entry.guid)
                    .or_default()
                    .extend(entry.names.iter().map(String::as_str));
            }
            if !world.is_at_head(file) {
                continue;
            }
            this.assets.extend(node.guid.map(|guid| (guid, file)));
            let holder = node.subject.unwrap_or(file);
            let guids: &[Guid] = match node.facts {
                Facts::Meta(meta) => &meta.references,
                Facts::Asset(asset) => &asset.guids,
                Facts::Script(script) if node.assembly.is_some() => &script.guids,
                _ => &[],
            };
            guids.iter().for_each(|&guid| this.groups.add_to(&mut this.by_guid, guid, holder));
            for name in node.asset().into_iter().flat_map(|it| &it.types) {
                let name =
                    name.split('+').next().and_then(|it| it.rsplit('.').next()).unwrap_or(name);
                this.groups.add_to(&mut this.by_type, name, file);
            }
            for link in node.asset().into_iter().flat_map(|it| &it.links) {
                // A path from the file's own folder is exact. Otherwise its end has to do.
                let near = paths::resolve(paths::parent(node.path), link)
                    .filter(|it| world.versions(it).next().is_some());
                let name = names::lower(near.as_deref().unwrap_or(link));
                this.groups.add_to(&mut this.by_name, Key::of(names::fixed_tail(&name)), file);
            }
            if node.obstacle().is_some()
                && (node.location.kind.holds_references() || node.subject.is_some())
            {
                this.unreadable = Some(this.groups.add(this.unreadable, holder));
            }
        }
        this.build_scenes = match world.setting("EditorBuildSettings.asset").map(Node::asset) {
            Some(None) => None,
            settings => Some(
                settings.flatten().into_iter().flat_map(|it| it.guids.iter().copied()).collect(),
            ),
        };
        this
    }

    fn add_code(&mut self, world: &World, code: &Code, needs: Vec<(FileId, Need)>) {
        let mut listings: FxHashMap<(Listing, bool), Group> = FxHashMap::default();
        // A folder's name in a test stands for all of it, unless a listing tells what is taken from it.
        let mut explained: FxHashSet<(FileId, Key)> = FxHashSet::default();
        for (file, need) in needs {
            let is_described = matches!(need, Need::Described(_));
            match need {
                Need::Name(key) => self.add_name(code, file, key),
                Need::Described(listing) | Need::Possible(listing) => {
                    if listing.names.iter().any(|it| it.contains('*')) || listing.names.is_empty() {
                        explained.extend(
                            folder_keys(world, listing.root()).into_iter().map(|key| (file, key)),
                        );
                    }
                    self.groups.add_to(&mut listings, (listing, is_described), file);
                }
                Need::BuildScenes => {
                    self.scene_loaders = Some(self.groups.add(self.scene_loaders, file))
                }
                Need::Types(script, at) => {
                    self.scans.extend(Scan::new(world, code, file, script, at))
                }
                Need::Blind(script, at) => self.blind_spots.push((file, script, at)),
            }
        }
        let assets = names::lower(&paths::join(&world.project.folder, "Assets"));
        for ((listing, is_described), group) in listings {
            let tie = match is_described {
                true => Tie::Named,
                false if listing.sweeps(&assets) => Tie::Swept,
                false => Tie::Listed,
            };
            self.listings.entry(listing.root().to_owned()).or_default().push((listing, tie, group));
        }
        for &(file, _, script) in world.scripts.iter().filter(|it| world.is_at_head(it.0)) {
            let keys = script.keys.iter().filter(|&&key| !explained.contains(&(file, key)));
            keys.for_each(|&key| self.add_name(code, file, key));
        }
    }

    fn add_name(&mut self, code: &Code, file: FileId, key: Key) {
        let names = if code.catalog.is_test_code(file) {
            &mut self.by_test_name
        } else {
            &mut self.by_name
        };
        self.groups.add_to(names, key, file);
    }

    /// The test assembly, or helper of tests, that a file other than a script belongs to.
    pub fn owner(&self, world: &World, file: FileId) -> Option<AssemblyId> {
        let node = &world.files[file];
        let is_apart = match node.location.kind {
            Kind::Script | Kind::Definition => node.location.imported,
            // What looks like other documentation may well be a test's data.
            Kind::Documentation => {
                let extension = paths::split_extension(node.path).1.to_ascii_lowercase();
                node.location.imported && matches!(extension.as_str(), "md" | "markdown" | "")
            }
            Kind::Meta => node.subject.is_some() || world.is_folder_meta(file),
            _ => paths::name(node.path).starts_with('.') && !node.path.contains("~/"),
        };
        node.assembly.filter(|&id| self.owns_files[id] && !is_apart)
    }

    /// Whether something that can be read refers to `file`, names it or lists it.
    pub fn has_dependents(
        &self,
        world: &World,
        code: &Code,
        file: FileId,
        wanted: impl Fn(Tie, FileId) -> bool,
    ) -> bool {
        let groups = self.dependents(world, code, file, true, |_| false);
        groups.into_iter().any(|(group, tie)| {
            tie != Tie::Unknown && self.groups.members(group).any(|it| wanted(tie, it))
        })
    }

    /// The groups that depend on `file`. Listings that are `done` are not tried again.
    fn dependents(
        &self,
        world: &World,
        code: &Code,
        file: FileId,
        is_changed: bool,
        done: impl Fn(Group) -> bool,
    ) -> Vec<(Group, Tie)> {
        let node = &world.files[file];
        let location = node.location;
        let mut found: Vec<(Group, Tie)> = Vec::new();
        found.extend(
            node.guid.and_then(|guid| self.by_guid.get(&guid)).map(|&group| (group, Tie::Named)),
        );
        found.extend(self.by_preload.get(&file).map(|&group| (group, Tie::Listed)));
        let types = node
            .script()
            .into_iter()
            .flat_map(|it| &it.outline.types)
            .filter(|it| it.outer.is_empty());
        found.extend(
            types.filter_map(|it| Some((*self.by_type.get(it.name.as_str())?, Tie::Named))),
        );
        // Code that reads a script's text does not depend on what that script calls.
        if (location.kind != Kind::Script || is_changed) && location.place != Place::OtherProject {
            self.by_path(world, file, &mut found, done);
        }
        let is_in_build = || {
            self.build_scenes
                .as_ref()
                .is_none_or(|all| node.guid.is_some_and(|it| all.contains(&it)))
        };
        if location.kind == Kind::Scene && location.imported && is_in_build() {
            found.extend(self.scene_loaders.map(|group| (group, Tie::Listed)));
        }
        let is_referable = match location.kind {
            Kind::Script => {
                !code.catalog.is_test_code(file)
                    && node.assembly.is_some_and(|it| !world.assemblies.all[it].editor_only)
            }
            Kind::Meta => node.subject.is_none() && !world.is_folder_meta(file),
            kind => {
                !matches!(kind, Kind::Documentation | Kind::Definition)
                    && !location.package_manifest
            }
        };
        if is_referable && location.imported {
            found.extend(self.unreadable.map(|group| (group, Tie::Unknown)));
        }
        found
    }
}
