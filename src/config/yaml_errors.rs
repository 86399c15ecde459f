//! Rewords the errors of serde and serde_yaml for someone who is editing `playcal.yml`.
//!
//! Those crates give the kind of an error only as text, so this module has to match on their
//! wording. The config's tests hold an example of each message, and fail if that wording changes.

use serde_path_to_error::Segment;

use super::key_path::{KeyPath, Problem, Step};
use crate::error::{Code, Error};

/// Rust's terms in serde's messages, and what to say instead. Longer terms come before their parts.
const PLAIN_WORDS: [(&str, &str); 10] = [
    ("invalid type", "wrong type"),
    ("missing field", "missing key"),
    ("a sequence", "a list, as in [a, b]"),
    ("sequence", "list"),
    ("f64", "a number"),
    ("a nonzero usize", "a whole number from 1"),
    ("a nonzero u64", "a whole number from 1"),
    ("usize", "a whole number"),
    ("u32", "a whole number"),
    ("struct ", "the keys of "),
];

pub fn too_large(error: &serde_yaml::Error) -> Error {
    let message = "the config nests too deeply, or its aliases expand past the limit";
    Error::new(Code::Limit, message).at_line(error.location().map(|location| location.line()))
}

/// For a `text` that is not valid YAML.
pub fn in_syntax(error: &serde_yaml::Error, text: &str) -> Error {
    let message = without_position(error);
    if message.ends_with("limit exceeded") {
        return too_large(error);
    }
    let number = error.location().map(|location| location.line());
    let line = number.and_then(|it| text.lines().nth(it.saturating_sub(1))).unwrap_or_default();
    let hint = if message.contains("duplicate key") {
        "Keep one of the two."
    } else if message.contains("alias") || message.contains("unknown anchor") {
        "YAML reads a leading * as an alias. Put a pattern in quotes, as in \"**/*.cs\"."
    } else if text.contains('\u{a0}') {
        "The file holds a no-break space, as text copied from a web page can. Type that space again."
    } else if line.starts_with("```") {
        "Remove the Markdown fence; the file holds only the YAML."
    } else if line.contains('\t') {
        "Indent with spaces; YAML allows no tabs."
    } else if line.contains('\\') {
        "Write paths with forward slashes, or in single quotes."
    } else {
        "Check the indentation, brackets and quotes on this line and the one before it."
    };
    Error::new(Code::Config, message).at_line(number).with_hint(hint)
}

/// For valid YAML that has an unknown key, or a value of the wrong type.
pub fn in_value(error: &serde_path_to_error::Error<serde_yaml::Error>) -> Problem {
    let steps = error.path().iter().filter_map(|segment| match segment {
        Segment::Seq { index } => Some(Step::Index(*index)),
        Segment::Map { key } => Some(Step::Key(key.clone())),
        Segment::Enum { .. } | Segment::Unknown => None,
    });
    let path = KeyPath(steps.collect());
    let full_message = without_position(error.inner());
    let message = without_path(&full_message, &path);
    match UnknownName::parse(message) {
        Some(unknown) => unknown.into_problem(path),
        None => Problem { path, message: in_plain_words(message), hint: None },
    }
}

/// A key, or a value of an enum, that does not exist.
struct UnknownName<'a> {
    /// `key` or `value`.
    noun: &'static str,
    found: &'a str,
    valid: Vec<&'a str>,
}

impl<'a> UnknownName<'a> {
    /// Reads a message such as "unknown field `a`, expected `b` or `c`".
    fn parse(message: &'a str) -> Option<Self> {
        let key = message.strip_prefix("unknown field `").map(|rest| ("key", rest));
        let value = message.strip_prefix("unknown variant `").map(|rest| ("value", rest));
        let (noun, rest) = key.or(value)?;
        let (found, expected) = rest.rsplit_once("`, expected")?;
        Some(Self { noun, found, valid: expected.split('`').skip(1).step_by(2).collect() })
    }

    fn into_problem(self, path: KeyPath) -> Problem {
        let Self { noun, found, valid } = self;
        let nearest = nearest(found, &valid).unwrap_or_default();
        Problem {
            path,
            message: format!("unknown {noun} `{found}`; the nearest valid {noun} is `{nearest}`"),
            hint: Some(format!("Use one of: {}.", valid.join(", "))),
        }
    }
}

/// The candidate that is the fewest edits away from `found`.
fn nearest<'a>(found: &str, candidates: &[&'a str]) -> Option<&'a str> {
    let found: String = found.to_lowercase().chars().take(100).collect();
    let likeness = |candidate: &str| strsim::normalized_damerau_levenshtein(&found, candidate);
    candidates.iter().copied().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}

fn in_plain_words(message: &str) -> String {
    PLAIN_WORDS.iter().fold(message.to_owned(), |text, (term, plain)| text.replace(term, plain))
}

/// serde_yaml starts a message with `path`, or with one of its parents. [`Problem`] adds the path
/// itself.
fn without_path<'a>(message: &'a str, path: &KeyPath) -> &'a str {
    let prefixes = (1..=path.0.len()).rev().map(|length| KeyPath(path.0[..length].to_vec()));
    let mut stripped = prefixes.filter_map(|prefix| message.strip_prefix(&format!("{prefix}: ")));
    stripped.next().unwrap_or(message)
}

fn without_position(error: &serde_yaml::Error) -> String {
    let text = error.to_string();
    match error.location() {
        Some(at) => text.replacen(&format!(" at line {} column {}", at.line(), at.column()), "", 1),
        None => text,
    }
}
