//! The files that code and assets ask for by a name, an address or a listing.
//!
//! All such wishes are first collected in [`Wanted`], each with a node of its own. Then every file
//! is looked up among them once, by each name that it has.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Edges;
use super::assets::SHARED_TABLE_DATA;
use crate::affected::Sources;
use crate::affected::graph::{EdgeKind, Node};
use crate::affected::listing::{Listing, Space};
use crate::project::{Comparison, File, FileId, Merged, ScriptId};
use crate::unity::assets::{self, Asset, Guid};
use crate::unity::kind::{self, Kind};
use crate::unity::names::{self, Key};
use crate::unity::paths;
use crate::unity::project::{Place, Project};

/// Who spells a name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Speaker {
    /// Game code or an asset, which can only mean content.
    Game,
    /// Test code, which can also mean documentation, source text or a whole folder.
    Test,
}

#[derive(Default)]
pub struct Wanted {
    names: FxHashMap<(Key, Speaker), Node>,
    listings: FxHashMap<(Listing, EdgeKind), Node>,
    /// The folders that each script lists with a filter. A test that names a folder depends on all
    /// its files, unless the folder is here: then the filter says which files.
    listed_folders: FxHashSet<(ScriptId, Key)>,
}

/// A string in code, and the ways in which it could name a file.
pub struct Literal {
    script: ScriptId,
    /// The member or type that has the string.
    from: Node,
    keys: Vec<Key>,
    guids: Vec<Guid>,
}

impl Literal {
    /// `None` if `text` can name no file.
    pub fn new(script: ScriptId, from: Node, text: &str) -> Option<Self> {
        let mut keys = Vec::new();
        Key::of_literal(text, &mut keys);
        // A string with lines or quotes may be JSON or YAML that has paths in it.
        if text.contains(['\n', '"']) {
            assets::project_paths(text.as_bytes()).for_each(|it| Key::of_literal(&it, &mut keys));
        }
        let guids: Vec<Guid> = assets::guids(text.as_bytes()).collect();
        (!keys.is_empty() || !guids.is_empty()).then_some(Self { script, from, keys, guids })
    }
}

/// Whether a file is only for people to read. Inside `Assets`, a name such as "License" does not
/// show that, and only the extension does: `LicensePlates.txt` is game data.
pub fn is_documentation(file: &File) -> bool {
    let is_by_name =
        || matches!(&*paths::split_extension(&file.path).1.to_ascii_lowercase(), "txt" | "");
    file.location.kind == Kind::Documentation
        && !(file.location.place == Place::Assets && is_by_name())
}

/// Whether a game can load the file.
pub fn is_content(file: &File) -> bool {
    file.location.imported
        && !matches!(file.location.kind, Kind::Script | Kind::Meta)
        && !is_documentation(file)
        && !file.location.package_manifest
}

impl Wanted {
    fn node_of(&mut self, key: Key, speaker: Speaker, edges: &mut Edges) -> Node {
        *self.names.entry((key, speaker)).or_insert_with(|| edges.numbering.add_group())
    }

    /// The node for the files that `script` can mean by `key`.
    pub fn name(
        &mut self,
        sources: Sources,
        script: ScriptId,
        key: Key,
        edges: &mut Edges,
    ) -> Node {
        let is_test = sources.inventory.is_test_code(sources.symbols.scripts[script].file);
        self.node_of(key, if is_test { Speaker::Test } else { Speaker::Game }, edges)
    }

    /// The node for the files of `listing`, and the kind of edge that leads to it.
    pub fn listing(
        &mut self,
        sources: Sources,
        script: ScriptId,
        listing: &Listing,
        kind: EdgeKind,
        edges: &mut Edges,
    ) -> (Node, EdgeKind) {
        let project = &sources.merged.head.project;
        if listing.names.is_empty() || listing.names.iter().any(|it| it.contains('*')) {
            self.listed_folders
                .extend(folder_keys(project, listing.root()).into_iter().map(|key| (script, key)));
        }
        let assets = names::lower(&paths::join(&project.folder, "Assets"));
        let kind = if kind == EdgeKind::Listing && listing.sweeps(&assets) {
            EdgeKind::Sweep
        } else {
            kind
        };
        (self.listing_node(listing.clone(), kind, edges), kind)
    }

    fn listing_node(&mut self, listing: Listing, kind: EdgeKind, edges: &mut Edges) -> Node {
        *self.listings.entry((listing, kind)).or_insert_with(|| edges.numbering.add_group())
    }

