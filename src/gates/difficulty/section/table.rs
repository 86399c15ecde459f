//! The gate's table: one row for each level of the judged build, the worst verdict first.

use super::tone;
use crate::gates::difficulty::{Level, Report, percent};
use crate::report::{Cell, Table};

pub fn table(report: &Report) -> Table {
    let with_version = report.spans_builds();
    let mut levels: Vec<&Level> = report.gated_levels().collect();
    // The sort is stable, so levels with the same verdict stay in their natural order.
    levels.sort_by_key(|level| (level.verdict.is_none(), level.verdict));
    let row = |level: &Level| {
        let humans = level.human_pass_rate.zip(level.human_attempts);
        let played = |(rate, attempts)| format!("{} of {attempts}", percent(rate));
        vec![
            level.name(with_version).into(),
            played((level.bot_pass_rate, level.bot_attempts)).into(),
            humans.map(played).unwrap_or_default().into(),
            percent(level.predicted).into(),
            level.interval_text().into(),
            level.band().unwrap_or_default().into(),
            level.verdict.map(|it| Cell::verdict(it.words(), tone(it))).unwrap_or_default(),
        ]
    };
    let unplayed =
        |level: &String| [level, "", "", "", "", "", "no bot played it"].map(Cell::from).into();
    let columns = ["Level", "Bots", "Humans", "Predicted", "95% interval", "Band", "Verdict"];
    let banded = levels.iter().filter(|level| level.verdict.is_some()).count();
    let mut rows: Vec<Vec<Cell>> = levels.into_iter().map(row).collect();
    rows.splice(banded..banded, report.unplayed.iter().map(unplayed));
    // Empty columns are left out. The panel has seldom played the newest build, and `calibrate`
    // is often run without bands.
    let is_used = |column: &usize| rows.iter().any(|row| !row[*column].text.is_empty());
    let used: Vec<usize> = (0..columns.len()).filter(is_used).collect();
    let narrowed = |row: &Vec<Cell>| used.iter().map(|&it| row[it].clone()).collect();
    Table {
        title: title(report),
        columns: used.iter().map(|&it| columns[it].to_owned()).collect(),
        rows: rows.iter().map(narrowed).collect(),
        notes: notes(report),
    }
}

fn title(report: &Report) -> String {
    match report.gated_version.as_deref() {
        None | Some("") => "Difficulty".to_owned(),
        Some(version) => format!("Difficulty: {version}"),
    }
}

fn notes(report: &Report) -> Vec<String> {
    let fit = format!(
        "Predicted is the share of human attempts that should pass. It follows from the bots' rate, \
         by a fit to {} levels that both played.",
        report.model.calibration_levels
    );
    let check = report.leave_one_out.map(|check| {
        format!(
            "As a check, each of those was predicted from the others: {} of {} fell inside their \
             interval, and the median error was {:.1} percentage points.",
            check.inside_interval,
            check.levels,
            check.median_abs_error * 100.0
        )
    });
    [fit].into_iter().chain(check).collect()
}
