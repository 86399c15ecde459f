//! Finds the C# types that an asset names in text instead of by a script's GUID.
//!
//! A word that is wrongly taken for a type does little harm, because it matters only if the
//! project has a type of that name.

use bstr::ByteSlice;

const MAX_NAME_BYTES: usize = 200;

/// Adds the types in the value of a YAML field.
pub fn add_from_field(field: &[u8], value: &[u8], types: &mut Vec<String>) {
    if let Some(managed) = value.strip_prefix(b"{class: ") {
        // `SerializeReference` writes `{class: Sword, ns: Game, asm: Game}`.
        let class = managed.trim_start_with(|it| it == '\'');
        let namespace = managed.split_once_str("ns:").map(|(_, it)| name_at(it.trim_ascii_start()));
        return match namespace.filter(|it| !it.is_empty()) {
            Some(namespace) => add_declared(&[namespace, b".", class].concat(), types),
            None => add_declared(class, types),
        };
    }
    let unquoted = value.trim_with(|it| it == '\'' || it == '"');
    if name_at(unquoted).len() == unquoted.len() {
        if unquoted.contains(&b'.') || is_about_types(field) {
            add_name(unquoted, types);
        }
    } else {
        add_from_text(value, types);
    }
}

/// Adds the type that `text` starts with, and its type arguments: ``Box`1[[Spells.Fire, Dlc]]``.
pub fn add_declared(text: &[u8], types: &mut Vec<String>) {
    let name = name_at(text);
    add_any_name(name, types);
    if text.get(name.len()) == Some(&b'`') {
        add_assembly_qualified(&text[name.len()..], types);
    }
}

/// Adds the types in JSON, XML or a long string.
pub fn add_from_text(text: &[u8], types: &mut Vec<String>) {
    add_assembly_qualified(text, types);
    add_keyed(text, types);
}

/// Adds the elements of a UXML file, apart from Unity's own.
pub fn add_elements(text: &[u8], types: &mut Vec<String>) {
    const UNITY_PREFIXES: [&str; 4] = ["ui:", "uie:", "engine:", "editor:"];
    for name in memchr::memchr_iter(b'<', text).map(|at| name_at(&text[at + 1..])) {
        if !name.starts_with(b"/")
            && !UNITY_PREFIXES.iter().any(|it| name.starts_with(it.as_bytes()))
        {
            add_any_name(name, types);
        }
    }
}

/// `Spells.Fire, Dlc` at the start of a string, of a type argument, or after Odin's `0|`.
fn add_assembly_qualified(text: &[u8], types: &mut Vec<String>) {
    for comma in memchr::memchr_iter(b',', text) {
        let before = &text[comma.saturating_sub(MAX_NAME_BYTES)..comma];
        let length = before.iter().rev().take_while(|&&it| is_name_byte(it)).count();
        let (outside, name) = before.split_at(before.len() - length);
        let after = &text[comma + 1..text.len().min(comma + MAX_NAME_BYTES)];
        let names_assembly = after.trim_ascii_start().first().is_some_and(u8::is_ascii_alphabetic);
        if names_assembly && outside.last().is_none_or(|it| b"\"'[|>".contains(it)) {
            add_name(name, types);
        }
    }
    // A generic type is followed by its arguments instead of by its assembly.
    for tick in memchr::memchr_iter(b'`', text) {
        let before = &text[tick.saturating_sub(MAX_NAME_BYTES)..tick];
        if text.get(tick + 1).is_some_and(u8::is_ascii_digit) {
            add_name(before.rsplit(|&it| !is_name_byte(it)).next().unwrap_or_default(), types);
        }
    }
}

/// `"$type":"Spells.Fire"` in JSON, which may be escaped, and `data-source-type="Spells.Fire"` in XML.
fn add_keyed(text: &[u8], types: &mut Vec<String>) {
    const MAX_KEY_BYTES: usize = 40;
    for at in memchr::memmem::find_iter(text, "ype") {
        let rest = &text[at..text.len().min(at + MAX_KEY_BYTES + MAX_NAME_BYTES)];
        let key_end = rest.iter().take_while(|it| it.is_ascii_alphabetic()).count();
        let gap = rest[key_end..].iter().take_while(|it| b"\\\":= ".contains(it)).count();
        let between = &rest[key_end..key_end + gap];
        if between.ends_with(b"\"") && between.find_byteset(b":=").is_some() {
            add_name(name_at(&rest[key_end + gap..]), types);
        }
    }
}

fn is_about_types(field: &[u8]) -> bool {
    ["Type", "type", "Class", "class"].iter().any(|word| field.contains_str(word))
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"_.:+/".contains(&byte)
}

fn name_at(text: &[u8]) -> &[u8] {
    &text[..text.iter().take(MAX_NAME_BYTES).take_while(|&&it| is_name_byte(it)).count()]
}

/// Adds a word that may or may not be a type, if it is capitalised like one.
fn add_name(name: &[u8], types: &mut Vec<String>) {
    let last = name.rsplit(|byte| b".:+/".contains(byte)).next().unwrap_or(name);
    if last.first().is_some_and(|it| it.is_ascii_uppercase() || !it.is_ascii()) {
        add_any_name(name, types);
    }
}

/// Adds a name in one spelling: `Game.Outer+Inner` for `Game.Outer/Inner`, and `Dial` for `game:Dial`.
fn add_any_name(name: &[u8], types: &mut Vec<String>) {
    const NOT_THE_PROJECTS: [&str; 3] = ["UnityEngine.", "UnityEditor.", "System."];
    let name = name.rsplit_str(":").next().unwrap_or(name).trim_with(|it| it == '/');
    if !name.is_empty() && !NOT_THE_PROJECTS.iter().any(|it| name.starts_with(it.as_bytes())) {
        types.push(name.to_str_lossy().replace('/', "+"));
    }
}
