//! The commands that join several modules, each as a short list of steps.
//!
//! Start with [`ci::run`]: it selects tests, runs the list of gates, and hands the report to
//! [`output`], which writes the files, and to [`deliver`], which tells the CI platform.

pub mod ci;
pub mod deliver;
pub mod history_page;
pub mod output;
pub mod plan_file;
pub mod replay;
pub mod select;
mod self_edits;
pub mod setup;
pub mod shards;
mod template;
