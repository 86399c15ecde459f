//! Text decoding, and one reader per file format.

pub mod playtest;
pub mod results;
pub mod samples;
pub mod text;
pub mod xml;
