//! Reads YAML that is not our config, such as a CI workflow, without knowing its keys.

use serde::Deserialize;
use serde_json::Value as Json;
use serde_yaml::Value as Yaml;

use crate::error::{Code, Error, Result};

/// The file's last document, as JSON. A GitLab file may have a header document before its jobs.
/// Merge keys are applied, and tags such as GitLab's `!reference` are dropped.
pub fn parse_other_yaml(text: &str) -> Result<Json> {
    super::yaml::check_nesting(text)?;
    let invalid = |cause: serde_yaml::Error| {
        let line = cause.location().map(|location| location.line());
        Error::new(Code::Config, "the file is not valid YAML")
            .at_line(line)
            .caused_by(cause)
            .with_hint("Check the indentation, brackets and quotes there.")
    };
    let mut last = Yaml::Null;
    for document in serde_yaml::Deserializer::from_str(text) {
        last = Yaml::deserialize(document).map_err(invalid)?;
    }
    last.apply_merge().map_err(invalid)?;
    Ok(to_json(last))
}

fn to_json(yaml: Yaml) -> Json {
    match yaml {
        Yaml::Tagged(tagged) => to_json(tagged.value),
        Yaml::Sequence(items) => items.into_iter().map(to_json).collect(),
        Yaml::Mapping(entries) => entries
            .into_iter()
            .filter_map(|(key, value)| Some((key.as_str()?.to_owned(), to_json(value))))
            .collect(),
        scalar => serde_json::to_value(scalar).unwrap_or_default(),
    }
}
