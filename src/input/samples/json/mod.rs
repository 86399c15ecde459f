//! Samples in JSON. [`read`] parses the file once, and chooses a reader by the document's shape.

mod capframex;
mod generic;
pub mod parse;
mod records;
mod tree;

pub use tree::Node;

use super::{Capture, Environment, ReadOptions, unity};
use crate::error::Result;
use crate::input::text::Stream;

pub fn read(stream: Stream, options: &ReadOptions) -> Result<Capture> {
    let document = parse::document(stream)?;
    if unity::recognises(&document) {
        unity::read_json(document, options)
    } else if capframex::recognises(&document) {
        capframex::read(document, options)
    } else {
        generic::read(document, options)
    }
}

/// Adds what the members of `object` say about the machine and the build.
fn add_facts(object: &Node, environment: &mut Environment) {
    for (key, member) in object.members() {
        if let Node::Text(value) = member {
            environment.learn(key, value);
        }
    }
}

/// Whether a file that begins with `start` is meant as JSON.
pub fn recognises(start: &[u8]) -> bool {
    match after_comments(start).trim_ascii_start() {
        [b'{', ..] => true,
        // A table can start with a bracket too, in a title such as `[Level 4]`.
        [b'[', rest @ ..] => !starts_with_a_title(rest.trim_ascii_start()),
        _ => false,
    }
}

/// JSON below a comment or a Markdown fence is not valid. It still counts as JSON, so that the
/// user is told that, and not that a table has no numbers.
fn after_comments(mut text: &[u8]) -> &[u8] {
    while [&b"//"[..], b"/*", b"```"].iter().any(|opening| text.starts_with(opening)) {
        text = memchr::memchr(b'\n', text).map_or(&[], |end| &text[end + 1..]);
    }
    text
}

fn starts_with_a_title(text: &[u8]) -> bool {
    let values: [&[u8]; 3] = [b"NaN", b"Infinity", b"null"];
    text.first().is_some_and(u8::is_ascii_alphabetic)
        && !values.iter().any(|value| text.starts_with(value))
}
