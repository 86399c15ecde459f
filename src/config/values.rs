//! Types for config values that have a range or a shape, such as a percentage or a name.
//!
//! Each checks its value while it is being parsed. So an error has the line of that value, and code
//! that holds one of these types need not check it again.

use std::borrow::Cow;
use std::fmt;
use std::num::NonZeroUsize;
use std::str::FromStr;
use std::time::Duration;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::files::Glob;
use crate::input::samples::{Column, TimeUnit};

/// Implements `JsonSchema` for a type, from an expression for its schema.
macro_rules! schema {
    ($type:ty, $generator:pat => $schema:expr) => {
        impl JsonSchema for $type {
            fn schema_name() -> Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                $schema
            }
        }
    };
}

/// Defines a number with a range, for both the config and the command line. The arguments are the
/// type's name, the range in words, a test of the range, and the range as JSON Schema.
macro_rules! number {
    ($name:ident, $wanted:literal, $valid:expr, $schema:tt) => {
        #[doc = $wanted]
        #[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
        #[serde(try_from = "f64")]
        pub struct $name(pub f64);

        impl TryFrom<f64> for $name {
            type Error = String;

            fn try_from(value: f64) -> Result<Self, String> {
                let valid: fn(f64) -> bool = $valid;
                (value.is_finite() && valid(value))
                    .then_some(Self(value))
                    .ok_or_else(|| format!("{value} is out of range, expected {}", $wanted))
            }
        }

        impl FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                let value: f64 = text.parse().map_err(|_| format!("expected {}", $wanted))?;
                value.try_into()
            }
        }

        schema!($name, _ => json_schema!($schema));
    };
}

number!(Percentile, "a percentile above 0, up to 100", |v| v > 0.0 && v <= 100.0,
    { "type": "number", "exclusiveMinimum": 0, "maximum": 100 });
number!(Percent, "a percentage from 0 to 1000", |v| (0.0..=1000.0).contains(&v),
    { "type": "number", "minimum": 0, "maximum": 1000 });
number!(Amount, "a number of 0 or more", |v| v >= 0.0, { "type": "number", "minimum": 0 });
number!(Minutes, "minutes above 0, up to 10080 (a week)", |v| v > 0.0 && v <= 10_080.0,
    { "type": "number", "exclusiveMinimum": 0, "maximum": 10_080 });

impl Percent {
    pub fn fraction(self) -> f64 {
        self.0 / 100.0
    }
}

impl Minutes {
    pub fn duration(self) -> Duration {
        Duration::from_secs_f64(self.0 * 60.0)
    }
}

/// The name of a check or a report. It has only characters that are safe in a file name, and in the
/// hidden HTML comment by which a pull request comment is found again.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct Name(String);

impl Name {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Default for Name {
    fn default() -> Self {
        Self("default".to_owned())
    }
}

impl TryFrom<String> for Name {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | '-');
        if text.len() <= 200 && text.chars().all(allowed) && text.chars().any(|c| c != '.') {
            Ok(Self(text))
        } else {
            Err(format!(
                "`{text}` is not a name: use up to 200 ASCII letters, digits, `.`, `_` and `-`"
            ))
        }
    }
}

impl FromStr for Name {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.to_owned().try_into()
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

schema!(Name, _ => json_schema!({ "type": "string", "pattern": "^[A-Za-z0-9._-]{1,200}$" }));

/// A program and its arguments. It is run directly and not by a shell, and is never empty.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Argv(Vec<String>);

impl Argv {
    pub fn words(&self) -> &[String] {
        &self.0
    }
}

impl TryFrom<Vec<String>> for Argv {
    type Error = &'static str;

    fn try_from(words: Vec<String>) -> Result<Self, Self::Error> {
        match words.first() {
            Some(program) if !program.is_empty() => Ok(Self(words)),
            _ => Err("a command needs a program, as in [./ci/test.sh, --flag]"),
        }
    }
}

schema!(Argv, _ => json_schema!({
    "type": "array", "minItems": 1, "items": { "type": ["string", "number", "boolean"] }
}));

/// A number of bytes, written as a number with or without a unit. As in Unity's build report and in
/// sample files, a KB is 1024 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct ByteSize(pub u64);

/// Each unit is 1024 times the one before.
const UNITS: [&str; 4] = ["B", "KB", "MB", "GB"];

impl TryFrom<String> for ByteSize {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let number = text.trim_end_matches(char::is_alphabetic);
        let unit = text[number.len()..].to_uppercase().replace("IB", "B");
        let power = UNITS.iter().position(|known| *known == unit || unit.is_empty());
        let number = number.trim().parse::<f64>().ok();
        match number.zip(power).map(|(number, power)| number * 1024_f64.powi(power as i32)) {
            Some(bytes) if bytes >= 1.0 && bytes.is_finite() => Ok(Self(bytes as u64)),
            _ => Err(format!("`{text}` is not a size, such as 150 MB or 1.5 GB")),
        }
    }
}

