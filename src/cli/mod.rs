//! The command line: flags, help texts, and what each command prints. Start at [`run`].
//!
//! Each command has a file with its `Args` and a `run` function. That function calls into
//! `pipeline` or a gate for the work, prints the result as text or JSON, and returns the exit code.

mod affected;
mod baseline;
mod bisect;
mod calibrate;
mod change;
mod checkpoint;
mod ci;
mod completions;
mod doctor;
mod init;
mod integrity;
mod log;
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
    Integrity(integrity::Args),
    Log(log::Args),
    Baseline(baseline::Args),
    Bisect(bisect::Args),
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
            outcome.unwrap_or_else(|error| print_error(&error, output))
        }
        Err(usage) => usage_exit(&usage, &args),
    };
    ExitCode::from(exit.code())
}

/// Inserts `ci` if no command is named, so that `playcal-ci --dry-run` means `playcal-ci ci --dry-run`.
/// `--help` and `--version` are left alone, since they ask about the program as a whole.
fn with_default_command(mut args: Vec<OsString>) -> Vec<OsString> {
    const BEFORE_ANY_COMMAND: [&str; 3] = ["--json", "--verbose", "-v"];
    const ABOUT_THE_PROGRAM: [&str; 4] = ["--help", "-h", "--version", "-V"];
    let mut words = args.iter().skip(1).map(|arg| arg.to_string_lossy());
    let lacks_command = match words.find(|word| !BEFORE_ANY_COMMAND.contains(&word.as_ref())) {
        Some(word) => word.starts_with('-') && !ABOUT_THE_PROGRAM.contains(&word.as_ref()),
        None => true,
    };
    if lacks_command {
        args.insert(args.len().min(1), "ci".into());
    }
    args
}

fn dispatch(Cli { command, output }: Cli) -> Result<Exit> {
    match command {
        Command::Ci(args) => ci::run(args, output),
        Command::Affected(args) => affected::run(args, output),
        Command::Integrity(args) => integrity::run(args, output),
        Command::Log(args) => log::run(args, output),
        Command::Baseline(args) => baseline::run(args, output),
        Command::Bisect(args) => bisect::run(args, output),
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

fn print_error(error: &Error, output: Output) -> Exit {
    console::error(error, output.verbose);
    if output.json {
        // If this fails too, the error has at least reached standard error.
        let _ = console::json(&error.to_json());
    }
    error.code().exit()
}

/// Handles a command line that clap did not turn into a command. A mistake in it is printed like
/// any other error, with a code, and as JSON if `--json` is among the arguments.
fn usage_exit(usage: &clap::Error, args: &[OsString]) -> Exit {
    if !usage.use_stderr() {
        // The user asked for help or the version. A reader that closed the pipe early is no error.
        let _ = usage.print();
        return Exit::Ok;
    }
    let text = usage.render().to_string();
    let text = text.split("\n\nFor more information").next().unwrap_or_default();
    let message = text.trim_start_matches("error: ").trim_end();
    let json = args.iter().take_while(|arg| *arg != "--").any(|arg| arg == "--json");
    print_error(&Error::new(Code::Usage, message), Output { json, verbose: false })
}
