//! The results gate: did the selected Unity tests run, and did they pass?
//!
//! Users know it as `tests`, in the config and the report. Start at [`ResultsGate::run`], which
//! lists the steps. `evidence` does all the reading and writing, and the other files are pure:
//!
//! | File | Question |
//! |---|---|
//! | `expected` | Which selected tests have no results? |
//! | `cause` | Why not, by Unity's log and exit code? |
//! | `merge` | Which cases are runs of the same test? |
//! | `flaky` | Is a failed test flaky or broken? |
//! | `audit` | Would selection have run each test that failed? |
//! | `test_findings` | What does the reader need to know about a failed test? |
//! | `history` | What do runs of the default branch remember? |

mod audit;
mod cause;
mod evidence;
mod expected;
mod flaky;
pub mod history;
mod judge;
mod merge;
mod section;
mod source_lines;
mod test_findings;
mod warning;

use serde::{Deserialize, Serialize};

pub use self::evidence::{history_file, is_our_junit};
use self::flaky::Past;
use self::history::TestHistory;
use self::judge::{JudgedTests, Summary};
use self::warning::{Note, Warning};
use super::{Gate, Inputs, Judgement};
use crate::affected::Plan;
use crate::config::{Config, Name};
use crate::input::log::LogEntry;
use crate::report::{Finding, GateName, GateView, Status};
use crate::words::count;

const GATE: GateName = GateName::new("tests");

pub struct ResultsGate;

/// This gate's keys in `report.json`.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Data {
    tests: Summary,
    /// Unity's logs of this run.
    logs: Vec<LogEntry>,
}

impl Gate for ResultsGate {
    const NAME: GateName = GATE;
    type Data = Data;

    fn run(inputs: &Inputs<'_>) -> Judgement<Data> {
        let Inputs { context, change, plan, .. } = *inputs;
        if !context.config.tests.is_on() {
            return Judgement {
                findings: gate_is_off(&context.config, plan).into_iter().collect(),
                ..Judgement::default()
            };
        }
        // 1. Start Unity if the config has a command, and read its results and logs.
        let mut evidence = evidence::gather(inputs);
        let mut warnings = std::mem::take(&mut evidence.warnings);
        let history = history_file::load(context, inputs.history).unwrap_or_else(|warning| {
            warnings.push(warning);
            TestHistory::default()
        });

        // 2. Find what should have results and has none, and explain that.
        let explained = cause::explain(&evidence, expected::check(&evidence, plan), plan);
        let unity_stop = explained.unity_stop;

        // 3. Judge the tests that ran.
        let commit = change.head.as_deref().filter(|_| !change.working_tree);
        let recorded_commit = commit.filter(|&commit| context.may_record(Some(commit)));
        let mut run = merge::files_into_tests(std::mem::take(&mut evidence.files), plan);
        if let Some(commit) = recorded_commit {
            evidence::mark_unexplained_flips(inputs, &history, commit, &mut run, &mut warnings);
        }
        let past = Past {
            history: &history,
            settings: &context.config.tests,
            commit,
            base: plan.base.as_deref(),
            on_default_branch: recorded_commit.is_some(),
        };
        let mut judged = judge::judge(run, explained, plan, &past);

        // 4. Remember a run of the default branch.
        let mut skipped_actions = evidence.skipped_actions;
        if let Some(commit) = recorded_commit.filter(|_| !judged.run.tests.is_empty()) {
            if context.dry_run {
                skipped_actions.push("record the tests' durations and failures".to_owned());
            } else {
                warnings.extend(record(inputs, commit, &judged, &evidence.startup_seconds).err());
            }
        }

        warnings.append(&mut judged.warnings);
        let notes = evidence.notes.iter().chain(&judged.notes);
        judged.summary.notes = notes.map(Note::to_string).collect();
        let logs = evidence.logs.iter().map(|it| LogEntry::new(&it.name, &it.log)).collect();
        Judgement {
            data: Data { tests: judged.summary, logs },
            findings: judged.findings,
            warnings: warnings.iter().map(Warning::to_string).collect(),
            test_cases: judged.run.tests.into_iter().map(section::test_case).collect(),
            skipped_actions,
            skips_later_gates: false,
            unity_stop,
        }
    }

    fn view(data: &Data, findings: &[&Finding]) -> GateView {
        section::view(&data.tests, findings)
    }
}

/// The reminder that no test was checked. It is not needed if the project has no tests, nor in a
/// second job that is set up for other gates, such as one that measures a player.
fn gate_is_off(config: &Config, plan: &Plan) -> Option<Finding> {
    let has_other_gates =
        !config.perf.checks.is_empty() || !config.size.is_empty() || config.difficulty.is_some();
    let is_second_job = has_other_gates && config.report.id != Name::default();
    if plan.known_tests == 0 || is_second_job {
        return None;
    }
    let summary = format!(
        "not checked: the project has {}, but neither `tests.results` nor `tests.command` is set, so a failed test would pass",
        count(plan.known_tests, "test")
    );
    let finding = Finding::new(GATE, Status::NotJudged, "tests", "", summary);
    Some(finding.with_short_reason("not checked, as tests.results is not set"))
}

fn record(
    inputs: &Inputs<'_>,
    commit: &str,
    judged: &JudgedTests,
    startup_seconds: &[f64],
) -> Result<(), Warning> {
    history_file::update(inputs.context, inputs.history, |history| {
        history.add_run(commit, &judged.run, &judged.summary.audit_misses);
        startup_seconds.iter().for_each(|&seconds| history.durations.add_startup(seconds));
    })
}
