//! The integrity gate: does the change leave the project broken? It needs no Unity and no tests.
//!
//! It reports dead references, faulty `.meta` files, conflict markers and the like, and only those
//! that the head has and the base lacks. Start at [`check`]: [`evidence`] reads what the project's
//! index lacks, [`judge`] runs the [`rules`], and [`section`] describes the result. [`fix`] repairs
//! what is certain.

mod bearing;
mod damage;
mod evidence;
pub mod fix;
mod judge;
mod lookup;
mod problem;
mod report;
mod rules;
pub mod section;
#[cfg(test)]
mod tests;
mod wording;

use serde::{Deserialize, Serialize};

pub use self::evidence::OldDamage;
pub use self::judge::Judged;
pub use self::report::{Level, Note, Report};
use super::{Gate, Inputs, Judgement};
use crate::config::OnDamage;
use crate::error::Result;
use crate::job::Context;
use crate::job::change::{Change, Scope};
use crate::project::Comparison;
use crate::report::{Finding, GateName, GateView, Status};

const GATE: GateName = GateName::new("integrity");

/// Finds the damage that `change` does, or with [`OldDamage::Listed`] all damage of its head.
pub fn check(
    context: &Context,
    change: &Change,
    comparison: &Comparison,
    old: OldDamage,
) -> Result<Judged> {
    let evidence = evidence::gather(context, change, comparison, old)?;
    let listing = if old == OldDamage::Listed { judge::Listing::All } else { judge::Listing::New };
    let mut judged = judge::judge(comparison, &evidence, &context.config.integrity, listing);
    if listing == judge::Listing::New {
        judged.report.notes.splice(0..0, missing_base(change).map(|note| note.to_string()));
    }
    Ok(judged)
}

/// Without a base all damage counts as old, so the gate cannot fail.
pub fn missing_base(change: &Change) -> Option<Note> {
    match &change.scope {
        Scope::Everything(why) if change.base.is_none() => Some(Note::NoBase(why.clone())),
        _ => None,
    }
}

/// The finding that ends a `ci` run after this gate has failed.
///
/// The other gates would start Unity, or would miss the results of a Unity that the workflow did
/// not start. Only results that are already there are still worth judging.
fn stop_before_unity(context: &Context, findings: &[Finding]) -> Option<Finding> {
    findings.iter().find(|it| it.status == Status::Failed)?;
    let (tests, checks) = (&context.config.tests, &context.config.perf.checks);
    let starts_unity = tests.command.is_some() || checks.iter().any(|it| it.measure.is_some());
    let evidence = || std::iter::once(&tests.results).chain(checks.iter().map(|it| &it.samples));
    let lacks_evidence = evidence().any(|globs| !globs.is_empty())
        && evidence().all(|globs| context.find(globs).is_ok_and(|found| found.is_empty()));
    let summary = "Unity was not started, because the project is damaged.";
    let finding = Finding::new(GATE, Status::NotJudged, "the other gates", "", summary);
    (starts_unity || lacks_evidence).then(|| finding.with_short_reason("Unity was not started"))
}

pub struct IntegrityGate;

/// This gate's keys in `report.json`.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Data {
    /// `None` when the gate is off, or had no project to check.
    integrity: Option<Report>,
}

impl Gate for IntegrityGate {
    const NAME: GateName = GATE;
    type Data = Data;

    fn run(inputs: &Inputs<'_>) -> Judgement<Data> {
        let on_damage = inputs.context.config.integrity.damage;
        let mut judgement = Judgement::<Data>::default();
        let project = inputs.project.filter(|_| on_damage != OnDamage::Off);
        let checked =
            project.map(|it| check(inputs.context, inputs.change, it, OldDamage::Counted));
        match checked.transpose() {
            Ok(judged) => {
                let report = judged.map(|it| it.report);
                judgement
                    .findings
                    .extend(report.iter().flat_map(|it| section::findings(it, on_damage)));
                if on_damage == OnDamage::Fail {
                    judgement.findings.extend(why_nothing_failed(report.as_ref(), inputs.change));
                }
                judgement.data.integrity = report;
            }
            Err(error) if on_damage == OnDamage::Fail => {
                judgement.findings.push(Finding::error(GATE, section::GROUP, &error));
            }
            // A gate that only warns must not fail a run with its own trouble.
            Err(error) => judgement.warnings.push(Note::CheckFailed(error.describe()).to_string()),
        }
        let stop = stop_before_unity(inputs.context, &judgement.findings);
        judgement.skips_later_gates = stop.is_some();
        judgement.findings.extend(stop);
        judgement
    }

    fn view(data: &Data, findings: &[&Finding]) -> GateView {
        section::view(data.integrity.as_ref(), findings)
    }
}

/// A team that relies on `damage: fail` is told whether the change passed, or could not be judged.
/// `None` if there is an error to show instead.
fn why_nothing_failed(report: Option<&Report>, change: &Change) -> Option<Finding> {
    let finding = |status, summary: &str| Finding::new(GATE, status, section::GROUP, "", summary);
    match (report, missing_base(change)) {
        (None, _) => {
            let summary = "This job has no Unity project to check for damage.";
            Some(finding(Status::NotJudged, summary).with_short_reason("no project"))
        }
        (Some(_), Some(note)) => {
            Some(finding(Status::NotJudged, &note.to_string()).with_short_reason("no base"))
        }
        (Some(report), None) => report.ok.then(|| finding(Status::Passed, section::NO_DAMAGE)),
    }
}
