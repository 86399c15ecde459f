//! The performance gate: a baseline's runs and new runs in, a verdict for each metric out.

mod check;
mod difference;
pub mod evidence;
mod findings;
mod hitches;
mod level;
mod limit;
pub mod measure;
mod measured;
mod pictures;
mod report;
pub mod section;
mod settings;
#[cfg(test)]
mod tests;
mod verdict;
mod wording;

pub use check::{Evidence, judge};
pub use findings::findings;
pub use report::*;
pub use settings::Settings;
pub use wording::{amount, list, percent, short_commit};

use serde::{Deserialize, Serialize};

use super::{Gate, Inputs, Judgement};
use crate::report::{Finding, GateName, GateView};

const GATE: GateName = GateName::new("perf");

pub struct PerfGate;

/// This gate's keys in `report.json`.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Data {
    perf: Vec<CheckReport>,
}

impl Gate for PerfGate {
    const NAME: GateName = GATE;
    type Data = Data;

    fn run(inputs: &Inputs<'_>) -> Judgement<Data> {
        evidence::run(inputs)
    }

    fn view(data: &Data, findings: &[&Finding]) -> GateView {
        section::view(&data.perf, findings)
    }
}
