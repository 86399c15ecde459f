//! The commands that join several modules, each as a short list of steps.
//!
//! Start with [`ci::run`]. It has [`select`] choose the tests, or takes them from a [`plan_file`],
//! and runs the list of gates. It then hands the report to [`output`], which writes the files, and
//! to [`deliver`], which tells the CI platform.
//!
//! The other commands are [`setup`], for `init` and `doctor`, [`replay`], and [`history_page`], for
//! `baseline report`.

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
