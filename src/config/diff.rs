//! Which settings differ between two versions of a config.

use std::collections::{BTreeMap, BTreeSet};

use serde_yaml::Value;

use crate::error::Result;
use crate::input::text;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    /// Such as `perf.checks.menu.warmup_frames`.
    pub key: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

/// Comments, layout and the order of keys make no edit. Neither config has to be valid.
pub fn edits(old: &[u8], new: &[u8]) -> Result<Vec<Edit>> {
    let settings = |bytes| -> Result<BTreeMap<String, String>> {
        let mut settings = BTreeMap::new();
        flatten(&super::yaml::read(&text::decode(bytes)?)?, "", &mut settings);
        Ok(settings)
    };
    let (old, new) = (settings(old)?, settings(new)?);
    let keys: BTreeSet<&String> = old.keys().chain(new.keys()).collect();
    let edit = |key: &String| Edit {
        key: key.clone(),
        old: old.get(key).cloned(),
        new: new.get(key).cloned(),
    };
    Ok(keys.into_iter().map(edit).filter(|edit| edit.old != edit.new).collect())
}

// The YAML reader has bounded the depth.
fn flatten(value: &Value, path: &str, settings: &mut BTreeMap<String, String>) {
    let below = |step: &Value| {
        if path.is_empty() { show(step) } else { format!("{path}.{}", show(step)) }
    };
    match value {
        Value::Null => {}
        Value::Mapping(members) if !members.is_empty() => {
            members.iter().for_each(|(key, member)| flatten(member, &below(key), settings));
        }
        Value::Sequence(items) if items.iter().any(Value::is_mapping) => {
            for (index, item) in items.iter().enumerate() {
                flatten(item, &below(item.get("name").unwrap_or(&(index + 1).into())), settings);
            }
        }
        _ => drop(settings.insert(path.to_owned(), show(value))),
    }
}

fn show(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Sequence(items) => {
            format!("[{}]", items.iter().map(show).collect::<Vec<String>>().join(", "))
        }
        _ => serde_yaml::to_string(value).unwrap_or_default().trim().to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_the_keys_that_differ_and_ignores_layout() {
        let old =
            "perf:\n  checks:\n    - {name: a, samples: [x]}\n    - {name: b, samples: [y]}\n";
        let new = "# Looser.\nperf: {tolerance: 50, checks: [{samples: [y, z], name: b}, {name: a, samples: [x]}]}";
        let edit = |key: &str, old: Option<&str>, new: &str| Edit {
            key: key.into(),
            old: old.map(Into::into),
            new: Some(new.into()),
        };
        assert_eq!(
            edits(old.as_bytes(), new.as_bytes()).unwrap(),
            [
                edit("perf.checks.b.samples", Some("[y]"), "[y, z]"),
                edit("perf.tolerance", None, "50")
            ]
        );
    }
}
