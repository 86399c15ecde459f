//! Sets a repository up for playcal-ci, and checks the setup.
//!
//! [`init`] writes a config and a workflow, and [`doctor`] checks those that are there. Both start
//! from the same two readings: `repository` finds what a CI job needs in order to open the Unity
//! project, and `workflow` finds what the repository's CI jobs already do. `remote` tells which
//! platform hosts the repository, and `lookup` reads its files.

pub mod doctor;
pub mod init;
mod lookup;
mod remote;
mod repository;
mod workflow;

use std::path::PathBuf;

use super::select;
use crate::affected::Plan;
use crate::error::Result;
use crate::job::Context;
use crate::job::change::{self, Request};

/// What the shipped workflows call the repository that holds playcal-ci, until a user fills it in.
const PLACEHOLDER_REPOSITORY: &str = "OWNER/playcal-ci";

/// The plan of a full run, which names the Unity project's folder and lists all of its tests.
/// `project` is the folder that `--project` names.
fn plan_everything(context: &Context, project: Option<PathBuf>) -> Result<Plan> {
    let options = select::Options { project, ..select::Options::default() };
    select::plan(context, &change::resolve(context, Request::All)?, options)
}
