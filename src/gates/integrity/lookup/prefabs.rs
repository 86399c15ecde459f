//! Finds the object that a fileID names, also inside nested prefabs and variants.
//!
//! An object of a nested prefab is not written into the outer file. Its id there is the id of the
//! prefab instance XOR its id in the source prefab, without the sign bit, at every level.

use std::cell::{Cell, RefCell};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::project::{FileId, ProjectIndex};
use crate::unity::assets::{Guid, Object, Objects, Pointer, class};
use crate::unity::paths;

/// How many files one search may look into. Prefabs that nest each other would never end.
const STEPS_PER_SEARCH: usize = 20_000;
/// All searches together may take this many steps, which cost under a second, and a few more for
/// each object of the project. That keeps the time linear however prefabs are nested.
const STEPS_PER_PROJECT: usize = 1_000_000;
const STEPS_PER_OBJECT: usize = 8;

/// Files whose objects are those in their text. For other files, an importer makes the ids.
const NATIVE_EXTENSIONS: [&str; 8] =
    ["prefab", "unity", "asset", "mat", "anim", "controller", "mixer", "playable"];

#[derive(Clone, Copy, Debug)]
pub enum Resolved<'a> {
    Found(&'a Object),
    Gone,
    /// The search led into a model, a package or a file that could not be read.
    Unknown,
}

pub struct Prefabs<'a> {
    index: &'a ProjectIndex,
    /// The prefab instances of each file that has been searched.
    instances: RefCell<FxHashMap<FileId, Vec<&'a Object>>>,
    steps_left: Cell<usize>,
    given_up: RefCell<FxHashSet<FileId>>,
}

impl<'a> Prefabs<'a> {
    pub fn new(index: &'a ProjectIndex) -> Self {
        let objects: usize =
            index.files.iter().filter_map(|it| Some(it.asset()?.objects.all.len())).sum();
        Self {
            index,
            instances: RefCell::default(),
            steps_left: Cell::new(STEPS_PER_PROJECT + STEPS_PER_OBJECT * objects),
            given_up: RefCell::default(),
        }
    }

    /// What a pointer in the file `holder` points at.
    pub fn resolve(&self, holder: FileId, pointer: Pointer) -> Resolved<'a> {
        let start = pointer.guid.map_or(Some(holder), |guid| self.index.with_guid(guid));
        let mut open = vec![(start, pointer.file_id)];
        let mut outcome = Resolved::Gone;
        let mut steps = 0;
        while let Some((file, file_id)) = open.pop() {
            let Some((file, objects)) = file.and_then(|it| Some((it, self.native_objects(it)?)))
            else {
                outcome = Resolved::Unknown;
                continue;
            };
            if let Some(object) = objects.find(file_id) {
                outcome = Resolved::Found(object);
                break;
            }
            let mut instances = self.instances.borrow_mut();
            let instances = instances.entry(file).or_insert_with(|| instances_in(objects));
            if steps + instances.len() > STEPS_PER_SEARCH.min(self.steps_left.get()) {
                self.given_up.borrow_mut().insert(holder);
                outcome = Resolved::Unknown;
                break;
            }
            steps += instances.len();
            open.extend(instances.iter().map(|instance| {
                let source = instance.source.guid.and_then(|guid| self.index.with_guid(guid));
                (source, (file_id ^ instance.file_id) & i64::MAX)
            }));
        }
        self.steps_left.set(self.steps_left.get() - steps);
        outcome
    }

    /// The script of the component or ScriptableObject that a pointer points at.
    pub fn script_of(&self, holder: FileId, pointer: Pointer) -> Option<Guid> {
        let Resolved::Found(object) = self.resolve(holder, pointer) else {
            return None;
        };
        // An old placeholder does not repeat the script of the object that it stands for.
        object.script.or_else(|| {
            match object.stripped.then(|| self.resolve(holder, object.source))? {
                Resolved::Found(source) => source.script,
                _ => None,
            }
        })
    }

    /// Whether a search from this file was cut short.
    pub fn gave_up_on(&self, holder: FileId) -> bool {
        self.given_up.borrow().contains(&holder)
    }

    fn native_objects(&self, id: FileId) -> Option<&'a Objects> {
        let file = &self.index.files[id];
        let asset = file.asset().filter(|it| it.conflict.is_none())?;
        let has_objects = asset.objects.all.last().is_some_and(|it| it.file_id != 0);
        let is_native = NATIVE_EXTENSIONS.contains(&paths::split_extension(&file.path).1)
            && !self.index.meta_of(file).is_some_and(|meta| meta.scripted);
        (has_objects && is_native).then_some(&asset.objects)
    }
}

fn instances_in(objects: &Objects) -> Vec<&Object> {
    let is_instance = |it: &&Object| it.class == class::PREFAB_INSTANCE && it.source.guid.is_some();
    objects.all.iter().filter(is_instance).collect()
}
