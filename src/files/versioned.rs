//! Reading the JSON files that playcal-ci writes for a later run of itself.
//!
//! Each of them has a top-level `version`. A file from a newer playcal-ci is refused with
//! `PLAYCAL_E_FORMAT_VERSION`, even if it happens to parse, because its keys may have another
//! meaning. Describe a kind of file with a [`VersionedJson`] constant, and call its `parse`.

use std::fmt;

use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::error::{Code, Error, Result};

/// One kind of stored JSON file.
#[derive(Clone, Copy, Debug)]
pub struct VersionedJson {
    /// What messages call the file, such as "baseline".
    pub name: &'static str,
    /// The version that this playcal-ci writes. It reads that one and all older ones.
    pub version: u32,
    /// The code and the message of the error for a file that does not parse.
    pub damaged: (Code, &'static str),
}

impl VersionedJson {
    /// Parses UTF-8 JSON. The caller adds the file's name to an error.
    pub fn parse<'a, T: Deserialize<'a>>(&self, json: &'a [u8]) -> Result<T> {
        if let Some(found) = version_of(json).filter(|&found| found > self.version.into()) {
            let Self { name, version, .. } = self;
            let message = format!(
                "the {name} has format version {found}, and this playcal-ci reads up to {version}"
            );
            return Err(Error::new(Code::FormatVersion, message));
        }
        serde_json::from_slice(json).map_err(|cause| {
            let (code, message) = self.damaged;
            Error::new(code, message).at_line(cause.line()).caused_by(cause)
        })
    }
}

/// The top-level `version`, if there is one. A baseline can be hundreds of megabytes long and has
/// the key first, so reading stops as soon as the key is found.
fn version_of(json: &[u8]) -> Option<u64> {
    struct FindVersion<'a>(&'a mut Option<u64>);

    impl<'de> Visitor<'de> for FindVersion<'_> {
        type Value = ();

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
            while let Some(key) = object.next_key::<String>()? {
                if key == "version" {
                    *self.0 = Some(object.next_value()?);
                    break;
                }
                object.next_value::<IgnoredAny>()?;
            }
            Ok(())
        }
    }

    let mut version = None;
    // The parser complains about the keys that were left unread. Real damage shows in `parse`.
    let _ = serde_json::Deserializer::from_slice(json).deserialize_map(FindVersion(&mut version));
    version
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, Deserialize)]
    struct Plan {
        tests: u32,
    }

    const PLAN: VersionedJson =
        VersionedJson { name: "plan", version: 2, damaged: (Code::Plan, "this is not a plan") };

    #[test]
    fn a_newer_file_is_told_from_a_damaged_one() {
        for (json, expected) in [
            (r#"{"version": 2, "tests": 7}"#, Ok(7)),
            (r#"{"version": 1, "tests": 7}"#, Ok(7)),
            (r#"{"tests": 7, "inner": {"version": 9}}"#, Ok(7)),
            (r#"{"version": 3, "tests": 7}"#, Err(Code::FormatVersion)),
            (r#"{"tests": "another shape", "version": 3}"#, Err(Code::FormatVersion)),
            (r#"{"version": 2, "tests": "seven"}"#, Err(Code::Plan)),
            (r#"{"version": 2, "tes"#, Err(Code::Plan)),
            ("", Err(Code::Plan)),
        ] {
            let parsed = PLAN.parse::<Plan>(json.as_bytes());
            assert_eq!(parsed.map(|plan| plan.tests).map_err(|it| it.code()), expected, "{json}");
        }
    }
}
