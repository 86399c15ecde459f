//! `playcal-ci completions`: prints a shell's completion script.

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Output};
use crate::console;
use crate::error::{Exit, Result};

/// Print a shell's completion script
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:
  playcal-ci completions bash > ~/.local/share/bash-completion/completions/playcal-ci")]
pub struct Args {
    shell: Shell,
}

pub(super) fn run(args: Args, output: Output) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "playcal-ci", &mut script);
    // In its bash script, clap_complete encodes the hyphen of `playcal-ci` in two different ways.
    // The script's `case` labels then never match, and nothing is completed. Make them agree.
    let script = String::from_utf8_lossy(&script).replace("playcal__subcmd__ci", "playcal__ci");
    if output.json {
        console::json(&serde_json::json!({ "script": script }))?;
    } else {
        console::out_verbatim(&script)?;
    }
    Ok(Exit::Ok)
}
