//! `playcal-ci ci`: runs every gate, and prints the report.

use std::path::{Path, PathBuf};

use super::Output;
use super::change::ChangeArgs;
use crate::config::Name;
use crate::console;
use crate::error::{Exit, Result};
use crate::job::Context;
use crate::pipeline::ci::{self, Options, PublishedReport};
use crate::report::terminal;

/// Select tests, judge every gate and report (the default command)
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:
  playcal-ci ci --dry-run --base origin/main")]
pub struct Args {
    /// The config [default: the nearest playcal.yml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Judge and print the comment, but use no network, start no command and store nothing
    #[arg(long)]
    dry_run: bool,
    /// The folder for the report's files [default: report.out]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Take the selection from an earlier job's plan.json
    #[arg(long, value_name = "FILE", conflicts_with_all = ["changed", "changed_from", "all"])]
    plan: Option<PathBuf>,
    /// Keep a comment of this name, such as one for each leg of a matrix [default: report.id]
    #[arg(long, value_name = "ID")]
    report_id: Option<Name>,
    #[command(flatten)]
    change: ChangeArgs,
}

pub(super) fn run(args: Args, output: Output) -> Result<Exit> {
    let (mut context, repository) = match Context::without_config(Path::new(".")) {
        Ok(context) => (context, Ok(())),
        Err(error) => (Context::without_git(Path::new("."))?, Err(error)),
    };
    context.dry_run = args.dry_run;
    // The config is read even after an error, since it says where to report the error.
    let config = context.read_config(args.config.as_deref());
    if let Some(id) = args.report_id {
        context.config.report.id = id;
    }
    let request = repository.and(config).and_then(|()| args.change.request());
    let request =
        request.inspect_err(|error| ci::report_error(&context, args.out.as_deref(), error))?;
    let PublishedReport { report, comment } =
        ci::run(&context, Options { request, plan: args.plan, out: args.out })?;
    console::warn_each(&report.warnings);
    if output.json {
        console::json(&report)?;
    } else if args.dry_run {
        console::out(&comment)?;
    } else {
        for (style, paragraph) in terminal::render(&report) {
            console::out_styled(style, &paragraph)?;
        }
    }
    if args.dry_run {
        for action in &report.skipped_actions {
            console::note(&format!("A real run would {action}."));
        }
    }
    Ok(report.exit())
}