/// In the largest unit that fits, and rounded up, so that a limit which is pasted from a report is
/// never below the size that it stands for.
impl fmt::Display for ByteSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let power = (1..UNITS.len()).take_while(|&power| self.0 >= 1 << (10 * power)).count();
        let hundredths = (u128::from(self.0) * 100).div_ceil(1 << (10 * power));
        write!(f, "{} {}", hundredths as f64 / 100.0, UNITS[power])
    }
}

schema!(ByteSize, _ => json_schema!({
    "type": ["string", "integer"], "minimum": 1, "pattern": "^[0-9.]+ ?([KkMmGg]i?)?[Bb]?$"
}));

/// The wanted pass rate of a level, in percent.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "[f64; 2]")]
pub struct Band {
    pub low: f64,
    pub high: f64,
}

impl TryFrom<[f64; 2]> for Band {
    type Error = String;

    fn try_from([low, high]: [f64; 2]) -> Result<Self, String> {
        if 0.0 <= low && low < high && high <= 100.0 {
            Ok(Self { low, high })
        } else {
            Err(format!(
                "[{low}, {high}] is out of range, expected [low, high] in percent, from 0 to 100"
            ))
        }
    }
}

schema!(Band, _ => json_schema!({
    "type": "array", "minItems": 2, "maxItems": 2,
    "items": { "type": "number", "minimum": 0, "maximum": 100 }
}));

impl<'de> Deserialize<'de> for Glob {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(&String::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

schema!(Glob, _ => json_schema!({ "type": "string", "minLength": 1 }));

/// A column of times with its unit: durations in `column`, or a running `clock` whose steps they are.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Times {
    clock: Option<Column>,
    column: Option<Column>,
    unit: TimeUnit,
}

/// An entry of `columns` is a string, a number or a map. With `#[serde(untagged)]`, a mistake in the
/// map would only be reported as "did not match any variant".
struct ColumnVisitor;

impl<'de> Visitor<'de> for ColumnVisitor {
    type Value = Column;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a header, a column number from 1, or { clock: COLUMN, unit: s }")
    }

    fn visit_str<E: de::Error>(self, header: &str) -> Result<Column, E> {
        Ok(Column::Header(header.to_owned()))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Column, E> {
        let position = usize::try_from(number).ok().and_then(NonZeroUsize::new);
        position
            .map(Column::Number)
            .ok_or_else(|| E::invalid_value(de::Unexpected::Unsigned(number), &self))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Column, A::Error> {
        let Times { clock, column, unit } =
            Times::deserialize(de::value::MapAccessDeserializer::new(map))?;
        match (clock, column) {
            (Some(plain @ (Column::Header(_) | Column::Number(_))), None) => {
                Ok(Column::Clock { column: Box::new(plain), unit })
            }
            (None, Some(plain @ (Column::Header(_) | Column::Number(_)))) => {
                Ok(Column::Timed { column: Box::new(plain), unit })
            }
            _ => Err(de::Error::custom(
                "set one of `clock` and `column`, to a header or a column number",
            )),
        }
    }
}

impl<'de> Deserialize<'de> for Column {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ColumnVisitor)
    }
}

schema!(Column, generator => json_schema!({
    "anyOf": [{ "type": "string" }, { "type": "integer", "minimum": 1 }, generator.subschema_for::<Times>()]
}));

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_is_read_with_its_unit_and_written_rounded_up() {
        let read = |text: &str| ByteSize::try_from(text.to_owned()).ok().map(|size| size.0);
        for (text, bytes) in [("512", 512), ("2 KB", 2048), ("1.5MiB", 3 << 19), ("1 gb", 1 << 30)]
        {
            assert_eq!(read(text), Some(bytes), "{text}");
        }
        for text in ["", "MB", "0 MB", "-1 MB", "1,5 MB", "5 %", "5 Mbit", "inf"] {
            assert_eq!(read(text), None, "{text}");
        }
        for bytes in [1, 1023, 1024, 1025, (150 << 20) + 1, 5 << 40] {
            assert!(read(&ByteSize(bytes).to_string()).unwrap() >= bytes);
        }
        assert_eq!(ByteSize((150 << 20) + 1).to_string(), "150.01 MB");
    }
}
