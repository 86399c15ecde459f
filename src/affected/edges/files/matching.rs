//! Finds the files that the collected names and listings stand for. Start at [`Wanted::link_files`].

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{NamedBy, Wanted, folder_keys, is_content, is_documentation, spellings};
use crate::affected::Sources;
use crate::affected::edges::Edges;
use crate::affected::edges::assets::SHARED_TABLE_DATA;
use crate::affected::graph::{EdgeKind, Node};
use crate::affected::listing::{Listing, Space};
use crate::project::{Comparison, File, FileId, Merged};
use crate::unity::kind::{self, Kind};
use crate::unity::names::{self, Key};
use crate::unity::paths;
use crate::unity::project::Place;

impl Wanted {
    /// Adds the edges from each wanted name and listing to its files.
    pub fn link_files(&self, sources: Sources, edges: &mut Edges) {
        let merged = sources.merged;
        let mut by_root: FxHashMap<&str, Vec<_>> = FxHashMap::default();
        for ((listing, kind), &node) in &self.listings {
            by_root.entry(listing.root()).or_default().push((listing, *kind, node));
        }
        let linker = FileLinker { wanted: self, merged, by_root, addresses: addresses(merged) };
        let files: Vec<(FileId, &File)> =
            merged.files().filter(|(_, it)| it.location.place != Place::OtherProject).collect();
        let folders =
            files.par_chunk_by(|a, b| paths::parent(&a.1.path) == paths::parent(&b.1.path));
        let numbering = edges.numbering;
        let found: Vec<_> = folders
            .flat_map_iter(|neighbours| {
                let mut found = Edges::new(numbering);
                linker.link_folder(neighbours, &mut found);
                found.list
            })
            .collect();
        edges.list.extend(found);
    }
}

/// Each file's addresses and labels, in lower case. A file in an addressable folder has the folder's,
/// and the folder's address followed by its own path below that.
fn addresses(merged: &Merged) -> FxHashMap<FileId, Vec<String>> {
    let mut addresses: FxHashMap<FileId, Vec<String>> = FxHashMap::default();
    let groups =
        merged.files().filter(|(_, it)| it.location.imported).filter_map(|(_, it)| it.asset());
    for entry in groups.flat_map(|it| &it.addressables) {
        let names = || entry.names.iter().map(|it| names::lower(it));
        for target in merged.with_guid(entry.guid) {
            addresses.entry(target).or_default().extend(names());
            let Some(folder) = merged.file(target).path.strip_suffix(".meta") else {
                continue;
            };
            for file in merged.below(folder).filter(|&it| is_content(merged.file(it))) {
                let rest = names::lower(&merged.file(file).path[folder.len()..]);
                addresses
                    .entry(file)
                    .or_default()
                    .extend(names().chain(names().take(1).map(|it| it + &rest)));
            }
        }
    }
    addresses
}

type WantedListing<'w> = (&'w Listing, EdgeKind, Node);

struct FileLinker<'w> {
    wanted: &'w Wanted,
    merged: &'w Merged<'w>,
    /// By the deepest folder that holds all of a listing's matches.
    by_root: FxHashMap<&'w str, Vec<WantedListing<'w>>>,
    addresses: FxHashMap<FileId, Vec<String>>,
}

