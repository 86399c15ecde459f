//! The keys to set on a GitHub step that starts Unity, so that it runs only the selected tests, and
//! on the steps that read its results.

use super::{Position, StepAddress, needs_report_job};
use crate::affected::Mode;
use crate::pipeline::setup::init::yaml_text;
use crate::pipeline::setup::workflow::{
    Job, ResultsReader, TestStep, Workflow, narrowed_condition,
};

const RUN_ANY: &str = "steps.plan.outputs.run-any == 'true'";

/// A step that runs both modes is split in two, so there can be two sets of keys.
pub fn keys(workflow: &Workflow, job: &Job, step: &TestStep) -> Vec<(Position, String)> {
    let address = || StepAddress::new(job, step.number);
    let has_time_limit =
        job.has_time_limit || job.step(step.number).is_some_and(|it| it.has_time_limit);
    let time_limit = if has_time_limit {
        ""
    } else {
        "timeout-minutes: 90 # so that a hung Unity is reported\n"
    };
    let keys = |selection: &ModeSelection, mode_input: Option<Mode>| {
        let condition = condition_key(step.condition.as_deref(), &selection.condition);
        let on_error = match needs_report_job(workflow) {
            true => "",
            false => "continue-on-error: true # the report step decides whether the job fails\n",
        };
        format!("{condition}{on_error}{time_limit}{}", selection.filter_keys(step, mode_input))
    };
    match (ModeSelection::of_step(workflow, step), &step.game_ci) {
        (Some(selection), _) => vec![(Position::InStep(address()), keys(&selection, None))],
        (None, Some(_)) => {
            let positions = [Position::InStep(address()), Position::InCopyOfStep(address())];
            let both = positions.into_iter().zip(Mode::BOTH);
            both.map(|(position, mode)| (position, keys(&ModeSelection::of(mode), Some(mode))))
                .collect()
        }
        // We cannot tell where the script starts each mode, so it gets no filter and runs all tests.
        (None, None) => {
            let condition = condition_key(step.condition.as_deref(), RUN_ANY);
            vec![(Position::InStep(address()), condition + time_limit)]
        }
    }
}

/// The `if` that skips `reader` whenever the Unity step whose results it reads is skipped.
pub fn reader_key(workflow: &Workflow, reader: &ResultsReader) -> String {
    // Of a step that is split in two, the EditMode half keeps the `id`, and so the outputs.
    let half = if reader.uses_outputs { Some(Mode::EditMode) } else { reader.mode };
    let selection = reader.source.and_then(|unity| {
        ModeSelection::of_step(workflow, unity).or(unity
            .game_ci
            .as_ref()
            .and(half)
            .map(ModeSelection::of))
    });
    let condition = selection.as_ref().map_or(RUN_ANY, |it| &it.condition);
    condition_key(reader.step.condition.as_deref(), condition)
}

/// Two GitHub expressions: whether a step's mode has to run, and its filter.
struct ModeSelection {
    condition: String,
    filter: String,
}

impl ModeSelection {
    /// `None` for a step that runs both modes, or whose mode only a run would tell.
    fn of_step(workflow: &Workflow, step: &TestStep) -> Option<Self> {
        match (&step.mode_expression, step.modes.as_deref()) {
            _ if workflow.runs_only_playmode() => Some(Self::of_playmode_or_compiling()),
            (Some(expression), _) => Some(Self::of_expression(expression)),
            (None, Some(&[mode])) => Some(Self::of(mode)),
            (None, _) => None,
        }
    }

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
    fn filter_keys(&self, step: &TestStep, mode_input: Option<Mode>) -> String {
        let filter = &self.filter;
        let Some(game_ci) = &step.game_ci else {
            return format!(
                "env: # merge this into any `env` that the step has\n  # Add $PLAYCAL_FILTER, without quotes, to Unity's arguments, in place of any -testCategory.\n  \
                 PLAYCAL_FILTER: ${{{{ {filter} }}}}\n"
            );
        };
        let mut keys = "with: # merge this into any `with` that the step has\n".to_owned();
        if let Some(mode) = mode_input {
            keys.push_str(&format!("  testMode: {}\n", mode.key()));
        }
        let parameters = format!("{} ${{{{ {filter} }}}}", game_ci.other_parameters);
        format!("{keys}  customParameters: >-\n    {}\n", parameters.trim_start())
    }
}

/// The step's new `if`, which keeps any condition that it already has.
fn condition_key(own: Option<&str>, added: &str) -> String {
    let condition = narrowed_condition(own, added);
    // The step's own condition may hold text that YAML would read as a comment or a key.
    format!("if: {}\n", if own.is_some() { yaml_text::string(&condition) } else { condition })
}
