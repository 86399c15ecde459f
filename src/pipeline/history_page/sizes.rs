//! The history page's section on build sizes.

use super::chart::Timeline;
use super::{day, table};
use crate::config::{ByteSize, Name};
use crate::error::{Error, Result};
use crate::gates::perf::percent;
use crate::history::{RecordedSize, SizeHistory, Store};
use crate::job::Context;
use crate::report::{Card, Cell, Section, Tone};
use crate::words::short_commit;

/// `None` if no size is recorded.
pub fn section(
    context: &Context,
    store: &Store,
    unreadable: &mut Vec<Error>,
) -> Result<Option<Section>> {
    let columns = ["Build", "Builds", "First", "Latest", "Change", "Last saved"];
    let mut table = table("Build sizes".to_owned(), &columns, Vec::new());
    let mut charts = Vec::new();
    for name in store.names_in(SizeHistory::FOLDER)? {
        let builds = match SizeHistory::load(store, &name) {
            Ok(history) => history.builds,
            Err(error) => {
                unreadable.push(error);
                continue;
            }
        };
        let Some(row) = row(&name, &builds) else {
            continue;
        };
        table.rows.push(row);
        table.notes.extend(largest_growth(&name, &builds));
        let check = context.config.size.iter().find(|check| check.name == name);
        let timeline = Timeline {
            title: name.to_string(),
            x_title: "build",
            points: builds.iter().map(|it| (Some(it.commit.as_str()), it.bytes as f64)).collect(),
            budget: check.and_then(|check| Some(check.budget?.0 as f64)),
            is_bytes: true,
            amount: &|value| size(value as u64),
        };
        charts.push(timeline.chart());
    }
    let card = Card {
        title: "Trends".to_owned(),
        tone: Tone::Plain,
        why: String::new(),
        is_open: true,
        charts,
    };
    Ok((!table.rows.is_empty()).then(|| Section { table, cards: vec![card], ..Section::default() }))
}

fn row(name: &Name, builds: &[RecordedSize]) -> Option<Vec<Cell>> {
    let (first, latest) = builds.first().zip(builds.last())?;
    let change = (first.bytes > 0).then(|| percent(latest.bytes as f64 / first.bytes as f64 - 1.0));
    let cells = [
        name.to_string(),
        builds.len().to_string(),
        size(first.bytes),
        size(latest.bytes),
        change.unwrap_or_default(),
        day(&latest.saved_at).to_owned(),
    ];
    Some(cells.map(Cell::from).to_vec())
}

fn largest_growth(name: &Name, builds: &[RecordedSize]) -> Option<String> {
    let growth = |pair: &&[RecordedSize]| pair[1].bytes.saturating_sub(pair[0].bytes);
    let pair = builds.windows(2).max_by_key(growth).filter(|pair| growth(pair) > 0)?;
    let (before, after) = (short_commit(&pair[0].commit), short_commit(&pair[1].commit));
    Some(format!("{name} grew most in {before}..{after}, by {}.", size(growth(&pair))))
}

fn size(bytes: u64) -> String {
    ByteSize(bytes).to_string()
}
