//! Splits Unity's YAML into documents, and a document into `key: value` entries.
//!
//! Unity writes a small, regular part of YAML, so no general parser is needed. This one copies
//! nothing and accepts any text, because damaged files are what the integrity gate looks for.

use std::sync::LazyLock;

use bstr::ByteSlice;
use memchr::memmem::Finder;

use super::{Guid, LineCounter};

/// One serialized object: the text from a `--- !u!CLASS &ID` line to the next such line.
pub struct Document<'a> {
    /// `None` for the text before the first such line, which is all that a `.meta` file has.
    pub header: Option<Header>,
    pub line: u32,
    text: &'a [u8],
}

#[derive(Clone, Copy, Default)]
pub struct Header {
    pub class: u32,
    pub file_id: i64,
    pub stripped: bool,
}

/// A `key: value` line or a list item, with the lines that its value wraps onto.
pub struct Entry<'a> {
    /// Where the key starts, after any `- `. An entry belongs to the last one left of it.
    pub column: usize,
    /// Empty for a list item that is a plain value.
    pub key: &'a [u8],
    /// As written. Empty if a list or further keys follow.
    pub value: &'a [u8],
    pub line: u32,
}

/// `{fileID: N, guid: G, type: T}`. With no GUID it points within its own file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pointer {
    /// Zero for null.
    pub file_id: i64,
    pub guid: Option<Guid>,
}

impl Pointer {
    pub(super) fn parse(value: &[u8]) -> Option<Self> {
        if value == b"{fileID: 0}" {
            return Some(Self::default());
        }
        let inner = value.strip_prefix(b"{")?.trim_ascii_start();
        if !inner.starts_with(b"fileID") && !inner.starts_with(b"guid") {
            return None;
        }
        let mut pointer = Self::default();
        for part in inner.split(|&byte| byte == b',' || byte == b'}').map(<[u8]>::trim_ascii) {
            if let Some(number) = part.strip_prefix(b"fileID:") {
                pointer.file_id = parse_number(number.trim_ascii())?;
            } else if let Some(digits) = part.strip_prefix(b"guid:") {
                pointer.guid = Some(Guid::parse(digits.trim_ascii())?);
            }
        }
        Some(pointer)
    }
}

fn parse_number(digits: &[u8]) -> Option<i64> {
    // Some tools write the id as an unsigned number.
    std::str::from_utf8(digits).ok()?.parse::<i128>().ok().map(|number| number as i64)
}

pub fn documents(text: &[u8]) -> impl Iterator<Item = Document<'_>> {
    static START: LazyLock<Finder> = LazyLock::new(|| Finder::new("\n--- "));
    let ends = START.find_iter(text).map(|at| at + 1).chain([text.len()]);
    let mut lines = LineCounter::new(text, 1);
    let mut start = 0;
    ends.map(move |end| {
        let own = &text[start..end];
        let line = lines.line_at(std::mem::replace(&mut start, end));
        Document { header: Header::parse(own), line, text: own }
    })
}

impl Header {
    fn parse(document: &[u8]) -> Option<Self> {
        let line = document.strip_prefix(b"--- !u!")?.lines().next()?;
        let mut words = line.split(|&byte| byte == b' ').filter(|word| !word.is_empty());
        Some(Self {
            class: u32::try_from(parse_number(words.next()?)?).ok()?,
            file_id: parse_number(words.next()?.strip_prefix(b"&")?)?,
            stripped: words.next() == Some(b"stripped"),
        })
    }
}

