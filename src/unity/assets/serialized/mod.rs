//! Reads a scene, prefab or other asset in Unity's YAML, in one pass over its entries.
//!
//! Start at [`Reader::read_entry`]. Pointers are handled here, and strings in `strings`.

mod fields;
mod strings;

use std::sync::LazyLock;

use memchr::memmem::Finder;
use rustc_hash::FxHashSet;

use super::objects::{DanglingPointer, Object, Override, StoredValue};
use super::yaml::{self, Document, Entry};
use super::{Asset, Guid, ObjectIndex, Pointer, Reference, ReferenceKind, class};
use fields::{FieldTracker, add_text};

/// Classes that are nearly all numbers. Animation clips alone are half the text of some games.
const BULK_CLASSES: [u32; 4] =
    [class::ANIMATION_CLIP, class::MESH, class::PARTICLE_SYSTEM, class::TEXTURE_2D];

/// Most overrides are of these properties, and they say nothing about scripts or other assets.
const LAYOUT_PROPERTIES: [&[u8]; 5] =
    [b"m_Local", b"m_Anchor", b"m_SizeDelta", b"m_Pivot", b"m_RootOrder"];

pub fn read(text: &[u8]) -> Asset {
    let mut reader = Reader::default();
    yaml::documents(text).for_each(|document| reader.read_document(&document));
    reader.asset.objects.finish(reader.local_pointers);
    reader.asset
}

#[derive(Default)]
struct Reader<'a> {
    asset: Asset,
    fields: FieldTracker<'a>,
    /// The object that is being read.
    object: Object,
    /// Every pointer within the file. Whether it dangles is known only at the file's end.
    local_pointers: Vec<DanglingPointer>,
    linked_prefabs: FxHashSet<Guid>,
    /// The last `m_Target` of a UnityEvent or `target` of an override. Later entries belong to it.
    target: Pointer,
    /// The `propertyPath` of the override that is being read, unless that override is left out.
    property: Option<&'a [u8]>,
}

impl<'a> Reader<'a> {
    fn read_document(&mut self, document: &Document<'a>) {
        static IN_BULK: LazyLock<[Finder; 2]> =
            LazyLock::new(|| [Finder::new("{fileID"), Finder::new("functionName:")]);
        let yaml::Header { class, file_id, stripped } = document.header.unwrap_or_default();
        self.object = Object { file_id, class, stripped, line: document.line, ..Object::default() };
        self.fields.start_object();
        self.property = None;
        if BULK_CLASSES.contains(&class) {
            document.entries_with(&*IN_BULK).for_each(|entry| self.read_entry(&entry));
        } else {
            document.entries().for_each(|entry| self.read_entry(&entry));
        }
        self.asset.objects.all.push(std::mem::take(&mut self.object));
    }

    /// The index that the current object gets once it has been read.
    fn index(&self) -> ObjectIndex {
        ObjectIndex(self.asset.objects.all.len() as u32)
    }

    fn read_entry(&mut self, entry: &Entry<'a>) {
        self.fields.enter(entry.column, entry.key);
        if self.fields.script.is_some() {
            self.keep_value(entry);
        }
        if let Some(pointer) = Pointer::parse(entry.value) {
            self.read_pointer(entry, pointer);
        } else if !entry.value.is_empty() {
            self.read_string(entry);
        }
    }

    fn keep_value(&mut self, entry: &Entry<'a>) {
        let object = self.index();
        let objects = &mut self.asset.objects;
        let field = self.fields.current(objects);
        if let Some(value) = self.fields.new_value(field, entry.value) {
            let text = add_text(objects, value);
            objects.values.push(StoredValue { object, field, line: entry.line, text });
        }
    }

    fn read_pointer(&mut self, entry: &Entry<'a>, pointer: Pointer) {
        if entry.key == b"m_Target" || entry.key == b"target" {
            self.target = pointer;
        }
        if pointer == Pointer::default() {
            return;
        }
        let kind = self.kind_of_pointer();
        self.link_object(entry.key, kind, pointer);
        match pointer.guid {
            Some(guid)
                if kind == ReferenceKind::PrefabLink && !self.linked_prefabs.insert(guid) => {}
            Some(guid) => self.add_reference(guid, pointer.file_id, kind, entry.line),
            None if kind == ReferenceKind::PrefabLink => {}
            None => {
                let (object, field) = (self.index(), self.fields.current(&mut self.asset.objects));
                let file_id = pointer.file_id;
                self.local_pointers.push(DanglingPointer {
                    file_id,
                    object,
                    field,
                    line: entry.line,
                });
            }
        }
    }

    fn kind_of_pointer(&self) -> ReferenceKind {
        let is_instance = self.object.class == class::PREFAB_INSTANCE;
        // The second name of each pair is the one that Unity used before 2018.3.
        match self.fields.key(0) {
            b"m_Script" if self.fields.is_top_level() => ReferenceKind::Script,
            b"m_SourcePrefab" | b"m_ParentPrefab" => ReferenceKind::PrefabSource,
            b"m_CorrespondingSourceObject" | b"m_PrefabParentObject" => ReferenceKind::PrefabLink,
            b"objectReference" if is_instance => ReferenceKind::Override,
            b"target" | b"targetCorrespondingSourceObject" if is_instance => {
                ReferenceKind::PrefabLink
            }
            b"m_RemovedComponents" | b"m_RemovedGameObjects" => ReferenceKind::PrefabLink,
            _ => ReferenceKind::Field,
        }
    }

    /// Records what a pointer says about the current object's place in the hierarchy.
    fn link_object(&mut self, key: &[u8], kind: ReferenceKind, pointer: Pointer) {
        let object = &mut self.object;
        match (kind, key) {
            (ReferenceKind::Script, _) => {
                object.script = pointer.guid;
                self.fields.script = pointer.guid;
            }
            (ReferenceKind::PrefabSource, _) => object.source = pointer,
            (ReferenceKind::PrefabLink, _) if object.stripped => object.source = pointer,
            (ReferenceKind::Override, _) if self.property.is_some() => {
                if let Some(current) = self.asset.objects.overrides.last_mut() {
                    current.object_reference = pointer;
                }
            }
            (_, b"m_PrefabInstance" | b"m_PrefabInternal") if object.stripped => {
                object.owner = pointer.file_id;
            }
            (_, b"m_GameObject") if self.fields.is_top_level() => object.owner = pointer.file_id,
            (_, b"m_Father" | b"m_TransformParent") => object.parent = pointer.file_id,
            _ => {}
        }
    }

    fn start_override(&mut self, entry: &Entry<'a>) {
        let is_layout = LAYOUT_PROPERTIES.iter().any(|it| {
            // `m_LocalizedString` and the like belong to scripts.
            entry.value.starts_with(it) && !entry.value.starts_with(b"m_Locali")
        });
        self.property = (!is_layout).then_some(entry.value);
        if !is_layout {
            let instance = self.index();
            let objects = &mut self.asset.objects;
            let property = add_text(objects, entry.value);
            objects.overrides.push(Override {
                instance,
                line: entry.line,
                target: self.target,
                property,
                value: Default::default(),
                object_reference: Pointer::default(),
            });
        }
    }

    fn add_reference(&mut self, guid: Guid, file_id: i64, kind: ReferenceKind, line: u32) {
        if !guid.is_built_in() {
            let holder = Some((self.index(), self.fields.current(&mut self.asset.objects)));
            self.asset.references.push(Reference { guid, file_id, kind, line, holder });
        }
    }
}
