//! How the difficulty gate appears in the report: a table of levels, and charts of the fit.

mod charts;
mod table;

pub use table::table;

use super::{Report, Verdict};
use crate::report::{Finding, GateView, Status, Tone, titles_with_status};
use crate::words::count;

pub fn view(report: Option<&Report>, findings: &[&Finding]) -> GateView {
    let failure = titles_with_status(findings.iter().copied(), Status::Failed)
        .map(|titles| format!("difficulty is off target in {titles}"));
    let passed = findings.iter().filter(|finding| finding.status == Status::Passed).count();
    let pass = (passed > 0).then(|| format!("{} on target", count(passed, "level")));
    GateView {
        failures: failure.into_iter().collect(),
        passes: pass.into_iter().collect(),
        sections: report.map(charts::section).into_iter().collect(),
        ..GateView::default()
    }
}

fn tone(verdict: Verdict) -> Tone {
    match verdict {
        Verdict::TooHard | Verdict::TooEasy => Tone::Bad,
        Verdict::Inconclusive => Tone::Doubtful,
        Verdict::OnTarget => Tone::Good,
    }
}
