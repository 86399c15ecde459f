//! `playcal-ci init`.

use std::path::PathBuf;

use super::Output;
use crate::console;
use crate::error::{Exit, Result};
use crate::forge::Platform;
use crate::job::Context;
use crate::pipeline::setup::init::{self, Options};

/// Write a playcal.yml and a CI workflow for this repository, overwriting nothing
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:
  playcal-ci init --forge gitlab --project Game")]
pub struct Args {
    /// The Unity project's folder [default: the only one]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Whose workflow to write [default: from the remote's address]
    #[arg(long)]
    forge: Option<Forge>,
    /// The GitHub repository that the workflow gets playcal-ci from
    #[arg(long, value_name = "OWNER/NAME", value_parser = repository)]
    repository: Option<String>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Forge {
    Github,
    Gitlab,
}

fn repository(text: &str) -> Result<String, String> {
    let is_name = |part: &str| part.parse::<crate::config::Name>().is_ok();
    let is_valid =
        text.split_once('/').is_some_and(|(owner, name)| is_name(owner) && is_name(name));
    is_valid.then(|| text.to_owned()).ok_or_else(|| "expected OWNER/NAME".to_owned())
}

pub(super) fn run(args: Args, output: Output) -> Result<Exit> {
    let context = Context { dry_run: true, ..Context::load(None)? };
    let platform = args.forge.map(|forge| match forge {
        Forge::Github => Platform::GitHub,
        Forge::Gitlab => Platform::GitLab,
    });
    let outcome = init::run(
        &context,
        Options { project: args.project, platform, repository: args.repository },
    )?;
    if output.json {
        return console::json(&outcome).map(|()| Exit::Ok);
    }
    let mut lines = vec![format!(
        "The project is `{}`, with {}.",
        outcome.project,
        crate::words::count(outcome.test_assemblies, "test assembly")
    )];
    lines.extend(outcome.wrote.iter().map(|file| format!("Wrote {file}.")));
    lines.extend(outcome.kept.iter().map(|file| format!("Kept {file}, which exists.")));
    lines.push("\nNext:".to_owned());
    lines.extend(outcome.next.iter().zip(1..).map(|(step, number)| format!("  {number}. {step}")));
    console::out(&lines.join("\n")).map(|()| Exit::Ok)
}
