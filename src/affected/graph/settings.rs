//! The assets that the project's or a package's settings refer to: render pipelines, preloaded assets, fonts.

use rustc_hash::FxHashMap;

use super::{Graph, Tie};
use crate::affected::code::Code;
use crate::affected::world::{FileId, World};
use crate::unity::kind::{self, Kind};
use crate::unity::paths;

impl Graph<'_> {
    /// Unity itself uses such an asset, and what it leads to, in any test. But what an asset with
    /// one of the project's scripts holds is only reached through that script.
    pub(super) fn add_settings(&mut self, world: &World, code: &Code) {
        let earlier = world.files.iter().enumerate().skip(world.head().len());
        let earlier: FxHashMap<_, _> =
            earlier.filter_map(|(file, node)| Some((node.guid?, file))).collect();
        let settings = world.below(&paths::join(&world.project.folder, "ProjectSettings"));
        let of_packages = world.head().iter().enumerate().filter(|&(file, node)| {
            node.location.imported
                && kind::is_package_settings(node.path)
                && !self.has_dependents(world, code, file, |tie, _| tie == Tie::Named)
        });
        let roots = settings.chain(of_packages.map(|(file, _)| file));
        let mut open: Vec<(FileId, FileId)> = roots.map(|file| (file, file)).collect();
        while let Some((file, root)) = open.pop() {
            let guids = world.files[file].asset().into_iter().flat_map(|it| &it.guids);
            let used = guids
                .filter_map(|guid| self.assets.get(guid).or_else(|| earlier.get(guid)).copied());
            // A shader's includes.
            let node = &world.files[file];
            let links = node
                .asset()
                .filter(|_| node.location.kind == Kind::Linked)
                .into_iter()
                .flat_map(|it| &it.links);
            let linked = links
                .filter_map(|link| world.find(&paths::resolve(paths::parent(node.path), link)?));
            let (scripts, assets): (Vec<FileId>, Vec<FileId>) =
                used.chain(linked).partition(|&it| world.files[it].location.kind == Kind::Script);
            if file != root && !scripts.is_empty() {
                scripts
                    .iter()
                    .for_each(|&script| self.groups.add_to(&mut self.by_preload, file, script));
                self.always_loaded.extend(scripts.into_iter().map(|script| (script, root)));
                continue;
            }
            for used in assets {
                let node = &world.files[used];
                let is_on_demand = node.location.kind == Kind::Scene
                    || node.asset().is_some_and(|it| !it.addressables.is_empty());
                if !is_on_demand && self.always_loaded.insert(used, root).is_none() {
                    open.push((used, root));
                }
            }
        }
    }
}
