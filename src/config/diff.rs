//! Lists the settings that differ between two versions of a config.
//!
//! A pull request can loosen the gate that judges it. The report uses [`edits`] to point that out.

use std::collections::{BTreeMap, BTreeSet};

use serde_yaml::Value;

use crate::error::Result;
use crate::input::text;

/// One setting that was added, changed or removed. `None` is a setting that is not there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    /// Such as `perf.checks.menu.warmup_frames`.
    pub key: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

/// Changes to comments, layout or the order of keys are not edits. Both texts must be YAML, but
/// need not be valid configs.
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

/// Adds each plain value below `value` to `settings`, under its dotted path.
/// The recursion is safe because the YAML reader refuses deep nesting.
fn flatten(value: &Value, path: &str, settings: &mut BTreeMap<String, String>) {
    let below = |step: &Value| {
        if path.is_empty() { show(step) } else { format!("{path}.{}", show(step)) }
    };
    match value {
        Value::Null => {}
        Value::Mapping(members) if !members.is_empty() => {
            members.iter().for_each(|(key, member)| flatten(member, &below(key), settings));
        }
        // An item is known by its `name` where it has one, so that reordering checks is no edit.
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
