//! Builds a [`CiRun`] from GitLab's predefined variables. Start at [`detect`].

use std::path::PathBuf;

use crate::error::{Code, Error, Result};
use crate::forge::JobIdentity;
use crate::forge::ci_run::{
    CiRun, Event, Platform, PullRequestAddress, PullRequestCommits, is_default_branch,
};
use crate::forge::variables::{commit, number, var};

pub fn detect() -> Result<CiRun> {
    let source = var("CI_PIPELINE_SOURCE").unwrap_or_else(|| "push".to_owned());
    let default_branch = var("CI_DEFAULT_BRANCH");
    // The child of a merge request's pipeline has the source `parent_pipeline`, but it still has
    // the merge request's variables.
    let for_merge_request =
        source == "merge_request_event" || var("CI_MERGE_REQUEST_IID").is_some();
    let on_default_branch = !for_merge_request
        && source != "external_pull_request_event"
        && var("CI_COMMIT_BRANCH")
            .is_some_and(|branch| is_default_branch(&branch, default_branch.as_deref()));
    let (event, pull_request) = if for_merge_request {
        (merge_request_event(), merge_request())
    } else {
        let pull_request = open_merge_request().filter(|_| !on_default_branch);
        (branch_event(&source, pull_request.is_some()), pull_request)
    };
    let receiving_branch = match event {
        Event::PullRequest(_) | Event::Queued { .. } => var("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"),
        Event::Push { .. } => var("CI_COMMIT_BRANCH"),
        Event::Baseless(_) => None,
    };
    Ok(CiRun {
        platform: Platform::GitLab,
        on_default_branch,
        workspace: var("CI_PROJECT_DIR").map(PathBuf::from),
        url: var("CI_JOB_URL").or_else(|| var("CI_PIPELINE_URL")),
        node: node()?,
        commit: commit("CI_COMMIT_SHA"),
        default_branch,
        receiving_branch,
        event,
        pull_request,
        job: JobIdentity {
            run: number("CI_PIPELINE_ID"),
            attempt: None,
            job: var("CI_JOB_NAME").as_deref().map(JobIdentity::hash_of_name),
        },
    })
}

fn merge_request_event() -> Event {
    let kind = var("CI_MERGE_REQUEST_EVENT_TYPE").unwrap_or_default();
    let target_commit = commit("CI_MERGE_REQUEST_TARGET_BRANCH_SHA");
    // On a merge train, the "target" commit is that of the merge request ahead of this one. That is
    // a safe base: if the one ahead fails, GitLab runs this pipeline again without it.
    if let ("merge_train", Some(base)) = (kind.as_str(), &target_commit) {
        return Event::Queued { base: base.clone(), target_branch: None };
    }
    // In these two kinds of pipeline, CI_COMMIT_SHA is a merge that GitLab made. Otherwise it is
    // the source branch's tip.
    let is_merged = matches!(kind.as_str(), "merged_result" | "merge_train");
    Event::PullRequest(PullRequestCommits {
        target_branch: var("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"),
        target_commit,
        source_commit: commit("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA")
            .or_else(|| commit("CI_COMMIT_SHA").filter(|_| !is_merged)),
        trial_merge: commit("CI_COMMIT_SHA").filter(|_| is_merged),
        merge_base: commit("CI_MERGE_REQUEST_DIFF_BASE_SHA").filter(|_| !is_merged),
        commit_without_changes: None,
    })
}

fn branch_event(source: &str, has_merge_request: bool) -> Event {
    let baseless = |what: &str| Event::Baseless(what.to_owned());
    match source {
        _ if var("CI_COMMIT_TAG").is_some() => baseless("a pipeline for a tag"),
        "schedule" => baseless("a scheduled pipeline"),
        "web" => baseless("a manual pipeline"),
        // The result will be posted on the open merge request, where it reads as a verdict on all
        // of it. So the whole branch is judged, and not only the last push.
        "push" | "parent_pipeline" if has_merge_request => Event::PullRequest(PullRequestCommits {
            source_commit: commit("CI_COMMIT_SHA"),
            merge_base: commit("CI_COMMIT_DEFAULT_BRANCH_BASE_SHA"),
            ..PullRequestCommits::default()
        }),
        "push" | "parent_pipeline" => {
            Event::Push { before: commit("CI_COMMIT_BEFORE_SHA"), forced: None }
        }
        _ => Event::Baseless(format!("a pipeline started by `{source}`")),
    }
}

/// The merge request to comment on, in a merge request's pipeline.
fn merge_request() -> Option<PullRequestAddress> {
    let target = var("CI_MERGE_REQUEST_PROJECT_ID");
    let source = var("CI_MERGE_REQUEST_SOURCE_PROJECT_ID");
    Some(PullRequestAddress {
        from_fork: source.is_some() && target.is_some() && source != target,
        project: target
            .or_else(|| var("CI_MERGE_REQUEST_PROJECT_PATH"))
            .or_else(|| var("CI_PROJECT_ID"))?,
        number: number("CI_MERGE_REQUEST_IID")?,
        head: commit("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA").or_else(|| commit("CI_COMMIT_SHA")),
    })
}

/// The merge request to comment on, in a branch's pipeline: the first open one from that branch.
/// The variable lists them as `group/project!12,group/project!15`.
fn open_merge_request() -> Option<PullRequestAddress> {
    let listed = var("CI_OPEN_MERGE_REQUESTS")?;
    let (project, iid) = listed.split(',').next()?.rsplit_once('!')?;
    Some(PullRequestAddress {
        project: project.to_owned(),
        number: iid.trim().parse().ok()?,
        head: commit("CI_COMMIT_SHA"),
        from_fork: var("CI_PROJECT_PATH").is_some_and(|own| own != project),
    })
}

/// In a job with `parallel:`, its number, from 1, and the number of jobs.
fn node() -> Result<Option<(usize, usize)>> {
    let Some(index) = var("CI_NODE_INDEX") else {
        return Ok(None);
    };
    let total = var("CI_NODE_TOTAL").unwrap_or_default();
    match (index.parse(), total.parse()) {
        (Ok(index), Ok(total)) if (1..=total).contains(&index) => Ok(Some((index, total))),
        _ => {
            let message =
                format!("CI_NODE_INDEX `{index}` is not between 1 and CI_NODE_TOTAL `{total}`");
            Err(Error::new(Code::Usage, message)
                .with_hint("Let the job's `parallel:` keyword set both variables."))
        }
    }
}
