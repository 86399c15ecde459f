//! The tests' record in the history. Without it no test is quarantined, so trouble with it only warns.

use serde::Deserialize;

use crate::console;
use crate::error::{Code, Error, Result};
use crate::gates::results::record::{Record, VERSION};
use crate::history::Store;
use crate::job::Context;

/// Jobs with different report ids run on different platforms, so each has its own.
fn name(context: &Context) -> String {
    format!("tests/{}.json", context.config.report.id)
}

pub fn load(context: &Context, store: &Store, warnings: &mut Vec<String>) -> Record {
    let name = name(context);
    store.read(&name).and_then(|bytes| parse(bytes.as_deref())).unwrap_or_else(|error| {
        warnings.push(warning("was not read", error.in_file(store.describe(&name))));
        Record::default()
    })
}

pub fn save(
    context: &Context,
    store: &Store,
    warnings: &mut Vec<String>,
    change: impl Fn(&mut Record),
) {
    let name = name(context);
    let saved = store.update(&name, |old| {
        let mut record = parse(old.as_deref())?;
        change(&mut record);
        console::to_json(&record).map(String::into_bytes)
    });
    warnings.extend(
        saved.err().map(|error| warning("was not updated", error.in_file(store.describe(&name)))),
    );
}

fn warning(what: &str, error: Error) -> String {
    format!(
        "the test history {what} ({}): {}. {}",
        error.code().name(),
        error.describe(),
        error.hint()
    )
}

fn parse(bytes: Option<&[u8]>) -> Result<Record> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let Some(bytes) = bytes else {
        return Ok(Record::default());
    };
    let damaged = |cause: serde_json::Error| {
        Error::new(Code::History, "the file is damaged").caused_by(cause)
    };
    match serde_json::from_slice(bytes).map_err(damaged)? {
        Versioned { version: ..=VERSION } => serde_json::from_slice(bytes).map_err(damaged),
        Versioned { version } => {
            Err(Error::new(Code::FormatVersion, format!("its format is version {version}")))
        }
    }
}
