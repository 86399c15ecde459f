//! JSON as a tree in which a list of numbers costs eight bytes a number.

use std::fmt;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use super::MAX_VALUES;
use crate::error::{Code, Error, Result};
use crate::input::text::{Stream, excerpt};

/// Values other than the numbers in lists, which cost far more memory each.
const MAX_NODES: usize = 4_000_000;

#[derive(Debug, Default, PartialEq)]
pub enum Node {
    #[default]
    Null,
    Flag(bool),
    Number(f64),
    Text(String),
    /// A list of nothing but numbers. An empty list is one too.
    Numbers(Vec<f64>),
    List(Vec<Node>),
    Object(Vec<(String, Node)>),
}

impl Node {
    /// The member `key` in any letter case, or `Null`.
    pub fn get(&self, key: &str) -> &Self {
        let Self::Object(members) = self else {
            return &Self::Null;
        };
        let found = members.iter().find(|it| it.0.eq_ignore_ascii_case(key));
        found.map_or(&Self::Null, |(_, node)| node)
    }

    /// Like [`Self::get`], but moves the member out.
    pub fn take(&mut self, key: &str) -> Self {
        let Self::Object(members) = self else {
            return Self::Null;
        };
        let found = members.iter_mut().find(|it| it.0.eq_ignore_ascii_case(key));
        found.map_or(Self::Null, |(_, node)| std::mem::take(node))
    }

    /// The member `key`, if it is text that is not blank.
    pub fn text(&self, key: &str) -> Option<&str> {
        match self.get(key) {
            Self::Text(text) => Some(text.trim()).filter(|text| !text.is_empty()),
            _ => None,
        }
    }

    pub fn items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }

    pub fn into_items(self) -> Vec<Self> {
        match self {
            Self::List(items) => items,
            _ => Vec::new(),
        }
    }

    /// A number, also one in quotes, which may be `"NaN"` or `"Infinity"`.
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Text(text) => text.trim().parse().ok(),
            _ => None,
        }
    }

    /// The finite numbers of a list. `metric` is its name in a refusal.
    pub fn into_numbers(self, metric: &str) -> Result<Vec<f64>> {
        let items = match self {
            Self::Numbers(numbers) => return Ok(numbers),
            Self::Null => return Ok(Vec::new()),
            Self::List(items) => items,
            // PowerShell writes a list of one as its item.
            single => vec![single],
        };
        let finite = |(index, item): (usize, &Self)| {
            let number = item.number().filter(|number| number.is_finite());
            number.ok_or_else(|| {
                let found = match item {
                    Self::Text(text) => format!("\"{}\"", excerpt(text)),
                    Self::Null => "null".to_owned(),
                    Self::Flag(flag) => flag.to_string(),
                    _ => "a list or an object".to_owned(),
                };
                not_finite(metric, index, &found)
            })
        };
        items.iter().enumerate().map(finite).collect()
    }
}

fn not_finite(metric: &str, index: usize, found: &str) -> Error {
    let (metric, position) = (excerpt(metric), index + 1);
    let message = format!("value {position} of `{metric}` is {found}, not a finite number");
    Error::new(Code::Samples, message)
        .with_hint("Correct the recorder so that it writes only numbers that it measured.")
}

/// Reads a file that holds one JSON value.
pub fn parse(stream: Stream) -> Result<Node> {
    fn all<'de>(
        reader: impl serde_json::de::Read<'de>,
        place: &mut Place,
    ) -> serde_json::Result<Node> {
        let mut json = serde_json::Deserializer::new(reader);
        let node = place.deserialize(&mut json)?;
        json.end().map(|()| node)
    }
    let mut place = Place::default();
    if let Some(text) = stream.whole() {
        let parsed = all(serde_json::de::StrRead::new(text), &mut place);
        return parsed.map_err(|cause| place.explain(cause, text));
    }
    let reader = serde_json::de::IoRead::new(stream.into_reader());
    all(reader, &mut place).map_err(|cause| place.explain(cause, ""))
}

