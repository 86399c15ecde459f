//! The `baseline` commands that show and repair the whole history: `list`, `rename` and `drop`.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::json;

use super::opened::{Location, OpenedHistory};
use super::text;
use crate::cli::Output;
use crate::config::Name;
use crate::console;
use crate::error::{Code, Error, Result};
use crate::history::{CommitToDrop, Dropped};
use crate::words::{count, listed};

#[derive(Debug, clap::Subcommand)]
pub enum Action {
    /// List the stored baselines and size histories
    #[command(after_help = "Example:\n  playcal-ci baseline list")]
    List {
        #[command(flatten)]
        location: Location,
    },
    /// Give a check's history a new name, or rename metrics within it
    #[command(after_help = "Example:
  playcal-ci baseline rename menu main-menu
  playcal-ci baseline rename Perf.Boss Perf.BossFight --metrics-of playmode")]
    Rename {
        /// The name that the history has now
        old: String,
        /// The name that it gets
        new: String,
        /// If the baseline NEW has runs already, put those of OLD before them
        #[arg(long, conflicts_with = "metrics_of")]
        merge: bool,
        /// Rename the metric OLD, and each OLD/..., within this baseline
        #[arg(long, value_name = "NAME")]
        metrics_of: Option<Name>,
        #[command(flatten)]
        location: Location,
    },
    /// Remove what was recorded for one commit, such as the runs of a faulty machine
    #[command(after_help = "Example:\n  playcal-ci baseline drop menu --commit 3f2a9c1")]
    Drop {
        /// The name of the baseline or size history
        name: Name,
        /// The commit, as git or `baseline show` names it
        #[arg(long, value_name = "REV")]
        commit: String,
        #[command(flatten)]
        location: Location,
    },
}

pub fn run(action: Action, output: Output) -> Result<()> {
    match action {
        Action::List { location } => list(&location.open()?, output),
        Action::Rename { old, new, metrics_of: Some(name), location, .. } => {
            rename_metrics(&location.open()?, &name, [&old, &new], output)
        }
        Action::Rename { old, new, merge, location, .. } => {
            let name =
                |text: &str| text.parse().map_err(|why: String| Error::new(Code::Usage, why));
            rename(&location.open()?, [&name(&old)?, &name(&new)?], merge, output)
        }
        Action::Drop { name, commit, location } => {
            drop_commit(&location.open()?, &name, commit, output)
        }
    }
}

/// One row of `baseline list`.
#[derive(Default, Serialize)]
struct Listed {
    name: String,
    /// `perf` or `size`.
    kind: &'static str,
    runs: usize,
    commits: usize,
    saved_at: String,
    keys: BTreeSet<String>,
    /// False for a history that no check records into, as after a check was renamed.
    in_config: bool,
    /// Why the file cannot be read.
    error: Option<String>,
}

fn list(history: &OpenedHistory, output: Output) -> Result<()> {
    let (baselines, config) = (history.baselines(), &history.context.config);
    let mut rows = Vec::new();
    for name in baselines.names()? {
        let in_config = config.perf.checks.iter().any(|check| check.name == name);
        let mut row =
            Listed { name: name.to_string(), kind: "perf", in_config, ..Listed::default() };
        match baselines.load_as_stored(&name).map(Option::unwrap_or_default) {
            Ok(baseline) => {
                let runs = || baseline.entries.iter().map(|entry| &entry.recorded);
                row.runs = runs().count();
                row.commits =
                    runs().filter_map(|it| it.commit.as_ref()).collect::<BTreeSet<_>>().len();
                row.saved_at = baseline.saved_at().to_owned();
                row.keys = runs().filter_map(|run| run.describe()).collect();
            }
            Err(error) => row.error = Some(error.describe()),
        }
        rows.push(row);
    }
    rows.iter().filter_map(|row| row.error.as_ref()).for_each(|error| console::warn(error));
    if output.json {
        return console::json(&rows);
    }
    if rows.is_empty() {
        return console::out(&format!("There is no history in {}.", history.describe()));
    }
    let cells = |row: Listed| {
        let remark = match (&row.error, row.in_config || history.context.config_file.is_none()) {
            (Some(_), _) => "cannot be read",
            (None, false) => "not in the config",
            (None, true) => "",
        };
        let (runs, commits) = (row.runs.to_string(), row.commits.to_string());
        vec![
            row.name,
            row.kind.into(),
            runs,
            commits,
            row.saved_at,
            listed(row.keys, 2),
            remark.into(),
        ]
    };
    let columns = ["Name", "Kind", "Runs", "Commits", "Last saved", "Keys", ""];
    let title = format!("History in {}", history.describe());
    console::out(&text::table(title, &columns, rows.into_iter().map(cells).collect()))
}

