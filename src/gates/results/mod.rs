//! The results gate: did the selected Unity tests run, and did they pass?
//!
//! Users know it as `tests`, in the config and the report. [`evidence`] runs the test command and
//! reads the result files, [`judge`] decides, and [`section`] describes the result.

mod audit;
mod evidence;
mod expected;
mod judge;
mod merge;
pub mod record;
pub mod record_file;
mod section;
mod sources;

use serde::{Deserialize, Serialize};

pub use self::evidence::is_our_junit;
use self::judge::{Evidence, Excuse, Summary, fixture_name};
use self::merge::{ResultFile, State, Test};
use super::{Gate, Inputs, Judgement};
use crate::report::{Finding, GateName, GateView};

const GATE: GateName = GateName::new("tests");

pub struct ResultsGate;

/// This gate's keys in `report.json`.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Data {
    tests: Summary,
}

impl Gate for ResultsGate {
    const NAME: GateName = GATE;
    type Data = Data;

    fn run(inputs: &Inputs<'_>) -> Judgement<Data> {
        evidence::run(inputs)
    }

    fn view(data: &Data, findings: &[&Finding]) -> GateView {
        section::view(&data.tests, findings)
    }
}
