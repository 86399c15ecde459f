//! The base of a CI run, which the default checkout usually lacks.

use super::Base;
use crate::error::{Code, Error, Result};
use crate::forge::{CiRun, Event, Platform, PullRequest};
use crate::git::Git;
use crate::git::base::{self, Fetcher};

pub struct Search<'a> {
    pub git: &'a Git,
    pub fetcher: Fetcher<'a>,
    pub head: &'a str,
    pub ci: &'a CiRun,
}

impl Search<'_> {
    /// For `--base NAME`. `tip` is its commit, if the clone has it.
    pub fn named(&self, name: &str, tip: Option<String>) -> Base {
        let tip = tip.map_or_else(|| self.fetcher.revision(name), Ok);
        let found = tip.and_then(|tip| {
            // A plan's base is usually a parent, which needs no deepening to be sure of.
            if base::raw_parents(self.git, self.head)?.contains(&tip) {
                return Ok(tip);
            }
            self.fetcher.merge_base(&tip)
        });
        self.outcome(&format!("the merge base with {name}"), found)
    }

    pub fn for_event(&self, warnings: &mut Vec<String>) -> Result<Base> {
        let started_for_head = self.ci.commit.as_ref().is_none_or(|id| id == self.head);
        Ok(match &self.ci.event {
            Event::PullRequest(request) => self.pull_request(request, warnings)?,
            Event::Baseless(what) => Base::None(format!("{what} has no base to compare with")),
            // The event's commits say nothing about another one that the job checked out.
            _ if !started_for_head => self.branch_point(None),
            Event::Queued { base } => self.commit(base),
            Event::Push { before, forced } => self.push(before.as_deref(), *forced),
        })
    }

    fn pull_request(&self, request: &PullRequest, warnings: &mut Vec<String>) -> Result<Base> {
        let source = request.source_commit.as_deref();
        let is_trial_merge = request.trial_merge.as_deref() == Some(self.head);
        // The source's own tip may be a merge too, and its first parent is no base.
        if source == Some(self.head) {
            if let Some(Ok(base)) = request.merge_base.as_ref().map(|id| self.fetcher.commit(id)) {
                return Ok(Base::Found(base));
            }
        } else if let [target, merged] = &base::raw_parents(self.git, self.head)?[..]
            && (is_trial_merge || source == Some(merged))
        {
            if let Some(source) = source.filter(|source| source != merged) {
                warnings.push(format!(
                    "The checkout merges {merged:.7}, but the pull request's head is {source:.7}. \
                     Push again to have the latest commit tested."
                ));
            }
            return Ok(self.commit(target));
        }
        let found = self.branch_point(request.target_branch.as_deref());
        let (Base::Lost { .. }, Some(target)) = (&found, &request.target_commit) else {
            return Ok(found);
        };
        // A target that lags gives an older merge base, which only selects more.
        let older = self.fetcher.commit(target);
        let older = older.and_then(|target| self.fetcher.merge_base(&target));
        Ok(older.map_or(found, Base::Found))
    }

    fn push(&self, before: Option<&str>, forced: Option<bool>) -> Base {
        let previous = match (before.filter(|before| *before != self.head), forced) {
            (None, _) | (_, Some(true)) => None,
            (Some(before), Some(false)) => self.fetcher.commit(before).ok(),
            (Some(before), None) => self.ancestor(before),
        };
        match previous {
            Some(previous) => Base::Found(previous),
            None if self.ci.on_default_branch => Base::None(
                "the default branch's previous commit is gone or cannot be fetched".to_owned(),
            ),
            None => self.branch_point(None),
        }
    }

    /// `commit`, unless a forced push discarded it.
    fn ancestor(&self, commit: &str) -> Option<String> {
        let commit = self.fetcher.commit(commit).ok()?;
        let shared = self.fetcher.merge_base(&commit).ok()?;
        (shared == commit).then_some(commit)
    }

    /// Where the head left `branch`, or else the default branch.
    fn branch_point(&self, branch: Option<&str>) -> Base {
        let branch = branch.or(self.ci.default_branch.as_deref());
        let tip = match branch {
            Some(branch) => self.fetcher.branch(branch),
            None => self
                .fetcher
                .branch("main")
                .or_else(|_| self.fetcher.branch("master"))
                .map_err(|_| Error::new(Code::Revision, "the event names no default branch")),
        };
        let found = tip.and_then(|tip| self.fetcher.merge_base(&tip));
        let branch = branch.unwrap_or("the default branch");
        self.outcome(&format!("the merge base with {branch}"), found)
    }

    fn commit(&self, id: &str) -> Base {
        self.outcome(&format!("the base commit {id:.7}"), self.fetcher.commit(id))
    }

    fn outcome(&self, sought: &str, found: Result<String>) -> Base {
        found.map_or_else(
            |error| Base::Lost {
                why: format!("{sought} could not be had ({})", error.describe()),
                fix: match self.ci.platform {
                    _ if !self.fetcher.is_online() => "A real run fetches it, and may select less.",
                    Platform::GitHub => {
                        "Keep the checkout's credentials, or give it `fetch-depth: 0`."
                    }
                    Platform::GitLab => "Let the job fetch from origin, or set `GIT_DEPTH: 0`.",
                },
            },
            Base::Found,
        )
    }
}
