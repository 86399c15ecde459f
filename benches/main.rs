//! `cargo bench [-- NAME...]`: every benchmark beside its peer, as a Markdown table of ratios.
#![allow(clippy::unwrap_used)]

mod checkpoint;
mod difficulty;
mod harness;
mod integrity;
mod log;
mod perf;
mod selection;
mod whole;

use std::process::ExitCode;

use harness::{Bench, Row};

type Group = (&'static str, fn(&Bench) -> Vec<Row>);

const GROUPS: [Group; 8] = [
    ("example", whole::example),
    ("growth", whole::growth),
    ("selection", selection::run),
    ("integrity", integrity::run),
    ("perf", perf::run),
    ("log", log::run),
    ("checkpoint", checkpoint::run),
    ("difficulty", difficulty::run),
];

fn main() -> ExitCode {
    let wanted: Vec<String> =
        std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    println!("{}", Row::HEADER);
    let mut all_met = true;
    for (name, run) in GROUPS {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            for row in run(&Bench::new()) {
                println!("{row}");
                all_met &= row.is_met();
            }
        }
    }
    ExitCode::from(u8::from(!all_met))
}
