//! The run, from the runner's variables and the event's payload.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::files;
use crate::forge::ci_run::{CiRun, Event, Platform, PullRequest, Review, is_default_branch};
use crate::forge::variables::{self, commit_id, var};

/// GitHub caps payloads at 25 MB.
const MAX_PAYLOAD_BYTES: u64 = 64 * files::MIB;

/// The event's JSON. Every field is optional: without one, more is selected, and nothing fails.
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
        // Other events carry the default branch's ref too, but may run anybody's code.
        _ => false,
    };
    let event = event(&name, &git_ref, &payload);
    let run_id = variables::number("GITHUB_RUN_ID");
    CiRun {
        platform: Platform::GitHub,
        on_default_branch,
        workspace: var("GITHUB_WORKSPACE").map(PathBuf::from),
        url: run_id.and_then(run_url),
        node: None,
        commit: variables::commit("GITHUB_SHA"),
        default_branch,
        review: matches!(event, Event::PullRequest(_))
            .then(|| review(&git_ref, &payload))
            .flatten(),
        event,
        run_id,
    }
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
            let is_merged = payload.flag("/pull_request/merged") == Some(true);
            Event::PullRequest(PullRequest {
                target_branch: var("GITHUB_BASE_REF")
                    .or_else(|| payload.text("/pull_request/base/ref")),
                target_commit: payload.commit("/pull_request/base/sha"),
                source_commit: payload.commit("/pull_request/head/sha"),
                trial_merge: variables::commit("GITHUB_SHA")
                    .filter(|_| name != "pull_request_target" && !is_merged),
                merge_base: None,
                foreign_checkout: variables::commit("GITHUB_SHA")
                    .filter(|_| name == "pull_request_target" && !is_merged),
            })
        }
        "merge_group" => match payload.commit("/merge_group/base_sha") {
            Some(base) => Event::Queued { base },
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

fn review(git_ref: &str, payload: &Payload) -> Option<Review> {
    let in_ref = || git_ref.strip_prefix("refs/pull/")?.split('/').next()?.parse().ok();
    let base_repository = payload.text("/pull_request/base/repo/full_name");
    // The head's repository is null once the fork is deleted.
    let from_fork = base_repository.is_some()
        && payload.text("/pull_request/head/repo/full_name") != base_repository;
    Some(Review {
        project: var("GITHUB_REPOSITORY").or(base_repository)?,
        number: payload
            .number("/pull_request/number")
            .or_else(|| payload.number("/number"))
            .or_else(in_ref)?,
        head: payload.commit("/pull_request/head/sha"),
        from_fork,
    })
}
