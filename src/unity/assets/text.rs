//! Reads the assets that are not YAML: shaders, UXML, style sheets, graphs in JSON, and game data.

use std::sync::LazyLock;

use bstr::ByteSlice;
use memchr::memmem::Finder;

use super::{Asset, LineCounter, Reference, guid, type_names};
use crate::unity::{paths, scalar};

const MAX_PATH_BYTES: usize = 400;

/// JSON, XML, CSV or plain text that the game reads itself.
pub fn read_data(text: &[u8]) -> Asset {
    let links = project_paths(text).collect();
    let mut asset = Asset { references: references(text), links, ..Asset::default() };
    type_names::add_from_text(text, &mut asset.types);
    asset
}

/// A Shader Graph or Sub Graph, which is JSON.
pub fn read_graph(text: &[u8]) -> Asset {
    let menu = text.split_once_str("\"m_Path\":").map(|(_, rest)| scalar::read(rest));
    Asset { shader_menu: menu, ..read_data(text) }
}

/// A file of a `ScriptedImporter`, such as a Tiled map that names its tile sets.
pub fn read_imported(text: &[u8]) -> Asset {
    let mut asset = read_data(text);
    let pieces = text.split(|byte| b"\"'<>\r\n".contains(byte)).map(<[u8]>::trim_ascii);
    let names = pieces.filter(|it| it.len() <= MAX_PATH_BYTES).map(|it| it.to_str_lossy());
    for name in names {
        let extension = paths::split_extension(&name).1;
        if extension.starts_with(|it: char| it.is_ascii_alphabetic() || it == '*')
            && extension.chars().all(|it| it.is_ascii_alphanumeric() || it == '*')
        {
            asset.links.push(name.replace("\\\\", "/").replace("\\/", "/"));
        }
    }
    asset
}

/// A shader, a shader include, UXML or a style sheet. These name other files by path.
pub fn read_linked(text: &[u8]) -> Asset {
    let mut asset =
        Asset { references: references(text), shader_name: shader_name(text), ..Asset::default() };
    for line in text.lines().filter(|line| line.find_byteset(b"\"'(<").is_some()) {
        add_links(line, &mut asset.links);
    }
    if text.trim_ascii_start().starts_with(b"<") {
        type_names::add_elements(text, &mut asset.types);
        type_names::add_from_text(text, &mut asset.types);
    }
    asset
}

fn references(text: &[u8]) -> Vec<Reference> {
    let mut lines = LineCounter::new(text, 1);
    guid::references_in(text)
        .filter(|(_, guid, _)| !guid.is_built_in())
        .map(|(at, guid, kind)| Reference {
            guid,
            file_id: 0,
            kind,
            line: lines.line_at(at),
            holder: None,
        })
        .collect()
}

/// Shaders, UXML and USS put each path in quotes or in `url(...)`.
fn add_links(line: &[u8], links: &mut Vec<String>) {
    let line = line.to_str_lossy().replace("&quot;", "'").replace("&apos;", "'");
    let line = line.trim_start_matches(['\u{feff}', ' ', '\t']);
    let keyword = line.split([' ', '\t', '"']).next().unwrap_or_default();
    let quoted = line.split('"').nth(1);
    match (keyword.to_ascii_lowercase().as_str(), quoted) {
        ("fallback", Some(name)) => links.push(name.to_owned()),
        ("usepass", Some(pass)) => links.push(paths::parent(pass).to_owned()),
        _ if line.starts_with('#') => {
            links.extend(line.split(['"', '<', '>']).nth(1).map(str::to_owned));
        }
        _ => links.extend(urls(line)),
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
    let starts = ROOTS.iter().flat_map(|root| root.find_iter(text));
    starts.flat_map(|start| {
        let rest = &text[start..text.len().min(start + MAX_PATH_BYTES)];
        let end = rest.find_byteset(b"\r\n\"'\\<,?").unwrap_or(rest.len());
        let whole = scalar::start(text, start).map(|it| scalar::read(&text[it..]));
        whole.into_iter().chain([rest[..end].trim_ascii().to_str_lossy().into_owned()])
    })
}
