//! `playcal-ci baseline`.

use super::Output;
use crate::error::{Code, Error, Exit, Result};

#[derive(Debug, clap::Args)]
pub struct Args {}

pub(super) fn run(_: Args, _: Output) -> Result<Exit> {
    Err(Error::new(
        Code::Usage,
        "this build has no `baseline` command",
    ))
}
