//! How the performance gate appears in the report: a table and charts for each check.

mod charts;
mod markers;
mod table;

pub use table::table;

use super::{CheckReport, CheckVerdict};
use crate::gates::unmeasured::Inherited;
use crate::report::{Finding, GateView, Measurement, Status, titles_with_figures};
use crate::words::count;

pub fn view(checks: &[CheckReport], findings: &[&Finding]) -> GateView {
    let doubt = inherited(checks).map(|it| format!(", {}", it.clause())).unwrap_or_default();
    let figure = |finding: &Finding| {
        let check = checks.iter().find(|check| check.name == finding.group)?;
        check.metrics.get(&finding.subject)?.failing_figure()
    };
    let failure = titles_with_figures(findings.iter().copied(), Status::Failed, figure)
        .map(|titles| format!("performance fails in {titles}{doubt}"));
    let passed = findings.iter().filter(|finding| finding.status == Status::Passed).count();
    let pass = (passed > 0).then(|| format!("{} within tolerance", count(passed, "metric")));
    GateView {
        failures: failure.into_iter().collect(),
        passes: pass.into_iter().collect(),
        overview: None,
        sections: checks.iter().filter_map(charts::section).collect(),
        measurements: checks.iter().flat_map(measurements).collect(),
    }
}

fn inherited(checks: &[CheckReport]) -> Option<Inherited<'_>> {
    let mut slower = checks.iter().filter(|check| check.verdict == CheckVerdict::Slower);
    slower.find_map(|check| check.unmeasured_branch.as_deref()).map(Inherited::Slowdown)
}

fn measurements(check: &CheckReport) -> impl Iterator<Item = Measurement> {
    check.metrics.iter().map(|(name, metric)| Measurement::Metric {
        check: check.name.clone(),
        metric: name.clone(),
        value: metric.levels.new,
    })
}