fn rename(
    history: &OpenedHistory,
    [old, new]: [&Name; 2],
    merge: bool,
    output: Output,
) -> Result<()> {
    history.check_may_write()?;
    if old.as_str().eq_ignore_ascii_case(new.as_str()) {
        // On Windows and macOS the two names are one file.
        return Err(Error::new(Code::Usage, "the two names differ at most in letter case")
            .with_hint("To change only the case, rename it to a third name first."));
    }
    let baselines = history.baselines();
    let baseline_names = baselines.names()?;
    let has_runs = baseline_names.contains(old);
    if !has_runs {
        return Err(history.unknown_name(old)?);
    }
    // Both are checked before either is renamed, so that a refusal changes nothing.
    let must_merge = has_runs && baseline_names.contains(new);
    if must_merge && !merge {
        return Err(Error::new(Code::Usage, format!("the baseline `{new}` exists already"))
            .with_hint(format!(
                "Nothing was changed. Add --merge to put the runs of `{old}` before its own."
            )));
    }
    if must_merge {
        baselines.merge(old, new)?;
    } else if has_runs {
        history.store.rename(&baselines.file(old), &baselines.file(new))?;
    }
    let merged = must_merge;
    if output.json {
        return console::json(
            &json!({ "old": old.as_str(), "new": new.as_str(), "merged": merged }),
        );
    }
    let done =
        if merged { format!("Merged {old} into {new}") } else { format!("Renamed {old} to {new}") };
    console::out(&format!(
        "{done} in {}. The check in the config needs that name too.",
        history.describe()
    ))
}

fn rename_metrics(
    history: &OpenedHistory,
    name: &Name,
    [old, new]: [&str; 2],
    output: Output,
) -> Result<()> {
    history.check_may_write()?;
    if old.is_empty() || new.is_empty() {
        return Err(Error::new(Code::Usage, "a metric's name cannot be empty"));
    }
    if !history.baselines().names()?.contains(name) {
        return Err(history.unknown_name(name)?);
    }
    let renamed = history.baselines().rename_metrics(name, old, new)?;
    if renamed.is_empty() {
        return Err(Error::new(Code::Usage, format!("no run of `{name}` has a metric `{old}`"))
            .with_hint(format!("`playcal-ci baseline show {name}` lists the metrics.")));
    }
    match output.json {
        true => console::json(
            &json!({ "name": name.as_str(), "old": old, "new": new, "metrics": renamed }),
        ),
        false => console::out(&format!(
            "Renamed {} of {name}: {}.",
            count(renamed.len(), "metric"),
            listed(renamed, 10)
        )),
    }
}

fn drop_commit(
    history: &OpenedHistory,
    name: &Name,
    revision: String,
    output: Output,
) -> Result<()> {
    history.check_may_write()?;
    let baselines = history.baselines();
    let has_runs = baselines.names()?.contains(name);
    if !has_runs {
        return Err(history.unknown_name(name)?);
    }
    let id = history.context.git.as_ref().map(|git| git.commit_id(&revision)).transpose()?;
    let commit = CommitToDrop { revision, id: id.flatten() };
    let runs = has_runs.then(|| baselines.drop_commit(name, &commit)).transpose()?;
    let total = |part: fn(&Dropped) -> usize| runs.iter().map(part).sum::<usize>();
    let (dropped, left) = (total(|it| it.dropped), total(|it| it.left));
    if dropped == 0 {
        let message = format!("`{name}` has nothing recorded for the commit `{}`", commit.revision);
        return Err(Error::new(Code::Usage, message).with_hint(format!(
            "Nothing was changed. `playcal-ci baseline show {name}` lists the commits of its runs."
        )));
    }
    if output.json {
        return console::json(&json!({ "name": name.as_str(), "dropped": dropped, "runs": left }));
    }
    for (result, noun) in [(runs, "run")] {
        if let Some(Dropped { dropped, left }) = result {
            console::out(&format!(
                "Dropped {} of {name}, which leaves {left}.",
                count(dropped, noun)
            ))?;
        }
    }
    Ok(())
}
