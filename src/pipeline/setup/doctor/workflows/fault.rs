//! What can go wrong as one step or job hands something to another, and the fix for each.

use std::fmt;

use crate::pipeline::setup::workflow::NeededOutput;

pub enum Fault<'a> {
    UndeclaredOutput {
        job: &'a str,
        output: &'a NeededOutput,
        /// The id of the step that runs `affected` in the job that should declare it.
        plan_step: Option<&'a str>,
    },
    OutputOfUnneededJob {
        job: &'a str,
        output: &'a NeededOutput,
    },
    UnguardedReader {
        job: &'a str,
        step: String,
        /// The `if` that the step should have.
        condition: String,
    },
}

impl Fault<'_> {
    /// Whether the workflow shows it beyond doubt, so that `doctor` fails and does not just warn.
    pub fn is_certain(&self) -> bool {
        match self {
            Self::UndeclaredOutput { .. } | Self::OutputOfUnneededJob { .. } => true,
            Self::UnguardedReader { .. } => false,
        }
    }

    pub fn fix(&self) -> String {
        match self {
            Self::UndeclaredOutput { output: NeededOutput { job, name }, plan_step, .. } => {
                format!(
                    "Correct the name, or add under `outputs` of the job `{job}`: {name}: ${{{{ steps.{}.outputs.{name} }}}}",
                    plan_step.unwrap_or("STEP")
                )
            }
            Self::OutputOfUnneededJob { output, .. } => {
                format!("Correct the job's name, or add `{}` to `needs`.", output.job)
            }
            Self::UnguardedReader { condition, .. } => {
                format!("Give that step `if: ${{{{ {condition} }}}}`.")
            }
        }
    }
}

impl fmt::Display for Fault<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UndeclaredOutput { job, output, .. } => write!(
                f,
                "the job `{job}` uses {output}, which is always empty, because the job `{}` declares no such output",
                output.job
            ),
            Self::OutputOfUnneededJob { job, output } => write!(
                f,
                "the job `{job}` uses {output}, which is always empty, because `{}` is not in its `needs`",
                output.job
            ),
            Self::UnguardedReader { job, step, .. } => write!(
                f,
                "in the job `{job}`, the step {step} reads Unity's results even when Unity is skipped, so it may fail a change that needs no test"
            ),
        }
    }
}
