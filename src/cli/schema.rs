//! `playcal-ci schema`: prints the config's JSON Schema.

use crate::error::{Exit, Result};
use crate::{config, console};

/// Print the JSON Schema of playcal.yml, for editors
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:
  playcal-ci schema > playcal.schema.json")]
pub struct Args {}

pub(super) fn run() -> Result<Exit> {
    console::json(&config::schema()).map(|()| Exit::Ok)
}
