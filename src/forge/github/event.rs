//! Builds a [`CiRun`] from a GitHub job's variables and its event's JSON. Start at [`detect`].

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::files;
use crate::forge::JobIdentity;
use crate::forge::ci_run::{
    CiRun, Event, Platform, PullRequestAddress, PullRequestCommits, is_default_branch,
};
use crate::forge::variables::{self, commit_id, var};

/// GitHub caps payloads at 25 MB.
const MAX_PAYLOAD_BYTES: u64 = 64 * files::MIB;

/// The event's JSON, whose fields are addressed by JSON pointers. A missing file or field is no
/// error: the base may then be unknown, in which case every test is selected.
pub(super) struct Payload(Value);

impl Payload {
    pub fn read() -> Self {
        let bytes = var("GITHUB_EVENT_PATH")
            .and_then(|path| files::read(Path::new(&path), MAX_PAYLOAD_BYTES).ok());
        let json = bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Self(json.unwrap_or_default())
    }

    pub fn text(&self, pointer: &str) -> Option<String> {
        let text = self.0.pointer(pointer)?.as_str()?;
        (!text.is_empty()).then(|| text.to_owned())
    }

    pub fn commit(&self, pointer: &str) -> Option<String> {
        commit_id(&self.text(pointer)?)
    }

    pub fn number(&self, pointer: &str) -> Option<u64> {
        self.0.pointer(pointer)?.as_u64()
    }

    fn flag(&self, pointer: &str) -> Option<bool> {
        self.0.pointer(pointer)?.as_bool()
    }
}

pub fn detect() -> CiRun {
    let payload = Payload::read();
    let name = var("GITHUB_EVENT_NAME").unwrap_or_default();
    let git_ref = var("GITHUB_REF").or_else(|| payload.text("/ref")).unwrap_or_default();
    let default_branch = payload.text("/repository/default_branch");
    let on_default_branch = match name.as_str() {
        "schedule" => true,
        "push" | "workflow_dispatch" | "repository_dispatch" => git_ref
            .strip_prefix("refs/heads/")
            .is_some_and(|branch| is_default_branch(branch, default_branch.as_deref())),
        // Events such as `workflow_run` and `issue_comment` also have the default branch as their
        // ref. But their jobs often check out a pull request, which must not write the history.
        _ => false,
    };
    let event = event(&name, &git_ref, &payload);
    let receiving_branch = match &event {
        Event::PullRequest(PullRequestCommits { target_branch, .. })
        | Event::Queued { target_branch, .. } => target_branch.clone(),
        Event::Push { .. } => git_ref.strip_prefix("refs/heads/").map(str::to_owned),
        Event::Baseless(_) => None,
    };
    let run_id = variables::number("GITHUB_RUN_ID");
    CiRun {
        platform: Platform::GitHub,
        on_default_branch,
        workspace: var("GITHUB_WORKSPACE").map(PathBuf::from),
        url: run_id.and_then(run_url),
        node: None,
        commit: variables::commit("GITHUB_SHA"),
        default_branch,
        receiving_branch,
        pull_request: matches!(event, Event::PullRequest(_))
            .then(|| pull_request_address(&git_ref, &payload))
            .flatten(),
        event,
        job: JobIdentity {
            run: run_id,
            attempt: variables::number("GITHUB_RUN_ATTEMPT"),
            job: job_name().as_deref().map(JobIdentity::hash_of_name),
        },
    }
}

/// All legs of a matrix have the same GITHUB_JOB. Only an action can see which leg it is in, so
/// ours passes that on.
fn job_name() -> Option<String> {
    Some(format!("{} {}", var("GITHUB_JOB")?, var("PLAYCAL_MATRIX_INDEX")?))
}

pub(super) fn run_url(run_id: u64) -> Option<String> {
    let (server, repository) = (var("GITHUB_SERVER_URL")?, var("GITHUB_REPOSITORY")?);
    let server = server.trim_end_matches('/');
    Some(format!("{server}/{repository}/actions/runs/{run_id}"))
}

fn event(name: &str, git_ref: &str, payload: &Payload) -> Event {
    let baseless = |what: &str| Event::Baseless(what.to_owned());
    match name {
        _ if name.starts_with("pull_request") => {
            Event::PullRequest(pull_request_commits(name, payload))
        }
        "merge_group" => match payload.commit("/merge_group/base_sha") {
            Some(base) => {
                let target = payload.text("/merge_group/base_ref");
                let target_branch =
                    target.map(|it| it.trim_start_matches("refs/heads/").to_owned());
                Event::Queued { base, target_branch }
            }
            None => baseless("a merge group whose event names no base"),
        },
        "push" if git_ref.starts_with("refs/tags/") => baseless("a run for a tag"),
        "push" if payload.flag("/deleted") == Some(true) => baseless("a run for a deleted branch"),
        "push" => {
            Event::Push { before: payload.commit("/before"), forced: payload.flag("/forced") }
        }
        "schedule" => baseless("a scheduled run"),
        "workflow_dispatch" => baseless("a manual run"),
        "" => baseless("a run with no event"),
        _ => Event::Baseless(format!("a run for the {name} event")),
    }
}

fn pull_request_commits(event_name: &str, payload: &Payload) -> PullRequestCommits {
    let mut commits = PullRequestCommits {
        target_branch: var("GITHUB_BASE_REF").or_else(|| payload.text("/pull_request/base/ref")),
        target_commit: payload.commit("/pull_request/base/sha"),
        source_commit: payload.commit("/pull_request/head/sha"),
        ..PullRequestCommits::default()
    };
    // What GITHUB_SHA is depends on the event. Once the pull request has been merged, it is a
    // commit of the target branch that has the changes, and neither case below applies.
    if payload.flag("/pull_request/merged") != Some(true) {
        match event_name {
            "pull_request_target" => {
                commits.commit_without_changes = variables::commit("GITHUB_SHA")
            }
            _ => commits.trial_merge = variables::commit("GITHUB_SHA"),
        }
    }
    commits
}

/// The pull request to comment on.
fn pull_request_address(git_ref: &str, payload: &Payload) -> Option<PullRequestAddress> {
    let number_in_ref = || git_ref.strip_prefix("refs/pull/")?.split('/').next()?.parse().ok();
    let base_repository = payload.text("/pull_request/base/repo/full_name");
    // If the fork has been deleted, the head's repository is null. That counts as a fork too.
    let from_fork = base_repository.is_some()
        && payload.text("/pull_request/head/repo/full_name") != base_repository;
    Some(PullRequestAddress {
        project: var("GITHUB_REPOSITORY").or(base_repository)?,
        number: payload
            .number("/pull_request/number")
            .or_else(|| payload.number("/number"))
            .or_else(number_in_ref)?,
        head: payload.commit("/pull_request/head/sha"),
        from_fork,
    })
}
