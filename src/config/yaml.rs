//! Parses YAML text into a typed value, with errors that a user can act on. Start at [`read`].
//!
//! serde_yaml alone is not enough. It lets a duplicate key replace the first, it ignores merge keys
//! (`<<`), and it expands aliases into as much memory as the file asks for.

use std::cell::Cell;
use std::collections::HashSet;
use std::fmt;

use serde::Deserializer;
use serde::de::{
    self, DeserializeOwned, DeserializeSeed, EnumAccess, MapAccess, SeqAccess, VariantAccess,
    Visitor,
};

use super::key_path::CheckedKey;
use super::yaml_errors;
use crate::error::{Code, Error, Result};

/// The largest document once its aliases are expanded. A value counts as its length plus
/// [`BYTES_PER_VALUE`].
const MAX_EXPANDED_BYTES: usize = 8 << 20;
const BYTES_PER_VALUE: usize = 64;
const MAX_NESTING: usize = 64;

/// An empty document gives the default value.
pub fn read<T: DeserializeOwned + Default>(text: &str) -> Result<T> {
    check_nesting(text)?;
    let first_pass = FirstPass::default();
    first_pass.walk(serde_yaml::Deserializer::from_str(text), text)?;
    if !first_pass.has_content.get() {
        return Ok(T::default());
    }
    let merged = first_pass.has_merge_key.get().then(|| apply_merges(text)).transpose();
    let merged = merged.map_err(|error| yaml_errors::in_syntax(&error, text))?;
    let source = serde_yaml::Deserializer::from_str(merged.as_deref().unwrap_or(text));
    serde_path_to_error::deserialize(source)
        .map_err(|error| yaml_errors::in_value(&error).into_error(text))
}

/// Applies the config's limits on nesting and on aliases to YAML that may have tags, and several
/// documents.
pub(super) fn check_limits(text: &str) -> Result<()> {
    check_nesting(text)?;
    let pass = FirstPass { allows_tags: true, ..FirstPass::default() };
    let mut documents = serde_yaml::Deserializer::from_str(text);
    documents.try_for_each(|document| pass.walk(document, text))
}

/// Refuses deeply nested brackets before the parser sees them. Its time grows with the square of
/// their depth, so a small file could otherwise hang the job.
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

/// The same document with every merge key (`<<: *defaults`) written out.
fn apply_merges(text: &str) -> serde_yaml::Result<String> {
    let mut value: serde_yaml::Value = serde_yaml::from_str(text)?;
    // A map that is merged in may have a merge key of its own, which takes another round.
    loop {
        let before = value.clone();
        value.apply_merge()?;
        if value == before {
            return serde_yaml::to_string(&value);
        }
    }
}

/// A walk over the whole document, before it is given a type. It refuses duplicate keys, and aliases
/// that expand past the limit.
#[derive(Default)]
struct FirstPass {
    allows_tags: bool,
    expanded_bytes: Cell<usize>,
    has_merge_key: Cell<bool>,
    has_content: Cell<bool>,
}

impl FirstPass {
    /// `text` is the whole file that `document` is from, for the hint of an error.
    fn walk(&self, document: serde_yaml::Deserializer, text: &str) -> Result<()> {
        self.deserialize(document).map_err(|error| {
            if self.expanded_bytes.get() > MAX_EXPANDED_BYTES {
                yaml_errors::too_large(&error)
            } else {
                yaml_errors::in_syntax(&error, text)
            }
        })
    }

    /// Counts one value of this length towards the limit.
    fn count<E: de::Error>(&self, length: usize) -> Result<(), E> {
        self.has_content.set(true);
        self.expanded_bytes.set(self.expanded_bytes.get() + BYTES_PER_VALUE + length);
        if self.expanded_bytes.get() > MAX_EXPANDED_BYTES {
            return Err(E::custom("too large"));
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for &FirstPass {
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

impl<'de> Visitor<'de> for &FirstPass {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value with no !tag (put text that starts with ! in quotes)")
    }

    count_scalars!(visit_bool bool, visit_i64 i64, visit_u64 u64, visit_i128 i128, visit_u128 u128, visit_f64 f64);

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.count(text.len())
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        // A file with nothing but comments parses as one null, which is no content.
        if self.has_content.get() { self.count(0) } else { Ok(()) }
    }

    fn visit_none<E: de::Error>(self) -> Result<(), E> {
        self.visit_unit()
    }

    /// serde_yaml presents a tagged value as an enum.
    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<(), A::Error> {
        if !self.allows_tags {
            return Err(de::Error::invalid_type(de::Unexpected::Enum, &self));
        }
        tagged.variant::<de::IgnoredAny>()?.1.newtype_variant_seed(self)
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
            self.has_merge_key.set(self.has_merge_key.get() || key == "<<");
            seen.insert(key);
            map.next_value_seed(self)?;
        }
        Ok(())
    }
}
