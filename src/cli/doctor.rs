//! `playcal-ci doctor`: prints the checks of `pipeline::setup::doctor`.

use std::path::PathBuf;

use anstyle::Style;

use super::Output;
use crate::console;
use crate::error::{Code, Exit, Result};
use crate::pipeline::setup::doctor::{self, Health};

/// Check the config, the workflow and the project, and say how to fix each problem
///
/// The exit code is 0 unless something cannot work in CI. Nothing is written or fetched.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:
  playcal-ci doctor --config Game/playcal.yml")]
pub struct Args {
    /// The config [default: the nearest playcal.yml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

pub(super) fn run(args: Args, output: Output) -> Result<Exit> {
    let checks = doctor::run(args.config.as_deref());
    let exit = Exit::most_severe(checks.iter().filter_map(|check| check.code).map(Code::exit));
    if output.json {
        return console::json(&serde_json::json!({ "ok": exit == Exit::Ok, "checks": checks }))
            .map(|()| exit);
    }
    for check in checks {
        let (style, label) = match check.status {
            Health::Ok => (Style::new(), "ok  "),
            Health::Warn => (console::YELLOW, "warn"),
            Health::Fail => (console::RED, "FAIL"),
        };
        let code = check.code.map(|code| format!(" ({})", code.name())).unwrap_or_default();
        console::out_styled(style, &format!("{label}  {}: {}{code}", check.name, check.message))?;
        if let Some(fix) = check.fix {
            console::out(&format!("      fix: {fix}"))?;
        }
    }
    Ok(exit)
}
