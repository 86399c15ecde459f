//! Turns the bytes of a user's file into text, whichever editor or shell saved it.
//!
//! [`read_file`] reads a file whole, [`decode`] takes one that is already in memory, and [`Stream`]
//! one that may be too large for that. [`excerpt`] and [`listed`] shorten a user's text for a message.

mod stream;

use std::borrow::Cow;
use std::fmt::Display;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

pub use stream::{Line, Lines, MAX_LINE_BYTES, Stream};

use crate::error::{Code, Error, Result};
use crate::{files, words};

/// How much of a file's start shows whether it is text. Git looks at as much.
const SNIFF_BYTES: usize = 8000;

/// Files that are given by mistake: the bytes that each starts with, what it is, and what to do.
const BINARY_KINDS: [(&[u8], &str, &str); 6] = [
    (
        b"PK\x03\x04",
        "a zip archive or a spreadsheet workbook",
        "Unpack the archive, or save the sheet as CSV.",
    ),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook", "Save the sheet as CSV."),
    (b"\x1f\x8b", "compressed with gzip", "Unpack it first."),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd", "Unpack it first."),
    (b"\xff\xfe\0\0", "UTF-32 text", "Save it as UTF-8."),
    (b"\0\0\xfe\xff", "UTF-32 text", "Save it as UTF-8."),
];

/// The text of the file at `path`, or of standard input if the path is `-`. A file of more than
/// `limit` bytes is refused. If the file is not text, the error calls it `name`.
pub fn read_file(path: &Path, limit: u64, name: impl Display) -> Result<String> {
    let bytes = files::read_or_stdin(path, limit)?;
    decode(&bytes).map(Cow::into_owned).map_err(|error| error.in_file(name))
}

/// Decodes UTF-8 and UTF-16, with or without a byte order mark, and else Windows-1252.
/// Binary files and Git LFS pointers are refused.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let (known, mark) = detect(bytes)?;
    let Some(encoding) = known else {
        return Ok(decode_unmarked(bytes));
    };
    let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..]);
    text.ok_or_else(|| {
        let message = format!("the file is not valid {}", encoding.name());
        Error::new(Code::Encoding, message)
            .with_hint("It may be cut short, or joined from files in different encodings.")
    })
}

/// Text without a byte order mark is UTF-8 if it is valid as that, and else what Excel saves.
fn decode_unmarked(bytes: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(bytes) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => WINDOWS_1252.decode_without_bom_handling(bytes).0,
    }
}

/// The encoding, if the file's start shows it, and the length of the byte order mark.
/// Refuses a file that is not text.
pub fn detect(bytes: &[u8]) -> Result<(Option<&'static Encoding>, usize)> {
    let start = &bytes[..bytes.len().min(SNIFF_BYTES)];
    if let Some((_, kind, hint)) = BINARY_KINDS.iter().find(|kind| start.starts_with(kind.0)) {
        return Err(Error::new(Code::Encoding, format!("the file is {kind}")).with_hint(*hint));
    }
    if super::lfs::is_pointer(start) {
        let message = "the file is a Git LFS pointer, not the content that it stands for";
        return Err(Error::new(Code::LfsPointer, message));
    }
    if let Some((encoding, mark)) = Encoding::for_bom(start) {
        return Ok((Some(encoding), mark));
    }
    if !start.contains(&0) {
        return Ok((None, 0));
    }
    // Zero bytes mean UTF-16 or a binary file. Every format that is read here is mostly ASCII,
    // and in UTF-16 an ASCII character is its own byte beside a zero.
    let mostly_ascii = |low: usize| {
        let units = start.chunks_exact(2);
        let ascii = |unit: &&[u8]| unit[1 - low] == 0 && matches!(unit[low], 9..=13 | 32..=126);
        units.clone().filter(ascii).count() * 2 > units.len()
    };
    match (mostly_ascii(0), mostly_ascii(1)) {
        (true, _) => Ok((Some(UTF_16LE), 0)),
        (_, true) => Ok((Some(UTF_16BE), 0)),
        _ => Err(Error::new(Code::Encoding, "the file is binary, not text")
            .with_hint("Check the path or glob, or export the data as text.")),
    }
}

/// Whether the bytes can be used without conversion. `None` stands for UTF-8 or Windows-1252.
fn is_utf8(encoding: Option<&'static Encoding>) -> bool {
    encoding.is_none_or(|encoding| encoding == UTF_8)
}

/// The start of a user's text, short enough for a message.
pub fn excerpt(text: &str) -> String {
    words::shortened(text, 60)
}

/// The first few of `items` for a message, and how many more there are.
pub fn listed<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    words::listed(items.into_iter().map(|item| excerpt(item.as_ref())), 12)
}

#[cfg(test)]
mod tests {
    use super::*;

    pub(super) fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(bytes).collect()
    }

    #[test]
    fn every_encoding_gives_the_same_text() {
        let text = "Größe;16 µs\r\n";
        let marked = format!("\u{feff}{text}");
        for bytes in [
            text.as_bytes().to_vec(),
            marked.as_bytes().to_vec(),
            utf16(text, u16::to_le_bytes),
            utf16(text, u16::to_be_bytes),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
            b"Gr\xf6\xdfe;16 \xb5s\r\n".to_vec(),
        ] {
            assert_eq!(decode(&bytes).unwrap(), text, "{bytes:?}");
        }
    }

    #[test]
    fn what_is_not_text_is_named() {
        let pointer = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n";
        for (bytes, code, said) in [
            (&pointer[..], Code::LfsPointer, "Git LFS pointer"),
            (b"PK\x03\x04\x14\0", Code::Encoding, "workbook"),
            (b"\x1f\x8b\x08", Code::Encoding, "gzip"),
            (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", Code::Encoding, "binary"),
            (b"\xff\xfe1\x002", Code::Encoding, "not valid UTF-16LE"),
        ] {
            let error = decode(bytes).unwrap_err();
            assert_eq!(error.code(), code);
            assert!(error.to_string().contains(said), "{error}");
        }
    }
}
