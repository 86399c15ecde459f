//! What the values that are not pointers say: names, methods, addresses, types, paths and GUIDs.

use bstr::ByteSlice;

use super::Reader;
use super::fields::add_text;
use crate::unity::assets::objects::EventCall;
use crate::unity::assets::yaml::Entry;
use crate::unity::assets::{Addressable, BuildScene, Guid, ReferenceKind, guid, text, type_names};
use crate::unity::scalar;

impl<'a> Reader<'a> {
    pub(super) fn read_string(&mut self, entry: &Entry<'a>) {
        match (self.fields.key(1), entry.key) {
            (b"", b"m_Name") => self.object.name = add_text(&mut self.asset.objects, entry.value),
            // This is a `.meta` file's own GUID.
            (b"", b"guid") if entry.column == 0 => {}
            // These two repeat the name of a script that a pointer refers to.
            (_, b"m_EditorClassIdentifier" | b"m_TargetAssemblyTypeName") => {}
            (b"", b"playModeTestRunnerEnabled") => {
                self.asset.tests_everywhere = entry.value == b"1"
            }
            (_, b"propertyPath") => self.start_override(entry),
            (_, b"value") if self.property.is_some() => self.read_override_value(entry),
            (_, b"m_MethodName" | b"m_CallState") => self.read_event_call(entry),
            (b"m_Scenes", _) if self.fields.script.is_none() => self.read_build_scene(entry),

            (_, b"") if self.fields.key(0) == b"m_SerializedLabels" => {
                self.add_addressable_name(entry);
            }
            (b"m_SerializeEntries", _) => self.read_addressable(entry),
            _ => self.read_value(self.fields.key(0), entry),
        }
    }

    fn read_override_value(&mut self, entry: &Entry<'a>) {
        let property = self.property.unwrap_or_default();
        let value = add_text(&mut self.asset.objects, entry.value);
        if let Some(current) = self.asset.objects.overrides.last_mut() {
            current.value = value;
        }
        let property = property.trim_with(|it| it == '\'' || it == '"');
        if property.starts_with(b"managedReferences[") && property.ends_with(b"]") {
            // The type of a `SerializeReference` field, as `Assembly Namespace.Type`.
            let written = scalar::read(entry.value);
            let name = written.split_once(' ').map_or(written.as_str(), |(_, name)| name);
            type_names::add_declared(name.as_bytes(), &mut self.asset.types);
        }
        self.read_value(property.rsplit_str(".").next().unwrap_or(property), entry);
    }

    fn read_event_call(&mut self, entry: &Entry<'a>) {
        let object = self.index();
        let objects = &mut self.asset.objects;
        if entry.key == b"m_MethodName" {
            let (field, method) = (self.fields.current(objects), add_text(objects, entry.value));
            let (line, target) = (entry.line, self.target);
            objects.calls.push(EventCall { object, field, line, target, method, is_off: false });
        } else {
            let own = objects.calls.last_mut().filter(|it| it.target == self.target);
            if let Some(call) = own.filter(|it| it.object == object) {
                call.is_off = entry.value == b"0";
            }
            self.target = Default::default();
        }
        self.read_value(entry.key, entry);
    }

    fn read_build_scene(&mut self, entry: &Entry<'a>) {
        let scenes = &mut self.asset.build_scenes;
        match (entry.key, scenes.last_mut()) {
            (b"enabled", _) => {
                scenes.push(BuildScene { enabled: entry.value != b"0", ..BuildScene::default() });
            }
            (b"path", Some(scene)) => {
                scene.path = scalar::read(entry.value);
                scene.line = entry.line;
            }
            (b"guid", Some(scene)) => {
                scene.guid = Guid::parse(entry.value).filter(|it| !it.is_built_in());
            }
            _ => {}
        }
        self.read_value(entry.key, entry);
    }

    fn read_addressable(&mut self, entry: &Entry<'a>) {
        match (entry.key, Guid::parse(entry.value)) {
            (b"m_GUID", Some(guid)) => {
                self.asset.addressables.push(Addressable { guid, names: Vec::new() });
                self.add_reference(guid, 0, ReferenceKind::AddressableEntry, entry.line);
            }
            (b"m_Address", _) => self.add_addressable_name(entry),
            _ => {}
        }
    }

    fn add_addressable_name(&mut self, entry: &Entry<'a>) {
        if let Some(current) = self.asset.addressables.last_mut() {
            current.names.push(scalar::read(entry.value));
        }
    }

    /// Reads a value of the field called `name`, wherever in the file it stands.
    fn read_value(&mut self, name: &[u8], entry: &Entry<'a>) {
        let value = entry.value;
        if is_numeric(value) {
            return;
        }
        if name == b"functionName" || name.ends_with(b"MethodName") {
            self.asset.methods.push(scalar::read(value));
        } else if name == b"m_TableCollectionName" && !value.starts_with(b"GUID:") {
            self.asset.table_collections.push(scalar::read(value));
        }
        if !guid::holds_other_ids(name) {
            for (_, guid, kind) in guid::references_in(value) {
                let kind = if name == b"m_AssetGUID" { ReferenceKind::Addressable } else { kind };
                self.add_reference(guid, 0, kind, entry.line);
            }
        }
        if value.contains(&b'/') {
            let whole = scalar::read(value);
            let is_path = whole.starts_with("Assets/") || whole.starts_with("Packages/");
            self.asset.links.extend(text::project_paths(value).chain(is_path.then_some(whole)));
        }
        type_names::add_from_field(name, value, &mut self.asset.types);
    }
}

/// Whether a value is a number, a vector, a colour, or an array in hex, as most values are.
fn is_numeric(value: &[u8]) -> bool {
    const LONGER_THAN_A_GUID: usize = 40;
    match value {
        [b'{', _, b':', ..] | b"[]" => true,
        [b'0'..=b'9' | b'-', ..] if value.len() < 32 => {
            value.iter().all(|it| it.is_ascii_digit() || b"-+.eE".contains(it))
        }
        _ => {
            value.get(..LONGER_THAN_A_GUID).is_some_and(|it| it.iter().all(|&it| guid::is_hex(it)))
        }
    }
}
