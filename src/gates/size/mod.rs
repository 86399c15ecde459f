//! The size gate: has a change made the build larger than the team allows?
//!
//! The size is the bytes of the build's files on disk. It is compared with the size that the default
//! branch recorded, and with a budget. Unity's log only explains a result and never decides one: the
//! total in its build report can be many times the size of the download.
//!
//! [`evidence`] measures the files and keeps the history, [`judge`] decides, [`contents`] finds what
//! grew, and [`section`] words the result.

mod contents;
mod evidence;
mod judge;
mod section;

use serde::{Deserialize, Serialize};

use self::judge::SizeReport;
use super::{Gate, Inputs, Judgement};
use crate::report::{Finding, GateName, GateView};

const GATE: GateName = GateName::new("size");

pub struct SizeGate;

/// This gate's keys in `report.json`.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Data {
    /// One for each check whose files were there to measure.
    size: Vec<SizeReport>,
}

impl Gate for SizeGate {
    const NAME: GateName = GATE;
    type Data = Data;

    fn run(inputs: &Inputs<'_>) -> Judgement<Data> {
        evidence::run(inputs)
    }

    fn view(data: &Data, _: &[&Finding]) -> GateView {
        section::view(&data.size)
    }
}
