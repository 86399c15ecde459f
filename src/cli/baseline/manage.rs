//! The `baseline` commands that show and repair the whole history: `list`, `rename`, `drop` and
//! `report`. They cover the size gate's history too, which is kept beside the baselines.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Serialize;
use serde_json::json;

use super::opened::{LocationFlags, OpenedHistory};
use super::text;
use crate::cli::Output;
use crate::config::Name;
use crate::error::{Code, Error, Result};
use crate::history::{CommitToDrop, Dropped, SizeHistory};
use crate::pipeline::history_page;
use crate::words::{count, listed};
use crate::{console, files};

const PAGE_FILE: &str = "history.html";

#[derive(Debug, clap::Subcommand)]
pub enum Action {
    /// List the stored baselines and size histories
    #[command(after_help = "Example:\n  playcal-ci baseline list")]
    List {
        #[command(flatten)]
        location: LocationFlags,
    },
    /// Move a check's history to the check's new name
    #[command(after_help = "Example:
  playcal-ci baseline rename menu main-menu

For a renamed test or metric within a check, set `renamed` in the config instead.")]
    Rename {
        /// The name that the history has now
        old: Name,
        /// The name that it gets
        new: Name,
        /// If NEW has a history already, put that of OLD before it
        #[arg(long)]
        merge: bool,
        #[command(flatten)]
        location: LocationFlags,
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
        location: LocationFlags,
    },
    /// Write history.html: trends, steps, build sizes, and flaky and slow tests on one offline page
    #[command(after_help = "Example:\n  playcal-ci baseline report --out public")]
    Report {
        /// The folder to write to [default: `report.out` of the config, or playcal-out]
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
        #[command(flatten)]
        location: LocationFlags,
    },
}

pub fn run(action: Action, output: Output) -> Result<()> {
    match action {
        Action::List { location } => list(&location.open()?, output),
        Action::Rename { old, new, merge, location } => {
            rename(&location.open()?, [&old, &new], merge, output)
        }
        Action::Drop { name, commit, location } => {
            drop_commit(&location.open()?, &name, commit, output)
        }
        Action::Report { out, location } => report(&location.open()?, out, output),
    }
}

/// One row of `baseline list`.
#[derive(Default, Serialize)]
struct ListRow {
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
            ListRow { name: name.to_string(), kind: "perf", in_config, ..ListRow::default() };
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
    for name in history.size_names()? {
        let in_config = config.size.iter().any(|check| check.name == name);
        let mut row =
            ListRow { name: name.to_string(), kind: "size", in_config, ..ListRow::default() };
        match SizeHistory::load(&history.store, &name) {
            Ok(SizeHistory { builds }) => {
                (row.runs, row.commits) = (builds.len(), builds.len());
                row.saved_at = builds.into_iter().map(|it| it.saved_at).max().unwrap_or_default();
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
    let cells = |row: ListRow| {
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
    let (baseline_names, size_names) = (baselines.names()?, history.size_names()?);
    let (has_runs, has_sizes) = (baseline_names.contains(old), size_names.contains(old));
    if !has_runs && !has_sizes {
        return Err(history.unknown_name(old)?);
    }
    // A performance check and a size check may share a name. Both are checked before either is
    // renamed, so that a refusal changes nothing.
    let must_merge_runs = has_runs && baseline_names.contains(new);
    let must_merge_sizes = has_sizes && size_names.contains(new);
    let merged = must_merge_runs || must_merge_sizes;
    if merged && !merge {
        let hint =
            format!("Nothing was changed. Add --merge to put the history of `{old}` before it.");
        return Err(
            Error::new(Code::Usage, format!("`{new}` has a history already")).with_hint(hint)
        );
    }
    if must_merge_runs {
        baselines.merge(old, new)?;
    } else if has_runs {
        history.store.rename(&baselines.file(old), &baselines.file(new))?;
    }
    if must_merge_sizes {
        SizeHistory::merge(&history.store, old, new)?;
    } else if has_sizes {
        history.store.rename(&SizeHistory::file(old), &SizeHistory::file(new))?;
    }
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

fn drop_commit(
    history: &OpenedHistory,
    name: &Name,
    revision: String,
    output: Output,
) -> Result<()> {
    history.check_may_write()?;
    let baselines = history.baselines();
    let (has_runs, has_sizes) =
        (baselines.names()?.contains(name), history.size_names()?.contains(name));
    if !has_runs && !has_sizes {
        return Err(history.unknown_name(name)?);
    }
    let commit = CommitToDrop { id: history.context.commit_id(&revision)?, revision };
    let runs = has_runs.then(|| baselines.drop_commit(name, &commit)).transpose()?;
    let builds =
        has_sizes.then(|| SizeHistory::drop_commit(&history.store, name, &commit)).transpose()?;
    let total = |part: fn(&Dropped) -> usize| runs.iter().chain(&builds).map(part).sum::<usize>();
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
    for (result, noun) in [(runs, "run"), (builds, "build size")] {
        if let Some(Dropped { dropped, left }) = result {
            console::out(&format!(
                "Dropped {} of {name}, which leaves {left}.",
                count(dropped, noun)
            ))?;
        }
    }
    Ok(())
}

fn report(history: &OpenedHistory, out: Option<PathBuf>, output: Output) -> Result<()> {
    let context = &history.context;
    let folder = match out {
        Some(flag) => context.folder_from_flag(&flag)?,
        None => {
            let folder = context.path(&context.config.report.out)?;
            crate::pipeline::output::create_folder(&folder)?;
            folder
        }
    };
    let page = history_page::build(context, &history.baselines(), history.whole_store())?;
    console::warn_each(&page.warnings);
    let file = folder.join(PAGE_FILE);
    files::write(&file, crate::report::html::render_page(&page)?.as_bytes())?;
    let file = context.workspace.name(&file);
    match output.json {
        true => console::json(
            &json!({ "file": file, "headline": page.headline, "warnings": page.warnings }),
        ),
        false => console::out(&format!("Wrote {file}. {}", page.headline)),
    }
}
