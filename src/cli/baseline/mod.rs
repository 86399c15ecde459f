//! `playcal-ci baseline`.

mod flags;
mod text;

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use serde_json::json;

use self::flags::{Judging, Place, Reading};
use super::Output;
use crate::config::{Check, HistoryStore};
use crate::console;
use crate::error::{Code, Error, Exit, Result};
use crate::gates::perf::evidence::{Baselines, Job, Loaded, Saving};
use crate::gates::perf::{self, Evidence, Settings, list};
use crate::history::Recorded;
use crate::history::{Baseline, Store};
use crate::job::Context;
use crate::report::Finding;
use crate::words::count;

/// Save performance baselines, and check new runs against them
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
        place: Place,
        /// Add the runs to the baseline instead of replacing it
        #[arg(long)]
        append: bool,
        #[command(flatten)]
        reading: Reading,
    },
    /// Judge new runs against a baseline; exits with 1 if they are slower
    #[command(
        after_help = "Example:\n  playcal-ci baseline check menu run3.csv --tolerance 5 --floor frame_ms=0.5"
    )]
    Check {
        #[command(flatten)]
        place: Place,
        #[command(flatten)]
        reading: Reading,
        #[command(flatten)]
        judging: Judging,
    },
    /// Print a baseline's figures and runs
    #[command(after_help = "Example:\n  playcal-ci baseline show menu --json")]
    Show {
        #[command(flatten)]
        place: Place,
    },
}

pub(super) fn run(Args { action }: Args, output: Output) -> Result<Exit> {
    let (Action::Save { place, .. } | Action::Check { place, .. } | Action::Show { place }) =
        &action;
    let context = Context::load(place.config.as_deref())?;
    let store = match &place.dir {
        Some(folder) => Store::in_folder(folder, None),
        None => context.open_history()?,
    };
    let baselines =
        if place.dir.is_some() { Baselines::whole(&store) } else { Baselines::in_history(&store) };
    let is_shared = place.dir.is_none() && context.config.history.store == HistoryStore::Git;
    let check = place.check(&context.config.perf);
    match action {
        Action::Save { append, reading, .. } => {
            let check = reading.apply(check);
            let job = job(&context, &check, &reading.files, is_shared)?;
            let added = count(job.loaded.runs.len(), "run");
            let baseline = baselines.save(
                &context,
                &check,
                job,
                if append { Saving::Append } else { Saving::Replace },
            )?;
            if output.json {
                console::json(
                    &json!({ "name": check.name.as_str(), "stats": baseline.stats(), "runs": baseline.entries.len() }),
                )?;
            } else {
                let title = format!(
                    "Saved {added} in {}, which holds {}.",
                    baselines.describe(&check),
                    baseline.entries.len()
                );
                console::out(&text::stats(title, &baseline))?;
            }
            Ok(Exit::Ok)
        }
        Action::Check { reading, judging, .. } => {
            let settings = judging.settings(&context.config.perf, &reading.apply(check));
            judge(&baselines, &settings, &reading.files, output)
        }
        Action::Show { .. } => {
            let baseline =
                baselines.load_as_stored(&check)?.ok_or_else(|| absent(&baselines, &check))?;
            show(&check, &baseline, output).map(|()| Exit::Ok)
        }
    }
}

fn job(context: &Context, check: &Check, files: &[PathBuf], is_shared: bool) -> Result<Job> {
    let commit = context.git.as_ref().map(|git| git.commit_id("HEAD")).transpose()?.flatten();
    let from_ci = context.may_record(commit.as_deref());
    if is_shared && context.ci.is_some() && !from_ci {
        return Err(Error::new(
            Code::Usage,
            "in CI, only a run of the default branch may write to the shared history",
        )
        .with_hint("Pass --dir DIR to keep a baseline for this job alone."));
    }
    let loaded = read(files, check)?;
    loaded.notes.iter().for_each(|note| console::note(note));
    loaded.warnings.iter().for_each(|warning| console::warn(warning));
    Ok(Job { loaded, commit, from_ci, accepted: Vec::new() })
}

fn judge(
    baselines: &Baselines,
    settings: &Settings,
    files: &[PathBuf],
    output: Output,
) -> Result<Exit> {
    let check = &settings.check;
    let baseline = baselines.load(check)?.ok_or_else(|| absent(baselines, check))?;
    let past: Vec<Recorded> = baseline.entries.into_iter().map(|entry| entry.recorded).collect();
    let loaded = read(files, check)?;
    let mut report = perf::judge(
        settings,
        Evidence::History { past: &past, new: &loaded.runs, is_proposed: false },
    );
    loaded.annotate(&mut report);
    report.warnings.iter().for_each(|warning| console::warn(warning));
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
    Ok(Exit::first(findings.iter().map(Finding::exit)))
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
        json!({ "source": entry.source, "saved_at": entry.saved_at, "commit": recorded.commit, "key": recorded.describe() })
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
        if file == Path::new("-") {
            "standard input".to_owned()
        } else {
            file.display().to_string()
        }
    };
    let names: Vec<String> = files.iter().map(name).collect();
    Loaded::read(files.iter().map(PathBuf::as_path).zip(names.iter().map(String::as_str)), check)
}

fn absent(baselines: &Baselines, check: &Check) -> Error {
    Error::new(
        Code::BaselineMissing,
        format!(
            "there is no baseline `{}`: {} does not exist",
            check.name,
            baselines.describe(check)
        ),
    )
    .with_hint(format!("Create it with `playcal-ci baseline save {} FILE...`.", check.name))
}
