//! `playcal-ci completions`.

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
    // For bash, clap_complete spells a name with a hyphen in two ways, so that no case would match.
    let script = String::from_utf8_lossy(&script).replace("playcal__subcmd__ci", "playcal__ci");
    if output.json {
        console::json(&serde_json::json!({ "script": script }))?;
    } else {
        console::out_verbatim(&script)?;
    }
    Ok(Exit::Ok)
}
