//! The files that code and assets ask for by a name, an address or a listing.
//!
//! Every distinct name and listing is first collected in [`Wanted`], with a node of its own. Then
//! `matching.rs` looks every file up among them once, by each name that the file has.

mod matching;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Edges;
use crate::affected::Sources;
use crate::affected::graph::{EdgeKind, Node};
use crate::affected::listing::{Listing, Space};
use crate::project::{File, FileId, ScriptId};
use crate::unity::assets::{self, Asset, Guid};
use crate::unity::kind::Kind;
use crate::unity::names::{self, Key};
use crate::unity::paths;
use crate::unity::project::{Place, Project};

/// Where a name was found, which decides the files that it can mean.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum NamedBy {
    /// In game code or an asset. There, a name can only mean a file that the game loads.
    Game,
    /// In test code. There, a name can also mean documentation, source text or a whole folder.
    Test,
}

#[derive(Default)]
pub struct Wanted {
    names: FxHashMap<(Key, NamedBy), Node>,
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
    fn node_of(&mut self, key: Key, named_by: NamedBy, edges: &mut Edges) -> Node {
        *self.names.entry((key, named_by)).or_insert_with(|| edges.numbering.add_group())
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
        self.node_of(key, if is_test { NamedBy::Test } else { NamedBy::Game }, edges)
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
                    self.node_of(Key::of(names::fixed_tail(&name)), NamedBy::Game, edges)
                }
            };
            edges.add(Node::FileLoaded(file), target, EdgeKind::Reference);
        }
    }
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
