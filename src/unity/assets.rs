//! What an asset or its `.meta` refers to.

use std::sync::LazyLock;

use bstr::ByteSlice;
use memchr::memmem::Finder;

use super::kind::Kind;
use super::{paths, scalar};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Guid([u8; 16]);

impl Guid {
    pub fn parse(hex: &[u8]) -> Option<Self> {
        let digits = std::str::from_utf8(hex).ok().filter(|it| it.len() == 32)?;
        Some(Self(u128::from_str_radix(digits, 16).ok()?.to_be_bytes()))
    }
}

/// Every run of exactly 32 hex digits. Each of Unity's formats writes a GUID that way.
pub fn guids(text: &[u8]) -> impl Iterator<Item = Guid> {
    // `start` never lies inside a run. Looking backwards from 32 bytes on skips most of the text.
    let mut start = 0;
    std::iter::from_fn(move || {
        loop {
            let window = text.get(start..start + 32)?;
            if let Some(other) = window.iter().rposition(|&byte| !is_hex(byte)) {
                start += other + 1;
                continue;
            }
            let more = text[start + 32..].iter().take_while(|&&it| is_hex(it)).count();
            start += 32 + more;
            if more == 0 {
                return Guid::parse(window);
            }
        }
    })
}

fn is_hex(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0;
        while byte < 128 {
            table[byte] = (byte as u8).is_ascii_hexdigit();
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Meta {
    pub guid: Option<Guid>,
    /// What the importer points at, such as remapped materials.
    pub references: Box<[Guid]>,
    /// Whether a `ScriptedImporter` makes an asset of the file.
    pub scripted: bool,
    pub folder: bool,
    /// Where its importer writes a script, as that of input actions can. Empty for beside the asset.
    pub generates: Option<Box<str>>,
}

impl Meta {
    pub fn read(text: &[u8]) -> Self {
        static OWN: LazyLock<Finder> = LazyLock::new(|| Finder::new("guid:"));
        let own = OWN
            .find_iter(text)
            .find(|&at| at == 0 || text[at - 1] == b'\n' || text[at - 1] == b'\r');
        let rest = own.map_or(text, |at| &text[at..]);
        let mut lines = rest.lines();
        let guid = own.and_then(|_| guids(lines.next()?).next());
        let next = lines
            .find(|line| line.starts_with(b"folderAsset") || line.ends_with(b"Importer:"))
            .unwrap_or_default();
        let scripted = next.starts_with(b"ScriptedImporter");
        Self {
            guid,
            generates: scripted.then(|| generated_script(rest)).flatten(),
            references: distinct(guids(text).filter(|it| Some(*it) != guid)).into(),
            scripted,
            folder: next.starts_with(b"folderAsset: yes"),
        }
    }
}

fn generated_script(importer: &[u8]) -> Option<Box<str>> {
    let (_, rest) = importer.split_once_str("generateWrapperCode: 1")?;
    let path = rest.split_once_str("wrapperCodePath:").map(|(_, path)| scalar::read(path));
    Some(path.unwrap_or_default().into())
}

/// An entry of an Addressables group.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Addressable {
    pub guid: Guid,
    /// Its address and its labels.
    pub names: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Asset {
    pub guids: Vec<Guid>,
    /// Paths and shader names, as written.
    pub links: Vec<String>,
    /// The last names of the C# types that it holds by name: `SerializeReference` fields, UXML elements.
    pub types: Vec<String>,
    /// What `Shader.Find` calls it.
    pub shader_name: Option<String>,
    /// Of a Shader Graph: what stands before the file's name in that.
    pub shader_menu: Option<String>,
    pub addressables: Vec<Addressable>,
    /// `playModeTestRunnerEnabled`, in the player settings.
    pub tests_everywhere: bool,
}

impl Asset {
    pub fn read(kind: Kind, text: &[u8]) -> Self {
        let mut asset = Self { guids: distinct(guids(text)), ..Self::default() };
        if kind == Kind::Linked {
            asset.read_links(text);
            asset.shader_name = shader_name(text);
            asset.types = elements(text).collect();
        } else {
            asset.types = named_types(text).collect();
            asset.links = project_paths(text).collect();
        }
        if kind == Kind::Serialized {
            let head = &text[..text.len().min(200)];
            asset.addressables = addressables(text);
            asset.shader_menu = graph_menu(text);
            asset.tests_everywhere = head.contains_str("PlayerSettings:")
                && text.contains_str("playModeTestRunnerEnabled: 1");
        }
        for list in [&mut asset.links, &mut asset.types] {
            list.sort_unstable();
            list.dedup();
        }
        asset
    }

    /// Shaders, UXML and USS put each path in quotes or in `url(...)`.
    fn read_links(&mut self, text: &[u8]) {
        for line in text.lines().filter(|line| line.find_byteset(b"\"'(<").is_some()) {
            let line = line.to_str_lossy().replace("&quot;", "'").replace("&apos;", "'");
            let line = line.trim_start_matches(['\u{feff}', ' ', '\t']);
            let keyword = line.split([' ', '\t', '"']).next().unwrap_or_default();
            let quoted = line.split('"').nth(1);
            match (keyword.to_ascii_lowercase().as_str(), quoted) {
                ("fallback", Some(name)) => self.links.push(name.to_owned()),
                ("usepass", Some(pass)) => self.links.push(paths::parent(pass).to_owned()),
                _ if line.starts_with('#') => {
                    self.links.extend(line.split(['"', '<', '>']).nth(1).map(str::to_owned));
                }
                _ => self.links.extend(urls(line)),
            }
        }
    }
}

/// `Shader "Name"`, which may be on two lines.
fn shader_name(text: &[u8]) -> Option<String> {
    let starts = std::iter::once(0).chain(memchr::memchr_iter(b'\n', text));
    starts.map(|at| &text[at..]).find_map(|rest| {
        let line =
            rest.strip_prefix(b"\n").unwrap_or(rest).trim_start_with(|it| matches!(it, ' ' | '\t'));
        let (keyword, name) = line.split_at_checked("shader".len())?;
        let name = keyword.eq_ignore_ascii_case(b"shader").then(|| name.trim_ascii_start())?;
        name.starts_with(b"\"").then(|| scalar::read(name))
    })
}

fn urls(line: &str) -> impl Iterator<Item = String> {
    let starts = ["url(", "resource(", "src=", "path=", "@import "];
    let values = starts.into_iter().flat_map(|start| line.split(start).skip(1));
    values.filter_map(|rest| {
        let rest = rest.trim_start();
        let url = match rest.strip_prefix(['"', '\'']) {
            Some(quoted) => quoted.split(&rest[..1]).next()?,
            None => rest.split(')').next()?,
        };
        let path = url.split(['?', '#']).next()?;
        let decoded = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
        Some(decoded.replace("&amp;", "&"))
    })
}

/// Paths in string fields, such as the scene that a component loads next.
pub fn project_paths(text: &[u8]) -> impl Iterator<Item = String> {
    static ROOTS: LazyLock<[Finder; 2]> =
        LazyLock::new(|| [Finder::new("Assets/"), Finder::new("Packages/")]);
    const MAX_PATH_BYTES: usize = 400;
    let starts = ROOTS.iter().flat_map(|root| root.find_iter(text));
    starts.flat_map(|start| {
        let rest = &text[start..text.len().min(start + MAX_PATH_BYTES)];
        let end = rest.find_byteset(b"\r\n\"'\\<,?").unwrap_or(rest.len());
        let whole = scalar::start(text, start).map(|it| scalar::read(&text[it..]));
        whole.into_iter().chain([rest[..end].trim_ascii().to_str_lossy().into_owned()])
    })
}

const MAX_TYPE_BYTES: usize = 200;

fn is_type_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"_.:+/".contains(&byte)
}

/// `Outer` for `Game.Outer+Inner`, `Outer/Inner` and `game:Outer`.
fn outer_type(name: &[u8]) -> String {
    let outer = name.split(|byte| b"+/".contains(byte)).next().unwrap_or(name);
    outer.rsplit(|byte| b".:".contains(byte)).next().unwrap_or(outer).to_str_lossy().into_owned()
}

fn name_at(text: &[u8]) -> &[u8] {
    &text[..text.iter().take(MAX_TYPE_BYTES).take_while(|&&it| is_type_byte(it)).count()]
}

/// `{class: Sword, ns: Game, asm: Game}` and `Game.Sword, Game, Version=0.0.0.0`.
fn named_types(text: &[u8]) -> impl Iterator<Item = String> {
    static MARKS: LazyLock<[Finder; 2]> =
        LazyLock::new(|| [Finder::new("{class: "), Finder::new("Version=")]);
    let managed = MARKS[0].find_iter(text).map(|at| {
        // A generic type's name is quoted.
        let rest = &text[at + MARKS[0].needle().len()..];
        name_at(rest.strip_prefix(b"'").unwrap_or(rest))
    });
    let qualified = MARKS[1].find_iter(text).filter_map(|at| {
        let before =
            text[at.saturating_sub(2 * MAX_TYPE_BYTES)..at].rsplit(|&it| it == b',').nth(2)?;
        before.rsplit(|&it| !is_type_byte(it)).next()
    });
    managed.chain(qualified).map(outer_type)
}

/// UXML elements that are not Unity's own.
fn elements(text: &[u8]) -> impl Iterator<Item = String> {
    let built_in = ["ui:", "uie:", "engine:", "editor:", "UnityEngine.", "UnityEditor."];
    let is_markup = text.trim_ascii_start().starts_with(b"<");
    let names = memchr::memchr_iter(b'<', if is_markup { text } else { &[] })
        .map(|at| name_at(&text[at + 1..]));
    names
        .filter(move |name| !built_in.iter().any(|it| name.starts_with(it.as_bytes())))
        .map(outer_type)
}

fn addressables(text: &[u8]) -> Vec<Addressable> {
    static ENTRIES: LazyLock<Finder> = LazyLock::new(|| Finder::new("m_SerializeEntries:"));
    let Some(start) = ENTRIES.find(text) else {
        return Vec::new();
    };
    let mut entries: Vec<Addressable> = Vec::new();
    let mut in_labels = false;
    let mut end = start;
    for line in text[start..].lines_with_terminator() {
        end += line.len();
        let line = line.trim_ascii_start();
        let name = if let Some(rest) = line.strip_prefix(b"- m_GUID:") {
            in_labels = false;
            let entry = |guid| Addressable { guid, names: Vec::new() };
            entries.extend(guids(rest).next().map(entry));
            None
        } else if let Some(label) = line.strip_prefix(b"- ") {
            in_labels.then_some(label)
        } else {
            in_labels = line.starts_with(b"m_SerializedLabels:");
            line.strip_prefix(b"m_Address:")
        };
        if let (Some(name), Some(entry)) = (name, entries.last_mut()) {
            entry.names.push(scalar::read(&text[end - name.len()..]));
        }
    }
    entries
}

/// The folder of the shader menu that a Shader Graph is filed in.
fn graph_menu(text: &[u8]) -> Option<String> {
    const KEY: &[u8] = b"\"m_Path\":";
    let at = text.starts_with(b"{").then(|| text.find(KEY))??;
    Some(scalar::read(&text[at + KEY.len()..]))
}

fn distinct(guids: impl Iterator<Item = Guid>) -> Vec<Guid> {
    let mut guids: Vec<Guid> = guids.collect();
    guids.sort_unstable();
    guids.dedup();
    guids.shrink_to_fit();
    guids
}
