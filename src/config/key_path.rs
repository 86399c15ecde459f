//! Gives an error in the config its key, such as `perf.checks[0].name`, and its line.
//!
//! Code that finds something wrong in a parsed config makes a [`Problem`] with a [`KeyPath`].
//! [`Problem::into_error`] then looks up the line in the config's text.

use std::fmt;

use serde::Deserializer;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::error::{Code, Error};

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Key(String),
    Index(usize),
}

/// The way from the top of the config to one value.
#[derive(Clone, Debug, Default)]
pub struct KeyPath(pub Vec<Step>);

impl KeyPath {
    /// Reads a path such as `perf.checks.0.name`, where a number is an index into a list.
    pub fn of(dotted: &str) -> Self {
        let step =
            |part: &str| part.parse().map_or_else(|_| Step::Key(part.to_owned()), Step::Index);
        Self(dotted.split('.').map(step).collect())
    }

    /// The line that the value is on. A value that a merge key (`<<`) brought in is not in the text
    /// at this path, so the line of its nearest parent is given instead.
    pub fn line_in(&self, text: &str) -> Option<usize> {
        // serde_yaml gives a position only as part of an error. So the text is parsed again by a
        // visitor that fails on purpose when it reaches the value.
        (1..=self.0.len()).rev().find_map(|length| {
            let walk =
                FailAt(&self.0[..length]).deserialize(serde_yaml::Deserializer::from_str(text));
            Some(walk.err()?.location()?.line())
        })
    }
}

impl fmt::Display for KeyPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(position, step)| match step {
            Step::Key(key) if position == 0 => write!(f, "{key}"),
            Step::Key(key) => write!(f, ".{key}"),
            Step::Index(index) => write!(f, "[{index}]"),
        })
    }
}

/// Something wrong at one place in the config.
#[derive(Debug)]
pub struct Problem {
    pub path: KeyPath,
    pub message: String,
    pub hint: Option<String>,
}

impl Problem {
    /// `text` is the whole config.
    pub fn into_error(self, text: &str) -> Error {
        let message = match self.path.0.is_empty() {
            true => self.message,
            false => format!("{}: {}", self.path, self.message),
        };
        let error = Error::new(Code::Config, message).at_line(self.path.line_in(text).unwrap_or(1));
        match self.hint {
            Some(hint) => error.with_hint(hint),
            None => error,
        }
    }
}

/// A serde visitor that follows these steps into a document, and returns an error at their end.
struct FailAt<'a>(&'a [Step]);

impl<'de> DeserializeSeed<'de> for FailAt<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

// If the path runs into a scalar, the default methods of `Visitor` fail there. That is the closest
// place to the value that the text has.
impl<'de> Visitor<'de> for FailAt<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a parent")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Some((Step::Key(wanted), rest)) = self.0.split_first() else {
            return Err(de::Error::custom("here"));
        };
        let fail_at_last_key = |key: &str| (key == wanted && rest.is_empty()).then(String::new);
        while let Some(key) = map.next_key_seed(CheckedKey(fail_at_last_key))? {
            if key == *wanted {
                map.next_value_seed(FailAt(rest))?;
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let Some((Step::Index(wanted), rest)) = self.0.split_first() else {
            return Err(de::Error::custom("here"));
        };
        for _ in 0..*wanted {
            items.next_element::<IgnoredAny>()?;
        }
        items.next_element_seed(FailAt(rest))?;
        while items.next_element::<IgnoredAny>()?.is_some() {}
        Ok(())
    }
}

/// Reads a key of a map, and gives it to a function that returns a message if the key is wrong.
/// Failing while the key is being read gives the error that key's line, and not the map's.
pub struct CheckedKey<F>(pub F);

impl<'de, F: FnOnce(&str) -> Option<String>> DeserializeSeed<'de> for CheckedKey<F> {
    type Value = String;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<String, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl<F: FnOnce(&str) -> Option<String>> Visitor<'_> for CheckedKey<F> {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<String, E> {
        self.0(key).map_or_else(|| Ok(key.to_owned()), |complaint| Err(E::custom(complaint)))
    }
}
