//! `playcal-ci replay`: selects tests for past commits, and prints how much that would have saved.

use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;
use indicatif::ProgressBar;

use super::Output;
use crate::console;
use crate::error::{Exit, Result};
use crate::pipeline::replay::{self, MAX_COMMITS};
use crate::pipeline::select;
use crate::report::replay_table;

/// Show how much selection would have saved on past commits, and which of them did damage
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  playcal-ci replay --commits 200")]
pub struct Args {
    /// How many commits to go back, along first parents
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = RangedU64ValueParser::<usize>::new().range(1..=MAX_COMMITS as u64))]
    commits: usize,
    /// The newest commit
    #[arg(long, value_name = "REV", default_value = "HEAD")]
    head: String,
    /// The config [default: the nearest playcal.yml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The Unity project's folder [default: the config's, or the only one]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
}

pub(super) fn run(args: Args, output: Output) -> Result<Exit> {
    let context = select::context_for(args.project.as_deref(), args.config.as_deref())?;
    // The bar is drawn on standard error, and only if that is a terminal.
    let bar = ProgressBar::no_length();
    let progress = |done: usize, total: usize| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    };
    let replay = replay::run(&context, &args.head, args.commits, args.project.as_deref(), progress);
    bar.finish_and_clear();
    let replay = replay?;
    console::warn_each(&replay.warnings);
    if output.json {
        console::json(&replay)?;
    } else {
        let tables: Vec<String> =
            replay_table::tables(&replay).iter().map(|it| it.to_text()).collect();
        console::out(&tables.join("\n\n"))?;
    }
    Ok(Exit::Ok)
}
