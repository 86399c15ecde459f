//! Reads YAML that is not our config, such as a CI workflow, without knowing its keys.

use serde::Deserialize;
use serde_json::Value as Json;
use serde_yaml::Value as Yaml;

use super::{yaml, yaml_errors};
use crate::error::Result;

/// The file's last document, as JSON. A GitLab file may have a header document before its jobs.
/// Merge keys are applied, and tags such as GitLab's `!reference` are dropped.
pub fn parse_other_yaml(text: &str) -> Result<Json> {
    yaml::check_limits(text)?;
    let invalid = |error| yaml_errors::in_syntax(&error, text);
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
