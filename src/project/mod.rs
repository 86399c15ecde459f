//! The index of a Unity project, which test selection and the integrity gate both read.
//!
//! A [`ProjectIndex`] is one revision: every file with what was parsed from it, its GUID and its
//! assembly. A [`Comparison`] is the two revisions of a change. It is built once and kept for the run.
//! [`Merged`] shows both revisions as one, and [`Symbols`] has the C# types and members of that.
//! Nothing here does I/O: `pipeline::select` reads the files.

mod comparison;
mod file;
mod index;
mod merged;
mod symbols;

pub use comparison::{Comparison, Size};
pub use file::{Content, File, FileId, Link};
pub use index::ProjectIndex;
pub use merged::Merged;
pub use symbols::{
    MemberId, MemberSymbol, NameId, ScriptId, ScriptSymbols, Symbols, TypeId, TypeSymbol,
    is_interface_name,
};
