//! The tables that `replay` prints.

use super::Table;
use crate::affected::replay::{Commit, Replay, Savings, Workload};
use crate::words::short_commit;

pub fn tables(replay: &Replay) -> Vec<Table> {
    let percent = |share: Option<f64>| {
        share.map_or_else(|| "-".to_owned(), |it| format!("{:.0}%", it * 100.0))
    };
    let part = |count: usize, of: usize| {
        format!("{count} ({})", percent((of > 0).then(|| count as f64 / of as f64)))
    };
    let row = |label: &str, cell: &dyn Fn(&Savings) -> String| {
        let cells =
            [&replay.path_filter, &replay.assembly, &replay.fixture].map(|it| cell(it).into());
        [label.into()].into_iter().chain(cells).collect()
    };
    let commits = |label, workload: Workload| {
        row(label, &|it| {
            part(it.workloads.iter().filter(|&&it| it == workload).count(), replay.commits)
        })
    };
    let savings = Table {
        title: format!(
            "Commits replayed: {}, of which {} changed only scripts",
            replay.commits, replay.code_only_commits
        ),
        columns: ["", "Path filter", "By assembly", "By fixture"].map(str::to_owned).into(),
        rows: vec![
            commits("Unity skipped", Workload::Nothing),
            commits("Compile only", Workload::CompileOnly),
            commits("Some tests, EditMode or PlayMode", Workload::SomeTestsOfOneMode),
            commits("Some tests, EditMode and PlayMode", Workload::SomeTestsOfBothModes),
            commits("All tests", Workload::AllTests),
            row("Share of tests run", &|it| percent(it.share_of_tests)),
            row("Scripts only: median share", &|it| percent(it.median_share_code_only)),
            row("Scripts only: under a quarter", &|it| {
                part(it.code_only_under_quarter, replay.code_only_commits)
            }),
        ],
        notes: vec!["Each commit is in exactly one of the first five rows.".to_owned()],
    };
    let culprits = Table {
        title: "Files that most often made everything run".to_owned(),
        columns: ["Commits", "File"].map(str::to_owned).into(),
        rows: replay
            .full_run_files
            .iter()
            .map(|it| vec![it.commits.to_string().into(), it.file.clone().into()])
            .collect(),
        notes: vec!["`playcal-ci affected --changed FILE` says why.".to_owned()],
    };
    let tables = [savings, culprits].into_iter().filter(|table| !table.rows.is_empty());
    tables.chain([damage(replay)]).collect()
}

fn damage(replay: &Replay) -> Table {
    let row = |it: &Commit| {
        let short_id = short_commit(&it.commit);
        Some(vec![short_id.into(), it.damage.to_string().into(), it.first_damage.clone()?.into()])
    };
    let details =
        "`playcal-ci integrity --base COMMIT~ --head COMMIT` shows all that one of them broke.";
    Table {
        title: format!(
            "Commits that the integrity gate would have stopped: {} of {}",
            replay.damaging_commits, replay.commits
        ),
        columns: ["Commit", "Errors", "First error"].map(str::to_owned).into(),
        rows: replay.history.iter().filter_map(row).collect(),
        notes: (replay.damaging_commits > 0).then(|| details.to_owned()).into_iter().collect(),
    }
}
