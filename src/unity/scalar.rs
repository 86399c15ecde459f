//! Strings as Unity writes them in YAML: quoted and escaped unless ASCII, and folded at a space when long.

use bstr::ByteSlice;

const MAX_BYTES: usize = 2000;

/// The string that `text` starts with.
pub fn read(text: &[u8]) -> String {
    let text = text[..text.len().min(MAX_BYTES)].trim_start_with(|it| it == ' ');
    match text {
        [b'"', ..] => {
            let json = unfolded(text.lines()).replace("\\x", "\\u00");
            let first = serde_json::Deserializer::from_str(&json).into_iter().next();
            first.and_then(Result::ok).unwrap_or_default()
        }
        [b'\'', rest @ ..] => {
            let whole = unfolded(rest.lines()).replace("''", "\0");
            whole.split('\'').next().unwrap_or_default().replace('\0', "'")
        }
        _ => {
            let mut lines = text.lines();
            unfolded(lines.next().into_iter().chain(lines.take_while(|it| continues(it))))
        }
    }
}

/// Where the string starts, if the text at `at` opens a key's value or a list's item.
pub fn start(text: &[u8], at: usize) -> Option<usize> {
    let before = &text[..at];
    let before = before.strip_suffix(b"\"").or(before.strip_suffix(b"'")).unwrap_or(before);
    (before.ends_with(b": ") || before.ends_with(b"- ")).then_some(before.len())
}

/// Whether a line is neither a key nor an item, and so the rest of the string above it.
fn continues(line: &[u8]) -> bool {
    let words = line.trim_ascii();
    line.starts_with(b" ")
        && !(words.contains_str(": ") || words.ends_with(b":") || words.starts_with(b"- "))
}

fn unfolded<'a>(lines: impl Iterator<Item = &'a [u8]>) -> String {
    bstr::join(" ", lines.map(<[u8]>::trim_ascii)).trim_ascii().to_str_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_form_gives_its_text() {
        for (written, text) in [
            (" Level one\n  next: 1", "Level one"),
            ("Level\r\n    one, two\r\n  - other", "Level one, two"),
            ("\"Caf\\xE9\n    \\u30B9\"\n  next: \"x\"", "Café ス"),
            ("'Bob''s: a\n    b'\n  next: 'x'", "Bob's: a b"),
            ("\n  next: 1", ""),
            ("\"cut off", ""),
        ] {
            assert_eq!(super::read(written.as_bytes()), text, "{written}");
        }
    }
}
