//! The history page's sections on flaky tests and on slow ones.

use super::table;
use crate::error::{Error, Result};
use crate::gates::results::history::TestHistory;
use crate::gates::results::history_file;
use crate::history::Store;
use crate::report::{Cell, Section, Table, Tone};

const SLOWEST_SHOWN: usize = 25;

pub struct Tests {
    pub sections: Vec<Section>,
    pub flaky: usize,
}

pub fn sections(store: &Store, unreadable: &mut Vec<Error>) -> Result<Tests> {
    let mut tests = Tests { sections: Vec::new(), flaky: 0 };
    // Each report id, such as one for each platform, has a test history of its own.
    let ids = store.names_in("tests/")?;
    for id in &ids {
        let file = format!("tests/{id}.json");
        match store.read(&file).and_then(|bytes| history_file::parse(bytes.as_deref())) {
            Ok(history) => {
                let suffix = if ids.len() > 1 { format!(": {id}") } else { String::new() };
                let flaky = flaky_table(&history, &suffix);
                tests.flaky += flaky.rows.len();
                let tables = [flaky, slowest_table(&history, &suffix)];
                tests.sections.extend(tables.map(|table| Section { table, ..Section::default() }));
            }
            Err(error) => unreadable.push(error.in_file(store.describe(&file))),
        }
    }
    Ok(tests)
}

fn flaky_table(history: &TestHistory, suffix: &str) -> Table {
    let mut flaky = Vec::from_iter(history.flaky_tests());
    flaky.sort_by_key(|test| std::cmp::Reverse(test.runs_with_failure));
    let rows = flaky.into_iter().map(|test| {
        let failures = Cell::verdict(test.runs_with_failure.to_string(), Tone::Doubtful);
        // A key is "MODE/ASSEMBLY/NAME". JUnit results state no mode or assembly.
        vec![test.key.trim_start_matches('/').into(), failures, test.runs.to_string().into()]
    });
    let columns = ["Test", "Runs with a failure", "Recorded runs"];
    let mut table = table(format!("Flaky tests{suffix}"), &columns, rows.collect());
    table.notes.push(match table.rows.is_empty() {
        true => "No test is flaky.".to_owned(),
        false => "These tests have failed, and then passed with no change to explain it. A test's runs are \
                  recorded from its first failure on."
            .to_owned(),
    });
    table
}

fn slowest_table(history: &TestHistory, suffix: &str) -> Table {
    let mut fixtures: Vec<(&str, f64)> = history.durations.fixtures().collect();
    fixtures.sort_by(|a, b| b.1.total_cmp(&a.1));
    let total: f64 = fixtures.iter().map(|(_, seconds)| seconds).sum();
    let row = |&(name, seconds): &(&str, f64)| {
        let share =
            if total > 0.0 { format!("{:.0}%", 100.0 * seconds / total) } else { String::new() };
        [name.to_owned(), format!("{seconds:.2} s"), share].map(Cell::from).to_vec()
    };
    let rows = fixtures.iter().take(SLOWEST_SHOWN).map(row).collect();
    let mut table = table(format!("Slowest tests{suffix}"), &["Fixture", "Time", "Share"], rows);
    let fixtures = crate::words::count(fixtures.len(), "fixture");
    table.notes.push(format!("The history has {fixtures}, with {total:.1} s of tests in all."));
    table
}
