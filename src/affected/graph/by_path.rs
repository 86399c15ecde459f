//! Who depends on a file through its path, its name or its address.

use super::index::Group;
use super::{Graph, Tie};
use crate::affected::code::listing::Space;
use crate::affected::world::{FileId, World};
use crate::unity::kind::{self, Kind};
use crate::unity::names::{self, Key};
use crate::unity::paths;
use crate::unity::project::Place;

impl Graph<'_> {
    pub(super) fn by_path(
        &self,
        world: &World,
        file: FileId,
        found: &mut Vec<(Group, Tie)>,
        done: impl Fn(Group) -> bool,
    ) {
        let node = &world.files[file];
        let (kind, imported) = (node.location.kind, node.location.imported);
        let path = names::lower(node.path);
        let is_content = imported
            && !matches!(kind, Kind::Script | Kind::Documentation | Kind::Meta)
            && !node.location.package_manifest;
        let folders = || {
            paths::upwards(paths::parent(node.path))
                .filter_map(|it| self.folders.get(it))
                .filter(|_| is_content)
        };
        let addresses =
            node.guid.iter().chain(folders()).filter_map(|guid| self.addresses.get(guid)).flatten();
        let addresses: Vec<String> = addresses.map(|it| names::lower(it)).collect();
        let resources = || names::resource_names(&path).filter(|_| imported && kind != Kind::Meta);
        found.extend(folders().filter_map(|guid| Some((*self.by_guid.get(guid)?, Tie::Named))));

        let mut keys: Vec<Key> =
            addresses.iter().map(String::as_str).chain(resources()).map(Key::of).collect();
        keys.extend(
            node.asset()
                .and_then(|it| it.shader_name.as_deref())
                .map(|it| Key::of(&names::lower(it))),
        );
        if let Some(graph) = paths::name(&path).strip_suffix(".shadergraph") {
            let menu = node.asset().and_then(|it| it.shader_menu.as_deref());
            let menu = names::lower(menu.unwrap_or("Shader Graphs"));
            keys.push(Key::of(&paths::join(&menu, graph)));
        }
        // Any code may load by those names, whatever the file is.
        found.extend(keys.iter().filter_map(|key| Some((*self.by_name.get(key)?, Tie::Named))));
        for spelling in spellings(world, &path) {
            keys.extend(paths::suffixes(&spelling).map(Key::of));
            // Only a scene goes by its bare name.
            let stems = paths::suffixes(paths::split_extension(&spelling).0);
            keys.extend(
                stems
                    .filter(|it| is_content && (kind == Kind::Scene || it.contains('/')))
                    .map(Key::of),
            );
        }
        let tie = if is_content { Tie::Named } else { Tie::Listed };
        let is_for_anyone = !matches!(kind, Kind::Script | Kind::Documentation)
            && node.location.place != Place::Outside;
        let tables = [Some(&self.by_test_name), is_for_anyone.then_some(&self.by_name)];
        found.extend(
            tables
                .into_iter()
                .flatten()
                .flat_map(|table| keys.iter().filter_map(|key| Some((*table.get(key)?, tie)))),
        );

        for folder in paths::upwards(paths::parent(&path)).filter(|_| kind != Kind::Meta) {
            let name = paths::name(folder);
            if kind != Kind::Documentation
                || name.ends_with('~')
                || kind::is_documentation_folder(name)
            {
                let keys = folder_keys(world, folder).into_iter();
                found.extend(
                    keys.filter_map(|key| Some((*self.by_test_name.get(&key)?, Tie::Listed))),
                );
            }
        }

        let mut list = |path: &str, fits: &dyn Fn(Space) -> bool| {
            let candidates = paths::upwards(paths::parent(path))
                .filter_map(|it| self.listings.get(it))
                .flatten();
            let matching = candidates.filter(|(listing, _, group)| {
                fits(listing.space) && !done(*group) && listing.matches(path, kind)
            });
            found.extend(matching.map(|&(_, tie, group)| (group, tie)));
        };
        list(&path, &|space| match space {
            Space::Files => true,
            Space::Assets => imported && kind != Kind::Meta,
            Space::Content => is_content,
            // Removing a document can remove its folder. A new folder comes with a `.meta`.
            Space::Folders => {
                kind != Kind::Documentation || world.find(node.path).is_none() || !imported
            }
            Space::Resources | Space::Addresses => false,
        });
        resources().for_each(|name| list(name, &|space| space == Space::Resources));
        addresses.iter().for_each(|name| list(name, &|space| space == Space::Addresses));
    }
}

/// A lower-case path as the repository has it and, in a package, as code writes it.
fn spellings(world: &World, path: &str) -> Vec<String> {
    let in_package = world.project.packages.iter().filter_map(|package| {
        let (folder, rest) = path.split_at_checked(package.folder.len())?;
        let rest =
            if folder.is_empty() || rest.is_empty() { rest } else { rest.strip_prefix('/')? };
        folder
            .eq_ignore_ascii_case(&package.folder)
            .then(|| paths::join(&format!("packages/{}", package.name.to_lowercase()), rest))
    });
    in_package.chain([path.to_owned()]).collect()
}

pub(super) fn folder_keys(world: &World, folder: &str) -> Vec<Key> {
    let spellings = spellings(world, folder);
    spellings.iter().flat_map(|it| paths::suffixes(it)).map(Key::of_folder).collect()
}
