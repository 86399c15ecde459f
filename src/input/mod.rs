//! Reads the files that users hand to playcal-ci, with one reader for each format.
//!
//! [`samples`] reads performance captures, [`results`] test results, [`log`] Unity's log, and
//! [`playtest`] the attempts that the difficulty gate counts. They build on [`text`], which
//! decodes bytes, and on `table`, [`xml`] and [`lfs`]. A reader knows its format and nothing of the gates:
//! it returns data, or an error that names the line and the cause.

pub mod lfs;
pub mod log;
pub mod playtest;
pub mod results;
pub mod samples;
mod table;
pub mod text;
pub mod xml;
