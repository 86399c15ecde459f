//! Reads and checks `playcal.yml`. No other module uses the YAML crate. Start at [`parse`].
//!
//! `sections` has every key and its default, and `values` the types of values that have a range.
//! `yaml` parses the text, and `yaml_errors` and `key_path` give an error its words and its line.
//! [`diff`] lists the settings that a change edits, and `salvage` reads what it can of a refused config.

pub mod diff;
mod key_path;
mod other_yaml;
mod salvage;
mod sections;
mod values;
mod yaml;
mod yaml_errors;

pub use key_path::{KeyPath, Problem};
pub use other_yaml::parse_other_yaml;
pub use salvage::salvage_report;
pub use sections::*;
pub use values::*;

use crate::error::Result;
use crate::input::text;

pub const FILE_NAMES: [&str; 2] = ["playcal.yml", "playcal.yaml"];
pub const MAX_BYTES: u64 = crate::files::MIB;

/// Reads and checks a config. The caller adds the file's name to an error.
pub fn parse(bytes: &[u8]) -> Result<Config> {
    let text = text::decode(bytes)?;
    let config: Config = yaml::read(&text)?;
    config.check().map_err(|problem| problem.into_error(&text))?;
    Ok(config)
}

/// The JSON Schema for editors.
pub fn schema() -> schemars::Schema {
    let settings = schemars::generate::SchemaSettings::draft07();
    settings.into_generator().into_root_schema_for::<Config>()
}

#[cfg(test)]
mod tests;
