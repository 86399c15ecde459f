//! Tells the jobs that write one comment apart.
//!
//! Two jobs of one run may share a report id, as the legs of a matrix do when they share a config.
//! A job that is run again must replace its own earlier verdict, but not another job's failure.

use sha2::{Digest, Sha256};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct JobIdentity {
    /// The id of the workflow run or pipeline. Later runs have larger ids; a re-run keeps its id.
    pub run: Option<u64>,
    /// On GitHub, 1 for the first try of the run and one more for each re-run. GitLab has none.
    pub attempt: Option<u64>,
    /// A hash of the job's name, which stays the same in a re-run. `None` if matrix legs cannot be
    /// told apart by name, as on GitHub when the binary runs without the action.
    pub job: Option<String>,
}

impl JobIdentity {
    /// A name can hold any character, so a hash of it is what goes into the comment's marker.
    pub(super) fn hash_of_name(name: &str) -> String {
        hex::encode(&Sha256::digest(name)[..4])
    }

    /// Whether the two are different jobs of the same run. When that cannot be told, they are
    /// taken to be different, so that a failure is kept rather than hidden.
    pub(super) fn is_other_job_of_run(&self, other: &Self) -> bool {
        if self.run.is_none() || self.run != other.run {
            return false;
        }
        let is_same_attempt = self.attempt == other.attempt;
        match (&self.job, &other.job) {
            (Some(own), Some(others)) if own != others => true,
            // A job reports once in an attempt. So equal names in one attempt are still two jobs,
            // such as two calls of one reusable workflow.
            (Some(_), Some(_)) => is_same_attempt && self.attempt.is_some(),
            _ => is_same_attempt,
        }
    }
}
