//! Loads and saves the [`TestHistory`].
//!
//! The tests can be judged without their history: then no test is quarantined. So a history that
//! cannot be read or written gives a warning, not an error.

use crate::console;
use crate::error::{Code, Result};
use crate::files::VersionedJson;
use crate::gates::results::history::{TestHistory, VERSION};
use crate::gates::results::warning::Warning;
use crate::history::Store;
use crate::job::Context;

const FORMAT: VersionedJson = VersionedJson {
    name: "test history",
    version: VERSION,
    damaged: (Code::History, "the file is damaged"),
};

/// Jobs with different report ids run on different platforms, so each has a history of its own.
fn name(context: &Context) -> String {
    format!("tests/{}.json", context.config.report.id)
}

/// The stored history, or an empty one if there is none yet.
pub fn load(context: &Context, store: &Store) -> Result<TestHistory, Warning> {
    let name = name(context);
    let loaded = store.read(&name).and_then(|bytes| parse(bytes.as_deref()));
    loaded.map_err(|error| Warning::HistoryNotRead(error.in_file(store.describe(&name))))
}

/// Applies `change` to the stored history. If another job writes at the same time, `change` is
/// applied again to that job's version.
pub fn update(
    context: &Context,
    store: &Store,
    change: impl Fn(&mut TestHistory),
) -> Result<(), Warning> {
    let name = name(context);
    let saved = store.update(&name, |old| {
        let mut history = parse(old.as_deref())?;
        change(&mut history);
        console::to_json(&history).map(String::into_bytes)
    });
    saved.map_err(|error| Warning::HistoryNotUpdated(error.in_file(store.describe(&name))))
}

pub fn parse(bytes: Option<&[u8]>) -> Result<TestHistory> {
    bytes.map_or_else(|| Ok(TestHistory::default()), |bytes| FORMAT.parse(bytes))
}
