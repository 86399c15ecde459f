//! `playcal-ci log`: prints what `input::log` finds in each of Unity's logs.

use std::path::PathBuf;

use super::Output;
use crate::config::ByteSize;
use crate::console;
use crate::error::{Exit, Result};
use crate::input::log::{self, Build, BuildReport, Log, LogEntry, RunOutcome};
use crate::words::{count, listed};

/// Further errors are left to `--json`.
const MAX_PRINTED_ERRORS: usize = 50;

/// Say why Unity failed, from its log
#[derive(Debug, clap::Args)]
#[command(after_help = "Exits with 1 unless every log shows that Unity succeeded.\n\n\
    Example:\n  playcal-ci log artifacts/editmode.log --exit-code 137")]
pub struct Args {
    /// The editor's log files; `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Unity's exit code, which explains a log that just stops
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    exit_code: Option<i64>,
}

pub(super) fn run(args: Args, output: Output) -> Result<Exit> {
    let mut logs = Vec::new();
    for path in &args.files {
        let name = path.display().to_string();
        let log = log::read_file(path, args.exit_code).map_err(|error| error.in_file(&name))?;
        logs.push((name, log));
    }
    if output.json {
        let entries: Vec<_> = logs.iter().map(|(name, log)| LogEntry::new(name, log)).collect();
        console::json(&serde_json::json!({ "logs": entries }))?;
    } else {
        logs.iter().try_for_each(|(name, log)| console::out(&text(name, log)))?;
    }
    let all_succeeded = logs.iter().all(|(_, log)| log.diagnosis.outcome == RunOutcome::Succeeded);
    Ok(if all_succeeded { Exit::Ok } else { Exit::GateFailed })
}

fn text(name: &str, log: &Log) -> String {
    let diagnosis = &log.diagnosis;
    let mut lines = vec![format!("{name}: {diagnosis}")];
    lines.extend(diagnosis.errors.iter().skip(1).take(MAX_PRINTED_ERRORS).map(ToString::to_string));
    if diagnosis.errors.len() > 1 + MAX_PRINTED_ERRORS {
        lines.push("--json lists the other errors.".to_owned());
    }
    match &log.build {
        Build::NotReported => {}
        Build::NotRebuilt => {
            lines.push("The build was incremental, so the log gives no sizes.".to_owned());
        }
        Build::Reported(report) => lines.push(sizes(report)),
    }
    if !log.is_from_unity {
        lines.push(
            "No line of this file is from Unity. Pass the file that -logFile names.".to_owned(),
        );
    } else if !diagnosis.advice().is_empty() {
        lines.push(diagnosis.advice().to_owned());
    }
    lines.join("\n  ")
}

fn sizes(report: &BuildReport) -> String {
    let mut categories: Vec<_> = report.categories.iter().filter(|row| row.bytes > 0).collect();
    categories.sort_by_key(|row| std::cmp::Reverse(row.bytes));
    let shown = categories.iter().map(|row| format!("{} {}", row.name, ByteSize(row.bytes)));
    format!(
        "The build has {}. Before compression: {}.",
        count(report.assets.len(), "asset"),
        listed(shown, 3)
    )
}
