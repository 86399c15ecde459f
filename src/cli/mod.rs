//! Arguments and printing, one file per command.

mod affected;
mod baseline;
mod calibrate;
mod change;
mod checkpoint;
mod ci;
mod completions;
mod doctor;
mod init;
mod publish;
mod replay;
mod schema;

use std::ffi::OsString;
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::console;
use crate::error::{Code, Error, Exit, Result};

/// A CI gate for Unity games: selects the tests that a change can break, then judges test
/// results, frame times and level difficulty.
#[derive(Debug, Parser)]
#[command(
    name = "playcal-ci",
    version,
    after_help = "With no command, `ci` runs.

Example:
  playcal-ci --dry-run     judge this branch and show the comment
  playcal-ci init          write a config and a workflow"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    output: Output,
}

/// How every command prints.
#[derive(Clone, Copy, Debug, clap::Args)]
#[command(next_help_heading = "Output")]
struct Output {
    /// Print one JSON document
    #[arg(long, global = true)]
    json: bool,
    /// Show every cause of an error
    #[arg(long, short, global = true)]
    verbose: bool,
}

#[derive(Debug, Subcommand)]
enum Command {
    Ci(ci::Args),
    Affected(affected::Args),
    Baseline(baseline::Args),
    Calibrate(calibrate::Args),
    Checkpoint(checkpoint::Args),
    Publish(publish::Args),
    Replay(replay::Args),
    Init(init::Args),
    Doctor(doctor::Args),
    Completions(completions::Args),
    Schema(schema::Args),
}

/// Runs the command line `args`, the first of which is the program's name.
pub fn run(args: impl IntoIterator<Item = OsString>) -> ExitCode {
    let args = with_default_command(args.into_iter().collect());
    let exit = match Cli::try_parse_from(&args) {
        Ok(cli) => {
            let output = cli.output;
            let outcome = panic::catch_unwind(AssertUnwindSafe(|| dispatch(cli)));
            let outcome =
                outcome.unwrap_or_else(|_| Err(Error::new(Code::Bug, "playcal-ci crashed")));
            outcome.unwrap_or_else(|error| fail(&error, output))
        }
        Err(usage) => usage_exit(&usage, &args),
    };
    ExitCode::from(exit.code())
}

/// Flags with no command before them belong to `ci`.
fn with_default_command(mut args: Vec<OsString>) -> Vec<OsString> {
    let is_global = |arg: &&OsString| ["--json", "--verbose", "-v"].iter().any(|flag| arg == flag);
    let is_own =
        |arg: &OsString| ["--help", "-h", "--version", "-V"].iter().any(|flag| arg == flag);
    let first = args.iter().skip(1).find(|arg| !is_global(arg));
    if first.is_none_or(|arg| arg.as_encoded_bytes().starts_with(b"-") && !is_own(arg)) {
        args.insert(args.len().min(1), "ci".into());
    }
    args
}

fn dispatch(Cli { command, output }: Cli) -> Result<Exit> {
    match command {
        Command::Ci(args) => ci::run(args, output),
        Command::Affected(args) => affected::run(args, output),
        Command::Baseline(args) => baseline::run(args, output),
        Command::Calibrate(args) => calibrate::run(args, output),
        Command::Checkpoint(args) => checkpoint::run(args, output),
        Command::Publish(args) => publish::run(args, output),
        Command::Replay(args) => replay::run(args, output),
        Command::Init(args) => init::run(args, output),
        Command::Doctor(args) => doctor::run(args, output),
        Command::Completions(args) => completions::run(args, output),
        Command::Schema(_) => schema::run(),
    }
}

fn fail(error: &Error, output: Output) -> Exit {
    console::error(error, output.verbose);
    if output.json {
        // The error is on standard error already.
        let _ = console::json(&error.to_json());
    }
    error.code().exit()
}

fn usage_exit(usage: &clap::Error, args: &[OsString]) -> Exit {
    if !usage.use_stderr() {
        // Help or the version; a closed pipe is no error.
        let _ = usage.print();
        return Exit::Ok;
    }
    let text = usage.render().to_string();
    let text = text.split("\n\nFor more information").next().unwrap_or_default();
    let message = text.trim_start_matches("error: ").trim_end();
    let json = args.iter().take_while(|arg| *arg != "--").any(|arg| arg == "--json");
    fail(&Error::new(Code::Usage, message), Output { json, verbose: false })
}
