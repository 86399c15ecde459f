//! `playcal-ci baseline`: `save`, `check` and `show` are here, and work on one baseline.
//! [`manage`] has the commands for the history as a whole.

mod flags;
mod manage;
mod opened;
mod text;

use std::io::IsTerminal;
use std::path::PathBuf;

use serde_json::json;

use self::flags::{BaselineFlags, JudgingFlags, ReadingFlags};
use self::opened::OpenedHistory;
use super::Output;
use crate::config::Check;
use crate::console;
use crate::error::{Code, Error, Exit, Result};
use crate::files::is_stdin;
use crate::gates::perf::evidence::NewRuns;
use crate::gates::perf::sample_files::Loaded;
use crate::gates::perf::{self, Evidence, Settings, list};
use crate::history::{Baseline, Baselines, Recorded, SavedBaseline, Saving};
use crate::report::Finding;
use crate::words::count;

/// Save performance baselines, check new runs against them, and see or repair the history
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  playcal-ci baseline save menu before/*.csv\n  playcal-ci baseline check menu after/*.csv"
)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Store runs as a baseline
    #[command(
        after_help = "Example:\n  playcal-ci baseline save menu run1.csv run2.csv --warmup-frames 30"
    )]
    Save {
        #[command(flatten)]
        which: BaselineFlags,
        /// Add the runs to the baseline instead of replacing it
        #[arg(long)]
        append: bool,
        #[command(flatten)]
        reading: ReadingFlags,
    },
    /// Judge new runs against a baseline; exits with 1 if they are slower
    #[command(
        after_help = "Example:\n  playcal-ci baseline check menu run3.csv --tolerance 5 --floor frame_ms=0.5"
    )]
    Check {
        #[command(flatten)]
        which: BaselineFlags,
        #[command(flatten)]
        reading: ReadingFlags,
        #[command(flatten)]
        judging: Box<JudgingFlags>,
    },
    /// Print a baseline's figures and runs
    #[command(after_help = "Example:\n  playcal-ci baseline show menu --json")]
    Show {
        #[command(flatten)]
        which: BaselineFlags,
    },
    #[command(flatten)]
    Manage(manage::Action),
}

pub(super) fn run(Args { action }: Args, output: Output) -> Result<Exit> {
    match action {
        Action::Save { which, append, reading } => {
            let history = which.location.open()?;
            let check = reading.apply(history.context.config.perf.check_for_baseline(&which.name));
            let saving = if append { Saving::Append } else { Saving::Replace };
            save(&history, &check, &reading.files, saving, output)?;
        }
        Action::Check { which, reading, judging } => {
            let history = which.location.open()?;
            let perf = &history.context.config.perf;
            let settings =
                judging.settings(perf, &reading.apply(perf.check_for_baseline(&which.name)));
            return judge(&history.baselines(), &settings, &reading.files, output);
        }
        Action::Show { which } => {
            let history = which.location.open()?;
            let (baselines, check) =
                (history.baselines(), history.context.config.perf.check_for_baseline(&which.name));
            let baseline = baselines.load_as_stored(&check.name)?;
            show(&check, &baseline.ok_or_else(|| missing_baseline(&baselines, &check))?, output)?;
        }
        Action::Manage(action) => manage::run(action, output)?,
    }
    Ok(Exit::Ok)
}

fn save(
    history: &OpenedHistory,
    check: &Check,
    files: &[PathBuf],
    saving: Saving,
    output: Output,
) -> Result<()> {
    history.check_may_write()?;
    let commit = history.context.commit_id("HEAD")?;
    let from_ci = history.context.may_record(commit.as_deref());
    let loaded = read(files, check)?;
    loaded.notes.iter().for_each(|note| console::note(note));
    console::warn_each(&loaded.warnings);
    let runs = NewRuns { loaded, commit, from_ci, accepted: Vec::new() };
    let entries = runs.into_entries(&history.context, check)?;
    let (baselines, added) = (history.baselines(), entries.len());
    print_saved(&baselines, check, added, &baselines.save(check, entries, saving)?, output)
}

fn print_saved(
    baselines: &Baselines,
    check: &Check,
    added: usize,
    SavedBaseline { baseline, replaced_ci_runs }: &SavedBaseline,
    output: Output,
) -> Result<()> {
    if *replaced_ci_runs > 0 {
        let runs = count(*replaced_ci_runs, "run");
        console::warn(&format!("this replaced {runs} that CI had recorded; --append adds to them"));
    }
    let (name, runs) = (check.name.as_str(), baseline.entries.len());
    if output.json {
        return console::json(&json!({ "name": name, "stats": baseline.stats(), "runs": runs }));
    }
    let (added, file) = (count(added, "run"), baselines.describe(&check.name));
    console::out(&text::stats(format!("Saved {added} in {file}, which holds {runs}."), baseline))
}

fn judge(
    baselines: &Baselines,
    settings: &Settings,
    files: &[PathBuf],
    output: Output,
) -> Result<Exit> {
    let check = &settings.check;
    let baseline = baselines.load(check)?.ok_or_else(|| missing_baseline(baselines, check))?;
    let past: Vec<Recorded> = baseline.entries.into_iter().map(|entry| entry.recorded).collect();
    let loaded = read(files, check)?;
    let mut report = perf::judge(
        settings,
        Evidence::History {
            past: &past,
            new: &loaded.runs,
            sources: &loaded.sources,
            is_proposed: false,
        },
    );
    loaded.annotate(&mut report);
    console::warn_each(&report.warnings);
    if report.metrics.is_empty() && !report.missing.is_empty() {
        let has = list(loaded.runs.iter().take(1).flat_map(|run| run.metrics.keys()));
        let message = format!(
            "nothing to compare: the new runs lack {}, and have {has}",
            list(&report.missing)
        );
        return Err(Error::new(Code::Samples, message)
            .with_hint("Check the files and the metrics' names, or save the baseline again."));
    }
    let findings = perf::findings(&report, settings);
    if output.json {
        console::json(&report)?;
    } else {
        text::print_check(&report, &findings)?;
    }
    Ok(Exit::most_severe(findings.iter().map(Finding::exit)))
}

fn show(check: &Check, baseline: &Baseline, output: Output) -> Result<()> {
    if !output.json {
        let title = format!(
            "Baseline {}, saved {} from {}",
            check.name,
            baseline.saved_at(),
            baseline.source()
        );
        return console::out(&format!(
            "{}\n\n{}",
            text::stats(title, baseline),
            text::runs(baseline)
        ));
    }
    let run = |entry: &crate::history::Entry| {
        let recorded = &entry.recorded;
        json!({ "source": recorded.source, "saved_at": entry.saved_at, "commit": recorded.commit, "key": recorded.describe() })
    };
    console::json(&json!({
        "name": check.name.as_str(),
        "stats": baseline.stats(),
        "source": baseline.source(),
        "saved_at": baseline.saved_at(),
        "runs": baseline.entries.len(),
        "history": baseline.entries.iter().map(run).collect::<Vec<_>>(),
    }))
}

fn read(files: &[PathBuf], check: &Check) -> Result<Loaded> {
    let standard_input = [PathBuf::from("-")];
    if files.is_empty() && std::io::stdin().is_terminal() {
        return Err(Error::new(Code::Usage, "name a sample file, or pipe one in"));
    }
    let files = if files.is_empty() { &standard_input } else { files };
    let name = |file: &PathBuf| {
        if is_stdin(file) { "standard input".to_owned() } else { file.display().to_string() }
    };
    let names: Vec<String> = files.iter().map(name).collect();
    Loaded::read(files.iter().map(PathBuf::as_path).zip(names.iter().map(String::as_str)), check)
}

fn missing_baseline(baselines: &Baselines, check: &Check) -> Error {
    Error::new(
        Code::BaselineMissing,
        format!(
            "there is no baseline `{}`: {} does not exist",
            check.name,
            baselines.describe(&check.name)
        ),
    )
    .with_hint(format!("Create it with `playcal-ci baseline save {} FILE...`.", check.name))
}
