//! Small helpers for messages: counts with plurals, lists that are cut short, excerpts, short names and durations.

use std::fmt::Display;
use std::time::Duration;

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

/// A duration for a message, such as "4.5 s" or "12 min".
pub fn spoken(duration: Duration) -> String {
    match duration.as_secs_f64() {
        seconds if seconds < 120.0 => format!("{seconds:.1} s"),
        seconds if seconds < 3.0 * 3600.0 => format!("{:.0} min", seconds / 60.0),
        seconds if seconds < 48.0 * 3600.0 => format!("{:.0} hours", seconds / 3600.0),
        seconds => format!("{:.0} days", seconds / 86_400.0),
    }
}
