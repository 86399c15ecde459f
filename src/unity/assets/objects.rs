//! The objects of a scene, prefab or other YAML asset: their ids, hierarchy, fields and events.
//!
//! The tables of every file are held at once. They stay small because they refer to each other by
//! index, and because all their strings share one allocation.

use super::{Guid, Pointer};

/// Unity's numbers for its built-in classes, as in `--- !u!114`.
pub mod class {
    pub const MATERIAL: u32 = 21;
    pub const TEXTURE_2D: u32 = 28;
    pub const MESH: u32 = 43;
    pub const ANIMATION_CLIP: u32 = 74;
    pub const PARTICLE_SYSTEM: u32 = 198;
    pub const PREFAB_INSTANCE: u32 = 1001;
}

/// An index into [`Objects::all`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObjectIndex(pub(super) u32);

/// An index into the table of fields. See [`Objects::field_path`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FieldId(pub(super) u32);

/// A string in the shared allocation. See [`Objects::text`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TextId {
    pub(super) start: u32,
    pub(super) end: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Objects {
    /// In the order of the file.
    pub all: Vec<Object>,
    /// Pointers within the file whose target is not in it.
    pub dangling: Vec<DanglingPointer>,
    /// Objects that repeat the fileID of an earlier one.
    pub duplicates: Vec<ObjectIndex>,
    pub calls: Vec<EventCall>,
    /// In the order of the file. Overrides of position, rotation and size are left out.
    pub overrides: Vec<Override>,
    /// For each field of each script: its first empty value, and its first two other values.
    /// That is enough to tell whether any object differs from a given default.
    pub values: Vec<StoredValue>,
    pub(super) fields: Vec<Field>,
    /// The objects in the order of their fileIDs.
    pub(super) by_file_id: Vec<ObjectIndex>,
    pub(super) texts: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Object {
    pub file_id: i64,
    pub class: u32,
    pub line: u32,
    /// Whether it is a placeholder for an object of a prefab instance.
    pub stripped: bool,
    pub name: TextId,
    /// The fileID of a component's GameObject, or of a placeholder's prefab instance.
    pub owner: i64,
    /// The fileID of the Transform above a GameObject, a Transform or a prefab instance.
    pub parent: i64,
    pub script: Option<Guid>,
    /// The prefab of an instance, or the object that a placeholder stands for.
    pub source: Pointer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Field {
    pub parent: Option<FieldId>,
    pub name: TextId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DanglingPointer {
    pub file_id: i64,
    pub object: ObjectIndex,
    pub field: FieldId,
    pub line: u32,
}

/// A listener of a UnityEvent, as set in the Inspector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EventCall {
    pub object: ObjectIndex,
    pub field: FieldId,
    pub line: u32,
    pub target: Pointer,
    pub method: TextId,
    pub is_off: bool,
}

/// One entry of a prefab instance's `m_Modifications`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Override {
    pub instance: ObjectIndex,
    pub line: u32,
    /// The object of the source prefab that it changes.
    pub target: Pointer,
    /// Such as `waves.Array.data[0].count`.
    pub property: TextId,
    pub value: TextId,
    pub object_reference: Pointer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StoredValue {
    pub object: ObjectIndex,
    pub field: FieldId,
    pub line: u32,
    /// The start of the value. Empty for zero, null, an empty list, and a field with fields of its own.
    pub text: TextId,
}

impl Objects {
    pub fn get(&self, index: ObjectIndex) -> &Object {
        &self.all[index.0 as usize]
    }

    /// The first object with this fileID.
    pub fn find(&self, file_id: i64) -> Option<&Object> {
        self.index_of(file_id).map(|it| self.get(it))
    }

    fn index_of(&self, file_id: i64) -> Option<ObjectIndex> {
        let at = self.by_file_id.partition_point(|&it| self.get(it).file_id < file_id);
        self.by_file_id.get(at).copied().filter(|&it| self.get(it).file_id == file_id)
    }

    pub fn text(&self, id: TextId) -> &str {
        &self.texts[id.start as usize..id.end as usize]
    }

    /// The names from the object's own field down to `field`, such as `["weapon", "icon"]`.
    pub fn field_path(&self, field: FieldId) -> Vec<&str> {
        let get = |id: FieldId| self.fields[id.0 as usize];
        let upwards = std::iter::successors(Some(get(field)), |it| it.parent.map(get));
        let mut names: Vec<&str> = upwards.map(|it| self.text(it.name)).collect();
        names.reverse();
        names
    }

    /// The last name of [`Self::field_path`].
    pub fn field_name(&self, field: FieldId) -> &str {
        self.text(self.fields[field.0 as usize].name)
    }

    /// The names of the fields of scripts, and of any other field that holds a pointer.
    pub fn field_names(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().map(|field| self.text(field.name))
    }

    /// The overrides of a prefab instance.
    pub fn overrides_of(&self, instance: &Object) -> &[Override] {
        let start = self.overrides.partition_point(|it| it.line < instance.line);
        let rest = &self.overrides[start..];
        &rest[..rest.partition_point(|it| self.get(it.instance).line == instance.line)]
    }

    /// The override that holds the given line of the file.
    pub fn override_at(&self, line: u32) -> Option<&Override> {
        self.overrides[..self.overrides.partition_point(|it| it.line <= line)].last()
    }

    /// Sorts the ids, which tells the duplicates and the pointers that lead nowhere.
    pub(super) fn finish(&mut self, mut local_pointers: Vec<DanglingPointer>) {
        let indexes = (0..self.all.len() as u32).map(ObjectIndex);
        let mut sorted: Vec<ObjectIndex> =
            indexes.filter(|&it| self.get(it).file_id != 0).collect();
        sorted.sort_by_key(|&it| self.get(it).file_id);
        let pairs =
            sorted.windows(2).filter(|it| self.get(it[0]).file_id == self.get(it[1]).file_id);
        self.duplicates = pairs.map(|it| it[1]).collect();
        self.by_file_id = sorted;
        local_pointers.retain(|it| self.find(it.file_id).is_none());
        local_pointers.shrink_to_fit();
        self.dangling = local_pointers;
        for index in 0..self.all.len() {
            // Only the Transform says what is above its GameObject.
            let Object { owner, parent, .. } = self.all[index];
            if parent != 0
                && let Some(owner) = self.index_of(owner)
            {
                self.all[owner.0 as usize].parent = parent;
            }
        }
        self.all.shrink_to_fit();
        self.overrides.shrink_to_fit();
        self.values.shrink_to_fit();
        self.fields.shrink_to_fit();
        self.texts.shrink_to_fit();
    }
}
