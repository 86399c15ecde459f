//! The index of a Unity project, which test selection and the integrity gate both read.
//!
//! A [`ProjectIndex`] is one revision: every file with what was parsed from it, its GUID and its
//! assembly. A [`Comparison`] is the two revisions of a change. It is built once and kept for the run.
//! Nothing here does I/O: `pipeline::select` reads the files.

mod comparison;
mod file;
mod index;

pub use comparison::{ChangedFile, Comparison};
pub use file::{Content, File, FileId, Link};
pub use index::ProjectIndex;
