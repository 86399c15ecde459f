//! The edges from an asset: to the assets that it refers to, the scripts that it carries, the types
//! that it names, and the methods that its events call.

use rustc_hash::FxHashSet;

use super::Edges;
use super::files::{Wanted, is_content};
use crate::affected::Sources;
use crate::affected::graph::{Ability, EdgeKind, Node};
use crate::project::{File, FileId, Merged};
use crate::unity::assets::{Asset, Guid};
use crate::unity::csharp::conventions;
use crate::unity::kind::Kind;
use crate::unity::paths;

/// Unity's numbers for the classes of asset that hold only data, and at most refer to textures and
/// shaders: materials, textures, meshes, cube maps, fonts, navigation meshes and lighting data.
const DATA_CLASSES: [u32; 9] = [21, 28, 43, 89, 117, 128, 187, 238, 1120];
/// Localization keeps a table collection's keys in `NAME Shared Data.asset`.
pub const SHARED_TABLE_DATA: &str = " Shared Data.asset";

pub fn add(sources: Sources, edges: &mut Edges, wanted: &mut Wanted) {
    let merged = sources.merged;
    let mut linker = AssetLinker { sources, edges, folders: FxHashSet::default() };
    let mut unreadable = Vec::new();
    for (id, file) in merged.files() {
        if file.location.kind == Kind::Script {
            linker.add_script(id);
            continue;
        }
        linker.edges.add(Node::FileLoaded(id), Node::FileRead(id), EdgeKind::Code);
        if !file.location.imported {
            continue;
        }
        linker.add_bundle(id, file);
        if !merged.is_at_head(id) {
            continue;
        }
        let holder = file.subject.unwrap_or(id);
        if let Some(meta) = file.as_meta() {
            linker.add_guids(holder, &meta.references);
            linker.add_methods(holder, &meta.methods);
        } else if let Some(asset) = file.asset() {
            linker.add_asset(id, asset);
            wanted.add_links(sources, id, asset, linker.edges);
        } else if file.obstacle().is_some()
            && (file.location.kind.holds_references() || file.subject.is_some())
        {
            unreadable.push(holder);
        }
    }
    add_unreadable(sources, &unreadable, edges);
}

/// A node that leads to the scenes of the build, at base and at head.
pub fn build_scenes(Sources { merged, .. }: Sources, edges: &mut Edges) -> Node {
    let path =
        paths::join(&merged.head.project.folder, "ProjectSettings/EditorBuildSettings.asset");
    let mut scenes: Vec<FileId> = Vec::new();
    for settings in merged.versions(&path) {
        match merged.file(settings).asset() {
            Some(asset) => scenes.extend(scenes_of(merged, asset)),
            None => scenes
                .extend(merged.files().filter(|(_, it)| it.location.imported).map(|(id, _)| id)),
        }
    }
    scenes.retain(|&it| merged.file(it).location.kind == Kind::Scene);
    let settings = merged.versions(&path).map(Node::FileRead);
    edges.group(scenes.into_iter().map(Node::FileLoaded).chain(settings), EdgeKind::Listing)
}

/// The files that the build settings name, by GUID or by path.
pub fn scenes_of(merged: &Merged, settings: &Asset) -> Vec<FileId> {
    let folder = &merged.head.project.folder;
    let by_path =
        settings.build_scenes.iter().flat_map(|it| merged.versions(&paths::join(folder, &it.path)));
    settings.guids.iter().flat_map(|&it| merged.with_guid(it)).chain(by_path).collect()
}

struct AssetLinker<'e, 's> {
    sources: Sources<'s>,
    edges: &'e mut Edges,
    /// The `.meta` files of the folders that have their edges already.
    folders: FxHashSet<FileId>,
}

impl AssetLinker<'_, '_> {
    /// An asset that carries a script makes an object of the script's class.
    fn add_script(&mut self, file: FileId) {
        let Sources { merged, symbols, .. } = self.sources;
        let Some(assembly) = merged.file(file).compiled_into() else {
            return;
        };
        let from = Node::FileLoaded(file);
        self.edges.add(from, Node::AssemblyReferenced(assembly), EdgeKind::Ownership);
        self.edges.add(from, Node::AssemblyWhole(assembly), EdgeKind::SameAssembly);
        let types = symbols.script_of(file).into_iter().flat_map(|it| &symbols.scripts[it].types);
        let outermost: Vec<_> =
            types.copied().filter(|&it| symbols.types[it].outer.is_none()).collect();
        let stem = paths::split_extension(paths::name(&merged.file(file).path)).0;
        let has_namesake = outermost.iter().any(|&it| symbols.types[it].first().name == stem);
        for class in outermost
            .into_iter()
            .filter(|&it| !has_namesake || symbols.types[it].first().name == stem)
        {
            self.edges.add(from, Node::TypeMade(class), EdgeKind::Code);
        }
    }

