//! Small helpers for messages: counts with plurals, lists that are cut short, excerpts and short names.

use std::fmt::Display;

/// "1 test", "2 tests", "2 assemblies".
pub fn count(number: usize, noun: &str) -> String {
    match (number, noun.strip_suffix("ly")) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{number} {stem}lies"),
        (_, None) => format!("{number} {noun}s"),
    }
}

/// The first `most` items, and the number of the rest.
pub fn listed(items: impl IntoIterator<Item = impl Display>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown: Vec<String> = items.by_ref().take(most).map(|item| item.to_string()).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// At most `most` characters, and an ellipsis if there were more.
pub fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// The start of a commit's id. Every message uses this length, so that a reader can search for one.
pub fn short_commit(id: &str) -> &str {
    id.get(..10).unwrap_or(id)
}

/// `Class.Method(1.5)` from `Namespace.Class.Method(1.5)`.
pub fn without_namespace(test: &str) -> &str {
    let name = test.split_once('(').map_or(test, |(name, _)| name);
    name.rmatch_indices('.').nth(1).map_or(test, |(dot, _)| &test[dot + 1..])
}

/// Someone's own words, with a full stop if they end in none, so that another sentence can follow.
pub fn with_full_stop(text: &str) -> String {
    let text = text.trim_end();
    if text.ends_with(['.', '!', '?', '…']) { text.to_owned() } else { format!("{text}.") }
}
