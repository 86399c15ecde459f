//! The implementation of the `playcal-ci` binary. Its interface is the command line.
//!
//! `docs/architecture.md` follows one pull request through the modules. Start there.
#![cfg_attr(fuzzing, allow(unused))]

mod affected;
mod checkpoint;
mod cli;
mod config;
mod console;
mod error;
mod files;
mod forge;
#[cfg(fuzzing)]
pub mod fuzzing;
mod gates;
mod git;
mod history;
mod input;
mod job;
mod pipeline;
mod process;
mod project;
mod report;
mod stats;
mod unity;
mod words;

// Without it, a fuzzer builds only the parsers.
#[cfg(not(fuzzing))]
pub use cli::run;