    /// Any string in code may be a GUID, a path or a name, whatever it is passed to.
    pub fn add_strings(&mut self, sources: Sources, literals: Vec<Literal>, edges: &mut Edges) {
        for Literal { script, from, mut keys, guids } in literals {
            keys.retain(|&key| !self.listed_folders.contains(&(script, key)));
            let by_guid = guids.into_iter().flat_map(|it| sources.merged.with_guid(it));
            let mut targets: Vec<Node> = by_guid.map(Node::FileLoaded).collect();
            targets.extend(keys.into_iter().map(|key| self.name(sources, script, key, edges)));
            let script = &sources.symbols.scripts[script];
            // Editor code names many assets that it never loads. Its loads are traced as calls.
            let is_in_editor = matches!(from, Node::Member(id) if sources.is_editor_code(id));
            let kind = if is_in_editor { EdgeKind::Inspection } else { EdgeKind::Reference };
            for target in targets {
                edges.add(from, target, kind);
                if sources.loads_for_assembly(script.file) {
                    edges.add(
                        Node::AssemblyWhole(script.assembly),
                        target,
                        EdgeKind::AssemblyLoads,
                    );
                }
            }
        }
    }

    /// The paths, shader names and Localization tables that the asset `file` names.
    pub fn add_links(&mut self, sources: Sources, file: FileId, asset: &Asset, edges: &mut Edges) {
        let merged = sources.merged;
        let folder = paths::parent(&merged.file(file).path);
        for link in asset.links.iter().chain(&asset.table_collections) {
            // Try the link as a path from the asset's own folder. If nothing is there, take every
            // file whose path ends with it.
            let near = paths::resolve(folder, link);
            let target = match near {
                Some(glob)
                    if glob.contains('*') && merged.file(file).location.kind == Kind::Unknown =>
                {
                    let glob = names::lower(&glob).replace("**/", "*");
                    self.listing_node(
                        Listing::of_path(Space::Content, &glob),
                        EdgeKind::Reference,
                        edges,
                    )
                }
                _ => {
                    let exact = near.as_deref().filter(|it| merged.versions(it).next().is_some());
                    let name = names::lower(exact.unwrap_or(link));
                    self.node_of(Key::of(names::fixed_tail(&name)), Speaker::Game, edges)
                }
            };
            edges.add(Node::FileLoaded(file), target, EdgeKind::Reference);
        }
    }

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
                .filter_map(|key| self.wanted.names.get(&(key, Speaker::Test)));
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
                    edges.add(
                        node,
                        if matches!(listing.space, Space::Folders | Space::Data) {
                            Node::FileRead(id)
                        } else {
                            target
                        },
                        kind,
                    );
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
            // Removing a document or a script can remove its folder. A new folder comes with a `.meta`.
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
        let mut link = |name: &str, speakers: &[Speaker], kind| {
            let key = Key::of(name);
            let nodes = speakers.iter().filter_map(|&it| self.wanted.names.get(&(key, it)));
            nodes.for_each(|&node| edges.add(node, target, kind));
        };
        const ANYONE: &[Speaker] = &[Speaker::Game, Speaker::Test];
        let is_for_game = kind != Kind::Script
            && !is_documentation(file)
            && file.location.place != Place::Outside;
        let speakers = if is_for_game { ANYONE } else { &[Speaker::Test] };
        let by_path = if is_content(file) { EdgeKind::Reference } else { EdgeKind::Listing };
        for spelling in spellings(&self.merged.head.project, path) {
            paths::suffixes(&spelling).for_each(|name| link(name, speakers, by_path));
            // Only a scene goes by its bare name.
            let stems =
                paths::suffixes(paths::split_extension(&spelling).0).filter(|_| is_content(file));
            stems
                .filter(|it| kind == Kind::Scene || it.contains('/'))
                .for_each(|name| link(name, speakers, by_path));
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

/// A lower-case path as the repository has it and, in a package, as code writes it.
fn spellings(project: &Project, path: &str) -> Vec<String> {
    let in_package = project.packages.iter().filter_map(|package| {
        let (folder, rest) = path.split_at_checked(package.folder.len())?;
        let rest =
            if folder.is_empty() || rest.is_empty() { rest } else { rest.strip_prefix('/')? };
        let is_inside = folder.eq_ignore_ascii_case(&package.folder);
        is_inside.then(|| paths::join(&format!("packages/{}", package.name.to_lowercase()), rest))
    });
    in_package.chain([path.to_owned()]).collect()
}

fn folder_keys(project: &Project, folder: &str) -> Vec<Key> {
    spellings(project, folder)
        .iter()
        .flat_map(|it| paths::suffixes(it))
        .map(Key::of_folder)
        .collect()
}
