//! JSON text to a [`Node`], within limits on memory.
//!
//! When the text is broken inside a list of samples, the error names the list and the position.
//! A line number would be of little use there, because recorders write all of a file on one line.

use std::fmt;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use super::tree::{Node, not_finite};
use crate::error::{Code, Error, Result};
use crate::input::samples::{FRAME_MS, MAX_VALUES};
use crate::input::text::{Stream, excerpt};

/// The most values other than the numbers in lists. Each costs far more memory than such a number.
const MAX_NODES: usize = 4_000_000;

/// Parses a file that holds one JSON value.
pub fn document(stream: Stream) -> Result<Node> {
    let mut parser = Parser::default();
    if let Some(text) = stream.whole() {
        let parsed = parser.parse_to_end(serde_json::de::StrRead::new(text));
        return parsed.map_err(|cause| parser.explain(cause, text));
    }
    let parsed = parser.parse_to_end(serde_json::de::IoRead::new(stream.into_reader()));
    parsed.map_err(|cause| parser.explain(cause, ""))
}

/// Parses the JSON value at the start of `text`, whatever follows it.
pub fn leading_value(text: &str) -> Result<Node> {
    let mut parser = Parser::default();
    let parsed = parser.deserialize(&mut serde_json::Deserializer::from_str(text));
    parsed.map_err(|cause| parser.explain(cause, text).at_line(None))
}

/// A serde visitor that builds nodes, and counts them against the limits.
#[derive(Default)]
struct Parser {
    nodes: usize,
    numbers: usize,
    failure: FailurePosition,
}

/// Where in the document parsing failed. It is filled in as the error passes outwards.
#[derive(Default)]
struct FailurePosition {
    /// The index within the innermost list that was open.
    index: Option<usize>,
    /// The key of the innermost member that was open.
    member: Option<String>,
    /// If that member is the `Samples` of one of Unity's sample groups, the group's `Name`.
    sample_group: Option<String>,
}

impl Parser {
    fn parse_to_end<'de>(
        &mut self,
        reader: impl serde_json::de::Read<'de>,
    ) -> serde_json::Result<Node> {
        let mut json = serde_json::Deserializer::new(reader);
        let node = self.deserialize(&mut json)?;
        json.end().map(|()| node)
    }

    /// Adds `nodes` to the count, and stops the parse once either limit is passed.
    fn count_nodes<E: de::Error>(&mut self, nodes: usize) -> Result<(), E> {
        self.nodes += nodes;
        if self.is_past_limit() {
            return Err(E::custom("too many values"));
        }
        Ok(())
    }

    fn is_past_limit(&self) -> bool {
        self.nodes > MAX_NODES || self.numbers > MAX_VALUES
    }

    /// Turns serde's error into ours. `text` is empty for a file that was too large to hold.
    fn explain(self, cause: serde_json::Error, text: &str) -> Error {
        if self.is_past_limit() {
            let message = format!(
                "the file holds more than {MAX_VALUES} samples or {MAX_NODES} other values"
            );
            return Error::new(Code::Limit, message);
        }
        if cause.is_io() {
            return Error::new(Code::Read, "cannot read the file").caused_by(cause);
        }
        let line = cause.line();
        if cause.is_eof() {
            return Error::new(Code::Samples, "the JSON ends early")
                .at_line(line)
                .with_hint("The recorder was probably stopped while it wrote; record again.");
        }
        let FailurePosition { index, member, sample_group } = self.failure;
        let metric = sample_group.or(member).unwrap_or_else(|| FRAME_MS.to_owned());
        let error = match (index, non_finite_word_at(&cause, text)) {
            (Some(index), Some(word)) => not_finite(&metric, index, word),
            (Some(index), None) => {
                let (position, metric) = (index + 1, excerpt(&metric));
                let message = format!("the JSON is not valid at value {position} of `{metric}`");
                Error::new(Code::Samples, message).caused_by(cause)
            }
            (None, _) => Error::new(Code::Samples, "the JSON is not valid").caused_by(cause),
        };
        error.at_line(line)
    }
}

/// C# and Python write `NaN` and `Infinity` into JSON, which does not allow them.
fn non_finite_word_at(failure: &serde_json::Error, text: &str) -> Option<&'static str> {
    let line = text.lines().nth(failure.line().saturating_sub(1))?;
    let rest = line.get(failure.column().saturating_sub(1)..)?;
    ["NaN", "Infinity", "nan", "inf"].into_iter().find(|word| rest.starts_with(word))
}

impl<'de> DeserializeSeed<'de> for &mut Parser {
    type Value = Node;

    fn deserialize<D: de::Deserializer<'de>>(self, json: D) -> Result<Node, D::Error> {
        json.deserialize_any(self)
    }
}

// serde_json refuses nesting past 128 levels, which bounds this recursion.
impl<'de> Visitor<'de> for &mut Parser {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Node, E> {
        Ok(Node::Bool(flag))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Node, E> {
        Ok(Node::Number(number as f64))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Node, E> {
        Ok(Node::Number(number as f64))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Node, E> {
        Ok(Node::Number(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Node, E> {
        Ok(Node::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Node, A::Error> {
        let (mut numbers, mut items) = (Vec::new(), Vec::new());
        loop {
            match list.next_element_seed(&mut *self) {
                Ok(Some(Node::Number(number))) if items.is_empty() => {
                    self.numbers += 1;
                    self.count_nodes(0)?;
                    numbers.push(number);
                }
                Ok(Some(item)) => {
                    // The list is mixed after all, so the numbers so far become nodes.
                    self.count_nodes(1 + numbers.len())?;
                    items.extend(numbers.drain(..).map(Node::Number));
                    items.push(item);
                }
                Ok(None) if items.is_empty() => return Ok(Node::Numbers(numbers)),
                Ok(None) => return Ok(Node::List(items)),
                Err(error) => {
                    if self.failure.member.is_none() {
                        self.failure.index.get_or_insert(numbers.len() + items.len());
                    }
                    return Err(error);
                }
            }
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Node, A::Error> {
        let mut members = Vec::new();
        while let Some(key) = object.next_key::<String>()? {
            self.count_nodes(1)?;
            match object.next_value_seed(&mut *self) {
                Ok(node) => members.push((key, node)),
                Err(error) => {
                    if self.failure.member.is_none() {
                        let owner = Node::Object(members);
                        let name = owner.text("Name").filter(|_| key == "Samples");
                        self.failure.sample_group = name.map(str::to_owned);
                        self.failure.member = Some(key);
                    }
                    return Err(error);
                }
            }
        }
        Ok(Node::Object(members))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reading_stops_at_each_limit() {
        for (nodes, numbers, text) in [(MAX_NODES, 0, "[true]"), (0, MAX_VALUES, "[1]")] {
            let mut parser = Parser { nodes, numbers, ..Parser::default() };
            let cause = parser.deserialize(&mut serde_json::Deserializer::from_str(text));
            assert_eq!(parser.explain(cause.unwrap_err(), text).code(), Code::Limit);
        }
    }
}
