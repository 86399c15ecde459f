//! Comments on a fork's pull request from a `workflow_run` job.
//!
//! A fork's own run may not write comments. It uploads its report instead, and a second workflow,
//! which may write, posts it. The fork controls everything in that report, so the pull request is
//! identified from GitHub's event and API alone. Start at [`SourceRun::post`].

use http::Method;
use serde::Deserialize;

use super::event::{Payload, run_url};
use crate::error::{Code, Error, Result};
use crate::forge::comments::encode;
use crate::forge::failure::Failure;
use crate::forge::http::Api;
use crate::forge::retry::Session;
use crate::forge::sticky::{self, Draft, Posted};
use crate::forge::variables::var;
use crate::forge::{JobIdentity, Platform, PullRequestAddress};

/// The run whose end started this `workflow_run` job. These fields come from GitHub's event, so
/// the fork cannot forge them.
#[derive(Clone, Debug)]
pub struct SourceRun {
    pub identity: JobIdentity,
    pub url: Option<String>,
    pub head: String,
    repository: String,
    head_repository: Option<String>,
    head_branch: Option<String>,
    /// The pull request's number. GitHub leaves it out when the pull request comes from a fork.
    pull_request: Option<u64>,
}

/// The fields that we need of a pull request in the API's JSON.
#[derive(Debug, Deserialize)]
struct Pull {
    number: u64,
    head: PullHead,
}

#[derive(Debug, Deserialize)]
struct PullHead {
    sha: String,
    repo: Option<Repository>,
}

#[derive(Debug, Deserialize)]
struct Repository {
    full_name: Option<String>,
}

impl SourceRun {
    /// `None` unless this job was started by `workflow_run`.
    pub fn detect() -> Result<Option<Self>> {
        if var("GITHUB_EVENT_NAME").as_deref() != Some("workflow_run") {
            return Ok(None);
        }
        let payload = Payload::read();
        let known = payload.commit("/workflow_run/head_sha").zip(var("GITHUB_REPOSITORY"));
        let (head, repository) = known.ok_or_else(|| {
            Error::new(Code::Usage, "the `workflow_run` event names no commit or no repository")
                .with_hint("Let this step see GITHUB_REPOSITORY and the file in GITHUB_EVENT_PATH.")
        })?;
        let id = payload.number("/workflow_run/id");
        Ok(Some(Self {
            identity: JobIdentity {
                run: id,
                attempt: payload.number("/workflow_run/run_attempt"),
                job: None,
            },
            url: id.and_then(run_url),
            head,
            repository,
            head_repository: payload.text("/workflow_run/head_repository/full_name"),
            head_branch: payload.text("/workflow_run/head_branch"),
            pull_request: payload.number("/workflow_run/pull_requests/0/number"),
        }))
    }

    /// Posts on the pull request whose head is this run's commit. `claimed` is the number that
    /// the report gives, which counts only if GitHub confirms it.
    pub fn post(&self, claimed: Option<u64>, draft: &Draft) -> Result<Posted> {
        let session = Session::new(Api::connect(Platform::GitHub)?);
        let posted = self.find_pull_request(&session, claimed).and_then(|number| {
            let Some(number) = number else {
                return Ok(Posted::Superseded);
            };
            let pull_request = PullRequestAddress {
                project: self.repository.clone(),
                number,
                head: Some(self.head.clone()),
                from_fork: false,
            };
            sticky::post_in(&session, &pull_request, draft)
        });
        posted.map_err(|failure| failure.into_error(Platform::GitHub, false))
    }

    /// Tries the numbers that the report and the event give, and then searches the open pull
    /// requests. `None` if none has this run's commit as its head, as after a further push.
    fn find_pull_request(
        &self,
        session: &Session,
        claimed: Option<u64>,
    ) -> Result<Option<u64>, Failure> {
        let pulls = format!("/repos/{}/pulls", self.repository);
        for number in claimed.into_iter().chain(self.pull_request) {
            match session.send(&Method::GET, &format!("{pulls}/{number}"), None) {
                Ok(reply) if self.is_head_of(&reply.json()?) => return Ok(Some(number)),
                Err(failure) if !failure.is_not_found() => return Err(failure),
                _ => {}
            }
        }
        let mut route = format!("{pulls}?state=open&per_page=100");
        let owner = self.head_repository.as_deref().and_then(|name| name.split('/').next());
        if let Some((owner, branch)) = owner.zip(self.head_branch.as_deref()) {
            route.push_str(&format!("&head={}:{}", encode(owner), encode(branch)));
        }
        let open: Vec<Pull> = session.send(&Method::GET, &route, None)?.json()?;
        Ok(open.iter().find(|pull| self.is_head_of(pull)).map(|pull| pull.number))
    }

    /// The commit alone is not enough. Anyone can push someone else's commit to their own fork,
    /// and could then get their report posted on that person's pull request.
    fn is_head_of(&self, pull: &Pull) -> bool {
        let repository = pull.head.repo.as_ref().and_then(|repo| repo.full_name.as_ref());
        let is_another_repository =
            repository.zip(self.head_repository.as_ref()).is_some_and(|(one, other)| one != other);
        pull.head.sha == self.head && !is_another_repository
    }
}
