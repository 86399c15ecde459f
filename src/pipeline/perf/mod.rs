//! The performance step: finds each check's samples and history, judges them, and records trusted runs.

mod store;

pub use store::open_store;
