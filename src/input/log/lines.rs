//! Cuts a log into lines, as Unity wrote them.
//!
//! Lines stay bytes, because a log may be gigabytes long and hold invalid UTF-8. Only the few lines
//! that are quoted are decoded.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Cursor, Read};

use bstr::ByteSlice;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::error::{Code, Error, Result};
use crate::input::text;

/// The rest of a longer line is dropped. Such lines are compiler command lines and dumps of data.
const MAX_LINE_BYTES: usize = 8 * 1024;
const BUFFER_BYTES: usize = 128 * 1024;
/// Enough of the file's start to show its encoding, or that it is an archive. Looking further would
/// refuse real logs, in which two processes that wrote at once have left NUL bytes.
const SNIFF_BYTES: u64 = 64;
const ESCAPE: u8 = 0x1b;

/// Calls `visit` for each line that is not blank, without its prefix and its line ending.
pub fn for_each(source: impl Read, mut visit: impl FnMut(&[u8])) -> Result<()> {
    let mut reader = BufReader::with_capacity(BUFFER_BYTES, decoded(source)?);
    // The start of a line whose end is not in the buffer yet.
    let mut unfinished = Vec::new();
    loop {
        let buffer = reader.fill_buf().map_err(unreadable)?;
        if buffer.is_empty() {
            visit_cleaned(&unfinished, &mut visit);
            return Ok(());
        }
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', buffer) {
            let line = &buffer[start..end];
            start = end + 1;
            if unfinished.is_empty() {
                visit_cleaned(&line[..line.len().min(MAX_LINE_BYTES)], &mut visit);
            } else {
                append_up_to_limit(&mut unfinished, line);
                visit_cleaned(&unfinished, &mut visit);
                unfinished.clear();
            }
        }
        append_up_to_limit(&mut unfinished, &buffer[start..]);
        let length = buffer.len();
        reader.consume(length);
    }
}

/// `source` as UTF-8. Windows PowerShell saves redirected output as UTF-16.
fn decoded(mut source: impl Read) -> Result<impl Read> {
    let mut start = Vec::new();
    source.by_ref().take(SNIFF_BYTES).read_to_end(&mut start).map_err(unreadable)?;
    let (encoding, _) = text::detect(&start)?;
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.encoding(encoding).utf8_passthru(true).strip_bom(true);
    Ok(builder.build(Cursor::new(start).chain(source)))
}

fn unreadable(cause: io::Error) -> Error {
    Error::new(Code::Read, "cannot read the log").caused_by(cause)
}

fn append_up_to_limit(line: &mut Vec<u8>, more: &[u8]) {
    let room = MAX_LINE_BYTES - line.len();
    line.extend_from_slice(&more[..more.len().min(room)]);
}

fn visit_cleaned(line: &[u8], visit: &mut impl FnMut(&[u8])) {
    let line = without_prefixes(line).trim_ascii_end();
    if !line.is_empty() {
        visit(line);
    }
}

/// The text of a line, or of a part of one, without colours and control characters.
pub fn text_of(bytes: &[u8]) -> String {
    let text: Cow<'_, str> = String::from_utf8_lossy(bytes);
    let plain = anstream::adapter::strip_str(&text).to_string();
    plain.replace(|c: char| c.is_control(), " ").trim().to_owned()
}

/// Strips what CI services and wrappers put before Unity's own text. Indentation is kept, because
/// it shows that a line continues the one above.
fn without_prefixes(mut line: &[u8]) -> &[u8] {
    loop {
        let rest = match line.first() {
            Some(b'0'..=b'9') => after_timestamp(line),
            Some(b'[') => after_bracketed_prefix(line),
            Some(&ESCAPE) => after_colour_code(line),
            Some(b'#') => line.strip_prefix(b"##[error]"),
            Some(0) => Some(line.trim_start_with(|c| c == '\0')),
            Some(0xef) => line.strip_prefix("\u{feff}".as_bytes()),
            _ => None,
        };
        match rest {
            Some(rest) => line = rest,
            None => return line,
        }
    }
}

/// After `2026-01-28T08:51:08.58Z ` (GitHub), the same with `01O ` (GitLab), `08:51:08 ` (Jenkins),
/// `2026-01-28T08:51:08.589Z|0x1a2b|` (Unity's `-timestamps`) or `123: ` (Unity Build Automation).
fn after_timestamp(line: &[u8]) -> Option<&[u8]> {
    let is_part_of_time =
        |byte: &u8| matches!(byte, b'0'..=b':' | b'-' | b'.' | b'+' | b'T' | b'Z');
    let (stamp, rest) = line.split_at(line.iter().take_while(|byte| is_part_of_time(byte)).count());
    if !stamp.contains(&b':') {
        return None;
    }
    match rest {
        [b'|', thread @ ..] => thread.split_once_str("|").map(|(_, text)| text),
        [b' ', b'0'..=b'9', b'0'..=b'9', b'O' | b'E', b' ' | b'+', text @ ..] => Some(text),
        [b' ' | b'\t', text @ ..] => Some(text),
        [] => Some(rest),
        _ => None,
    }
}

/// After `[08:51:08] ` or `[2026-01-28T08:51:08Z] `, `[Unity] ` or `[Step 1/3] `. Unity's own
/// bracketed words, such as `[BUSY 20s]` and `[12/345 2s]`, stay.
fn after_bracketed_prefix(line: &[u8]) -> Option<&[u8]> {
    let may_be_time = line.get(1)?.is_ascii_digit();
    if !may_be_time && !line.starts_with(b"[Unity]") && !line.starts_with(b"[Step ") {
        return None;
    }
    let (inside, rest) = line.split_at(memchr::memchr(b']', line)? + 1);
    if may_be_time && !inside.contains(&b':') {
        return None;
    }
    let rest = rest.strip_prefix(b":").unwrap_or(rest);
    Some(rest.strip_prefix(b" ").unwrap_or(rest))
}

/// After an ANSI sequence such as `ESC[31m`.
fn after_colour_code(line: &[u8]) -> Option<&[u8]> {
    let last = line.iter().position(u8::is_ascii_alphabetic)?;
    Some(&line[last + 1..])
}
