//! `playcal-ci init`: prints what `pipeline::setup::init` wrote, and what to do next.

use std::path::PathBuf;

use super::Output;
use crate::error::{Exit, Result};
use crate::forge::Platform;
use crate::job::Context;
use crate::pipeline::setup::init::{self, Options, Summary, WorkflowKind};
use crate::{console, words};

/// Write a playcal.yml and a CI workflow for this repository, overwriting nothing
///
/// If a workflow already runs Unity's tests, this prints the lines to add to it instead.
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
    /// What kind of workflow [default: from the project's tests and the workflows that are there]
    #[arg(long, value_enum, value_name = "KIND")]
    workflow: Option<WorkflowKind>,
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
    let mut context = Context { dry_run: true, ..Context::load(None)? };
    let platform = args.forge.map(|forge| match forge {
        Forge::Github => Platform::GitHub,
        Forge::Gitlab => Platform::GitLab,
    });
    let Args { project, workflow, repository, .. } = args;
    let summary = init::run(&mut context, Options { project, platform, workflow, repository })?;
    if output.json {
        console::json(&summary)?;
    } else {
        console::out(&as_text(&summary))?;
    }
    Ok(Exit::Ok)
}

fn as_text(summary: &Summary) -> String {
    let assemblies = words::count(summary.test_assemblies, "test assembly");
    let which = if summary.leaves_out_tests { " that the config runs" } else { "" };
    let mut lines =
        vec![format!("The project is `{}`, with {assemblies}{which}.", summary.project)];
    lines.extend(summary.found.iter().cloned());
    lines.extend(summary.wrote.iter().map(|file| format!("Wrote {file}.")));
    lines.extend(summary.kept.iter().map(|file| format!("Kept {file}, which exists.")));
    for additions in summary.add.chunk_by(|one, next| one.file == next.file) {
        lines.push(format!("\nLines for {}:", additions[0].file));
        for addition in additions {
            lines.push(format!("\n{}:\n", addition.position));
            lines.extend(addition.lines.lines().map(|line| format!("    {line}")));
        }
    }
    lines.push("\nNext:".to_owned());
    lines.extend(summary.next.iter().zip(1..).map(|(step, number)| format!("  {number}. {step}")));
    lines.join("\n")
}
