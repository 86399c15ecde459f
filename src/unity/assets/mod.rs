//! What an asset or its `.meta` file refers to, and which objects it holds.
//!
//! Each file is read once, for test selection and for the integrity gate together. Start at
//! [`Asset::read`] and [`Meta::read`]. Scenes, prefabs and other YAML assets go through
//! `serialized`; shaders, UXML, JSON and other text go through `text`.

mod conflict;
mod guid;
mod meta;
mod objects;
mod serialized;
#[cfg(test)]
mod tests;
mod text;
mod type_names;
mod yaml;

pub use conflict::conflict_marker;
pub use guid::{Guid, guids};
pub use meta::Meta;
pub use objects::{FieldId, Object, ObjectIndex, Objects, class};
pub use text::project_paths;
pub use yaml::Pointer;

use bstr::ByteSlice;

use super::kind::Kind;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Asset {
    /// The assets that it refers to, each once, sorted.
    pub guids: Vec<Guid>,
    /// Where and how it refers to them, in the order of the file.
    pub references: Vec<Reference>,
    /// Paths and shader names, as written.
    pub links: Vec<String>,
    /// The C# types that it names in `SerializeReference` fields, UXML elements, and the data of
    /// Odin and Visual Scripting. `Spells.Fire+Spark`, or with no namespace if the asset gives none.
    pub types: Vec<String>,
    /// The methods that its UnityEvents and animation events call. `set_X` sets the property `X`.
    pub methods: Vec<String>,
    /// The Localization table collections that it refers to by name instead of by GUID.
    pub table_collections: Vec<String>,
    /// What `Shader.Find` calls a shader.
    pub shader_name: Option<String>,
    /// A Shader Graph is called `MENU/FILE`. This is the menu.
    pub shader_menu: Option<String>,
    /// The entries of an Addressables group.
    pub addressables: Vec<Addressable>,
    /// The scene list of `EditorBuildSettings.asset`.
    pub build_scenes: Vec<BuildScene>,
    /// `playModeTestRunnerEnabled`, in the player settings.
    pub tests_everywhere: bool,
    /// The line of the first conflict marker that a merge left behind.
    pub conflict: Option<u32>,
    /// Empty unless the file is Unity's YAML.
    pub objects: Objects,
}

/// One place where a file holds the GUID of an asset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference {
    pub guid: Guid,
    /// The object within that asset. Zero if the reference is a GUID alone.
    pub file_id: i64,
    pub kind: ReferenceKind,
    pub line: u32,
    /// The object and field that hold the reference, in a YAML file.
    pub holder: Option<(ObjectIndex, FieldId)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ReferenceKind {
    /// `m_Script`: the class of a component or ScriptableObject.
    Script,
    /// `m_SourcePrefab`: the prefab or model that an instance or variant is made from.
    PrefabSource,
    /// Says which object of the source prefab an override or a placeholder stands for. A prefab
    /// instance has many, all with the GUID of its source, so only the first is kept.
    PrefabLink,
    /// An object field, such as a material or a sprite.
    Field,
    /// An object field that a prefab instance overrides.
    Override,
    /// An object field inside JSON or a URL, as in Shader Graph, VFX Graph, UXML and USS.
    Embedded,
    /// An `AssetReference` field.
    Addressable,
    /// An entry of an Addressables group.
    AddressableEntry,
    /// Any other string that is a GUID. Only its owner's code knows what it means.
    Text,
}

/// An entry of an Addressables group.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Addressable {
    pub guid: Guid,
    /// Its address and its labels.
    pub names: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BuildScene {
    pub enabled: bool,
    /// From the project's folder.
    pub path: String,
    /// Unity 5 wrote none.
    pub guid: Option<Guid>,
    pub line: u32,
}

impl Asset {
    /// Reads UTF-8 text. [`Kind::Unknown`] is for a file that a `ScriptedImporter` imports: its
    /// format is not known, so every string in it that could be a relative path becomes a link.
    pub fn read(kind: Kind, text: &[u8]) -> Self {
        if memchr::memchr(b'\n', text).is_none() && text.contains(&b'\r') {
            // Lines that end in a carriage return alone would otherwise be read as one.
            return Self::read(kind, &text.replace("\r", "\n"));
        }
        let is_json = text.trim_ascii_start().starts_with(b"{");
        let mut asset = match kind {
            Kind::Scene | Kind::Prefab | Kind::Serialized if is_json => text::read_graph(text),
            Kind::Scene | Kind::Prefab | Kind::Serialized => serialized::read(text),
            Kind::Linked => text::read_linked(text),
            Kind::Unknown => text::read_imported(text),
            _ => text::read_data(text),
        };
        asset.conflict = conflict_marker(text);
        asset.compact();
        asset
    }

    /// The facts of every file are held at once, so repeats and spare capacity are dropped.
    fn compact(&mut self) {
        self.guids = self.references.iter().map(|it| it.guid).collect();
        sort_distinct(&mut self.guids);
        self.references.shrink_to_fit();
        for list in [&mut self.links, &mut self.types, &mut self.methods] {
            sort_distinct(list);
        }
        sort_distinct(&mut self.table_collections);
    }
}

fn sort_distinct<T: Ord>(list: &mut Vec<T>) {
    list.sort_unstable();
    list.dedup();
    list.shrink_to_fit();
}

/// Turns ascending byte offsets into line numbers, reading the text only once.
struct LineCounter<'a> {
    text: &'a [u8],
    offset: usize,
    line: u32,
}

impl<'a> LineCounter<'a> {
    fn new(text: &'a [u8], first_line: u32) -> Self {
        Self { text, offset: 0, line: first_line }
    }

    fn line_at(&mut self, offset: usize) -> u32 {
        let passed = self.text.get(self.offset..offset).unwrap_or_default();
        self.offset += passed.len();
        self.line += memchr::memchr_iter(b'\n', passed).count() as u32;
        self.line
    }
}
