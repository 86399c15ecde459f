//! Takes the paths out of a list of changed files, in the forms in which other tools print one.
//!
//! [`parse_list`] reads the file of `--changed-from`, which is usually the output of `git diff`.
//! [`paths_in`] splits one entry of any list, in case a script has put several paths into it.

use std::path::Path;

use crate::error::Result;
use crate::input::text;

/// The paths in the output of `git diff --name-only` or `--name-status`, with or without `-z`.
pub fn parse_list(bytes: &[u8]) -> Result<Vec<String>> {
    // Zero bytes normally mean `-z`. But PowerShell's `>` writes UTF-16, which is full of them and
    // has to be decoded first. It starts with a byte order mark.
    let has_bom = encoding_rs::Encoding::for_bom(bytes).is_some();
    let list = if !has_bom && bytes.contains(&0) {
        String::from_utf8_lossy(bytes)
    } else {
        text::decode(bytes)?
    };
    Ok(if list.contains('\0') { nul_separated_paths(&list) } else { paths_in_lines(&list) })
}

/// With `-z`, names are not quoted, and a status is a field of its own.
fn nul_separated_paths(list: &str) -> Vec<String> {
    let mut fields: Vec<&str> = list.trim_end_matches(['\r', '\n']).split('\0').collect();
    if fields.first().is_some_and(|first| is_status(first)) {
        fields.retain(|field| !is_status(field));
    }
    fields.into_iter().map(str::to_owned).collect()
}

/// A line is a name, or a status and one name, or for a rename a status and two names.
fn paths_in_lines(list: &str) -> Vec<String> {
    let mut paths = Vec::new();
    for line in list.lines().filter(|line| !line.trim().is_empty()) {
        match line.split_once('\t') {
            Some((status, names)) if is_status(status) => {
                paths.extend(names.split('\t').map(unquote));
            }
            _ => paths.push(unquote(line)),
        }
    }
    paths
}

/// Whether `field` is a status of `--name-status`: a letter such as `M`, or one with a score, as in `R100`.
fn is_status(field: &str) -> bool {
    field.strip_prefix(['A', 'C', 'D', 'M', 'R', 'T', 'U']).is_some_and(|score| {
        matches!(score.len(), 0 | 3) && score.bytes().all(|b| b.is_ascii_digit())
    })
}

/// Undoes the quoting that git gives a name with unusual characters.
pub fn unquote(name: &str) -> String {
    let quoted = name.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let Some(quoted) = quoted else {
        return name.to_owned();
    };
    // If a backslash starts no escape that git writes, this is a quoted Windows path. Keep it as it is.
    unescape(quoted.as_bytes()).unwrap_or_else(|| quoted.to_owned())
}

/// Decodes C-style escapes, such as `\t` and the octal `\303`. `None` if there is any other.
fn unescape(mut rest: &[u8]) -> Option<String> {
    let mut bytes = Vec::with_capacity(rest.len());
    loop {
        let (byte, length) = match *rest {
            [] => return Some(String::from_utf8_lossy(&bytes).into_owned()),
            [b'\\', high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', ..] => {
                ((high - b'0') << 6 | (middle - b'0') << 3 | (low - b'0'), 4)
            }
            [b'\\', letter, ..] => {
                let index = br#"abtnvfr"\"#.iter().position(|known| *known == letter)?;
                (b"\x07\x08\t\n\x0b\x0c\r\"\\"[index], 2)
            }
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

/// The paths in one entry of the list. If no file has that name, the entry may be a line in a form
/// that other tools print: a JSON array, `git status --porcelain`, or paths with spaces between them.
pub fn paths_in(root: &Path, entry: &str) -> Vec<String> {
    let exists = |path: &str| root.join(path).symlink_metadata().is_ok();
    if exists(entry) {
        return vec![entry.to_owned()];
    }
    if let Ok(paths) = serde_json::from_str(entry) {
        return paths;
    }
    let is_status = |code: &str| {
        code.ends_with(' ') && code.trim() != "" && code.chars().all(|it| " MTADRCU?".contains(it))
    };
    if let Some((_, rest)) = entry.split_at_checked("XY ".len()).filter(|(code, _)| is_status(code))
    {
        return rest.split(" -> ").map(|path| path.trim_matches('"').to_owned()).collect();
    }
    // A name may have spaces in it, so words are joined until they end in an extension.
    let (mut paths, mut path) = (Vec::new(), String::new());
    for word in entry.split_inclusive([' ', ',']) {
        path.push_str(word);
        let name = path.trim_end_matches([' ', ',']);
        if Path::new(name).extension().is_some() {
            paths.push(name.trim_start().to_owned());
            path.clear();
        }
    }
    paths.extend((!path.is_empty()).then_some(path));
    if paths.iter().any(|path| root.join(path).is_file()) { paths } else { vec![entry.to_owned()] }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_form_of_list() {
        let utf16 = "\u{feff}a.cs\r\né.cs\r\n".encode_utf16().flat_map(u16::to_le_bytes);
        let cases: [(&[u8], &[&str]); 8] = [
            (b"a.cs\r\n\r\nb c.cs", &["a.cs", "b c.cs"]),
            (b"\"\\303\\251\\t\\\"x\\\\.cs\"\n", &["é\t\"x\\.cs"]),
            (b"\"Assets\\Core\\A.cs\"\n", &["Assets\\Core\\A.cs"]),
            (b"a\nb.cs\0\"q\"\0", &["a\nb.cs", "\"q\"", ""]),
            (b"M\ta.cs\nR087\tb.cs\t\"\\303\\251\"\n", &["a.cs", "b.cs", "é"]),
            (b"M\0a.cs\0R100\0b.cs\0c.cs", &["a.cs", "b.cs", "c.cs"]),
            (&utf16.collect::<Vec<u8>>(), &["a.cs", "é.cs"]),
            (b"\"\n\"a\\\"\n", &["\"", "a\\"]),
        ];
        for (list, paths) in cases {
            assert_eq!(parse_list(list).unwrap(), paths, "{list:?}");
        }
    }
}
