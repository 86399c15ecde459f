//! `playcal-ci calibrate`: the difficulty gate, on files that are named on the command line.

use std::collections::BTreeMap;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use super::Output;
use crate::config::{Band, FailOn};
use crate::console;
use crate::error::{Code, Error, Exit, Result};
use crate::files::{Found, MIB};
use crate::gates::difficulty::{MIN_ATTEMPTS, Settings, evidence, section};
use crate::input::text;
use crate::report::{Finding, Status};

const MAX_TARGETS_BYTES: u64 = 16 * MIB;

/// Predict each level's human pass rate from bot runs
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  \
    playcal-ci calibrate --human panel.jsonl --bot bots/*.jsonl --targets targets.json")]
pub struct Args {
    /// The human panel's event lines or tables of counts; `-` is standard input
    #[arg(long, value_name = "FILE", num_args = 1.., required = true)]
    human: Vec<PathBuf>,
    /// The bots' event lines or tables of counts
    #[arg(long, value_name = "FILE", num_args = 1.., required = true)]
    bot: Vec<PathBuf>,
    /// Human attempts that a level needs to calibrate the model
    #[arg(long, value_name = "N", default_value_t = MIN_ATTEMPTS)]
    min_attempts: NonZeroU64,
    /// JSON with each level's band in percent, such as {"4": [40, 60]}
    #[arg(long, value_name = "FILE")]
    targets: Option<PathBuf>,
    /// What has to lie outside a band for exit code 1
    #[arg(long, value_enum, default_value_t)]
    fail_on: FailOn,
}

pub(super) fn run(args: Args, output: Output) -> Result<Exit> {
    let targets = args.targets.as_deref().map(read_targets).transpose()?;
    let settings = Settings {
        targets: &targets.unwrap_or_default(),
        min_attempts: args.min_attempts,
        fail_on: args.fail_on,
        judged_version: None,
    };
    let (report, findings) =
        evidence::judge_files(&named(args.human), &named(args.bot), &settings)?;
    console::warn_each(&report.warnings);
    let problems = findings.iter().filter(|it| it.status != Status::Passed);
    let mut problems = problems.map(|it| format!("{}: {}", it.title(), it.summary));
    if output.json {
        problems.for_each(|line| console::note(&line));
        console::json(&report)?;
    } else {
        console::out(&section::table(&report).to_text())?;
        problems.try_for_each(|line| console::out(&line))?;
    }
    Ok(Exit::most_severe(findings.iter().map(Finding::exit)))
}

fn named(paths: Vec<PathBuf>) -> Vec<Found> {
    let found = |path: PathBuf| Found { name: path.display().to_string(), path };
    paths.into_iter().map(found).collect()
}

fn read_targets(path: &Path) -> Result<BTreeMap<String, Band>> {
    let json = text::read_file(path, MAX_TARGETS_BYTES, path.display())?;
    serde_json::from_str(&json).map_err(|cause| {
        Error::new(Code::Config, "the targets are not valid")
            .in_file(path.display())
            .at_line(cause.line())
            .caused_by(cause)
            .with_hint(r#"Give each level a band in percent, as in {"4": [40, 60]}."#)
    })
}
