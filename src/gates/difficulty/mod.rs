//! The difficulty gate: is each level as hard for people as its designers intend?
//!
//! Bots play every build, and a human panel has played an earlier one. A model fitted on both
//! predicts each level's human pass rate, which is compared with the level's target band.
//! [`evidence`] reads the files, [`judge`] decides, and [`section`] describes the result.

mod builds;
pub mod evidence;
mod findings;
mod judge;
mod predict;
mod report;
pub mod section;
mod warning;

use serde::{Deserialize, Serialize};

pub use self::judge::{GROUP, MIN_ATTEMPTS, Settings, judge};
pub use self::report::{Level, Report, Verdict, percent};
use super::{Gate, Inputs, Judgement};
use crate::report::{Finding, GateName, GateView};

const GATE: GateName = GateName::new("difficulty");

pub struct DifficultyGate;

/// This gate's keys in `report.json`.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Data {
    /// `None` when the gate is off, or could not judge.
    difficulty: Option<Report>,
}

impl Gate for DifficultyGate {
    const NAME: GateName = GATE;
    type Data = Data;

    fn run(inputs: &Inputs<'_>) -> Judgement<Data> {
        let (difficulty, findings) = evidence::run(inputs);
        let warnings = difficulty.iter().flat_map(|report| report.warnings.clone()).collect();
        Judgement { data: Data { difficulty }, findings, warnings, ..Judgement::default() }
    }

    fn view(data: &Data, findings: &[&Finding]) -> GateView {
        section::view(data.difficulty.as_ref(), findings)
    }
}
