//! Benchmarks: selection.

use crate::harness::{Bench, Row};

pub fn run(_: &Bench) -> Vec<Row> {
    Vec::new()
}
