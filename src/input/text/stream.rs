//! Decodes a file that may be too large to hold in memory.
//!
//! [`Stream::open`] reads the first megabytes, so that the caller can tell the format from
//! [`Stream::start`]. The caller then takes the text as lines, as a reader or as bytes.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{decode, decode_unmarked, detect, is_utf8};
use crate::error::{Code, Error, Result};
use crate::files::MIB;

/// A file up to this size is decoded in one piece, which parsers read fastest.
const WHOLE_BYTES: u64 = 8 * MIB;
pub const MAX_LINE_BYTES: usize = MIB as usize;

/// Text whose start can be looked at before a reader is chosen for it.
pub struct Stream<'a> {
    /// The first megabytes, without a byte order mark.
    head: Vec<u8>,
    /// `None` when `head` is all of the text.
    rest: Option<Box<dyn Read + 'a>>,
}

impl<'a> Stream<'a> {
    pub fn open(mut source: impl Read + 'a) -> Result<Self> {
        let mut head = read_head(&mut source)?;
        if (head.len() as u64) < WHOLE_BYTES {
            match decode(&head)? {
                // The bytes are UTF-8 already, and only a byte order mark has to go.
                Cow::Borrowed(text) => drop(head.drain(..head.len() - text.len())),
                Cow::Owned(text) => head = text.into_bytes(),
            }
            return Ok(Self { head, rest: None });
        }
        let (encoding, mark) = detect(&head)?;
        head.drain(..mark);
        if is_utf8(encoding) {
            let rest: Box<dyn Read> = Box::new(source);
            return Ok(Self { head, rest: Some(rest) });
        }
        let mut builder = DecodeReaderBytesBuilder::new();
        let mut decoded = builder.encoding(encoding).build(Cursor::new(head).chain(source));
        Ok(Self { head: read_head(&mut decoded)?, rest: Some(Box::new(decoded)) })
    }

    /// The first megabytes, from the first byte that is not white space.
    pub fn start(&self) -> &[u8] {
        self.head.trim_ascii_start()
    }

    /// All of the text, if it is small.
    pub fn whole(&self) -> Option<&str> {
        let whole = self.rest.is_none().then(|| str::from_utf8(&self.head));
        whole?.ok()
    }

    /// The text as UTF-8. The exception is a large file in Windows-1252, which stays as it is,
    /// because its start does not show that encoding. [`Lines`] decodes it line by line.
    pub fn into_reader(self) -> BufReader<Box<dyn Read + 'a>> {
        let rest = self.rest.unwrap_or_else(|| Box::new(io::empty()));
        BufReader::with_capacity(1 << 16, Box::new(Cursor::new(self.head).chain(rest)))
    }

    /// All of the text as bytes, or a refusal when it is longer than `limit`.
    pub fn into_bytes(mut self, limit: u64) -> Result<Vec<u8>> {
        if let Some(rest) = self.rest {
            let mut rest = rest.take(limit);
            rest.read_to_end(&mut self.head).map_err(unreadable)?;
        }
        if self.head.len() as u64 > limit {
            let message = format!("the file is larger than the limit of {} MiB", limit / MIB);
            return Err(Error::new(Code::Limit, message));
        }
        Ok(self.head)
    }

    pub fn lines(self) -> Lines<'a> {
        Lines { reader: self.into_reader(), line: Vec::new(), number: 0, after_return: false }
    }
}

fn read_head(source: &mut impl Read) -> Result<Vec<u8>> {
    // Reserving the full size avoids copies as the buffer grows. For a small file it costs nothing,
    // because the system maps a page only when it is written.
    let mut head = Vec::with_capacity(WHOLE_BYTES as usize);
    let mut start = source.take(WHOLE_BYTES);
    start.read_to_end(&mut head).map_err(unreadable)?;
    Ok(head)
}

fn unreadable(cause: io::Error) -> Error {
    Error::new(Code::Read, "cannot read the file").caused_by(cause)
}

/// Lines that end in LF, CRLF or CR.
pub struct Lines<'a> {
    reader: BufReader<Box<dyn Read + 'a>>,
    line: Vec<u8>,
    number: usize,
    /// Whether the last line ended in CR. An LF that follows then belongs to that line.
    after_return: bool,
}

pub struct Line<'a> {
    pub text: Cow<'a, str>,
    /// Counted from 1.
    pub number: usize,
    /// False for a last line with no line ending.
    pub has_line_ending: bool,
}

impl Lines<'_> {
    /// The next line, without its line ending. `None` at the end of the text.
    pub fn next(&mut self) -> Result<Option<Line<'_>>> {
        self.line.clear();
        self.number += 1;
        let has_line_ending = loop {
            let buffer = self.reader.fill_buf().map_err(unreadable)?;
            let Some(&first) = buffer.first() else {
                break false;
            };
            if std::mem::take(&mut self.after_return) && first == b'\n' {
                self.reader.consume(1);
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let length = end.unwrap_or(buffer.len());
            self.line.extend_from_slice(&buffer[..length]);
            self.after_return = buffer.get(length) == Some(&b'\r');
            self.reader.consume(length + usize::from(end.is_some()));
            if self.line.len() > MAX_LINE_BYTES {
                let message = format!("the line is longer than {MAX_LINE_BYTES} bytes");
                return Err(Error::new(Code::Limit, message).at_line(self.number));
            }
            if end.is_some() {
                break true;
            }
        };
        // Where files were joined, each one's byte order mark starts a line. `copy` on Windows
        // ends the joined file with Ctrl-Z.
        let line = self.line.strip_prefix(b"\xef\xbb\xbf");
        let line = line.unwrap_or(&self.line);
        let line = line.strip_suffix(b"\x1a").unwrap_or(line);
        Ok((has_line_ending || !line.is_empty()).then(|| Line {
            text: decode_unmarked(line),
            number: self.number,
            has_line_ending,
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::utf16;
    use super::*;

    fn lines(bytes: &[u8]) -> Result<Vec<String>> {
        let mut lines = Stream::open(bytes)?.lines();
        let mut all = Vec::new();
        while let Some(line) = lines.next()? {
            assert_eq!(line.number, all.len() + 1);
            all.push(line.text.into_owned());
        }
        Ok(all)
    }

    #[test]
    fn every_line_ending_ends_one_line() {
        assert_eq!(lines(b"a\r\nb\rc\n\n\xef\xbb\xbfd").unwrap(), ["a", "b", "c", "", "d"]);
    }

    #[test]
    fn a_large_file_is_decoded_to_its_end() {
        let row = format!("{}\n", "x".repeat(1023));
        let rows = WHOLE_BYTES as usize / row.len();
        let windows = [row.repeat(rows).as_bytes(), b"\xb5s"].concat();
        assert_eq!(lines(&windows).unwrap()[rows], "µs");
        let mut wide = utf16(&row, u16::to_le_bytes).repeat(rows / 2);
        wide.extend(utf16("µs", u16::to_le_bytes));
        assert_eq!(lines(&wide).unwrap()[rows / 2], "µs");
    }

    #[test]
    fn an_endless_line_is_refused() {
        let mut lines = Stream::open(io::repeat(b'x')).unwrap().lines();
        assert_eq!(lines.next().err().unwrap().code(), Code::Limit);
    }
}