impl FileLinker<'_> {
    fn listings_above(&self, folder: &str) -> Vec<WantedListing<'_>> {
        paths::upwards(folder).filter_map(|it| self.by_root.get(it)).flatten().copied().collect()
    }

    fn link_folder(&self, neighbours: &[(FileId, &File)], edges: &mut Edges) {
        let project = &self.merged.head.project;
        let folder = names::lower(paths::parent(&neighbours[0].1.path));
        let listings = self.listings_above(&folder);
        // The folders above that a test names, and whether each is one for documents.
        let mut named_folders = Vec::new();
        for above in paths::upwards(&folder) {
            let holds_documents =
                above.ends_with('~') || kind::is_documentation_folder(paths::name(above));
            let nodes = folder_keys(project, above)
                .into_iter()
                .filter_map(|key| self.wanted.names.get(&(key, NamedBy::Test)));
            named_folders.extend(nodes.map(|&node| (node, holds_documents)));
        }
        for &(id, file) in neighbours {
            let path = names::lower(&file.path);
            // Code that reads a script's text does not depend on what that script calls.
            let target = if file.location.kind == Kind::Script {
                Node::FileRead(id)
            } else {
                Node::FileLoaded(id)
            };
            self.link_names(id, &path, target, edges);
            for &(listing, kind, node) in &listings {
                if self.is_in_space(file, listing.space)
                    && listing.matches(&path, file.location.kind)
                {
                    // Code that lists folders or reads data loads nothing that a file refers to.
                    let only_reads = matches!(listing.space, Space::Folders | Space::Data);
                    edges.add(node, if only_reads { Node::FileRead(id) } else { target }, kind);
                }
            }
            for &(node, holds_documents) in
                named_folders.iter().filter(|_| file.location.kind != Kind::Meta)
            {
                if holds_documents || !is_documentation(file) {
                    edges.add(node, target, EdgeKind::Listing);
                }
            }
        }
    }

    fn is_in_space(&self, file: &File, space: Space) -> bool {
        let location = file.location;
        match space {
            Space::Files => true,
            Space::GameFiles if location.imported => file.compiled_into().is_none(),
            Space::GameFiles => {
                let inner = paths::below(&file.path, &self.merged.head.project.folder);
                !is_documentation(file) && !kind::is_housekeeping(inner.unwrap_or(&file.path))
            }
            Space::Assets => location.imported && location.kind != Kind::Meta,
            Space::Content => is_content(file),
            Space::Data => {
                is_content(file)
                    && (matches!(location.kind, Kind::Data | Kind::Documentation | Kind::Unknown)
                        || file.path.ends_with(".bytes"))
            }
            // A list of folders changes when a file comes or goes. For a document or a script, only
            // its removal counts: a new folder that Unity imports shows by the folder's `.meta`.
            Space::Folders => {
                let Comparison { base, head, .. } = self.merged.comparison;
                (location.imported && !is_documentation(file) && location.kind != Kind::Script)
                    || head.find(&file.path).is_none()
                    || (!location.imported && base.find(&file.path).is_none())
            }
            Space::Resources | Space::Addresses => false,
        }
    }

    /// `path` is the file's, in lower case.
    fn link_names(&self, id: FileId, path: &str, target: Node, edges: &mut Edges) {
        let file = self.merged.file(id);
        let kind = file.location.kind;
        let mut link = |name: &str, namers: &[NamedBy], kind| {
            let key = Key::of(name);
            let nodes = namers.iter().filter_map(|&it| self.wanted.names.get(&(key, it)));
            nodes.for_each(|&node| edges.add(node, target, kind));
        };
        const ANYONE: &[NamedBy] = &[NamedBy::Game, NamedBy::Test];
        let is_for_game = kind != Kind::Script
            && !is_documentation(file)
            && file.location.place != Place::Outside;
        let namers = if is_for_game { ANYONE } else { &[NamedBy::Test] };
        let by_path = if is_content(file) { EdgeKind::Reference } else { EdgeKind::Listing };
        for spelling in spellings(&self.merged.head.project, path) {
            paths::suffixes(&spelling).for_each(|name| link(name, namers, by_path));
            // Code may leave out the extension. Only a scene is also loaded without any folder.
            let stems =
                paths::suffixes(paths::split_extension(&spelling).0).filter(|_| is_content(file));
            stems
                .filter(|it| kind == Kind::Scene || it.contains('/'))
                .for_each(|name| link(name, namers, by_path));
        }
        if !file.location.imported || kind == Kind::Meta {
            return;
        }
        declared_names(file)
            .for_each(|name| link(&names::lower(&name), ANYONE, EdgeKind::Reference));
        let resources = names::resource_names(path).map(|it| (it, Space::Resources));
        let addresses =
            self.addresses.get(&id).into_iter().flatten().map(|it| (it.as_str(), Space::Addresses));
        let loadable: Vec<(&str, Space)> = resources.chain(addresses).collect();
        loadable.iter().for_each(|(name, _)| link(name, ANYONE, EdgeKind::Reference));
        for (name, space) in loadable {
            let listings = self.listings_above(paths::parent(name)).into_iter();
            let matching = listings
                .filter(|(listing, ..)| listing.space == space && listing.matches(name, kind));
            matching.for_each(|(_, kind, node)| edges.add(node, target, kind));
        }
    }
}

/// What a shader, a Shader Graph or a Localization table collection is called.
fn declared_names(file: &File) -> impl Iterator<Item = String> {
    let name = paths::name(&file.path);
    let menu = file.asset().and_then(|it| it.shader_menu.as_deref()).unwrap_or("Shader Graphs");
    let graph = name.strip_suffix(".shadergraph").map(|it| paths::join(menu, it));
    let collection = name.strip_suffix(SHARED_TABLE_DATA).map(str::to_owned);
    [file.asset().and_then(|it| it.shader_name.clone()), graph, collection].into_iter().flatten()
}
