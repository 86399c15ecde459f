//! The keys to set on a GitHub step that starts Unity, so that it runs only the selected tests.

use super::{Position, needs_report_job};
use crate::affected::Mode;
use crate::pipeline::setup::init::yaml_text;
use crate::pipeline::setup::workflow::{Job, TestStep, Workflow};

const RUN_ANY: &str = "steps.plan.outputs.run-any == 'true'";

/// A step that runs both modes is split in two, so there can be two sets of keys.
pub fn keys(workflow: &Workflow, job: &Job, step: &TestStep) -> Vec<(Position, String)> {
    let in_step = Position::InStep { job: job.name.clone(), step: step.number };
    let keys = |selection: ModeSelection, mode_input: Option<&str>| {
        selection.step_keys(step, mode_input, needs_report_job(workflow))
    };
    match (&step.mode_expression, step.modes.as_deref(), &step.game_ci) {
        _ if workflow.runs_only_playmode() => {
            vec![(in_step, keys(ModeSelection::of_playmode_or_compiling(), None))]
        }
        (Some(expression), ..) => {
            vec![(in_step, keys(ModeSelection::of_expression(expression), None))]
        }
        (None, Some(&[mode]), _) => vec![(in_step, keys(ModeSelection::of(mode), None))],
        (None, _, Some(_)) => {
            let in_copy = Position::InCopyOfStep { job: job.name.clone(), step: step.number };
            let both = [in_step, in_copy].into_iter().zip(Mode::BOTH);
            both.map(|(position, mode)| (position, keys(ModeSelection::of(mode), Some(mode.key()))))
                .collect()
        }
        // We cannot tell where the script starts each mode, so it gets no filter and runs all tests.
        (None, _, None) => vec![(in_step, condition_key(step, RUN_ANY))],
    }
}

/// Two GitHub expressions: whether a step's mode has to run, and its filter.
struct ModeSelection {
    condition: String,
    filter: String,
}

impl ModeSelection {
    /// When code changed but no test is selected, Unity still starts in EditMode, to compile.
    fn of(mode: Mode) -> Self {
        let (condition, filter) = match mode {
            Mode::EditMode => (
                "steps.plan.outputs.run-editmode == 'true' || steps.plan.outputs.compile-only == 'true'",
                "steps.plan.outputs.editmode-args || steps.plan.outputs.compile-args",
            ),
            Mode::PlayMode => {
                ("steps.plan.outputs.run-playmode == 'true'", "steps.plan.outputs.playmode-args")
            }
        };
        Self { condition: condition.to_owned(), filter: filter.to_owned() }
    }

    /// For a workflow with no EditMode step. Its PlayMode step has to do the compiling as well.
    fn of_playmode_or_compiling() -> Self {
        Self {
            condition: RUN_ANY.to_owned(),
            filter: "steps.plan.outputs.playmode-args || steps.plan.outputs.compile-args"
                .to_owned(),
        }
    }

    fn of_expression(mode: &str) -> Self {
        Self {
            condition: format!(
                "steps.plan.outputs[format('run-{{0}}', {mode})] == 'true' || \
                 ({mode} == 'editmode' && steps.plan.outputs.compile-only == 'true')"
            ),
            filter: format!(
                "steps.plan.outputs[format('{{0}}-args', {mode})] || steps.plan.outputs.compile-args"
            ),
        }
    }

    /// `mode_input` is a new value for game-ci's `testMode`.
    fn step_keys(&self, step: &TestStep, mode_input: Option<&str>, has_report_job: bool) -> String {
        let Self { condition, filter } = self;
        let mut keys = condition_key(step, condition);
        if !has_report_job {
            keys.push_str(
                "continue-on-error: true # the report step decides whether the job fails\n",
            );
        }
        let Some(game_ci) = &step.game_ci else {
            return format!(
                "{keys}env:\n  # Add $PLAYCAL_FILTER, without quotes, to Unity's arguments, in place of any -testCategory.\n  \
                 PLAYCAL_FILTER: ${{{{ {filter} }}}}\n"
            );
        };
        keys.push_str("with:\n");
        if let Some(mode) = mode_input {
            keys.push_str(&format!("  testMode: {mode}\n"));
        }
        let parameters = format!("{} ${{{{ {filter} }}}}", game_ci.other_parameters);
        format!("{keys}  customParameters: >-\n    {}\n", parameters.trim_start())
    }
}

/// The step's new `if`, which keeps any condition that it already has.
fn condition_key(step: &TestStep, condition: &str) -> String {
    let Some(own) = &step.condition else {
        return format!("if: {condition}\n");
    };
    let own = own.trim().trim_start_matches("${{").trim_end_matches("}}").trim();
    format!("if: {}\n", yaml_text::string(&format!("({own}) && ({condition})")))
}
