//! The performance gate: is the game slower than its baseline by more than the noise?
//!
//! [`evidence`] finds each check's sample files and history, and [`measure`] makes the samples of
//! a check that runs base against head. Both call [`judge()`], which is pure and is the place to
//! start reading. [`findings()`] and [`section`] turn its [`CheckReport`] into the gate's part of
//! the report.

mod check;
pub mod evidence;
mod findings;
pub mod measure;
mod metric;
mod names;
mod not_judged;
mod remarks;
mod report;
pub mod sample_files;
pub mod section;
mod settings;
#[cfg(test)]
mod tests;
mod wording;

pub use check::{Evidence, Trend, judge, trends};
pub use findings::findings;
pub use not_judged::NotJudged;
pub use report::*;
pub use settings::Settings;
pub use wording::{amount, list, percent};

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
