//! `playcal-ci publish`: posts a report that another job wrote.

use std::path::PathBuf;

use serde_json::json;

use super::Output;
use crate::console;
use crate::error::{Exit, Result};
use crate::forge::github;
use crate::job::Context;
use crate::pipeline::deliver::publish::{self, Published};

/// Post another job's report as the comment, such as a fork's from a `workflow_run` job
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:
  playcal-ci publish \"$RUNNER_TEMP/playcal-report/report.json\"")]
pub struct Args {
    /// The report.json that `ci` wrote; - is standard input
    #[arg(value_name = "REPORT.json")]
    report: PathBuf,
    /// The config with the template and `comment_required` [default: the nearest playcal.yml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print the comment, and use no network
    #[arg(long)]
    dry_run: bool,
}

pub(super) fn run(args: Args, output: Output) -> Result<Exit> {
    let mut context = Context::load(args.config.as_deref())?;
    context.dry_run = args.dry_run;
    let Published { text, posted, warning } = publish::run(&context, &args.report)?;
    let warnings = warning.as_slice();
    console::warn_each(warnings);
    if context.is_on_github() {
        github::annotate(&[], warnings);
    }
    if output.json {
        console::json(&json!({ "comment": posted, "body": text, "warnings": warnings }))?;
    } else if args.dry_run {
        console::out(&text)?;
    } else if let Some(posted) = posted {
        console::out(posted.describe())?;
    }
    Ok(Exit::Ok)
}
