//! What a gate has to provide, and how its result is added to the report.

use std::ops::ControlFlow;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::UnityStop;
use crate::affected::Plan;
use crate::config::Granularity;
use crate::error::{Code, Error, Result};
use crate::history::Store;
use crate::job::Context;
use crate::job::change::Change;
use crate::project::Comparison;
use crate::report::{Finding, GateName, GateView, Report, TestCase};

/// One check of `ci`. To add one, implement this in a folder of its own and list it in
/// [`super::ALL`].
pub trait Gate {
    /// The name that the gate's findings carry in `report.json` and JUnit.
    const NAME: GateName;

    /// The gate's part of `report.json`. Each field of this struct becomes a top-level key.
    ///
    /// A report of an earlier release lacks the keys of later gates, so give the struct
    /// `#[serde(default)]`.
    type Data: Default + Serialize + DeserializeOwned;

    /// Gathers the evidence and judges it.
    ///
    /// This cannot fail, because one gate's trouble must not stop the others. Evidence that cannot
    /// be read becomes a [`Finding::error`].
    fn run(inputs: &Inputs<'_>) -> Judgement<Self::Data>;

    /// Describes the result for people. `findings` are this gate's own.
    ///
    /// `playcal-ci publish` calls this too, on a `report.json` that another job wrote. So it may
    /// use nothing but its arguments.
    fn view(data: &Self::Data, findings: &[&Finding]) -> GateView;
}

/// What every gate is given.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub context: &'a Context,
    pub change: &'a Change,
    /// The project's index at both ends of the change. `None` if this job has no Unity project.
    pub project: Option<&'a Comparison>,
    /// The tests and checks that the change selected.
    pub plan: &'a Plan,
    /// Selects tests for the commits from an earlier one, given by its id, up to the change's head.
    pub select_since: &'a dyn Fn(&str, Granularity) -> Result<Plan>,
    /// Baselines and past runs.
    pub history: &'a Store,
    /// The folder of the report's files, where a configured command may write too.
    pub out: &'a Path,
    /// Set if an earlier gate has learnt that Unity stopped, which explains missing evidence.
    pub unity_stop: Option<UnityStop>,
}

/// What a gate found.
#[derive(Debug, Default)]
pub struct Judgement<Data> {
    pub data: Data,
    /// The verdicts. They alone decide the exit code.
    pub findings: Vec<Finding>,
    /// Trouble that changes no verdict, already worded.
    pub warnings: Vec<String>,
    /// Cases for `junit.xml`, beyond the one that each finding gets.
    pub test_cases: Vec<TestCase>,
    /// In a dry run, what a real run would have done. Each completes "A real run would ...".
    pub skipped_actions: Vec<String>,
    /// Set when the gates after this one are not worth running. Say why in a finding.
    pub skips_later_gates: bool,
    /// For the later gates, as [`Inputs::unity_stop`].
    pub unity_stop: Option<UnityStop>,
}

/// A [`Gate`] with its `Data` type hidden, so that different gates fit in one list.
pub trait AnyGate: Sync {
    /// Runs the gate, and adds what it found to `report`, and what later gates should know to
    /// `inputs`. Returns whether those should run.
    fn add_judgement(
        &self,
        inputs: &mut Inputs<'_>,
        report: &mut Report,
    ) -> Result<ControlFlow<()>>;

    /// Adds the gate's keys with empty values, for a run that stopped before this gate.
    fn add_empty_data(&self, report: &mut Report) -> Result<()>;

    /// Rebuilds the gate's view in a report that was read from `report.json`.
    fn restore_view(&self, report: &mut Report) -> Result<()>;
}

impl<G: Gate + Sync> AnyGate for G {
    fn add_judgement(
        &self,
        inputs: &mut Inputs<'_>,
        report: &mut Report,
    ) -> Result<ControlFlow<()>> {
        let judgement = G::run(inputs);
        inputs.unity_stop = inputs.unity_stop.or(judgement.unity_stop);
        report.findings.extend(judgement.findings);
        report.add_warnings(judgement.warnings);
        report.test_cases.extend(judgement.test_cases);
        report.skipped_actions.extend(judgement.skipped_actions);
        add_view::<G>(&judgement.data, report);
        add_data(&judgement.data, report)?;
        Ok(if judgement.skips_later_gates {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        })
    }

    fn add_empty_data(&self, report: &mut Report) -> Result<()> {
        add_data(&G::Data::default(), report)
    }

    fn restore_view(&self, report: &mut Report) -> Result<()> {
        let data = serde::Deserialize::deserialize(&report.gate_data)
            .map_err(|cause| Error::new(Code::Report, "this is not a report").caused_by(cause))?;
        add_view::<G>(&data, report);
        Ok(())
    }
}

fn add_view<G: Gate>(data: &G::Data, report: &mut Report) {
    let own: Vec<&Finding> = report.findings.iter().filter(|it| it.gate == G::NAME).collect();
    let view = G::view(data, &own);
    report.views.push(view);
}

fn add_data(data: &impl Serialize, report: &mut Report) -> Result<()> {
    let Ok(Value::Object(keys)) = serde_json::to_value(data) else {
        return Err(Error::new(Code::Bug, "a gate's data is not a JSON object"));
    };
    report.gate_data.extend(keys);
    Ok(())
}
