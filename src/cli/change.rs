//! The flags that say which change to judge.

use std::path::PathBuf;

use crate::error::Result;
use crate::files;
use crate::input::text;
use crate::job::change::Request;

/// About two million paths.
const MAX_LIST_BYTES: u64 = 256 * files::MIB;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Change")]
pub struct ChangeArgs {
    /// Diff from the merge base with this revision [default: the CI event's base, or the default branch]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Judge this revision, without checking it out [default: the CI commit, or the working tree]
    #[arg(long, value_name = "REV")]
    head: Option<String>,
    /// The changed files, relative to the repository's root
    #[arg(long, value_name = "PATH", num_args = 1.., conflicts_with_all = ["base", "head", "changed_from", "all"])]
    changed: Vec<String>,
    /// Read the changed files from FILE, one a line or NUL-separated; - is standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["base", "head", "all"])]
    changed_from: Option<PathBuf>,
    /// Select everything
    #[arg(long, conflicts_with_all = ["base", "head"])]
    all: bool,
}

impl ChangeArgs {
    pub fn request(self) -> Result<Request> {
        Ok(if let Some(file) = self.changed_from {
            let bytes = files::read_or_stdin(&file, MAX_LIST_BYTES)?;
            Request::Paths(parse_list(&bytes).map_err(|error| error.in_file(file.display()))?)
        } else if self.all {
            Request::All
        } else if self.changed.is_empty() {
            Request::Revisions { base: self.base, head: self.head }
        } else {
            Request::Paths(self.changed.iter().map(|path| unquote(path)).collect())
        })
    }
}

/// What `git diff` prints with `--name-only` or `--name-status`, with or without `-z`.
fn parse_list(bytes: &[u8]) -> Result<Vec<String>> {
    // PowerShell's `>` writes UTF-16, whose zero bytes separate nothing.
    let is_marked = encoding_rs::Encoding::for_bom(bytes).is_some();
    let list = if !is_marked && bytes.contains(&0) {
        String::from_utf8_lossy(bytes)
    } else {
        text::decode(bytes)?
    };
    if list.contains('\0') {
        let mut fields: Vec<&str> = list.trim_end_matches(['\r', '\n']).split('\0').collect();
        if fields.first().is_some_and(|first| is_status(first)) {
            fields.retain(|field| !is_status(field));
        }
        return Ok(fields.into_iter().map(str::to_owned).collect());
    }
    let mut paths = Vec::new();
    for line in list.lines().filter(|line| !line.trim().is_empty()) {
        match line.split_once('\t') {
            Some((status, names)) if is_status(status) => {
                paths.extend(names.split('\t').map(unquote));
            }
            _ => paths.push(unquote(line)),
        }
    }
    Ok(paths)
}

/// `M`, `R100` and the like.
fn is_status(field: &str) -> bool {
    field.strip_prefix(['A', 'C', 'D', 'M', 'R', 'T', 'U']).is_some_and(|score| {
        matches!(score.len(), 0 | 3) && score.bytes().all(|b| b.is_ascii_digit())
    })
}

/// Undoes the quoting that git gives a name with unusual characters.
fn unquote(name: &str) -> String {
    let quoted = name.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let Some(quoted) = quoted else {
        return name.to_owned();
    };
    // Escapes that git never writes are a Windows path's separators.
    unescape(quoted.as_bytes()).unwrap_or_else(|| quoted.to_owned())
}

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
