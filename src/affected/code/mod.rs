//! What the scripts say: their tests, the names that tie them together, and what they load.

pub mod catalog;
mod heirs;
pub mod listing;
pub mod loads;
pub mod reflection;
mod symbols;
mod values;

use rustc_hash::FxHashMap;

use super::world::{FileId, World};
use crate::unity::csharp::{HOOKS, Script};
use catalog::Catalog;
use heirs::Heirs;
use symbols::Symbols;

/// Base types whose subclasses Unity's Entities package finds and runs by itself.
const FOUND_BY_ENGINE: [&str; 6] = [
    "SystemBase",
    "ISystem",
    "ComponentSystem",
    "ComponentSystemGroup",
    "JobComponentSystem",
    "Baker",
];

pub struct Code<'a> {
    pub catalog: Catalog<'a>,
    pub symbols: Symbols,
    heirs: Heirs<'a>,
    /// Scripts that have a load hook through a base class or another part of their class.
    inherited_hooks: FxHashMap<FileId, &'static str>,
    /// Scripts that can affect code that does not name them, each with the rest of a sentence.
    pub assembly_wide: FxHashMap<FileId, &'static str>,
}

impl<'a> Code<'a> {
    pub fn new(world: &World<'a>) -> Self {
        let heirs = Heirs::new(world);
        let (catalog, symbols) =
            rayon::join(|| Catalog::new(world, &heirs), || Symbols::new(world));
        let hooked = |hook| heirs.of(&[hook]).into_iter().map(move |(file, _)| (file, hook));
        let found = heirs.of(&FOUND_BY_ENGINE).into_iter();
        let mut assembly_wide: FxHashMap<_, _> =
            found.map(|(file, _)| (file, "has a system that Unity starts by itself")).collect();
        assembly_wide.extend(
            world
                .scripts
                .iter()
                .filter_map(|&(file, _, script)| Some((file, reach_beyond_names(script)?))),
        );
        let mut inherited_hooks: FxHashMap<_, _> = HOOKS.into_iter().flat_map(hooked).collect();
        inherited_hooks.extend(other_parts(world, &inherited_hooks));
        Self { inherited_hooks, assembly_wide, catalog, symbols, heirs }
    }

    pub fn hook(&self, world: &World, file: FileId) -> Option<&'static str> {
        let node = &world.files[file];
        let own = node.compiled_into().and(node.script())?.hook;
        own.or_else(|| self.inherited_hooks.get(&file).copied())
    }
}

/// The scripts that declare a part of a class that has a load hook in any of its parts.
fn other_parts(
    world: &World,
    inherited: &FxHashMap<FileId, &'static str>,
) -> Vec<(FileId, &'static str)> {
    let classes = || {
        world.scripts.iter().flat_map(|&(file, assembly, script)| {
            let hook = script.hook.or_else(|| inherited.get(&file).copied());
            script
                .outline
                .types
                .iter()
                .map(move |it| ((assembly, &it.namespace, &it.outer, &it.name), file, hook))
        })
    };
    let hooked: FxHashMap<_, _> =
        classes().filter_map(|(class, _, hook)| Some((class, hook?))).collect();
    classes().filter_map(|(class, file, _)| Some((file, *hooked.get(&class)?))).collect()
}

fn reach_beyond_names(script: &Script) -> Option<&'static str> {
    if script.outline.unclear {
        Some("could not be understood as C#")
    } else if script.outline.usings.iter().any(|it| it.is_global) {
        Some("has a global using")
    } else if !script.outline.assembly_attributes.is_empty() {
        Some("has an attribute for the whole assembly")
    } else {
        None
    }
}
