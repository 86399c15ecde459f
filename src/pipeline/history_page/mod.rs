//! `history.html`: the whole stored history on one page, for `baseline report`.
//!
//! Start with [`build`]. Each kind of history becomes [`Section`](crate::report::Section)s, the
//! same tables and charts that `report.html` is made of. A file that cannot be read becomes a
//! warning on the page, so that it does not hide all the others.

mod chart;
mod perf;
mod sizes;
mod test_results;

use crate::error::{Error, Result};
use crate::history::{Baselines, Store};
use crate::job::Context;
use crate::report::html::StandalonePage;
use crate::report::{Cell, Table, Tone};
use crate::words::count;

/// `store` is `None` if there are only baselines, as with `--dir`.
pub fn build(
    context: &Context,
    baselines: &Baselines,
    store: Option<&Store>,
) -> Result<StandalonePage> {
    let mut unreadable: Vec<Error> = Vec::new();
    let checks = perf::sections(context, baselines, &mut unreadable)?;
    let open = checks.open_regressions.notes.len();
    let mut page = StandalonePage {
        title: "History",
        tone: if open > 0 { Tone::Bad } else { Tone::Plain },
        overviews: Vec::from_iter((open > 0).then_some(checks.open_regressions)),
        ..StandalonePage::default()
    };
    let mut contents = vec![count(checks.sections.len(), "performance check")];
    contents.push(count(open, "open regression"));
    page.sections = checks.sections;
    if let Some(store) = store {
        let sizes = sizes::section(context, store, &mut unreadable)?;
        contents.extend(sizes.iter().map(|it| count(it.table.rows.len(), "build size")));
        page.sections.extend(sizes);
        let tests = test_results::sections(store, &mut unreadable)?;
        contents.extend((!tests.sections.is_empty()).then(|| count(tests.flaky, "flaky test")));
        page.sections.extend(tests.sections);
    }
    page.headline = match page.sections.is_empty() && unreadable.is_empty() {
        true => "Nothing is recorded yet. `ci` records each run of the default branch.".to_owned(),
        false => contents.join(", ") + ".",
    };
    page.warnings = unreadable.iter().map(|it| format!("Left out: {}", it.describe())).collect();
    Ok(page)
}

fn table(title: String, columns: &[&str], rows: Vec<Vec<Cell>>) -> Table {
    let columns = columns.iter().map(|&column| column.to_owned()).collect();
    Table { title, columns, rows, notes: Vec::new() }
}

/// The day of an RFC 3339 time.
fn day(time: &str) -> &str {
    time.split('T').next().unwrap_or(time)
}