    fn add_asset(&mut self, file: FileId, asset: &Asset) {
        let Sources { merged, symbols, .. } = self.sources;
        self.add_guids(file, &asset.guids);
        self.add_methods(file, &asset.methods);
        // A nested type that is not found may be generated into its outer type.
        let outer = asset
            .types
            .iter()
            .filter(|it| symbols.types_named(it).is_empty())
            .filter_map(|it| Some(it.split_once('+')?.0));
        let names = asset.types.iter().map(String::as_str).chain(outer);
        for class in names.flat_map(|it| symbols.types_named(it)) {
            // Bindings and visual scripts call members by names that are not read here.
            self.edges.add(Node::FileLoaded(file), Node::TypeReflected(class), EdgeKind::Discovery);
            self.edges.add(Node::FileLoaded(file), Node::TypeExposed(class), EdgeKind::Discovery);
        }
        // A Localization table refers to its collection's shared data. But a game loads that data
        // first and finds the tables from it, so the edge is needed in the other direction too.
        let name = paths::name(&merged.file(file).path);
        for shared in asset.guids.iter().flat_map(|&it| merged.with_guid(it)) {
            let collection = paths::name(&merged.file(shared).path).strip_suffix(SHARED_TABLE_DATA);
            if collection.is_some_and(|it| name.starts_with(it) && name.ends_with(".asset")) {
                self.edges.add(
                    Node::FileLoaded(shared),
                    Node::FileLoaded(file),
                    EdgeKind::Reference,
                );
            }
        }
    }

    fn add_guids(&mut self, holder: FileId, guids: &[Guid]) {
        let merged = self.sources.merged;
        for target in guids.iter().flat_map(|&it| merged.with_guid(it)) {
            self.edges.add(Node::FileLoaded(holder), Node::FileLoaded(target), EdgeKind::Reference);
            self.add_folder(target);
        }
    }

    fn add_methods(&mut self, holder: FileId, methods: &[String]) {
        let symbols = self.sources.symbols;
        for name in
            methods.iter().filter_map(|it| symbols.name_id(conventions::without_accessor(it)))
        {
            self.edges.add(Node::FileLoaded(holder), Node::QuotedName(name), EdgeKind::Discovery);
        }
    }

    /// If `meta` is a folder's, a reference to it takes in the folder's files, as a sprite atlas does.
    fn add_folder(&mut self, meta: FileId) {
        let merged = self.sources.merged;
        let Some(folder) =
            merged.file(meta).path.strip_suffix(".meta").filter(|_| self.folders.insert(meta))
        else {
            return;
        };
        for file in merged.below(folder).filter(|&it| is_content(merged.file(it))) {
            self.edges.add(Node::FileLoaded(meta), Node::FileLoaded(file), EdgeKind::Reference);
        }
    }

    /// Code that uses asset bundles may load any asset that is assigned to one.
    fn add_bundle(&mut self, id: FileId, file: &File) {
        if file.as_meta().is_some_and(|it| it.bundle.is_some()) {
            let merged = self.sources.merged;
            let described = merged.versions(file.path.strip_suffix(".meta").unwrap_or_default());
            for asset in described.chain([id]) {
                self.edges.add(
                    Node::Ability(Ability::UsesAssetBundles),
                    Node::FileLoaded(asset),
                    EdgeKind::Listing,
                );
            }
            self.add_folder(id);
        }
    }
}

/// A file that cannot be read may refer to anything that a file of its sort can.
fn add_unreadable(sources: Sources, unreadable: &[FileId], edges: &mut Edges) {
    let Sources { merged, inventory, .. } = sources;
    if unreadable.is_empty() {
        return;
    }
    let (mut media, mut anything) = (Vec::new(), vec![Node::Ability(Ability::MessagesComponents)]);
    for (id, file) in merged.files().filter(|(_, it)| it.location.imported) {
        let is_referable = match file.location.kind {
            Kind::Script => !inventory.is_test_code(id) && !merged.is_editor_only(id),
            Kind::Meta => file.subject.is_none() && !merged.is_folder_meta(id),
            Kind::Definition => false,
            _ => is_content(file),
        };
        anything.extend(is_referable.then_some(Node::FileLoaded(id)));
        let is_material = [".mat", ".shadergraph"].iter().any(|it| file.path.ends_with(it));
        media.extend(
            (is_material || matches!(file.location.kind, Kind::Media | Kind::Linked))
                .then_some(Node::FileLoaded(id)),
        );
    }
    let (media, anything) =
        (edges.group(media, EdgeKind::Discovery), edges.group(anything, EdgeKind::Discovery));
    for &file in unreadable {
        let from = Node::FileLoaded(file);
        edges.add(
            from,
            if holds_only_data(merged, file) { media } else { anything },
            EdgeKind::Unreadable,
        );
        if merged.file(file).path.ends_with(".anim") {
            edges.add(from, Node::Ability(Ability::MessagesComponents), EdgeKind::Unreadable);
        }
    }
}

/// Whether an asset is of a sort that carries none of the project's scripts and no prefab.
fn holds_only_data(merged: &Merged, id: FileId) -> bool {
    let file = merged.file(id);
    let name = paths::name(&file.path);
    let class = merged.meta_of(id).and_then(|it| it.main_object_class);
    class.is_some_and(|it| DATA_CLASSES.contains(&it))
        || matches!(file.location.kind, Kind::Media)
        || ["anim", "mat", "mesh", "cubemap", "shader", "hlsl", "cginc", "compute"].contains(&paths::split_extension(name).1)
        // Without a class in the `.meta`, the names that Unity gives to such assets have to do.
        // An SDF asset is a font of TextMesh Pro.
        || (name.ends_with(".asset") && (name.starts_with("LightingData") || name.starts_with("NavMesh") || name.contains(" SDF")))
}
