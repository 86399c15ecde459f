//! How a series of samples is stored in a baseline's JSON.
//!
//! Usually it is a list of numbers. A long series of numbers with many digits is stored as one
//! string: base64 of little-endian doubles. That is smaller, and much quicker to read.

use std::borrow::Cow;
use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Shorter series stay readable, whatever their digits.
const MIN_PACKED: usize = 10_000;
/// A double takes this many characters in base64, so packing pays off from this many digits.
const PACKED_CHARS: usize = 11;
/// How many samples are encoded at a time. With a multiple of 3, base64 adds no padding to a piece.
const PIECE: usize = 3 * 1024;

/// Finite samples, stored as a list of numbers or as one string.
#[derive(Default)]
pub struct Values<'a>(pub Cow<'a, [f64]>);

impl Serialize for Values<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let is_long = |value: &&f64| value.to_string().len() >= PACKED_CHARS;
        if self.0.len() >= MIN_PACKED && self.0.iter().take(100).filter(is_long).count() > 50 {
            serializer.collect_str(self)
        } else {
            self.0.serialize(serializer)
        }
    }
}

impl fmt::Display for Values<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chunks(PIECE).try_for_each(|piece| {
            let bytes: Vec<u8> = piece.iter().flat_map(|value| value.to_le_bytes()).collect();
            f.write_str(&STANDARD.encode(bytes))
        })
    }
}

impl<'de> Deserialize<'de> for Values<'_> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValuesVisitor).map(|values| Self(values.into()))
    }
}

struct ValuesVisitor;

impl<'de> Visitor<'de> for ValuesVisitor {
    type Value = Vec<f64>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("samples")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Vec<f64>, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(list))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Vec<f64>, E> {
        let mut values = Vec::with_capacity(text.len() / 32 * 3 + 3);
        for piece in text.as_bytes().chunks(PIECE / 3 * 32) {
            let bytes = STANDARD.decode(piece).map_err(E::custom)?;
            let (numbers, []) = bytes.as_chunks::<8>() else {
                return Err(E::custom("the packed samples are cut off"));
            };
            values.extend(numbers.iter().copied().map(f64::from_le_bytes));
        }
        match values.iter().all(|value| value.is_finite()) {
            true => Ok(values),
            false => Err(E::custom("a packed sample is not a finite number")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Option<Vec<f64>> {
        serde_json::from_str(text).ok().map(|Values(values)| values.into_owned())
    }

    #[test]
    fn only_long_numbers_are_packed_and_all_read_back_exactly() {
        for (divisor, start) in [(7.3, '"'), (4.0, '[')] {
            let values: Vec<f64> =
                (1..=MIN_PACKED + 1).map(|index| index as f64 / divisor).collect();
            let text = serde_json::to_string(&Values(values.as_slice().into())).unwrap();
            assert!(text.starts_with(start));
            assert_eq!(read(&text), Some(values));
        }
    }

    #[test]
    fn the_layout_is_fixed_and_damage_is_refused() {
        assert_eq!(read("\"AAAAAAAA8D8AAAAAAAAEQA==\""), Some(vec![1.0, 2.5]));
        for damaged in ["\"AAAAAAAA\"", "\"AAAAAAAA+H8=\"", "\"?\""] {
            assert_eq!(read(damaged), None, "{damaged}");
        }
    }
}
