//! Text decoding, and one reader per file format.

pub mod playtest;
pub mod results;
pub mod samples;
mod table;
pub mod text;
pub mod xml;
