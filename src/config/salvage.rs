//! Rescues the `report` settings from a config that is otherwise refused.
//!
//! A run with a broken config still has to replace the last run's report and comment, which would
//! otherwise go on showing a pass. For that it needs to know their folder and their id.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Report, parse_other_yaml};
use crate::input::text;

/// The keys `out`, `id` and `comment`, each as far as it can be read. The rest has its default.
pub fn salvage_report(bytes: &[u8]) -> Report {
    let text = text::decode(bytes).unwrap_or_default();
    let document = parse_other_yaml(&text).or_else(|_| parse_other_yaml(&report_section(&text)));
    let section = &document.unwrap_or_default()["report"];
    let default = Report::default();
    Report {
        out: valid(&section["out"]).unwrap_or(default.out),
        id: valid(&section["id"]).unwrap_or(default.id),
        comment: valid(&section["comment"]).unwrap_or(default.comment),
        ..default
    }
}

/// The line `report:` and the indented lines below it. A syntax error is most likely elsewhere.
fn report_section(text: &str) -> String {
    let mut lines = text.lines().skip_while(|line| !line.starts_with("report:"));
    let first = lines.next();
    let below = lines.take_while(|line| line.is_empty() || line.starts_with([' ', '#']));
    first.into_iter().chain(below).collect::<Vec<_>>().join("\n")
}

fn valid<T: DeserializeOwned>(value: &Value) -> Option<T> {
    T::deserialize(value).ok()
}
