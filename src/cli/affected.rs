//! `playcal-ci affected`: selects tests, and prints the plan or hands it to later CI jobs.

use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;

use super::Output;
use super::change::ChangeArgs;
use crate::affected::shards::MAX_SHARDS;
use crate::config::Granularity;
use crate::error::{Exit, Result};
use crate::job::change;
use crate::pipeline::plan_file::{self, PlanFile};
use crate::pipeline::{deliver, output, select, shards};
use crate::report::selection_text;
use crate::{console, files};

/// Say which tests a change can break, and how to make Unity run only those
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  playcal-ci affected --explain")]
pub struct Args {
    /// The config [default: the nearest playcal.yml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The Unity project's folder [default: the config's, or the only one]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Select whole assemblies, or fixtures [default: the config's]
    #[arg(long, value_enum)]
    granularity: Option<Granularity>,
    /// Split the selection over at most N runners
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=MAX_SHARDS as u64))]
    shards: Option<usize>,
    /// Show the shortest chain from a changed file to each pick
    #[arg(long)]
    explain: bool,
    /// Write plan.json, for `ci --plan`, into DIR
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    change: ChangeArgs,
}

pub(super) fn run(args: Args, output: Output) -> Result<Exit> {
    let context = select::context_for(args.project.as_deref(), args.config.as_deref())?;
    let change = change::resolve(&context, args.change.request()?)?;
    let granularity = args.granularity.unwrap_or(context.config.affected.granularity);
    let options = select::Options { project: args.project, granularity: Some(granularity) };
    let mut plan = select::plan(&context, &change, options)?;
    plan.warnings.splice(0..0, change.warnings.iter().map(ToString::to_string));
    if let Some(limit) = args.shards {
        shards::apply(&context, &mut plan, limit, granularity)?;
    }
    let mut document = PlanFile::new(&plan, &context.config);
    if args.granularity.is_some() {
        document = document.with_own_granularity();
    }
    let out = args.out.map(|flag| context.folder_from_flag(&flag)).transpose()?;
    if let Some(out) = &out {
        output::create_folder(out)?;
        files::write(&out.join(plan_file::NAME), console::to_json(&document)?.as_bytes())?;
    }
    deliver::plan(&context, &plan, out.as_deref())?;
    console::warn_each(&plan.warnings);
    if output.json {
        console::json(&document)?;
    } else {
        console::out(&selection_text::terminal(&plan, args.explain))?;
    }
    Ok(Exit::Ok)
}
