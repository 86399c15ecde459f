//! What can go wrong as one step or job hands something to another, and the fix for each.

use std::fmt;

use crate::pipeline::setup::workflow::NeededOutput;
use crate::words::listed;

const MOST_FOLDERS: usize = 3;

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
    NotDownloaded {
        job: &'a str,
        what: String,
        searched: Vec<String>,
        /// Where the job's artifacts are unpacked.
        unpacked: &'a [String],
        is_certain: bool,
    },
    NotUploaded {
        job: &'a str,
        what: &'static str,
        folder: String,
        is_certain: bool,
    },
    SamplesSkipped {
        job: &'a str,
        /// The job that makes the plan.
        select: &'a str,
        is_matrix: bool,
    },
}

impl Fault<'_> {
    /// Whether the workflow shows it beyond doubt, so that `doctor` fails and does not just warn.
    pub fn is_certain(&self) -> bool {
        match self {
            Self::UndeclaredOutput { .. } | Self::OutputOfUnneededJob { .. } => true,
            Self::NotDownloaded { is_certain, .. } | Self::NotUploaded { is_certain, .. } => {
                *is_certain
            }
            Self::UnguardedReader { .. } | Self::SamplesSkipped { .. } => false,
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
            Self::NotDownloaded { unpacked: [], .. } => {
                "Upload the files as an artifact in the job that makes them, and download that here.".to_owned()
            }
            Self::NotDownloaded { unpacked, .. } => format!(
                "This job gets artifacts only in {}. Write the files to a folder that is uploaded, and name it in the config; or give them an artifact of their own.",
                listed(*unpacked, MOST_FOLDERS)
            ),
            Self::NotUploaded { .. } => {
                "Write them to a folder that the job uploads, or add that one to its artifact.".to_owned()
            }
            Self::SamplesSkipped { select, is_matrix: false, .. } => format!(
                "Add `|| needs.{select}.outputs.checks != '[]'` to its `if`, and `checks` to the `outputs` of `{select}`."
            ),
            Self::SamplesSkipped { select, is_matrix: true, .. } => format!(
                "Record the samples in a job of their own, with `if: needs.{select}.outputs.checks != '[]'`."
            ),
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
            Self::NotDownloaded { job, what, searched, .. } => write!(
                f,
                "the job `{job}` looks for {what} in {}, but no artifact brings them there from another job",
                listed(searched, MOST_FOLDERS)
            ),
            Self::NotUploaded { job, what, folder, .. } => write!(
                f,
                "the job `{job}` writes {what} to {}, which it does not upload, so the report does not get them",
                if folder.is_empty() { "." } else { folder }
            ),
            Self::SamplesSkipped { job, .. } => write!(
                f,
                "the job `{job}` is skipped when a change needs no test, but the samples of a performance check may be expected even then"
            ),
            Self::UnguardedReader { job, step, .. } => write!(
                f,
                "in the job `{job}`, the step {step} reads Unity's results even when Unity is skipped, so it may fail a change that needs no test"
            ),
        }
    }
}
