//! Reads CI files and the scripts that they call, and takes values out of their parsed YAML.

use serde_json::Value;

use super::{Unreadable, script};
use crate::config;
use crate::error::Error;
use crate::job::Context;
use crate::pipeline::setup::lookup::read_text;

pub struct FileReader<'a> {
    pub context: &'a Context,
    /// The Unity project's folder.
    pub project: &'a str,
    pub unreadable: Vec<Unreadable>,
}

impl FileReader<'_> {
    /// `None` for a file that is missing. One that cannot be read is also added to `unreadable`.
    pub fn yaml(&mut self, file: &str) -> Option<Value> {
        let text = read_text(self.context, file).transpose()?;
        let mentions_playcal = text.as_ref().is_ok_and(|text| text.contains("playcal-ci"));
        let parsed = text.and_then(|text| config::parse_other_yaml(&text));
        let note = |error: Error| {
            self.unreadable.push(Unreadable { error: error.in_file(file), mentions_playcal });
        };
        parsed.map_err(note).ok()
    }

    /// `commands`, followed by the text of each of the repository's scripts that they name.
    pub fn with_called_scripts(&self, commands: &str) -> String {
        let called = script::called_files(commands);
        let texts = called.iter().filter_map(|file| read_text(self.context, file).ok()?);
        texts.fold(commands.to_owned(), |all, text| all + "\n" + &text)
    }
}

/// A string, number or boolean as the text that a job would see.
pub fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
        _ => None,
    }
}

/// Many keys take either one value or a list of them. This gives the values in both cases.
pub fn one_or_many(value: &Value) -> Vec<&Value> {
    match value {
        Value::Null => Vec::new(),
        Value::Array(items) => items.iter().flat_map(one_or_many).collect(),
        one => vec![one],
    }
}

/// A mapping's entries. Anything else has none.
pub fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}
