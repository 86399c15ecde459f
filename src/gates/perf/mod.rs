//! The performance gate: a baseline's runs and new runs in, a verdict for each metric out.

mod report;

pub use report::*;