impl<'a> Document<'a> {
    /// The object's fields. The line that names its class, such as `Transform:`, is left out.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'a>> + use<'a> {
        let mut cursor = Cursor { rest: self.text, line: self.line };
        let has_class_line = self.header.is_some();
        std::iter::from_fn(move || cursor.next_entry())
            .filter(move |it| !(has_class_line && it.column == 0 && it.value.is_empty()))
    }

    /// Only the entries on lines that hold one of `needles`, each as if it were at the top level.
    /// This is many times faster than [`Self::entries`] where such lines are rare.
    pub fn entries_with(&self, needles: &[Finder]) -> impl Iterator<Item = Entry<'a>> + use<'a> {
        let text = self.text;
        let mut hits: Vec<usize> = needles.iter().flat_map(|it| it.find_iter(text)).collect();
        hits.sort_unstable();
        let mut lines = LineCounter::new(text, self.line);
        let mut read_up_to = 0;
        hits.into_iter().filter_map(move |hit| {
            let skipped = text.get(read_up_to..hit)?;
            let start = read_up_to + skipped.rfind_byte(b'\n').map_or(0, |at| at + 1);
            let mut cursor = Cursor { rest: &text[start..], line: lines.line_at(start) };
            let entry = cursor.next_entry();
            read_up_to = text.len() - cursor.rest.len();
            Some(Entry { column: 0, ..entry? })
        })
    }
}

struct Cursor<'a> {
    /// Starts at the beginning of a line.
    rest: &'a [u8],
    line: u32,
}

impl<'a> Cursor<'a> {
    fn next_entry(&mut self) -> Option<Entry<'a>> {
        while !self.rest.is_empty() {
            let (from, line) = (self.rest, self.line);
            let text = self.take_line();
            let mut column = indent(text);
            if text
                .get(column)
                .is_none_or(|first| column == 0 && is_marker_or_directive(text, *first))
            {
                continue;
            }
            while text[column..].starts_with(b"- ") {
                column += 2;
            }
            let (key, value_start) = split_key(&text[column..]);
            let mut value = &text[column + value_start..];
            if !value.is_empty() && !is_closed(value) {
                // A list item's lines start under its text, and a key's lines further right.
                let end = self.take_wrapped_lines(column + usize::from(!key.is_empty()));
                value = from[column + value_start..from.len() - end].trim_ascii_end();
            }
            return Some(Entry { column, key, value, line });
        }
        None
    }

    fn take_line(&mut self) -> &'a [u8] {
        let end = memchr::memchr(b'\n', self.rest).map_or(self.rest.len(), |at| at + 1);
        let (line, rest) = self.rest.split_at(end);
        self.rest = rest;
        self.line += 1;
        line.trim_ascii_end()
    }

    /// Passes the lines that continue a value, and returns how many bytes are left.
    fn take_wrapped_lines(&mut self, least_indent: usize) -> usize {
        loop {
            let indent = indent(self.rest);
            // A string may hold empty lines, and after one its closing quote is not indented.
            let continues = match self.rest.get(indent) {
                None => false,
                Some(b'\n' | b'\r') => true,
                Some(b'\'' | b'"') if indent == 0 => true,
                Some(_) => indent >= least_indent.max(1),
            };
            if !continues {
                return self.rest.len();
            }
            self.take_line();
        }
    }
}

fn indent(line: &[u8]) -> usize {
    line.iter().take_while(|&&byte| byte == b' ').count()
}

/// `%YAML`, a comment, a document's header or a conflict marker.
fn is_marker_or_directive(line: &[u8], first: u8) -> bool {
    b"%#<=>|".contains(&first) || line.starts_with(b"---")
}

fn is_closed(value: &[u8]) -> bool {
    matches!(value, [b'{', .., b'}'] | [b'[', .., b']'])
}

/// The key, and the offset of the value.
fn split_key(text: &[u8]) -> (&[u8], usize) {
    if !matches!(text.first(), Some(b'{' | b'[' | b'"' | b'\'')) {
        for (at, _) in text.iter().enumerate().filter(|(_, byte)| **byte == b':') {
            match text.get(at + 1) {
                None => return (&text[..at], at + 1),
                Some(b' ') => return (&text[..at], at + 1 + indent(&text[at + 1..])),
                Some(_) => {}
            }
        }
    }
    (&[], 0)
}
