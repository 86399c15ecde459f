//! One report model, and one file per rendering.

pub mod difficulty_table;
pub mod html;
pub mod perf_table;
pub mod selection_text;
mod table;

pub use table::Table;
