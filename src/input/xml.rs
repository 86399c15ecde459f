//! Walks through an XML document as a stream of [`Event`]s. Start at [`Walker::next_event`].
//!
//! A test run that crashes leaves its results cut off. The walker reports such a document as an
//! error, so that the tests which it lacks are not taken for tests that do not exist.

use std::borrow::Cow;

use quick_xml::events::{BytesStart, Event as Raw};
use quick_xml::{Reader, escape};

use crate::error::{Code, Error, Result};

const MAX_DEPTH: usize = 256;

pub enum Event<'a> {
    /// A start tag. An empty element such as `<a/>` gives `Open` and then `Close`.
    Open(Element<'a>),
    /// One piece of an element's text; there may be several in a row.
    Text(Cow<'a, str>),
    Close,
}

pub struct Element<'a> {
    pub name: String,
    start: BytesStart<'a>,
}

impl Element<'_> {
    pub fn attribute(&self, name: &str) -> Option<String> {
        let mut attributes = self.start.attributes();
        let found = attributes
            .with_checks(false)
            .flatten()
            .find(|found| found.key.as_ref() == name.as_bytes())?;
        Some(unescape(&String::from_utf8_lossy(&found.value)))
    }
}

pub struct Walker<'a> {
    text: &'a str,
    reader: Reader<&'a [u8]>,
    depth: usize,
    /// The code that an error in this document gets.
    code: Code,
}

impl<'a> Walker<'a> {
    pub fn new(text: &'a str, code: Code) -> Self {
        let mut reader = Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        Self { text, reader, depth: 0, code }
    }

    /// `None` at the end of a complete document.
    pub fn next_event(&mut self) -> Result<Option<Event<'a>>> {
        loop {
            let raw = self
                .reader
                .read_event()
                .map_err(|cause| self.error("the XML is broken").caused_by(cause))?;
            let text = match raw {
                Raw::Start(start) => return self.open(start).map(Some),
                Raw::End(_) => {
                    self.depth = self.depth.saturating_sub(1);
                    return Ok(Some(Event::Close));
                }
                Raw::Eof if self.depth > 0 => return Err(self.error("the XML ends early")),
                Raw::Eof => return Ok(None),
                Raw::Text(text) => text.decode(),
                Raw::CData(text) => text.decode(),
                Raw::GeneralRef(name) => {
                    name.decode().map(|name| unescape(&format!("&{name};")).into())
                }
                _ => continue,
            };
            return text
                .map(|text| Some(Event::Text(text)))
                .map_err(|cause| self.error("the XML is broken").caused_by(cause));
        }
    }

    fn open(&mut self, start: BytesStart<'a>) -> Result<Event<'a>> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            let message = format!("the XML nests deeper than the limit of {MAX_DEPTH}");
            return Err(Error::new(Code::Limit, message).at_line(self.line()));
        }
        // The parser cannot read past a broken attribute. A later one may say that a test failed,
        // so the document is refused rather than read in part.
        if let Some(Err(cause)) = start.attributes().with_checks(false).find(Result::is_err) {
            return Err(self.error("the XML is broken").caused_by(cause));
        }
        let name = String::from_utf8_lossy(start.local_name().as_ref()).into_owned();
        Ok(Event::Open(Element { name, start }))
    }

    /// An error at the place that the walk has reached.
    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::new(self.code, message).at_line(self.line())
    }

    fn line(&self) -> usize {
        let offset = usize::try_from(self.reader.buffer_position()).unwrap_or(usize::MAX);
        1 + memchr::memchr_iter(b'\n', &self.text.as_bytes()[..offset.min(self.text.len())]).count()
    }
}

/// Replaces XML's own entities, such as `&lt;`. A text with an entity that the document defines for
/// itself stays whole as it is written, so that a small file cannot expand into a huge one.
fn unescape(text: &str) -> String {
    // NUnit writes `&#x0;` for a NUL in a test's arguments, which XML forbids.
    let text = text.replace("&#x0;", "\u{fffd}");
    escape::unescape(&text).map_or_else(|_| text.clone(), Cow::into_owned)
}
