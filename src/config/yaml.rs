//! YAML text to a typed value, closing serde_yaml's gaps: duplicate keys, merge keys, aliases.

use std::cell::Cell;
use std::collections::HashSet;
use std::fmt;

use serde::Deserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_path_to_error::Segment;

use super::key_path::{CheckedKey, KeyPath, Problem, Step};
use crate::error::{Code, Error, Result};

/// The size once aliases are expanded, counting a value as its length plus `VALUE_COST`.
const MAX_EXPANDED: usize = 8 << 20;
const VALUE_COST: usize = 64;
const MAX_NESTING: usize = 64;

pub fn read<T: DeserializeOwned + Default>(text: &str) -> Result<T> {
    check_nesting(text)?;
    let survey = Survey::default();
    let walked = (&survey).deserialize(serde_yaml::Deserializer::from_str(text));
    walked.map_err(|error| syntax_error(&error, text, survey.size.get() > MAX_EXPANDED))?;
    if !survey.has_content.get() {
        return Ok(T::default());
    }
    let merged = survey.has_merge.get().then(|| apply_merges(text)).transpose();
    let merged = merged.map_err(|error| syntax_error(&error, text, false))?;
    let source = serde_yaml::Deserializer::from_str(merged.as_deref().unwrap_or(text));
    serde_path_to_error::deserialize(source).map_err(|error| explain(&error).into_error(text))
}

/// The scanner's work grows with the square of the bracket depth, before serde can refuse it.
fn check_nesting(text: &str) -> Result<()> {
    let mut depth = 0_usize;
    for (index, line) in
        text.lines().enumerate().filter(|(_, line)| !line.trim_start().starts_with('#'))
    {
        for byte in line.bytes() {
            match byte {
                b'[' | b'{' => depth += 1,
                b']' | b'}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            if depth > MAX_NESTING {
                let message = format!("brackets nest deeper than the limit of {MAX_NESTING}");
                return Err(Error::new(Code::Limit, message).at_line(index + 1));
            }
        }
    }
    Ok(())
}

fn apply_merges(text: &str) -> serde_yaml::Result<String> {
    let mut value: serde_yaml::Value = serde_yaml::from_str(text)?;
    // One pass leaves behind the merge keys of what it merged in.
    loop {
        let before = value.clone();
        value.apply_merge()?;
        if value == before {
            return serde_yaml::to_string(&value);
        }
    }
}

fn syntax_error(error: &serde_yaml::Error, text: &str, too_large: bool) -> Error {
    let message = without_position(error);
    let line = error.location().map(|location| location.line());
    if too_large || message.ends_with("limit exceeded") {
        let message = "the config nests too deeply, or its aliases expand past the limit";
        return Error::new(Code::Limit, message).at_line(line);
    }
    let source = line.and_then(|line| text.lines().nth(line.saturating_sub(1))).unwrap_or_default();
    let hint = if message.contains("duplicate key") {
        "Keep one of the two."
    } else if message.contains("alias") || message.contains("unknown anchor") {
        "YAML reads a leading * as an alias. Put a pattern in quotes, as in \"**/*.cs\"."
    } else if text.contains('\u{a0}') {
        "The file holds a no-break space, as text copied from a web page can. Type that space again."
    } else if source.starts_with("```") {
        "Remove the Markdown fence; the file holds only the YAML."
    } else if source.contains('\t') {
        "Indent with spaces; YAML allows no tabs."
    } else if source.contains('\\') {
        "Write paths with forward slashes, or in single quotes."
    } else {
        "Check the indentation, brackets and quotes on this line and the one before it."
    };
    Error::new(Code::Config, message).at_line(line).with_hint(hint)
}

fn explain(error: &serde_path_to_error::Error<serde_yaml::Error>) -> Problem {
    let steps = error.path().iter().filter_map(|segment| match segment {
        Segment::Seq { index } => Some(Step::Index(*index)),
        Segment::Map { key } => Some(Step::Key(key.clone())),
        Segment::Enum { .. } | Segment::Unknown => None,
    });
    let path = KeyPath(steps.collect());
    let full = without_position(error.inner());
    // serde_yaml puts a path of its own in front, which is ours or one of its parents.
    let message = (1..=path.0.len())
        .rev()
        .find_map(|length| full.strip_prefix(&format!("{}: ", KeyPath(path.0[..length].to_vec()))))
        .unwrap_or(&full);
    for (serde_says, noun) in [("unknown field `", "key"), ("unknown variant `", "value")] {
        if let Some((found, valid)) =
            message.strip_prefix(serde_says).and_then(|rest| rest.rsplit_once("`, expected"))
        {
            let valid: Vec<&str> = valid.split('`').skip(1).step_by(2).collect();
            let nearest = nearest(found, valid.iter().copied()).unwrap_or_default();
            return Problem {
                path,
                message: format!(
                    "unknown {noun} `{found}`; the nearest valid {noun} is `{nearest}`"
                ),
                hint: Some(format!("Use one of: {}.", valid.join(", "))),
            };
        }
    }
    let plain = [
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
    let message =
        plain.iter().fold(message.to_owned(), |text, (jargon, word)| text.replace(jargon, word));
    Problem { path, message, hint: None }
}

/// The candidate that is fewest edits away from `found`.
fn nearest<'a>(found: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let found: String = found.to_lowercase().chars().take(100).collect();
    let likeness = |candidate: &str| strsim::normalized_damerau_levenshtein(&found, candidate);
    candidates.max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}

fn without_position(error: &serde_yaml::Error) -> String {
    let text = error.to_string();
    match error.location() {
        Some(at) => text.replacen(&format!(" at line {} column {}", at.line(), at.column()), "", 1),
        None => text,
    }
}

/// A walk over the whole document that refuses duplicate keys and runaway aliases.
#[derive(Default)]
struct Survey {
    size: Cell<usize>,
    has_merge: Cell<bool>,
    has_content: Cell<bool>,
}

impl Survey {
    fn count<E: de::Error>(&self, length: usize) -> Result<(), E> {
        self.has_content.set(true);
        self.size.set(self.size.get() + VALUE_COST + length);
        if self.size.get() > MAX_EXPANDED {
            return Err(E::custom("too large"));
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for &Survey {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! count_scalars {
    ($($method:ident $type:ty),*) => {
        $(fn $method<E: de::Error>(self, _: $type) -> Result<(), E> { self.count(0) })*
    };
}

impl<'de> Visitor<'de> for &Survey {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value with no !tag (put text that starts with ! in quotes)")
    }

    count_scalars!(visit_bool bool, visit_i64 i64, visit_u64 u64, visit_i128 i128, visit_u128 u128, visit_f64 f64);

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.count(text.len())
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        // At the top, null is an empty file.
        if self.has_content.get() { self.count(0) } else { Ok(()) }
    }

    fn visit_none<E: de::Error>(self) -> Result<(), E> {
        self.visit_unit()
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        self.count(0)?;
        while items.next_element_seed(self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        self.count(0)?;
        let mut seen: HashSet<String> = HashSet::new();
        while let Some(key) = map.next_key_seed(CheckedKey(|key: &str| {
            seen.contains(key).then(|| format!("duplicate key `{key}`"))
        }))? {
            self.count(key.len())?;
            self.has_merge.set(self.has_merge.get() || key == "<<");
            seen.insert(key);
            map.next_value_seed(self)?;
        }
        Ok(())
    }
}
