//! The `size` section.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt;
use std::path::PathBuf;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;

use super::require;
use crate::config::{Name, Percent, Problem};
use crate::files::Glob;

/// One build whose size is judged.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SizeCheck {
    /// The name under which the build's sizes are kept in the history.
    pub name: Name,
    /// The files and folders whose bytes are the size.
    pub files: Vec<Glob>,
    /// Unity's log of this build. Its build report names the assets that grew.
    pub log: Option<PathBuf>,
    /// The growth over the default branch that is allowed, in percent. Default: 5.
    #[serde(default = "default_tolerance")]
    pub tolerance: Percent,
    /// The largest size that is allowed, such as `150 MB`.
    pub budget: Option<ByteSize>,
    /// Growth beyond the tolerance that is intended.
    pub accept: Option<AcceptedSize>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AcceptedSize {
    /// The size up to which any growth passes. It does not raise the budget.
    pub up_to: ByteSize,
    /// Why, for the reviewer.
    pub reason: String,
}

fn default_tolerance() -> Percent {
    Percent(5.0)
}

impl SizeCheck {
    pub(super) fn check_all(checks: &[Self]) -> Result<(), Problem> {
        let mut names = HashSet::new();
        for (index, check) in checks.iter().enumerate() {
            let key = |key: &str| format!("size.{index}.{key}");
            // Names become file names, and some file systems ignore case.
            let is_new = names.insert(check.name.as_str().to_lowercase());
            require(is_new, &key("name"), "another size check has this name")?;
            require(!check.files.is_empty(), &key("files"), "name at least one file or folder")?;
            let has_reason = check.accept.as_ref().is_none_or(|it| !it.reason.trim().is_empty());
            require(has_reason, &key("accept.reason"), "tell the reviewer why")?;
        }
        Ok(())
    }
}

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

impl JsonSchema for ByteSize {
    fn schema_name() -> Cow<'static, str> {
        "ByteSize".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": ["string", "integer"],
            "minimum": 1,
            "pattern": "^[0-9.]+ ?([KkMmGg]i?)?[Bb]?$"
        })
    }
}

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