/// Reads the JSON value at the start of `text`, whatever follows it.
pub fn parse_start(text: &str) -> Result<Node> {
    let mut place = Place::default();
    let parsed = place.deserialize(&mut serde_json::Deserializer::from_str(text));
    parsed.map_err(|cause| place.explain(cause, text).at_line(None))
}

/// What has been read so far, and where reading stopped.
#[derive(Default)]
struct Place {
    nodes: usize,
    numbers: usize,
    /// Of the innermost list that was open at a failure.
    index: Option<usize>,
    /// The member that holds that list.
    key: Option<String>,
    /// The `Name` of the object that has that member.
    owner: Option<String>,
}

impl Place {
    fn count<E: de::Error>(&mut self, nodes: usize) -> Result<(), E> {
        self.nodes += nodes;
        if self.is_full() {
            return Err(E::custom("too many values"));
        }
        Ok(())
    }

    fn is_full(&self) -> bool {
        self.nodes > MAX_NODES || self.numbers > MAX_VALUES
    }

    fn explain(self, cause: serde_json::Error, text: &str) -> Error {
        if self.is_full() {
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
        let metric = self.owner.or(self.key);
        let metric = metric.as_deref().unwrap_or(super::FRAME_MS);
        let rest = text.lines().nth(line.saturating_sub(1));
        let rest = rest.and_then(|line| line.get(cause.column().saturating_sub(1)..));
        let word = ["NaN", "Infinity", "nan", "inf"]
            .into_iter()
            .find(|word| rest.is_some_and(|rest| rest.starts_with(word)));
        let error = match (self.index, word) {
            (Some(index), Some(word)) => not_finite(metric, index, word),
            (Some(index), None) => {
                let (position, metric) = (index + 1, excerpt(metric));
                let message = format!("the JSON is not valid at value {position} of `{metric}`");
                Error::new(Code::Samples, message).caused_by(cause)
            }
            (None, _) => Error::new(Code::Samples, "the JSON is not valid").caused_by(cause),
        };
        error.at_line(line)
    }
}

impl<'de> DeserializeSeed<'de> for &mut Place {
    type Value = Node;

    fn deserialize<D: de::Deserializer<'de>>(self, json: D) -> Result<Node, D::Error> {
        json.deserialize_any(self)
    }
}

// serde_json refuses nesting past 128 levels, which bounds this recursion.
impl<'de> Visitor<'de> for &mut Place {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Node, E> {
        Ok(Node::Flag(flag))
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
                    self.count(0)?;
                    numbers.push(number);
                }
                Ok(Some(item)) => {
                    self.count(1 + numbers.len())?;
                    items.extend(numbers.drain(..).map(Node::Number));
                    items.push(item);
                }
                Ok(None) if items.is_empty() => return Ok(Node::Numbers(numbers)),
                Ok(None) => return Ok(Node::List(items)),
                Err(error) => {
                    if self.key.is_none() {
                        self.index.get_or_insert(numbers.len() + items.len());
                    }
                    return Err(error);
                }
            }
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Node, A::Error> {
        let mut members = Vec::new();
        while let Some(key) = object.next_key::<String>()? {
            self.count(1)?;
            match object.next_value_seed(&mut *self) {
                Ok(node) => members.push((key, node)),
                Err(error) => {
                    if self.key.is_none() {
                        let owner = Node::Object(members);
                        let name = owner.text("Name").filter(|_| key == "Samples");
                        (self.owner, self.key) = (name.map(str::to_owned), Some(key));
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
            let mut place = Place { nodes, numbers, ..Place::default() };
            let cause = place.deserialize(&mut serde_json::Deserializer::from_str(text));
            assert_eq!(place.explain(cause.unwrap_err(), text).code(), Code::Limit);
        }
    }
}
