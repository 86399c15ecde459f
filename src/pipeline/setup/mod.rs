//! Sets a repository up for playcal-ci, and checks the setup.
//!
//! [`init`] writes a config and a workflow, and [`doctor`] checks those that are there. Both start
//! from the same two readings: `repository` finds what a CI job needs in order to open the Unity
//! project, and `workflow` finds what the repository's CI jobs already do.

pub mod doctor;
pub mod init;
mod lookup;
mod remote;
mod repository;
mod workflow;

/// What the shipped workflows call the repository that holds playcal-ci, until a user fills it in.
const PLACEHOLDER_REPOSITORY: &str = "OWNER/playcal-ci";
